//! The reference stepper as a host sees it.

use glam::{Quat, Vec3};

use crate::compile::compile;
use crate::cpu::{Expander, Owner, Particle, Step, child_key};
use crate::host::{Host, Viewpoint, check_frame_time};
use crate::{Camera, Counts, Effect, EffectId, Error, FieldId, Instance, ParticleState, Quad};
use crate::{Transform, effect::Field};

/// Plays effects on the CPU, with the same results as [`Particles`](crate::Particles).
///
/// It is the standard that the GPU is held to, and serves wherever there is no GPU.
pub struct Reference {
    host: Host<Vec<Owner>>,
    dropped: u64,
}

impl Default for Reference {
    fn default() -> Self {
        Self::new()
    }
}

impl Reference {
    /// An engine with no effects.
    pub fn new() -> Self {
        Self { host: Host::new(), dropped: 0 }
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
            let programs = compiled.programs.iter().zip(0..);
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
        self.host.get_mut(instance)?.parts[template].quota = capacity;
        Ok(())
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
        self.host.spent().into_iter().try_for_each(|instance| self.kill(instance))
    }

    fn step(&mut self, rounds: u32) {
        let (parts, world) = self.host.parts_mut();
        let weather: Vec<_> = (0..rounds).map(|round| world.weather(round)).collect();
        for (owners, compiled, frame) in parts {
            for (round, weather) in (0..frame.due).zip(&weather) {
                for (owner, program) in owners.iter_mut().zip(&compiled.programs) {
                    self.dropped += u64::from(owner.step(Step { program, frame, round }, weather));
                }
            }
        }
    }

    /// Totals over all instances.
    pub fn counts(&self) -> Counts {
        let owners = self.host.playing().flat_map(|(playing, _)| &playing.parts);
        let live = owners.map(|owner| owner.particles.len() as u64).sum();
        Counts { live, dropped: self.dropped }
    }

    /// An instance's particles, in order of template, emitter and birth.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn particles(&self, instance: Instance) -> Result<Vec<ParticleState>, Error> {
        let playing = self.host.get(instance)?;
        let programs = self.host.effect(playing.effect)?.programs.iter();
        Ok(ParticleState::list(programs.zip(playing.parts.iter().map(|o| &o.particles[..]))))
    }

    /// Every instance's quads in draw order, with the colours for a target that is not sRGB.
    /// Positions are interpolated as on the GPU; the rest is as of the last step.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a camera that is not finite.
    pub fn quads(&self, camera: &Camera) -> Result<Vec<Quad>, Error> {
        let viewpoint = Viewpoint::new(camera, false)?;
        let mut batches = Vec::new();
        for (effect, compiled) in self.host.effects().iter().enumerate() {
            for (technique, program) in compiled.programs.iter().enumerate() {
                for look in &program.looks {
                    let expander = Expander { program, look, viewpoint: &viewpoint };
                    let mut records = Vec::new();
                    for (playing, frame) in
                        self.host.playing().filter(|(p, _)| p.effect.index() == effect)
                    {
                        let Owner { particles, trails, .. } = &playing.parts[technique];
                        records.extend(particles.iter().map(|p| expander.expand(p, trails, frame)));
                    }
                    batches.push((look.precedence(), expander.in_order(records)));
                }
            }
        }
        batches.sort_by_key(|(precedence, _)| *precedence);
        Ok(batches.into_iter().flat_map(|(_, quads)| quads).collect())
    }

    /// One technique's particles, oldest first, for the conformance check to read and overwrite.
    pub(crate) fn population(
        &mut self,
        instance: Instance,
        technique: usize,
    ) -> Result<&mut [Particle], Error> {
        Ok(&mut self.host.get_mut(instance)?.parts[technique].particles)
    }
}
