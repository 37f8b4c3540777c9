//! Holds the GPU to the reference stepper, particle by particle.
//!
//! Both play a [`Case`]. They must have the same particles, in the same birth order, with every
//! field within [`TOLERANCE`]. The quads that the GPU expands and sorts are then compared with
//! those that the reference makes from the same particles, and so are lights and events.

mod compare;
mod hosting;
mod pixels;
mod run;
mod suite;

use std::{fmt, sync::Arc};

use glam::{Quat, Vec3, vec3};

pub use suite::suite;

use crate::compile::{CompiledTemplate, compile};
use crate::effect::{Cargo, Field};
use crate::{Effect, Error, Gpu, Particles, Transform};
use compare::Comparison;

/// The largest error allowed, as a fraction of one plus the largest magnitude that the field has
/// had in its template. That is the scale that rounding errors have.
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
    /// Whether the last step is drawn too, which takes the effect that `pixels.rs` describes.
    drawn: bool,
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
            drawn: false,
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
    /// Set if the failure is that the back ends differ.
    pub difference: Option<Difference>,
}

/// The first thing in which the GPU departs from the reference.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// From 1.
    pub step: u32,
    /// Its number among its emitter's births or, for a quad, among its renderer's records. `None` if no one
    /// particle differs.
    pub particle: Option<u32>,
    /// Such as `position`, `existence` or `draw order`.
    pub field: &'static str,
    /// From the inside out.
    places: Vec<String>,
    message: String,
}

impl Difference {
    fn new(field: &'static str, message: String) -> Self {
        Self { step: 0, particle: None, field, places: Vec::new(), message }
    }

    fn within(mut self, place: String) -> Self {
        self.places.push(place);
        self
    }

    fn at(self, step: u32) -> Failure {
        Failure::Differs(Self { step, ..self })
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "step {}", self.step)?;
        self.places.iter().rev().try_for_each(|place| write!(f, ", {place}"))?;
        write!(f, ": {}", self.message)
    }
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
    #[error("{0}")]
    Differs(Difference),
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
        let stepwise =
            |template: &Arc<CompiledTemplate>| template.is_chaotic() || template.remembers();
        if compile(&case.effect).is_ok_and(|compiled| compiled.templates.iter().any(stepwise)) {
            (case.effect.warm_up, standard.warm_up) = (None, None);
        }
        // Nor can the extra steps in which a carried system lays its trails.
        let unseen = |template: &Arc<CompiledTemplate>| {
            template.remembers() && template.config.timing.paced != 0
        };
        if compile(&case.effect).is_ok_and(|compiled| compiled.templates.iter().any(unseen)) {
            for emitter in case.effect.emitters.iter_mut().chain(&mut standard.emitters) {
                if let Some(Cargo::System { pace, .. }) = &mut emitter.carries {
                    (pace.step, pace.warm_up) = (None, None);
                }
            }
        }
        let mut failure = self.play(&case, &standard, &mut comparison, None).err();
        // It may have begun in a step that was not compared.
        if let Some(Failure::Differs(Difference { step: seen @ 2.., .. })) = failure {
            let closely = self.play(&case, &standard, &mut Comparison::default(), Some(seen - 1));
            failure = closely.err().filter(|f| matches!(f, Failure::Differs(_))).or(failure);
        }
        Outcome {
            particles: comparison.particles,
            max_error: comparison.max_error,
            failure: failure.as_ref().map(Failure::to_string),
            difference: if let Some(Failure::Differs(first)) = failure {
                Some(first)
            } else {
                None
            },
        }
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
    }

    #[test]
    fn the_first_step_that_differs_is_named_though_few_are_compared() {
        let limited = |limit| {
            let emission = Emission::Rate(60.0.into());
            Effect::new(
                "",
                Vec::new(),
                vec![Emitter { emission, limit: Some(limit), ..Emitter::default() }],
            )
        };
        let mut runner = Runner::new(&Gpu::open().unwrap()).unwrap();
        // One is born in each step, so the eleventh is the first that only one side has.
        for (on_gpu, on_cpu, side) in [(20, 10, "on the GPU"), (10, 20, "in the reference")] {
            let outcome = runner.run_against(&Case::new(limited(on_gpu)), &limited(on_cpu));
            let Difference { step, particle, field, .. } = outcome.difference.unwrap();
            assert_eq!((step, particle, field), (11, Some(10), "existence"));
            assert!(outcome.failure.unwrap().contains(side));
        }
    }
}
