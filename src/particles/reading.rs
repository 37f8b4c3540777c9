//! What the host can read back.

use wgpu::CommandEncoder;

use super::Particles;
use crate::abi::{InspectedQuad, InstanceData, Particle};
use crate::instances::check_subscription;
use crate::sim::check_device;
use crate::{
    Bounds, Counts, Error, Events, Instance, ParticleLight, ParticleState, PassTime, Quad,
    Readback, View,
};

/// Reading back. None of these blocks.
impl Particles {
    /// Asks for up to `capacity` [`Event`](crate::Event)s from each update, or with 0 for none.
    /// While an effect that has any to tell is playing, an update reads back 160 bytes for each.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] beyond [`NOTICES`](crate::limits::NOTICES).
    pub fn subscribe(&mut self, capacity: u32) -> Result<(), Error> {
        check_subscription(capacity).map(|()| self.simulation.outbox.capacity = capacity)
    }

    /// The events that have come back from the GPU, usually a frame or two after their update. Up to
    /// [`EVENTS`](crate::limits::EVENTS) of them wait until they are taken.
    pub fn take_events(&mut self) -> Events {
        self.receive();
        std::mem::take(&mut self.simulation.outbox.arrived)
    }

    /// Times each dispatch from now until [`Particles::read_timings`]. Each then has a compute pass of its own,
    /// which is slower. Draws are in the host's pass, for the host to time.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if the device lacks [`wgpu::Features::TIMESTAMP_QUERY`].
    pub fn start_timing(&mut self) -> Result<(), Error> {
        self.pipelines.stopwatch.start(&self.pipelines.device)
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
        self.pipelines.stopwatch.stop(encoder, self.queue.get_timestamp_period())
    }

    /// Asks for the totals after the last update. This is cheap enough for every frame.
    pub fn read_counts(&self, encoder: &mut CommandEncoder) -> Readback<Counts> {
        self.simulation.read_counts(encoder)
    }

    /// Asks for a box about all that each instance draws after the last update, from whichever side it is seen.
    /// Those that draw nothing are left out. Lights count for nothing, and points only for their centres.
    /// Unless a view [culls](crate::Target::with_culling), the first call for an effect builds a pipeline.
    ///
    /// # Errors
    /// [`Error::DeviceLost`].
    pub fn read_bounds(
        &mut self,
        encoder: &mut CommandEncoder,
    ) -> Result<Readback<Vec<(Instance, Bounds)>>, Error> {
        check_device(&self.pipelines.device)?;
        self.painter.read_bounds(encoder, &mut self.pipelines, &self.simulation)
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
        let effect = self.host.get(instance)?.effect.clone();
        Ok(self
            .read_slots(encoder, instance)?
            .map(move |units| ParticleState::list(&effect, units.iter().map(Vec::as_slice))))
    }

    /// Asks for the quads that were last prepared for `view`, in draw order. For tools and tests:
    /// the first call for an effect builds a pipeline.
    ///
    /// # Errors
    /// [`Error::StaleHandle`] for another engine's view, or [`Error::DeviceLost`].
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
        Ok(self.simulation.read_lights(encoder, view.lights()))
    }

    /// For each unit, an instance's particles in the order of their slots.
    pub(crate) fn read_slots(
        &mut self,
        encoder: &mut CommandEncoder,
        instance: Instance,
    ) -> Result<Readback<Vec<Vec<Particle>>>, Error> {
        self.host.get(instance).and(check_device(&self.pipelines.device))?;
        self.simulation.read_particles(encoder, &mut self.pipelines, instance)
    }

    /// For each renderer in draw order, its quads in theirs, hidden ones included.
    pub(crate) fn read_records(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
    ) -> Result<Readback<Vec<Vec<InspectedQuad>>>, Error> {
        self.check_view(view).and(check_device(&self.pipelines.device))?;
        self.painter.read_quads(encoder, &mut self.pipelines, view)
    }

    /// What the last update said of an instance, and where each of its units starts in its pool. Records are
    /// packed in that order.
    pub(crate) fn placement(&self, instance: Instance) -> (InstanceData, Vec<u32>) {
        let berths = self.simulation.ledger.berths(instance);
        (self.host.seats[instance.index()], berths.iter().map(|berth| berth.placed.start).collect())
    }
}
