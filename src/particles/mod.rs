//! The engine as a host sees it: its effects, its updates and its memory.

mod drawing;
mod reading;
mod scene;

use wgpu::{CommandEncoder, Device, Queue};

use crate::instances::{BurstRequest, Host, check_frame_time};
use crate::sim::{Pipelines, Simulation, SubmitWatch, Uploader, check_device};
use crate::{Effect, EffectId, Error, Snapshot, compile::compile, render::Painter, snapshot::Kept};

/// Plays effects on the host's GPU.
///
/// The host owns the device, the encoder, the render pass and submission. In each frame it calls
/// [`update`](Self::update), then for each view [`prepare`](Self::prepare) and
/// [`draw`](Self::draw), and submits the encoders in that order. None of the three blocks or
/// builds a pipeline. Every other call that takes no encoder only takes a note for the next update.
pub struct Particles {
    host: Host,
    queue: Queue,
    pipelines: Pipelines,
    simulation: Simulation,
    painter: Painter,
    uploader: Uploader,
    watch: SubmitWatch,
    /// Seconds of all updates, which animated textures run on.
    seconds: f64,
    dispatches: u32,
}

/// What an engine or a view costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Compute dispatches in the last call that recorded any.
    pub dispatches: u32,
    /// Draw calls.
    pub draws: u32,
    /// Bytes in the buffers that it holds, apart from `screen_bytes`.
    pub gpu_bytes: u64,
    /// Bytes in a view's buffers that grow with its pixels, which are those of [splats](crate::Splats).
    pub screen_bytes: u64,
    /// For an engine, the bytes that its [budget](Particles::set_memory_budget) is held against: all that grows
    /// with instances and particles, in it and in one view, as of the next update.
    pub reserved_bytes: u64,
    /// Pipelines built so far.
    pub pipelines: usize,
}

impl Particles {
    /// An engine with no effects. It needs no features, and only WebGPU's default limits.
    ///
    /// # Errors
    /// [`Error::DeviceLost`], or [`Error::DeviceLimit`] for a device with lower limits.
    pub fn new(device: &Device, queue: &Queue) -> Result<Self, Error> {
        let [needed, allowed] = [wgpu::Limits::default(), device.limits()]
            .map(|own| own.max_storage_buffers_per_shader_stage.into());
        if needed > allowed {
            return Err(Error::DeviceLimit {
                what: "motes, in storage buffers of a shader stage,".into(),
                needed,
                allowed,
            });
        }
        Self::with_pipelines(Pipelines::new(device), queue)
    }

    fn with_pipelines(mut pipelines: Pipelines, queue: &Queue) -> Result<Self, Error> {
        check_device(&pipelines.device)?;
        Ok(Self {
            host: Host::new(),
            queue: queue.clone(),
            simulation: Simulation::new(&mut pipelines)?,
            painter: Painter::new(&mut pipelines, queue)?,
            uploader: Uploader::new(&pipelines.device),
            watch: SubmitWatch::default(),
            pipelines,
            seconds: 0.0,
            dispatches: 0,
        })
    }

    /// A new engine with no effects, which need not build this one's kernels again.
    pub(crate) fn successor(&self) -> Result<Self, Error> {
        Self::with_pipelines(self.pipelines.clone(), &self.queue)
    }

    /// Makes an effect ready to spawn. This builds pipelines and uploads textures.
    ///
    /// # Errors
    /// [`Error::InvalidEffect`], [`Error::DeviceLost`], or [`Error::DeviceLimit`] if even one instance would not fit.
    pub fn add(&mut self, effect: &Effect) -> Result<EffectId, Error> {
        let id = self.host.new_effect();
        self.set_effect(id, effect).map(|()| id)
    }

    /// Puts another effect in the place of one, for its running instances too. They keep their handles, seeds,
    /// places, and what the host has set by name. They also keep their particles and their time, if the two
    /// effects store the same things and step alike; otherwise they start again.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::MemoryBudget`], or as [`Particles::add`]. The old one then plays on.
    pub fn replace(&mut self, id: EffectId, effect: &Effect) -> Result<(), Error> {
        self.host.effect(id)?;
        self.set_effect(id, effect)
    }

    fn set_effect(&mut self, id: EffectId, effect: &Effect) -> Result<(), Error> {
        check_device(&self.pipelines.device)?;
        let compiled = compile(effect)?;
        let pools = self.simulation.build(&mut self.pipelines, &compiled)?;
        let drawables = self.painter.build(&mut self.pipelines, id, &compiled)?;
        let (keeps, ledger) = (self.host.carries_over(id, &compiled), &mut self.simulation.ledger);
        let before = self.host.effect(id).is_ok().then(|| ledger.clone());
        let opened = if keeps {
            ledger.reopen(id, &compiled);
            Ok(())
        } else {
            ledger.close(id, &self.host.instances_of(id));
            ledger.open(id, &compiled)
        };
        if let Err(error) = opened.and_then(|()| self.host.set_effect(ledger, id, compiled)) {
            before.into_iter().for_each(|before| *ledger = before);
            return Err(error);
        }
        self.simulation.install(id, pools, keeps);
        self.painter.install(id, drawables, &self.simulation.ledger.lodgings[&id]);
        Ok(())
    }

    /// Removes an effect with all its instances, and frees its buffers and textures. Each view frees its
    /// share in its next `prepare`. Pipelines are kept, for effects of the same structure.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn remove(&mut self, id: EffectId) -> Result<(), Error> {
        self.host.remove_effect(&mut self.simulation.ledger, id)?;
        self.simulation.ledger.close(id, &[]);
        self.simulation.drop_closed();
        self.painter.install(id, Vec::new(), &[]);
        Ok(())
    }

    /// Records the steps that advance every instance by `dt` seconds, up to
    /// [`CATCH_UP`](crate::limits::CATCH_UP).
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `dt` is negative or not finite, [`Error::EncoderDropped`] or
    /// [`Error::DeviceLost`]. Nothing is recorded then.
    pub fn update(&mut self, encoder: &mut CommandEncoder, dt: f32) -> Result<(), Error> {
        check_device(&self.pipelines.device)?;
        if self.watch.take() {
            self.host.rewind_all();
            self.simulation.forget();
            return Err(Error::EncoderDropped);
        }
        check_frame_time(dt)?;
        self.receive();
        self.dispatches = 0;
        let rounds = self.host.catch_up();
        if rounds > 0 {
            self.step(encoder, &[], rounds);
        }
        let (rounds, bursts) =
            (self.host.advance(&mut self.simulation.ledger, dt), self.host.take_bursts());
        self.seconds += f64::from(dt);
        self.step(encoder, &bursts, rounds);
        self.dispatches += self.simulation.survey(encoder);
        self.simulation.send(encoder, &self.host);
        self.finish(encoder);
        Ok(())
    }

    fn step(&mut self, encoder: &mut CommandEncoder, bursts: &[BurstRequest], rounds: u32) {
        self.dispatches +=
            self.simulation.update(encoder, &mut self.uploader, &mut self.host, bursts, rounds);
    }

    /// After recording anything that the simulation depends on.
    fn finish(&mut self, encoder: &CommandEncoder) {
        self.painter.measured = false;
        self.uploader.finish(encoder);
        self.watch.watch(encoder);
    }

    fn receive(&mut self) {
        self.simulation.receive(&mut self.host);
    }

    /// Records a copy of all that is playing. It stays on the GPU, and the budget does not count it.
    ///
    /// # Errors
    /// [`Error::DeviceLost`], or [`Error::EncoderDropped`] if the next update is to report that.
    pub fn snapshot(&mut self, encoder: &mut CommandEncoder) -> Result<Snapshot, Error> {
        check_device(&self.pipelines.device)?;
        if self.watch.is_raised() {
            return Err(Error::EncoderDropped);
        }
        Ok(Snapshot {
            host: self.host.clone(),
            particles: Kept::OnGpu(self.simulation.keep(encoder).into()),
        })
    }

    /// Records a return to a snapshot, which can then be drawn at once. The same calls then give the same bytes
    /// as they did after it was taken. Its instances are back under their old handles, and later ones are gone.
    /// Events of updates that have been recorded still arrive.
    ///
    /// # Errors
    /// [`Error::DeviceLost`]; [`Error::InvalidArgument`] if its encoder was dropped; [`Error::StaleHandle`] if it is
    /// another engine's, or an effect that was playing has been replaced or removed. Nothing changes then.
    pub fn restore(
        &mut self,
        encoder: &mut CommandEncoder,
        snapshot: &Snapshot,
    ) -> Result<(), Error> {
        check_device(&self.pipelines.device)?;
        let Kept::OnGpu(keepsake) = &snapshot.particles else { return Err(Error::StaleHandle) };
        if keepsake.watch.is_raised() {
            return Err(Error::InvalidArgument("the snapshot's encoder was never submitted"));
        }
        self.host.restore(&snapshot.host)?;
        self.simulation.restore(encoder, keepsake);
        self.dispatches = 0;
        self.step(encoder, &[], 0);
        self.dispatches += self.simulation.survey(encoder);
        self.finish(encoder);
        Ok(())
    }

    /// Sets the most that [`Usage::reserved_bytes`] may grow to. Whatever would take it further gives
    /// [`Error::MemoryBudget`], and emission by distance drops its births. What is reserved already stays.
    pub fn set_memory_budget(&mut self, bytes: Option<u64>) {
        self.simulation.ledger.budget = bytes.unwrap_or(u64::MAX);
    }

    /// Frees, in the next update, the room that pools have kept beyond their last instance. They keep it
    /// otherwise, so that effects which come and go allocate nothing.
    pub fn trim_memory(&mut self) {
        self.simulation.ledger.trim();
    }

    /// What the last update cost, and what the engine holds. Each view has its own
    /// [`usage`](crate::View::usage) besides.
    pub fn usage(&self) -> Usage {
        Usage {
            dispatches: self.dispatches,
            draws: 0,
            gpu_bytes: self.simulation.bytes() + self.painter.bytes() + self.uploader.bytes(),
            screen_bytes: 0,
            reserved_bytes: self.simulation.ledger.reserved(),
            pipelines: self.pipelines.kernel_count() + self.painter.pipeline_count(),
        }
    }
}

crate::controls::with_controls!(Particles, simulation.ledger);
