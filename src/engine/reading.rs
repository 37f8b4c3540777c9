//! What the host can read back.

use wgpu::CommandEncoder;

use super::Particles;
use crate::abi::{InspectedQuad, InstanceData, Particle};
use crate::error::Error;
use crate::gpu::{GpuProfiler, PassTime, Readback, check_device, rows_in, stage};
use crate::instances::{
    Bounds, Controls, Counts, EffectId, Events, Instance, ParticleLight, ParticleState, Quad,
    check_subscription,
};
use crate::render::{SimulationRef, View};
use crate::sim;

/// Reading back. None of these blocks.
impl Particles {
    /// Asks for up to `capacity` [`Event`](crate::Event)s from each update, or with 0 for none. Without this call,
    /// there is room for all that the effects can have, up to [`NOTICES`](crate::limits::NOTICES).
    /// While an effect that reports events is playing, each update reads back 160 bytes per unit of capacity.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] beyond [`NOTICES`](crate::limits::NOTICES).
    pub fn subscribe(&mut self, capacity: u32) -> Result<(), Error> {
        check_subscription(capacity).map(|()| self.simulation.events.subscription = Some(capacity))
    }

    /// The events that have come back from the GPU, usually a frame or two after their update. Up to
    /// [`EVENTS`](crate::limits::EVENTS) of them wait until they are taken.
    pub fn take_events(&mut self) -> Events {
        self.receive_reports();
        std::mem::take(&mut self.simulation.events.arrived)
    }

    /// As [`Controls::take_finished`], after taking in the reports that have come back from the GPU.
    pub fn take_finished(&mut self) -> Vec<Instance> {
        self.receive_reports();
        Controls::take_finished(self)
    }

    fn receive_reports(&mut self) {
        self.simulation.events.receive(&mut self.controls.instances, &mut self.controls.storage);
    }

    /// Times each dispatch from now until [`Particles::read_timings`]. Each then has a compute pass of its own,
    /// which is slower. Draws are in the host's pass, for the host to time.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if the device lacks [`wgpu::Features::TIMESTAMP_QUERY`].
    pub fn start_timing(&mut self) -> Result<(), Error> {
        GpuProfiler::new(&self.gpu.device).map(|profiler| self.gpu.profiler = Some(profiler))
    }

    /// Ends the timing, and asks for each kernel's total, in the order that they first ran. Every encoder
    /// that was timed must be submitted no later than this one.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] without a [`Particles::start_timing`] before it.
    pub fn read_timings(
        &mut self,
        encoder: &mut CommandEncoder,
    ) -> Result<Readback<Vec<PassTime>>, Error> {
        let Some(profiler) = self.gpu.profiler.take() else {
            return Err(Error::InvalidArgument("`start_timing` has not been called"));
        };
        Ok(profiler.finish(encoder, self.pipelines().queue().get_timestamp_period()))
    }

    /// Asks for the totals after the last update. This is cheap enough for every frame.
    pub fn read_counts(&self, encoder: &mut CommandEncoder) -> Readback<Counts> {
        sim::read_counts(&self.gpu.device, encoder, &self.simulation.tables)
    }

    /// Asks for the number of living particles of each of an effect's templates, over all its instances, after the last update.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn read_template_counts(
        &self,
        encoder: &mut CommandEncoder,
        effect: EffectId,
    ) -> Result<Readback<Vec<u32>>, Error> {
        self.controls.instances.effect(effect)?;
        let pools = self.controls.storage.effect_pools[&effect].clone();
        Ok(sim::read_pool_counts(&self.gpu.device, encoder, &self.simulation.tables, pools))
    }

    /// Asks for each instance's bounding box after the last update. A box holds all that the instance draws,
    /// for any camera. Instances that draw nothing are left out. Lights are ignored, and only the centres of points count.
    /// Unless a view [culls](crate::Target::with_culling) or has [ranges of depths](crate::Target::with_depth_ranges), the
    /// first call for an effect builds a pipeline.
    ///
    /// # Errors
    /// [`Error::DeviceLost`].
    pub fn read_bounds(
        &mut self,
        encoder: &mut CommandEncoder,
    ) -> Result<Readback<Vec<(Instance, Bounds)>>, Error> {
        check_device(&self.gpu.device)?;
        let gpu = &mut self.gpu.record(encoder);
        self.simulation.convert(gpu);
        let sim = SimulationRef::new(&self.simulation, &self.controls);
        self.renderer.read_bounds(gpu, sim)
    }

    /// Asks for an instance's particles after the last update, in order of template, copy, emitter
    /// and birth. For tools and tests: the first call for an effect builds a pipeline.
    ///
    /// # Errors
    /// [`Error::StaleHandle`] or [`Error::DeviceLost`].
    pub fn read_particles(
        &mut self,
        encoder: &mut CommandEncoder,
        instance: Instance,
    ) -> Result<Readback<Vec<ParticleState>>, Error> {
        let effect = self.controls.instances.get(instance)?.effect.clone();
        let frame = self.controls.instances.current_data(instance).frame;
        Ok(self.read_slots(encoder, instance)?.map(move |populations| {
            ParticleState::list(&effect, &frame, populations.iter().map(Vec::as_slice))
        }))
    }

    /// Asks for the quads that were last prepared for `view`: renderer by renderer, each in the order that it draws them.
    /// For tools and tests: the first call for an effect builds a pipeline. If the view has splatted
    /// [by default](crate::Splats::WhereSafe), the latest update is expanded again without splats, which builds more.
    ///
    /// # Errors
    /// [`Error::StaleHandle`] for another engine's view, or [`Error::DeviceLost`].
    pub fn read_quads(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
    ) -> Result<Readback<Vec<Quad>>, Error> {
        Ok(self.read_records(encoder, view)?.map(|renderers| {
            let shown =
                renderers.iter().flatten().filter(|quad| quad.hidden == 0 && quad.spare == 0);
            shown.map(InspectedQuad::quad).collect()
        }))
    }

    /// Asks for a copy of [`View::lights`], in its order.
    ///
    /// # Errors
    /// [`Error::StaleHandle`] for another engine's view.
    pub fn read_lights(
        &self,
        encoder: &mut CommandEncoder,
        view: &View,
    ) -> Result<Readback<Vec<ParticleLight>>, Error> {
        self.check_view(view)?;
        let staged = view.lights().map(|buffer| stage(&self.gpu.device, encoder, buffer)).collect();
        Ok(Readback::new(&self.gpu.device, encoder, staged, |buffers| {
            let lights = buffers.iter().flat_map(|bytes| {
                let (header, rest) = bytes.split_at(size_of::<[u32; 4]>());
                rows_in(rest).take(rows_in::<u32>(header).next().unwrap_or_default() as usize)
            });
            lights.collect()
        }))
    }

    /// Reads the particles of each of an instance's populations, in the order of their slots.
    pub(crate) fn read_slots(
        &mut self,
        encoder: &mut CommandEncoder,
        instance: Instance,
    ) -> Result<Readback<Vec<Vec<Particle>>>, Error> {
        self.controls.instances.get(instance).and(check_device(&self.gpu.device))?;
        let (gpu, pipelines) = (&mut self.gpu.record(encoder), &self.renderer.builder.pipelines);
        self.simulation.convert(gpu);
        sim::read_particles(gpu, pipelines, &self.simulation, &self.controls.storage, instance)
    }

    /// Reads the quads of each renderer, in the order that it draws them. Hidden quads are included.
    pub(crate) fn read_records(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
    ) -> Result<Readback<Vec<Vec<InspectedQuad>>>, Error> {
        self.check_view(view).and(check_device(&self.gpu.device))?;
        let gpu = &mut self.gpu.record(encoder);
        self.simulation.convert(gpu);
        let sim = SimulationRef::new(&self.simulation, &self.controls);
        let plain = self.renderer.without_splats(gpu, sim, view)?;
        self.renderer.read_quads(gpu, plain.as_ref().unwrap_or(view))
    }

    /// An instance's data in the last update, and the first page of each of its populations. A view packs its
    /// records in the order of those pages.
    pub(crate) fn placement(&self, instance: Instance) -> (InstanceData, Vec<u32>) {
        let allocs = self.controls.storage.populations(instance);
        (
            self.controls.instances.current_data(instance),
            allocs.iter().map(|alloc| alloc.gpu_pages.start).collect(),
        )
    }
}
