//! The GPU engine: its construction, updates and snapshots.

use std::ops::{Deref, DerefMut};

use wgpu::{CommandEncoder, Device, Queue};

use super::snapshot::{Snapshot, SnapshotData};
use crate::error::{Error, check_limit};
use crate::gpu::{GpuContext, GrowableBuffer, Pipelines, check_device};
use crate::instances::{Controls, check_frame_time};
use crate::render::ParticleRenderer;
use crate::sim::{Allocator, GpuSnapshot, Simulation};

/// Plays effects on the host's GPU.
///
/// The host owns the device, the encoder, the render pass and submission. In each frame it calls
/// [`update`](Self::update), then for each view [`prepare`](Self::prepare) and
/// [`draw`](Self::draw), and submits the encoders in that order. None of the three blocks or
/// builds a pipeline.
///
/// The engine dereferences to [`Controls`], which has [`spawn`](Controls::spawn) and the other methods
/// that control instances.
pub struct Particles {
    pub(super) controls: Controls<Allocator>,
    pub(super) gpu: GpuContext,
    pub(super) simulation: Simulation,
    pub(super) renderer: ParticleRenderer,
    /// The sum of all frame times, which is the clock of animated textures.
    pub(super) seconds: f64,
    /// Dispatches in the last update or restore.
    pub(super) dispatches: u32,
}

impl Deref for Particles {
    type Target = Controls;

    fn deref(&self) -> &Controls {
        &self.controls
    }
}

impl DerefMut for Particles {
    fn deref_mut(&mut self) -> &mut Controls {
        &mut self.controls
    }
}

impl Particles {
    /// An engine with no effects. It needs no features, and only WebGPU's default limits.
    ///
    /// # Errors
    /// [`Error::DeviceLost`], or [`Error::DeviceLimit`] for a device with lower limits.
    pub fn new(device: &Device, queue: &Queue) -> Result<Self, Error> {
        Self::with_pipelines(&Pipelines::new(device, queue))
    }

    /// An engine on the device of `pipelines`. It reuses the pipelines that are there, and adds those
    /// that it builds.
    ///
    /// # Errors
    /// As [`Particles::new`].
    pub fn with_pipelines(pipelines: &Pipelines) -> Result<Self, Error> {
        let device = pipelines.device();
        let [needed, allowed] = [wgpu::Limits::default(), device.limits()]
            .map(|limits| limits.max_storage_buffers_per_shader_stage.into());
        check_limit(needed, allowed, || "motes, in storage buffers of a shader stage,".into())?;
        check_device(device)?;
        let mut controls = Controls::new(Allocator::new(GrowableBuffer::max_bytes(device)));
        controls.instances.allows_rest = true;
        Ok(Self {
            controls,
            gpu: GpuContext::new(device),
            simulation: Simulation::new(pipelines)?,
            renderer: ParticleRenderer::new(pipelines)?,
            seconds: 0.0,
            dispatches: 0,
        })
    }

    /// The engine's pipelines, to share with [another engine](Particles::with_pipelines).
    pub fn pipelines(&self) -> &Pipelines {
        &self.renderer.builder.pipelines
    }

    /// Records the steps that advance every instance by `dt` seconds, up to
    /// [`CATCH_UP`](crate::limits::CATCH_UP).
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `dt` is negative or not finite, [`Error::EncoderDropped`] or
    /// [`Error::DeviceLost`]. Nothing is recorded then.
    pub fn update(&mut self, encoder: &mut CommandEncoder, dt: f32) -> Result<(), Error> {
        check_device(&self.gpu.device)?;
        let (Controls { instances, storage: allocator }, simulation) =
            (&mut self.controls, &mut self.simulation);
        if simulation.watch.take() {
            instances.rewind_all();
            allocator.invalidate();
            simulation.tables.invalidate();
            return Err(Error::EncoderDropped);
        }
        check_frame_time(dt)?;
        allocator.needs_layout |= self.renderer.builder.merged_kernels.take_has_built();
        if allocator.needs_layout {
            simulation.merged_by_views = self.renderer.pools_with_merged_expansion();
        }
        simulation.events.receive(instances, allocator);
        let gpu = &mut self.gpu.record(encoder);
        simulation.convert(gpu);
        let rounds = instances.catch_up();
        if rounds > 0 {
            simulation.step(gpu, instances, allocator, &[], rounds);
            simulation.events.end_catch_up(gpu, &simulation.tables, allocator);
        }
        let (rounds, bursts) = (instances.advance(allocator, dt), instances.take_bursts());
        simulation.step(gpu, instances, allocator, &bursts, rounds);
        simulation.detect_finished(gpu);
        simulation.events.request(gpu, &simulation.tables, instances, allocator);
        simulation.watch.watch(gpu.encoder);
        self.seconds += f64::from(dt);
        (self.dispatches, self.renderer.bounds_are_current) = (gpu.dispatches, false);
        Ok(())
    }

    /// Records a copy of all that is playing. The copy stays on the GPU, and the budget does not count it.
    ///
    /// # Errors
    /// [`Error::DeviceLost`], or [`Error::EncoderDropped`] if the next update is going to report that.
    pub fn snapshot(&mut self, encoder: &mut CommandEncoder) -> Result<Snapshot, Error> {
        check_device(&self.gpu.device)?;
        if self.simulation.watch.has_dropped() {
            return Err(Error::EncoderDropped);
        }
        let Controls { instances, storage: allocator } = &self.controls;
        let gpu = &mut self.gpu.record(encoder);
        self.simulation.convert(gpu);
        let saved = GpuSnapshot::take(gpu, &mut self.simulation, allocator);
        Ok(Snapshot { instances: instances.clone(), data: SnapshotData::Gpu(saved.into()) })
    }

    /// Records a return to a snapshot, which can then be drawn at once. From there, the same calls give the
    /// same bytes as they did before. The snapshot's instances return under their old handles, and later
    /// instances are removed. Events from updates that were already recorded still arrive.
    ///
    /// # Errors
    /// [`Error::DeviceLost`]; [`Error::InvalidArgument`] if its encoder was dropped; [`Error::StaleHandle`] if it is
    /// another engine's, or an effect that was playing has been removed, or [replaced](Self::replace) by one that
    /// stores other attributes. Nothing changes then.
    pub fn restore(
        &mut self,
        encoder: &mut CommandEncoder,
        snapshot: &Snapshot,
    ) -> Result<(), Error> {
        check_device(&self.gpu.device)?;
        let SnapshotData::Gpu(saved) = &snapshot.data else { return Err(Error::StaleHandle) };
        if saved.watch.has_dropped() {
            return Err(Error::InvalidArgument("the snapshot's encoder was never submitted"));
        }
        let Controls { instances, storage: allocator } = &mut self.controls;
        if !saved.fits(&snapshot.instances, allocator) {
            return Err(Error::StaleHandle);
        }
        instances.restore(&snapshot.instances)?;
        let gpu = &mut self.gpu.record(encoder);
        self.simulation.convert(gpu);
        saved.restore(gpu, &mut self.simulation, allocator);
        // The snapshot was within the budget of its time.
        let budget = std::mem::replace(&mut allocator.budget, u64::MAX);
        instances.adopt_effects(allocator);
        allocator.budget = budget;
        self.simulation.step(gpu, instances, allocator, &[], 0);
        self.simulation.detect_finished(gpu);
        self.simulation.watch.watch(gpu.encoder);
        (self.dispatches, self.renderer.bounds_are_current) = (gpu.dispatches, false);
        Ok(())
    }
}
