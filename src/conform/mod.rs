//! Holds the GPU to the reference stepper, particle by particle.
//!
//! Both play a [`Case`]. They must have the same particles, in the same birth order, with every
//! field within [`TOLERANCE`]. The quads that the GPU expands and sorts are then compared with
//! those that the reference makes from the same particles, and so are lights and events.

mod compare;
mod hosting;
mod suite;

use std::sync::Arc;

use glam::{Quat, Vec3, vec3};

pub use suite::suite;

use crate::compile::{Compiled, Program, compile};
use crate::cpu::{Inputs, Step, Trails};
use crate::effect::{Cargo, Field};
use crate::host::Viewpoint;
use crate::{
    Camera, ColliderId, Effect, Error, FieldId, Gpu, Instance, Particles, Reference, Target,
    Transform, View,
};
use compare::{Comparison, Population};

/// The largest error allowed, as a fraction of one plus the largest magnitude that the field has
/// had in its technique. That is the scale that rounding errors have.
///
/// WGSL lets a newborn's direction be off by a few units in the last place, 2⁻²³ each. Every step
/// can then round the two values apart by one more, and the longest run has 640 steps.
pub const TOLERANCE: f32 = 1e-4;

/// The most events from one step that are compared.
const EVENTS: u32 = 4096;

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
    /// How they turn about +Y, in radians per second.
    pub turning: f32,
    /// Added to the engine after the fourth step, and removed for the last eight.
    pub fields: Vec<Field>,
    /// Whether the host also bursts, tunes, tints, thins, stops and replays them, in a fixed pattern. It sets
    /// parameters and supplies a scene and points in any case.
    pub meddles: bool,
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
            turning: 0.0,
            fields: Vec::new(),
            meddles: false,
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
        let (mut comparison, mut case, mut standard) =
            (Comparison::default(), case.clone(), standard.clone());
        // A warm-up's steps cannot be looked at one by one, as those of these effects must be.
        let stepwise = |program: &Arc<Program>| program.is_chaotic() || program.remembers();
        if compile(&case.effect).is_ok_and(|compiled| compiled.programs.iter().any(stepwise)) {
            (case.effect.warm_up, standard.warm_up) = (None, None);
        }
        // Nor can the extra steps in which a carried system lays its trails.
        let unseen =
            |program: &Arc<Program>| program.remembers() && program.regime.tempo.paced != 0;
        if compile(&case.effect).is_ok_and(|compiled| compiled.programs.iter().any(unseen)) {
            for emitter in case.effect.emitters.iter_mut().chain(&mut standard.emitters) {
                if let Some(Cargo::System { pace, .. }) = &mut emitter.carries {
                    (pace.step, pace.warm_up) = (None, None);
                }
            }
        }
        let failure = self.play(&case, &standard, &mut comparison).err().map(|f| f.to_string());
        Outcome { particles: comparison.particles, max_error: comparison.max_error, failure }
    }

    fn play(
        &mut self,
        case: &Case,
        standard: &Effect,
        comparison: &mut Comparison,
    ) -> Result<(), Failure> {
        self.particles = self.particles.successor()?;
        let mut run = Run {
            view: self.particles.view(Target::new(wgpu::TextureFormat::Rgba8UnormSrgb))?,
            gpu: &self.gpu,
            particles: &mut self.particles,
            reference: Reference::new(),
            effect: compile(&case.effect)?,
            instances: Vec::new(),
            trails: Vec::new(),
            fields: Vec::new(),
            colliders: Vec::new(),
            chaotic: false,
        };
        run.chaotic = !case.fields.is_empty() || run.effect.programs.iter().any(|p| p.is_chaotic());
        let effects = (run.particles.add(&case.effect)?, run.reference.add(standard)?);
        run.particles.set_interpolation(false);
        run.reference.set_interpolation(false);
        run.particles.subscribe(EVENTS)?;
        run.reference.subscribe(EVENTS)?;
        let large = run
            .effect
            .programs
            .iter()
            .any(|p| p.capacity.slots(p.capacity.quota, Default::default()) > 100_000);
        // A trail remembers every step, so the reference must see them all to lay the same one.
        // And a difference that decides an event would never go away.
        let decides = |p: &Program| run.chaotic && !p.triggers.rules.is_empty();
        let every_step =
            run.effect.programs.iter().any(|program| program.remembers() || decides(program));
        let stride = if large {
            64
        } else if run.chaotic {
            1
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
                run.trails.push(vec![Trails::default(); run.effect.units.len()]);
            }
            run.set_fields(if (4..case.steps.saturating_sub(8)).contains(&step) {
                &case.fields
            } else {
                &[]
            })?;
            step += 1;
            let uneven = 1.0 / (40 + step % 7 * 10) as f32;
            let dt = case.effect.stepping.length().unwrap_or(uneven);
            transform.translation += case.velocity * dt;
            transform.rotation = Quat::from_rotation_y(case.turning * dt) * transform.rotation;
            run.furnish(transform, step)?;
            if case.meddles {
                run.meddle(transform, step)?;
            }
            run.step(transform, dt, step)?;
            let first_sight = comparison.particles == 0 && run.reference.counts().live > 0;
            let sampled = |step: u32| step.is_multiple_of(stride) || step == case.steps;
            if first_sight || sampled(step) {
                run.read(step, Some(comparison))?;
            } else if every_step || (run.chaotic && sampled(step + 1)) {
                run.read(step, None)?;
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
    effect: Compiled,
    /// Each on the GPU and in the reference.
    instances: Vec<(Instance, Instance)>,
    fields: Vec<(FieldId, FieldId)>,
    colliders: Vec<(ColliderId, ColliderId)>,
    /// For each instance and unit.
    trails: Vec<Vec<Trails>>,
    /// Where rounding errors can grow, each step that is compared starts from the same state.
    chaotic: bool,
}

impl Run<'_> {
    fn set_fields(&mut self, fields: &[Field]) -> Result<(), Error> {
        for (on_gpu, on_cpu) in self.fields.split_off(fields.len().min(self.fields.len())) {
            self.particles.remove_field(on_gpu)?;
            self.reference.remove_field(on_cpu)?;
        }
        for field in &fields[self.fields.len()..] {
            self.fields.push((self.particles.add_field(field)?, self.reference.add_field(field)?));
        }
        Ok(())
    }

    fn step(&mut self, transform: Transform, dt: f32, step: u32) -> Result<(), Error> {
        // The camera draws back through any levels of detail, and then comes close again.
        let camera = Some(transform.translation + Vec3::Z * (step % 120).pow(2) as f32 * 0.125);
        self.particles.set_camera(camera)?;
        self.reference.set_camera(camera)?;
        let attached =
            (step % 60 < 50).then(|| transform.translation + vec3(step as f32 * 0.01, 1.0, 0.0));
        for &(on_gpu, on_cpu) in &self.instances {
            self.particles.set_transform(on_gpu, transform)?;
            self.reference.set_transform(on_cpu, transform)?;
            for name in self.effect.unit_programs().flat_map(|program| &program.attached) {
                self.particles.attach(on_gpu, name, attached)?;
                self.reference.attach(on_cpu, name, attached)?;
            }
        }
        self.gpu.submit(|encoder| self.particles.update(encoder, dt))?;
        self.reference.update(dt)
    }

    /// Reads the GPU's particles, keeps the reference abreast of them, and perhaps compares.
    fn read(&mut self, step: u32, mut comparison: Option<&mut Comparison>) -> Result<(), Failure> {
        let mut populations = Vec::new();
        let instances = self.instances.iter().zip(&mut self.trails);
        for (index, (&(on_gpu, on_cpu), trails)) in instances.enumerate() {
            let read = self.gpu.submit(|encoder| self.particles.read_slots(encoder, on_gpu))?;
            let (seat, first_pages) = self.particles.placement(on_gpu);
            let (frame, inputs) = (seat.frame, &Inputs::default());
            let units = self.reference.units(on_cpu)?.iter_mut().zip(self.effect.unit_programs());
            for (((particles, trails), first_page), (unit, program)) in
                read.wait()?.into_iter().zip(trails).zip(first_pages).zip(units)
            {
                if unit.stepped {
                    let frame = &unit.state.frame_of(&frame, &program.regime, 0, 0.0);
                    trails.lay(&particles, Step { program, frame, round: 0, inputs });
                }
                let mut population = Population::new(
                    program,
                    unit.state.shown_frame(&frame, &program.regime),
                    trails,
                    particles,
                );
                (population.first_page, population.seat) = (first_page, seat);
                let expected = &mut unit.particles;
                if let Some(comparison) = &mut comparison {
                    (comparison.particles(&population, expected))
                        .map_err(|what| Failure::Particles(step, index, what))?;
                }
                if self.chaotic {
                    population.lend_motion(expected);
                }
                populations.push(population);
            }
        }
        let Some(comparison) = comparison else { return Ok(()) };

        let camera = Camera::look_at(vec3(30.0, 40.0, 120.0), vec3(5.0, 10.0, 0.0), [640, 480]);
        let (quads, lights) = self.gpu.submit(|encoder| {
            self.particles.prepare(encoder, &mut self.view, &camera)?;
            Ok::<_, Error>((
                self.particles.read_records(encoder, &self.view)?,
                self.particles.read_lights(encoder, &self.view)?,
            ))
        })?;
        let viewpoint = Viewpoint::new(&camera, true)?;
        let (quads, lights) = (quads.wait()?, lights.wait()?);
        self.particles.take_finished();
        let finished = |&(on_gpu, on_cpu): &(_, _)| {
            self.particles.is_finished(on_gpu) == self.reference.is_finished(on_cpu)
        };
        if !self.instances.iter().all(finished) {
            return Err(Failure::Quads(
                step,
                "an instance has finished on only one back end".into(),
            ));
        }
        (comparison.quads(&self.effect.programs, &populations, &viewpoint, &quads, &lights))
            .and_then(|()| {
                comparison
                    .events(&self.particles.take_events().list, &self.reference.take_events().list)
            })
            .map_err(|what| Failure::Quads(step, what))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::{Affector, Emission, Emitter};

    #[test]
    fn a_small_difference_fails_and_is_named() {
        let mut runner = Runner::new(&Gpu::open().unwrap()).unwrap();
        let case = suite().unwrap().into_iter().find(|case| case.name == "pu/forces").unwrap();
        let mut against = |change: &dyn Fn(&mut Emitter, &mut Affector)| {
            let mut standard = case.effect.clone();
            change(&mut standard.emitters[0], &mut standard.templates[0].affectors[0]);
            runner.run_against(&case, &standard).failure.unwrap_or_default()
        };
        assert_eq!(against(&|_, _| {}), "");
        let failure = against(&|_, force| *force = Affector::accelerate(vec3(1.0, -9.8, 2.0)));
        assert!(
            failure.contains("emitter 0, particle") && failure.contains("velocity"),
            "{failure}"
        );
        let failure =
            against(&|emitter, _| emitter.colour = Some(glam::vec4(0.998, 1.0, 1.0, 1.0).into()));
        assert!(failure.starts_with("step 1,") && failure.contains("colour"), "{failure}");
        let failure = against(&|emitter, _| emitter.emission = Emission::Rate(201.0.into()));
        assert!(failure.contains("particles, not") || failure.contains("position"), "{failure}");
    }
}
