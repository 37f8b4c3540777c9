//! The reference stepper as a host sees it.

use glam::{Quat, Vec3};

use crate::compile::{Geometry, Look, Program, compile};
use crate::cpu::{self, Expander, Notice, Outcome, Owner, child_key};
use crate::host::{Frame, Host, Viewpoint, check_frame_time, check_subscription};
use crate::{Camera, Counts, Effect, EffectId, Error, FieldId, Instance, ParticleState, Quad};
use crate::{Events, ParticleLight, Transform, effect::Field};

/// Plays effects on the CPU, with the same results as [`Particles`](crate::Particles).
///
/// It is the standard that the GPU is held to, and serves wherever there is no GPU.
pub struct Reference {
    host: Host<Vec<Owner>>,
    outcome: Outcome,
    /// The most events from one update.
    subscription: u32,
    events: Events,
}

/// Each with the frame that it is shown in.
type Units<'a> = Vec<(&'a Owner, Frame)>;

impl Default for Reference {
    fn default() -> Self {
        Self::new()
    }
}

impl Reference {
    /// An engine with no effects.
    pub fn new() -> Self {
        Self {
            host: Host::new(),
            outcome: Outcome::default(),
            subscription: 0,
            events: Events::default(),
        }
    }

    /// As [`Particles::set_interpolation`](crate::Particles::set_interpolation).
    pub fn set_interpolation(&mut self, interpolate: bool) {
        self.host.interpolate = interpolate;
    }

    /// Makes an effect ready to spawn.
    ///
    /// # Errors
    /// [`Error::InvalidEffect`].
    pub fn add(&mut self, effect: &Effect) -> Result<EffectId, Error> {
        Ok(self.host.add(compile(effect)?))
    }

    /// Starts an instance, with a seed that no earlier call gave.
    ///
    /// # Errors
    /// As [`Reference::spawn_seeded`].
    pub fn spawn(&mut self, effect: EffectId, transform: Transform) -> Result<Instance, Error> {
        let seed = self.host.next_seed();
        self.spawn_seeded(effect, transform, seed)
    }

    /// Starts an instance whose random numbers all follow from `seed`.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a transform that is not finite.
    pub fn spawn_seeded(
        &mut self,
        effect: EffectId,
        transform: Transform,
        seed: u32,
    ) -> Result<Instance, Error> {
        self.host.spawn(effect, transform, |compiled, _| {
            let programs = compiled.unit_programs().zip(0..);
            Ok(programs
                .map(|(program, index)| Owner::new(program, child_key(seed, index)))
                .collect())
        })
    }

    /// Moves an instance, from the next update on.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a transform that is not finite.
    pub fn set_transform(&mut self, instance: Instance, transform: Transform) -> Result<(), Error> {
        self.host.set_transform(instance, transform)
    }

    /// Removes an instance and its particles.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn kill(&mut self, instance: Instance) -> Result<(), Error> {
        self.host.kill(instance).map(drop)
    }

    /// As [`Particles::teleport`](crate::Particles::teleport), with the same errors.
    pub fn teleport(&mut self, instance: Instance, transform: Transform) -> Result<(), Error> {
        self.host.teleport(instance, transform)
    }

    /// As [`Particles::set_capacity`](crate::Particles::set_capacity), with the same errors.
    pub fn set_capacity(
        &mut self,
        instance: Instance,
        template: usize,
        capacity: u32,
    ) -> Result<(), Error> {
        self.host.check_capacity(instance, template, capacity)?;
        let units = self.host.effect(self.host.get(instance)?.effect)?.units.clone();
        let owners = self.host.get_mut(instance)?.parts.iter_mut().zip(units);
        owners
            .filter(|(_, technique)| *technique == template)
            .for_each(|(owner, _)| owner.quota = capacity);
        Ok(())
    }

    /// As [`Particles::set_camera`](crate::Particles::set_camera), with the same errors.
    pub fn set_camera(&mut self, position: Option<Vec3>) -> Result<(), Error> {
        self.host.set_camera(position)
    }

    /// As [`Particles::set_in_sight`](crate::Particles::set_in_sight), with the same errors.
    pub fn set_in_sight(&mut self, instance: Instance, in_sight: bool) -> Result<(), Error> {
        self.host.set_in_sight(instance, in_sight)
    }

    /// As [`Particles::attach`](crate::Particles::attach), with the same errors.
    pub fn attach(
        &mut self,
        instance: Instance,
        affector: &str,
        position: Option<Vec3>,
    ) -> Result<(), Error> {
        let (places, row) = self.host.attachments(instance, affector, position)?;
        let owners = &mut self.host.get_mut(instance)?.parts;
        places.into_iter().for_each(|(unit, index)| owners[unit].attachments[index] = row);
        Ok(())
    }

    /// As [`Particles::subscribe`](crate::Particles::subscribe), with the same errors.
    pub fn subscribe(&mut self, capacity: u32) -> Result<(), Error> {
        check_subscription(capacity).map(|()| self.subscription = capacity)
    }

    /// As [`Particles::take_events`](crate::Particles::take_events), but an update's are there at once.
    pub fn take_events(&mut self) -> Events {
        std::mem::take(&mut self.events)
    }

    /// As [`Particles::retire`](crate::Particles::retire), with the same errors.
    pub fn retire(&mut self, instance: Instance) -> Result<(), Error> {
        self.host.retire(instance)
    }

    /// As [`Particles::add_field`](crate::Particles::add_field), with the same errors.
    pub fn add_field(&mut self, field: &Field) -> Result<FieldId, Error> {
        self.host.world.add(field)
    }

    /// As [`Particles::set_field`](crate::Particles::set_field), with the same errors.
    pub fn set_field(&mut self, id: FieldId, field: &Field) -> Result<(), Error> {
        self.host.world.replace(id, field)
    }

    /// As [`Particles::move_field`](crate::Particles::move_field), with the same errors.
    pub fn move_field(
        &mut self,
        id: FieldId,
        translation: Vec3,
        rotation: Quat,
    ) -> Result<(), Error> {
        self.host.world.place(id, translation, rotation)
    }

    /// As [`Particles::remove_field`](crate::Particles::remove_field), with the same errors.
    pub fn remove_field(&mut self, id: FieldId) -> Result<(), Error> {
        self.host.world.remove(id)
    }

    /// As [`Particles::is_playing`](crate::Particles::is_playing).
    pub fn is_playing(&self, instance: Instance) -> bool {
        self.host.get(instance).is_ok()
    }

    /// Advances every instance by `dt` seconds.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `dt` is negative or not finite.
    pub fn update(&mut self, dt: f32) -> Result<(), Error> {
        check_frame_time(dt)?;
        let rounds = self.host.warm();
        self.step(rounds);
        let rounds = self.host.advance(dt);
        self.step(rounds);
        self.deliver();
        self.host.spent().into_iter().try_for_each(|instance| self.kill(instance))
    }

    fn step(&mut self, rounds: u32) {
        let (parts, world) = self.host.playing_mut();
        let weather: Vec<_> = (0..rounds).map(|round| world.weather(round)).collect();
        for (instance, playing, effect, frame) in parts {
            let earlier = self.outcome.notices.len();
            for (round, weather) in (0..frame.due).zip(&weather) {
                cpu::step(&mut playing.parts, effect, frame, round, weather, &mut self.outcome);
            }
            for notice in &mut self.outcome.notices[earlier..] {
                (notice.instance, notice.generation) =
                    (instance.index() as u32, instance.generation());
                // With no pools, this names the effect.
                notice.pool = playing.effect.index() as u32;
            }
        }
    }

    /// Hands this update's notices to the subscription, if there is one.
    fn deliver(&mut self) {
        let mut notices = std::mem::take(&mut self.outcome.notices);
        let lost = notices.drain(notices.len().min(self.subscription as usize)..).count();
        let source = |notice: &Notice| {
            let effect = &self.host.effects()[notice.pool as usize];
            (
                self.host.handle(notice.instance, notice.generation),
                &*effect.programs[effect.units[notice.owner as usize]],
            )
        };
        self.events.add(notices, if self.subscription == 0 { 0 } else { lost as u64 }, source);
    }

    /// Totals over all instances.
    pub fn counts(&self) -> Counts {
        let owners = self.host.playing().flat_map(|(playing, _)| &playing.parts);
        let live = owners.map(|owner| owner.particles.len() as u64).sum();
        Counts { live, dropped: self.outcome.dropped, lost_events: self.outcome.lost_events }
    }

    /// An instance's particles, in order of template, copy, emitter and birth.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn particles(&self, instance: Instance) -> Result<Vec<ParticleState>, Error> {
        let playing = self.host.get(instance)?;
        Ok(ParticleState::list(
            self.host.effect(playing.effect)?,
            playing.parts.iter().map(|unit| &unit.particles[..]),
        ))
    }

    /// Every instance's quads in draw order, with the colours for a target that is not sRGB.
    /// Positions are interpolated as on the GPU; the rest is as of the last step.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a camera that is not finite.
    pub fn quads(&self, camera: &Camera) -> Result<Vec<Quad>, Error> {
        let viewpoint = Viewpoint::new(camera, false)?;
        let expand = |(program, look, units): (_, _, Units)| {
            let (expander, mut records) =
                (Expander { program, look, viewpoint: &viewpoint }, Vec::new());
            for (Owner { particles, trails, .. }, frame) in units {
                records.extend(particles.iter().map(|p| expander.expand(p, trails, &frame)));
            }
            expander.in_order(records)
        };
        Ok(self.looks().into_iter().flat_map(expand).collect())
    }

    /// Every instance's lights, as [`Particles::read_lights`](crate::Particles::read_lights) gives
    /// them for a target that is not sRGB.
    pub fn lights(&self) -> Vec<ParticleLight> {
        let (viewpoint, mut lights) = (&bytemuck::Zeroable::zeroed(), Vec::new());
        for (program, look, units) in self.looks() {
            let Geometry::Lamp(at) = look.geometry else { continue };
            let expander = Expander { program, look, viewpoint };
            for (unit, frame) in units {
                lights.extend(unit.particles.iter().map(|p| expander.lamp(at, p, &frame)));
            }
        }
        lights
    }

    /// Every renderer in draw order, with the units that it shows.
    fn looks(&self) -> Vec<(&Program, &Look, Units<'_>)> {
        let mut looks = Vec::new();
        for (index, effect) in self.host.effects().iter().enumerate() {
            for program in &effect.programs {
                let mut units = Vec::new();
                for (playing, frame) in
                    self.host.playing().filter(|(p, _)| p.effect.index() == index)
                {
                    let own = playing
                        .parts
                        .iter()
                        .zip(&effect.units)
                        .filter(|unit| *unit.1 == program.index);
                    units.extend(
                        own.map(|(unit, _)| (unit, unit.state.shown_frame(frame, &program.regime))),
                    );
                }
                looks.extend(program.looks.iter().map(|look| (&**program, look, units.clone())));
            }
        }
        looks.sort_by_key(|(_, look, _)| look.precedence());
        looks
    }

    /// An instance's units, for the conformance check to read and overwrite.
    pub(crate) fn units(&mut self, instance: Instance) -> Result<&mut [Owner], Error> {
        Ok(&mut self.host.get_mut(instance)?.parts)
    }
}
