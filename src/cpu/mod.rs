//! The reference stepper. It mirrors the shaders function by function in plain Rust, but keeps
//! whole particles in a `Vec`, oldest first, with no pages, masks or derived attributes.

mod appearance;
mod emit;
mod exact;
mod expand;
mod launch;
mod motion;
mod particle;
mod plan;
mod quad;
mod random;
mod schedule;
mod shapes;
mod stages;
mod update;
mod value;
mod vector;

pub(crate) use expand::{Expander, srgb_to_linear};
pub(crate) use particle::Particle;
pub(crate) use random::child_key;
pub(crate) use vector::{perpendicular, rotate, unit};

use crate::compile::{Program, compile};
use crate::effect::StepOrder;
use crate::host::{Frame, Host, Viewpoint};
use crate::{Camera, Counts, Effect, EffectId, Error, Instance, ParticleState, Quad, Transform};
use schedule::Source;

/// Plays effects on the CPU, with the same results as [`Particles`](crate::Particles).
///
/// It is the standard that the GPU is held to, and serves wherever there is no GPU.
pub struct Reference {
    host: Host<Vec<Owner>>,
    dropped: u64,
}

/// One technique of one instance.
#[derive(Default)]
struct Owner {
    seed: u32,
    /// One for each emitter, and then one for each carrier, oldest first.
    sources: Vec<Source>,
    /// Oldest first.
    particles: Vec<Particle>,
}

impl Owner {
    /// Takes the `round`-th step of an update, and returns how many births were refused.
    fn step(&mut self, program: &Program, frame: &Frame, round: u32) -> u32 {
        if program.order == StepOrder::EmitLast {
            update::update(self, program, frame, round);
        }
        let dropped = plan::plan(self, program, frame, round);
        emit::emit(self, program, frame, round);
        if program.order == StepOrder::EmitFirst {
            update::update(self, program, frame, round);
        }
        dropped
    }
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
            let owner = |technique| Owner { seed: child_key(seed, technique), ..Owner::default() };
            Ok((0..compiled.programs.len() as u32).map(owner).collect())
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

    /// Advances every instance by `dt` seconds.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `dt` is negative or not finite.
    pub fn update(&mut self, dt: f32) -> Result<(), Error> {
        self.host.advance(dt)?;
        for (owners, compiled, frame) in self.host.parts_mut() {
            for round in 0..frame.due {
                for (owner, program) in owners.iter_mut().zip(&compiled.programs) {
                    self.dropped += u64::from(owner.step(program, frame, round));
                }
            }
        }
        Ok(())
    }

    /// Totals over all instances.
    pub fn counts(&self) -> Counts {
        let owners = self.host.playing().flat_map(|(playing, _)| &playing.parts);
        let live = owners.map(|owner| owner.particles.len() as u64).sum();
        Counts { live, dropped: self.dropped }
    }

    /// An instance's particles, in order of technique, emitter and birth.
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
                    let particles = (self.host.playing())
                        .filter(|(playing, _)| playing.effect.index() == effect)
                        .map(|(playing, frame)| (&playing.parts[technique].particles[..], frame));
                    let expander = Expander { space: program.space, look, viewpoint: &viewpoint };
                    batches.push((look.precedence(), expander.quads(particles)));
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
