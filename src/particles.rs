//! The engine as a host sees it.

use glam::{Quat, Vec3};
use wgpu::{CommandEncoder, Device, Queue, RenderPass};

use crate::gpu::{Pipelines, Place, Simulation, SubmitWatch, Uploader, rows::Corners};
use crate::{Camera, Counts, Effect, EffectId, Error, Instance, ParticleState, Quad, Readback};
use crate::{Events, FieldId, ParticleLight, Phase, compile::compile, effect::Field};
use crate::{Target, Transform, View, cpu::Particle, host::Host, render::Painter};

/// Plays effects on the host's GPU.
///
/// The host owns the device, the encoder, the render pass and submission. In each frame it calls
/// [`update`](Self::update), then for each view [`prepare`](Self::prepare) and
/// [`draw`](Self::draw), and submits the encoders in that order. None of the three blocks or
/// builds a pipeline, and nothing is read back unless the host asks.
pub struct Particles {
    /// An instance's parts are its berths, one for each unit.
    host: Host<Vec<Place>>,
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
    /// Bytes in the buffers that it holds.
    pub gpu_bytes: u64,
    /// Pipelines built so far.
    pub pipelines: usize,
}

impl Particles {
    /// An engine with no effects. It needs no features, and only WebGPU's default limits.
    ///
    /// # Errors
    /// [`Error::Shader`], which would be a fault in motes.
    pub fn new(device: &Device, queue: &Queue) -> Result<Self, Error> {
        Self::with_pipelines(Pipelines::new(device), queue)
    }

    fn with_pipelines(mut pipelines: Pipelines, queue: &Queue) -> Result<Self, Error> {
        Ok(Self {
            host: Host::new(),
            simulation: Simulation::new(&mut pipelines)?,
            painter: Painter::new(&pipelines.device, queue),
            uploader: Uploader::new(&pipelines.device),
            watch: SubmitWatch::default(),
            pipelines,
            seconds: 0.0,
            dispatches: 0,
        })
    }

    /// A new engine with no effects, which need not build this one's kernels again.
    pub(crate) fn successor(&self, queue: &Queue) -> Result<Self, Error> {
        Self::with_pipelines(self.pipelines.clone(), queue)
    }

    /// Chooses what a frame that falls between two steps shows.
    ///
    /// With interpolation, the default, steps run ahead of the frame time and the picture is wound
    /// back to it, so motion is smooth at any frame rate. Without, a step waits until it is wholly
    /// due, and the picture shows the last one. Steps longer than 1/20 s always wait.
    pub fn set_interpolation(&mut self, interpolate: bool) {
        self.host.interpolate = interpolate;
    }

    /// Makes a view for render passes with these attachments. This builds pipelines.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a target that the device cannot blend to.
    pub fn view(&mut self, target: Target) -> Result<View, Error> {
        self.painter.view(&mut self.pipelines, self.host.engine(), target)
    }

    /// Makes an effect ready to spawn. This builds pipelines and uploads textures.
    ///
    /// # Errors
    /// [`Error::InvalidEffect`], or [`Error::DeviceLimit`] if even one instance would not fit.
    pub fn add(&mut self, effect: &Effect) -> Result<EffectId, Error> {
        let compiled = compile(effect)?;
        let pools = self.simulation.build(&mut self.pipelines, &compiled)?;
        self.painter.add(&mut self.pipelines, &pools)?;
        self.simulation.add(&compiled, pools);
        Ok(self.host.add(compiled))
    }

    /// Starts an instance in the next update, with a seed that no earlier call gave.
    ///
    /// # Errors
    /// As [`Particles::spawn_seeded`].
    pub fn spawn(&mut self, effect: EffectId, transform: Transform) -> Result<Instance, Error> {
        let seed = self.host.next_seed();
        self.spawn_seeded(effect, transform, seed)
    }

    /// Starts an instance in the next update. All its random numbers follow from `seed`.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::DeviceLimit`], or [`Error::InvalidArgument`] for a
    /// transform that is not finite.
    pub fn spawn_seeded(
        &mut self,
        effect: EffectId,
        transform: Transform,
        seed: u32,
    ) -> Result<Instance, Error> {
        self.host.spawn(effect, transform, |_, instance| {
            self.simulation.admit(effect.index(), instance, seed)
        })
    }

    /// Moves an instance during the next update. Its emitters leave particles all along the way.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a transform that is not finite.
    pub fn set_transform(&mut self, instance: Instance, transform: Transform) -> Result<(), Error> {
        self.host.set_transform(instance, transform)
    }

    /// Moves an instance at once, so that its emitters leave nothing on the way.
    ///
    /// # Errors
    /// As [`Particles::set_transform`].
    pub fn teleport(&mut self, instance: Instance, transform: Transform) -> Result<(), Error> {
        self.host.teleport(instance, transform)
    }

    /// Sets how many particles of the effect's `template`-th template an instance may have at once.
    /// Its pool grows if need be. The particles that it has are kept, even if they are too many.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::DeviceLimit`], or [`Error::InvalidArgument`] for an index or
    /// a capacity that is too large.
    pub fn set_capacity(
        &mut self,
        instance: Instance,
        template: usize,
        capacity: u32,
    ) -> Result<(), Error> {
        self.host.check_capacity(instance, template, capacity)?;
        let playing = self.host.get(instance)?;
        self.simulation.set_quota(&playing.parts, template, capacity, playing.travelled())
    }

    /// Sets the point that [levels of detail](crate::effect::Template::distances) and
    /// [falloffs](crate::effect::Falloff) are measured from, for the updates that follow. With
    /// `None`, as at first, every instance is at the nearest level and nothing falls off.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a position that is not finite.
    pub fn set_camera(&mut self, position: Option<Vec3>) -> Result<(), Error> {
        self.host.set_camera(position)
    }

    /// Says whether an instance can be seen, as it can at first. This matters only if its effect
    /// [sleeps](Effect::sleeps_after).
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn set_in_sight(&mut self, instance: Instance, in_sight: bool) -> Result<(), Error> {
        self.host.set_in_sight(instance, in_sight)
    }

    /// Puts an instance's [attached](crate::effect::Attachment) affectors with this name at a place
    /// in the world, or with `None` takes them away.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] if there is no such affector or the
    /// position is not finite.
    pub fn attach(
        &mut self,
        instance: Instance,
        affector: &str,
        position: Option<Vec3>,
    ) -> Result<(), Error> {
        let (places, row) = self.host.attachments(instance, affector, position)?;
        let parts = &self.host.get(instance)?.parts;
        places
            .into_iter()
            .for_each(|(unit, index)| self.simulation.attach(parts[unit], index, row));
        Ok(())
    }

    /// Asks for up to `capacity` [`Event`](crate::Event)s from each update, or with 0 for none.
    /// While an effect that has any to tell is playing, an update reads back 160 bytes for each.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] beyond [`NOTICES`](crate::limits::NOTICES).
    pub fn subscribe(&mut self, capacity: u32) -> Result<(), Error> {
        crate::host::check_subscription(capacity)
            .map(|()| self.simulation.outbox.capacity = capacity)
    }

    /// The events that have come back from the GPU, usually a frame or two after their update. This
    /// never blocks. Up to [`EVENTS`](crate::limits::EVENTS) of them wait until they are taken.
    pub fn take_events(&mut self) -> Events {
        self.receive_events();
        std::mem::take(&mut self.simulation.outbox.arrived)
    }

    fn receive_events(&mut self) {
        self.simulation.receive_events(|index, generation| self.host.handle(index, generation));
    }

    /// Stops an instance's emitters, and removes it once its particles and their trails must all
    /// have lived out their time, which is never if a trigger can lengthen a life again and again.
    /// Until then it can still be moved or killed.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn retire(&mut self, instance: Instance) -> Result<(), Error> {
        self.host.retire(instance)
    }

    /// Whether an instance has been neither killed, nor removed after it was retired.
    pub fn is_playing(&self, instance: Instance) -> bool {
        self.host.get(instance).is_ok()
    }

    /// Removes an instance. Its particles are gone after the next update.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn kill(&mut self, instance: Instance) -> Result<(), Error> {
        let playing = self.host.kill(instance)?;
        self.simulation.evict(playing.effect.index(), playing.parts);
        Ok(())
    }

    /// Adds a field that acts on every effect, or rather on each template that shares one of its
    /// `channels`. The host's fields act in the order of adding, before an effect's own. This builds
    /// no pipeline, but from the first one on, each slot takes 32 bytes more.
    ///
    /// # Errors
    /// [`Error::InvalidField`]. Its numbers must be fixed, or follow the system clock, which counts
    /// from now.
    pub fn add_field(&mut self, field: &Field) -> Result<FieldId, Error> {
        self.host.world.add(field)
    }

    /// Changes a field. It keeps its clock, and the place that it was moved to.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or as [`Particles::add_field`].
    pub fn set_field(&mut self, id: FieldId, field: &Field) -> Result<(), Error> {
        self.host.world.replace(id, field)
    }

    /// Sets the place that a field's own position and rotation are measured from.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a place that is not finite.
    pub fn move_field(
        &mut self,
        id: FieldId,
        translation: Vec3,
        rotation: Quat,
    ) -> Result<(), Error> {
        self.host.world.place(id, translation, rotation)
    }

    /// Removes a field.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn remove_field(&mut self, id: FieldId) -> Result<(), Error> {
        self.host.world.remove(id)
    }

    /// Records the steps that advance every instance by `dt` seconds, up to
    /// [`CATCH_UP`](crate::limits::CATCH_UP).
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `dt` is negative or not finite, or
    /// [`Error::EncoderDropped`]. Nothing is recorded then.
    pub fn update(&mut self, encoder: &mut CommandEncoder, dt: f32) -> Result<(), Error> {
        if self.watch.take() {
            self.host.restart_clocks();
            self.simulation.forget();
            return Err(Error::EncoderDropped);
        }
        crate::host::check_frame_time(dt)?;
        self.dispatches = 0;
        let rounds = self.host.warm();
        if rounds > 0 {
            self.step(encoder, rounds);
        }
        let rounds = self.host.advance(dt);
        self.seconds += f64::from(dt);
        self.host.spent().into_iter().try_for_each(|instance| self.kill(instance))?;
        for (playing, _) in self.host.playing().filter(|(_, frame)| frame.speed > 0.0) {
            self.simulation.keep_up(&playing.parts, playing.travelled());
        }
        self.step(encoder, rounds);
        self.receive_events();
        self.simulation.send_events(encoder);
        self.uploader.finish(encoder);
        self.watch.watch(encoder);
        Ok(())
    }

    fn step(&mut self, encoder: &mut CommandEncoder, rounds: u32) {
        let (frames, world) = (self.host.frames(), &self.host.world);
        self.dispatches +=
            self.simulation.update(encoder, &mut self.uploader, frames, world, rounds);
    }

    /// Records the expansion and sorting of the last update's particles, as `camera` sees them.
    ///
    /// # Errors
    /// [`Error::StaleHandle`] for another engine's view, or [`Error::InvalidArgument`] for a
    /// camera that is not finite, or a scene depth that is not set.
    pub fn prepare(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        camera: &Camera,
    ) -> Result<(), Error> {
        self.check_view(view)?;
        self.painter.prepare(encoder, &mut self.uploader, &self.simulation, view, camera)?;
        self.uploader.finish(encoder);
        Ok(())
    }

    /// Draws what was last prepared for `view`, in a pass that matches its [`Target`]. This
    /// changes the pass's pipeline, bind groups and index buffer.
    ///
    /// # Errors
    /// [`Error::StaleHandle`] for another engine's view.
    pub fn draw(&self, pass: &mut RenderPass, view: &View) -> Result<(), Error> {
        self.check_view(view)?;
        self.painter.draw(pass, view, None, self.seconds);
        Ok(())
    }

    /// As [`Particles::draw`], with the same errors, for one phase alone.
    pub fn draw_phase(
        &self,
        pass: &mut RenderPass,
        view: &View,
        phase: Phase,
    ) -> Result<(), Error> {
        self.check_view(view)?;
        self.painter.draw(pass, view, Some(phase), self.seconds);
        Ok(())
    }

    /// What the last update cost, and what the engine holds. Each view has its own
    /// [`usage`](View::usage) besides.
    pub fn usage(&self) -> Usage {
        Usage {
            dispatches: self.dispatches,
            draws: 0,
            gpu_bytes: self.simulation.bytes() + self.painter.bytes() + self.uploader.bytes(),
            pipelines: self.pipelines.kernel_count() + self.painter.pipeline_count(),
        }
    }

    /// Asks for the totals after the last update. This is cheap enough for every frame.
    pub fn read_counts(&self, encoder: &mut CommandEncoder) -> Readback<Counts> {
        self.simulation.read_counts(encoder)
    }

    /// Asks for an instance's particles after the last update, in order of template, copy, emitter
    /// and birth. For tools and tests: the first call for an effect builds a pipeline.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn read_particles(
        &mut self,
        encoder: &mut CommandEncoder,
        instance: Instance,
    ) -> Result<Readback<Vec<ParticleState>>, Error> {
        let effect = self.host.effect(self.host.get(instance)?.effect)?.clone();
        Ok(self
            .read_slots(encoder, instance)?
            .map(move |units| ParticleState::list(&effect, units.iter().map(Vec::as_slice))))
    }

    /// Asks for the quads that were last prepared for `view`, in draw order. For tools and tests:
    /// the first call for an effect builds a pipeline.
    ///
    /// # Errors
    /// [`Error::StaleHandle`] for another engine's view.
    pub fn read_quads(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
    ) -> Result<Readback<Vec<Quad>>, Error> {
        Ok(self.read_records(encoder, view)?.map(|renderers| {
            let shown = renderers
                .iter()
                .flatten()
                .filter(|corners| corners.hidden == 0 && corners.spare == 0);
            shown.map(Corners::quad).collect()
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
        Ok(self.simulation.read_lights(encoder, view.lights()))
    }

    /// For each unit, an instance's particles in the order of their slots.
    pub(crate) fn read_slots(
        &mut self,
        encoder: &mut CommandEncoder,
        instance: Instance,
    ) -> Result<Readback<Vec<Vec<Particle>>>, Error> {
        let places = &self.host.get(instance)?.parts;
        self.simulation.read_particles(
            encoder,
            &mut self.pipelines,
            places,
            instance.index() as u32,
        )
    }

    /// For each renderer in draw order, its quads in theirs, culled ones included.
    pub(crate) fn read_records(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
    ) -> Result<Readback<Vec<Vec<Corners>>>, Error> {
        self.check_view(view)?;
        self.painter.read_quads(encoder, &mut self.pipelines, &self.simulation, view)
    }

    /// Where each unit of an instance starts in its pool. Records are packed in that order.
    pub(crate) fn first_pages(&self, instance: Instance) -> Result<Vec<u32>, Error> {
        let first_page =
            |place: &Place| self.simulation.pools[place.pool].pages_of(place.berth).start;
        Ok(self.host.get(instance)?.parts.iter().map(first_page).collect())
    }

    /// What the last update said of an instance.
    pub(crate) fn frame(&self, instance: Instance) -> crate::host::Frame {
        self.host.frames()[instance.index()]
    }

    fn check_view(&self, view: &View) -> Result<(), Error> {
        if view.engine == self.host.engine() { Ok(()) } else { Err(Error::StaleHandle) }
    }
}
