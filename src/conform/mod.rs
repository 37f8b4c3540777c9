//! Holds the GPU to the reference stepper, particle by particle.
//!
//! Both play a [`Case`]. They must have the same particles, in the same birth order, with every
//! field within [`TOLERANCE`]. The quads that the GPU expands and sorts are then compared with
//! those that the reference makes from the same particles.

mod compare;
mod suite;

use std::sync::Arc;

use glam::{Quat, Vec3, vec3};

pub use suite::suite;

use crate::compile::{Program, Stage, compile};
use crate::host::Viewpoint;
use crate::{Camera, Effect, Error, Gpu, Instance, Particles, Reference, Target, Transform, View};
use compare::{Comparison, Population};

/// The largest error allowed, as a fraction of one plus the largest magnitude that the field has
/// had in its technique. That is the scale that rounding errors have.
///
/// WGSL lets a newborn's direction be off by a few units in the last place, 2⁻²³ each. Every step
/// can then round the two values apart by one more, and the longest run has 640 steps.
pub const TOLERANCE: f32 = 1e-4;

/// An effect, and how to play it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// For reports.
    pub name: String,
    /// What is played.
    pub effect: Effect,
    /// The first instance's seed. Further instances count up from it.
    pub seed: u32,
    /// Where instances start.
    pub transform: Transform,
    /// How they move, in units per second.
    pub velocity: Vec3,
    /// How many instances. Each starts three steps after the one before.
    pub instances: u32,
    /// Steps to play. If no particle has shown by then, up to twice as many.
    pub steps: u32,
}

impl Case {
    /// One instance for 320 steps, moved, turned, unevenly scaled and drifting.
    pub fn new(effect: Effect) -> Self {
        Self {
            name: effect.name.clone(),
            effect,
            seed: 1,
            transform: Transform {
                translation: vec3(3.0, -2.0, 1.0),
                rotation: Quat::from_axis_angle(vec3(1.0, 2.0, 3.0).normalize(), 0.7),
                scale: vec3(1.5, 0.75, 1.25),
            },
            velocity: vec3(0.5, 0.25, -1.0),
            instances: 1,
            steps: 320,
        }
    }
}

/// How a case went.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// Comparisons of a particle, over all the steps that were sampled.
    pub particles: u64,
    /// The largest error, on the scale of [`TOLERANCE`].
    pub max_error: f32,
    /// The first step, particle and field that differed, or whatever else went wrong. A case that
    /// compared no particle fails.
    pub failure: Option<String>,
}

/// Runs cases on one device, and keeps its kernels between them.
pub struct Runner {
    gpu: Gpu,
    particles: Particles,
}

/// Why a run ended early.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Engine(#[from] Error),
    #[error("step {0}, instance {1}, {2}")]
    Particles(u32, usize, String),
    #[error("step {0}, {1}")]
    Quads(u32, String),
    #[error("no particle showed in {0} steps, so nothing was compared")]
    Empty(u32),
}

impl Runner {
    /// A runner for this device.
    ///
    /// # Errors
    /// As [`Particles::new`].
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self { gpu: gpu.clone(), particles: Particles::new(&gpu.device, &gpu.queue)? })
    }

    /// Plays a case on both back ends. This blocks.
    pub fn run(&mut self, case: &Case) -> Outcome {
        self.run_against(case, &case.effect)
    }

    /// The reference plays `standard`. Tests make that differ, to see the comparison fail.
    pub(crate) fn run_against(&mut self, case: &Case, standard: &Effect) -> Outcome {
        let mut comparison = Comparison::default();
        let failure = self.play(case, standard, &mut comparison).err().map(|f| f.to_string());
        Outcome { particles: comparison.particles, max_error: comparison.max_error, failure }
    }

    fn play(
        &mut self,
        case: &Case,
        standard: &Effect,
        comparison: &mut Comparison,
    ) -> Result<(), Failure> {
        self.particles = self.particles.successor(&self.gpu.queue)?;
        let mut run = Run {
            view: self.particles.view(Target::new(wgpu::TextureFormat::Rgba8UnormSrgb))?,
            gpu: &self.gpu,
            particles: &mut self.particles,
            reference: Reference::new(),
            programs: compile(&case.effect)?.programs,
            instances: Vec::new(),
        };
        let effects = (run.particles.add(&case.effect)?, run.reference.add(standard)?);
        run.particles.set_interpolation(false);
        run.reference.set_interpolation(false);
        let large = run.programs.iter().any(|program| program.capacity > 100_000);
        let stride = if run.is_chaotic() {
            1
        } else if large {
            64
        } else {
            8
        };

        let (mut step, mut transform) = (0, case.transform);
        while step < case.steps || (comparison.particles == 0 && step < 2 * case.steps) {
            if step % 3 == 0 && step / 3 < case.instances {
                let seed = case.seed.wrapping_add(step / 3);
                run.instances.push((
                    run.particles.spawn_seeded(effects.0, transform, seed)?,
                    run.reference.spawn_seeded(effects.1, transform, seed)?,
                ));
            }
            step += 1;
            let uneven = 1.0 / (40 + step % 7 * 10) as f32;
            let dt = case.effect.stepping.length().unwrap_or(uneven);
            transform.translation += case.velocity * dt;
            run.step(transform, dt)?;
            let first_sight = comparison.particles == 0 && run.reference.counts().live > 0;
            if first_sight || step % stride == 0 || step == case.steps {
                run.compare(step, comparison)?;
            }
        }
        if comparison.particles == 0 { Err(Failure::Empty(step)) } else { Ok(()) }
    }
}

/// A case in progress.
struct Run<'a> {
    gpu: &'a Gpu,
    particles: &'a mut Particles,
    view: View,
    reference: Reference,
    programs: Vec<Arc<Program>>,
    /// Each on the GPU and in the reference.
    instances: Vec<(Instance, Instance)>,
}

impl Run<'_> {
    /// Where rounding errors can grow, every step is compared, and starts from the same state.
    fn is_chaotic(&self) -> bool {
        self.programs.iter().any(|program| program.step.iter().any(Stage::is_chaotic))
    }

    fn step(&mut self, transform: Transform, dt: f32) -> Result<(), Error> {
        for &(on_gpu, on_cpu) in &self.instances {
            self.particles.set_transform(on_gpu, transform)?;
            self.reference.set_transform(on_cpu, transform)?;
        }
        self.gpu.submit(|encoder| self.particles.update(encoder, dt))?;
        self.reference.update(dt)
    }

    fn compare(&mut self, step: u32, comparison: &mut Comparison) -> Result<(), Failure> {
        let (chaotic, mut populations) = (self.is_chaotic(), Vec::new());
        for (index, &(on_gpu, on_cpu)) in self.instances.iter().enumerate() {
            let read = self.gpu.submit(|encoder| self.particles.read_slots(encoder, on_gpu))?;
            for (technique, particles) in read.wait()?.into_iter().enumerate() {
                let frame = self.particles.frame(on_gpu);
                let population =
                    Population::new(technique, &self.programs[technique], frame, particles);
                let expected = self.reference.population(on_cpu, technique)?;
                (comparison.particles(&population, expected, chaotic))
                    .map_err(|what| Failure::Particles(step, index, what))?;
                populations.push(population);
            }
        }

        let camera = Camera::look_at(vec3(30.0, 40.0, 120.0), vec3(5.0, 10.0, 0.0), [640, 480]);
        let read = self.gpu.submit(|encoder| {
            self.particles.prepare(encoder, &mut self.view, &camera)?;
            self.particles.read_records(encoder, &self.view)
        })?;
        let viewpoint = Viewpoint::new(&camera, true)?;
        (comparison.quads(&self.programs, &populations, &viewpoint, &read.wait()?))
            .map_err(|what| Failure::Quads(step, what))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::{Action, Emitter};

    #[test]
    fn a_small_difference_fails_and_is_named() {
        let mut runner = Runner::new(&Gpu::open().unwrap()).unwrap();
        let case = suite().unwrap().into_iter().find(|case| case.name == "pu/forces").unwrap();
        let mut against = |change: &dyn Fn(&mut Emitter, &mut Action)| {
            let mut standard = case.effect.clone();
            let technique = &mut standard.techniques[0];
            change(&mut technique.emitters[0], &mut technique.affectors[0].action);
            runner.run_against(&case, &standard).failure.unwrap_or_default()
        };
        assert_eq!(against(&|_, _| {}), "");
        let failure = against(&|_, force| *force = Action::force(vec3(1.0, -9.8, 2.0)));
        assert!(
            failure.contains("emitter 0, particle") && failure.contains("velocity"),
            "{failure}"
        );
        let failure = against(&|emitter, _| emitter.colour[0].x += 0.002);
        assert!(failure.starts_with("step 1,") && failure.contains("colour"), "{failure}");
        let failure = against(&|emitter, _| emitter.schedule.rate = 201.0.into());
        assert!(failure.contains("particles, not") || failure.contains("position"), "{failure}");
    }
}
