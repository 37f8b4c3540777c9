//! Checks the GPU against the reference stepper, particle by particle.
//!
//! Both back ends play a [`Case`]. They must have the same particles, in the same birth order, with every field within
//! [`TOLERANCE`]. The quads that the GPU expands and sorts are then compared with those that the reference makes from
//! the same particles, and so are lights and events.

mod compare;
mod host_calls;
mod magnitudes;
mod order;
mod pixels;
mod run;
mod suite;

use std::{fmt, sync::Arc};

use glam::{Quat, Vec3, vec3};

pub use suite::suite;

use crate::abi::EmissionMode;
use crate::compile::{CompiledEffect, CompiledTemplate, compile};
use crate::effect::{Cargo, Field};
use crate::{Effect, Error, Gpu, Particles, Transform};
use compare::Comparison;

/// The largest error allowed in a value, as a fraction of one plus its magnitude. The magnitude is
/// the largest that the value, or a term that it is summed from, has had in that particle's life.
/// Other particles never loosen it.
///
/// WGSL lets a newborn's direction be off by a few units in the last place, 2⁻²³ each. Every step
/// can then round the two values apart by one more, and the longest run has 640 steps.
pub const TOLERANCE: f32 = 1e-4;

/// An effect, and how to play it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// The name that reports show.
    pub name: String,
    /// The effect to play.
    pub effect: Effect,
    /// The first instance's seed. Further instances count up from it.
    pub seed: u32,
    /// Where instances start.
    pub transform: Transform,
    /// The instances' velocity, in units per second.
    pub velocity: Vec3,
    /// How fast the instances turn about +Y, in radians per second.
    pub turning: f32,
    /// World fields, which are added after the fourth step and removed for the last eight steps.
    pub fields: Vec<Field>,
    /// Whether the case also uses the controls, in a fixed pattern: bursts, emitter settings, tints, quality,
    /// stopping, replaying and replacing. Every case sets parameters, and supplies a scene and points.
    pub meddles: bool,
    /// The number of instances. Each starts three steps after the one before.
    pub instances: u32,
    /// The number of steps to play. If no particle has appeared by then, up to twice as many are played.
    pub steps: u32,
    /// How the last step's pixels are compared, if they are.
    pixels: Option<PixelCheck>,
    /// Whether frames fall between steps, and the transform changes only in every third. The effect must have no
    /// trail and no derived attribute that changes, since those are compared as of the last step.
    has_slow_tick: bool,
    /// Whether the templates' kernels are fused.
    fuses: bool,
}

/// What a picture is checked for. `pixels.rs` and `order.rs` say what each needs of the effect.
#[derive(Clone, Copy, Debug)]
enum PixelCheck {
    Coverage,
    Order,
}

impl Case {
    /// A case that plays one instance for 320 steps. The instance is moved, turned, unevenly scaled and drifting.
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
            pixels: None,
            has_slow_tick: false,
            fuses: false,
        }
    }
}

/// The result of playing a case.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// How many particles were compared, summed over the steps that were sampled.
    pub particles: u64,
    /// The largest error, on the scale of [`TOLERANCE`].
    pub max_error: f32,
    /// The first step, particle and field that differed, or whatever else went wrong. A case that
    /// compared no particle fails.
    pub failure: Option<String>,
    /// Set if the failure is that the back ends differ.
    pub difference: Option<Difference>,
}

/// The first difference between the GPU and the reference.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The step, counted from 1.
    pub step: u32,
    /// The particle's number among its emitter's births, or a quad's number among its renderer's records. `None` if the
    /// difference is not in any one particle.
    pub particle: Option<u32>,
    /// What differs, such as `position`, `existence` or `draw order`.
    pub field: &'static str,
    /// Where the difference is, innermost first: for example a particle, and then its instance.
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

/// Runs cases on one device, and reuses compiled kernels from case to case.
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
    /// Makes a runner for this device.
    ///
    /// # Errors
    /// As [`Particles::new`].
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self { gpu: gpu.clone(), particles: Particles::new(&gpu.device, &gpu.queue)? })
    }

    /// Plays a case on both back ends. This blocks.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn run(&mut self, case: &Case) -> Outcome {
        pollster::block_on(self.run_async(case))
    }

    /// As `run`, but in a browser it lets the page run while it waits for the GPU.
    pub async fn run_async(&mut self, case: &Case) -> Outcome {
        self.run_against(case, &case.effect).await
    }

    /// Like `run`, but the reference plays `reference_effect`. Tests plant an error in that effect, to check that the
    /// comparison fails.
    pub(crate) async fn run_against(&mut self, case: &Case, reference_effect: &Effect) -> Outcome {
        let (mut comparison, mut case, mut reference_effect) =
            (Comparison::default(), case.clone(), reference_effect.clone());
        // Chaotic effects and trails must be read back step by step, which a warm-up does not allow.
        let stepwise = |template: &Arc<CompiledTemplate>| {
            template.is_chaotic() || template.has_strip_columns()
        };
        if compile(&case.effect).is_ok_and(|compiled| compiled.templates.iter().any(stepwise)) {
            (case.effect.warm_up, reference_effect.warm_up) = (None, None);
        }
        if compile(&case.effect)
            .is_ok_and(|compiled| must_read_extra_steps(&case.effect, &compiled))
        {
            for emitter in case.effect.emitters.iter_mut().chain(&mut reference_effect.emitters) {
                if let Some(Cargo::System { pace, .. }) = &mut emitter.carries {
                    (pace.step, pace.warm_up) = (None, None);
                }
            }
        }
        let mut failure = self.play(&case, &reference_effect, &mut comparison, None).await.err();
        // The difference may have begun in a step that was not sampled, so replay and compare every earlier step.
        if let Some(Failure::Differs(Difference { step: seen @ 2.., .. })) = failure {
            let replayed = self
                .play(&case, &reference_effect, &mut Comparison::default(), Some(seen - 1))
                .await;
            failure =
                replayed.err().filter(|failure| matches!(failure, Failure::Differs(_))).or(failure);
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

/// Whether a comparison would need the GPU's particles between the extra steps of a carried system with its own clock.
/// Those cannot be read back, so such a system is played on its instance's clock.
///
/// A trail records every step. And the distance that a carrier travels decides how many births there are and when, so
/// both back ends must measure it from the same positions.
fn must_read_extra_steps(effect: &Effect, compiled: &CompiledEffect) -> bool {
    let counts_distance = |name: &String| {
        let mut templates = compiled.templates.iter();
        templates.any(|template| {
            effect.templates[template.index].name == *name && emits_by_distance(template)
        })
    };
    compiled.templates.iter().filter(|template| template.config.timing.paced != 0).any(|template| {
        let cargoes =
            template.emitter_indices.iter().flat_map(|&index| &effect.emitters[index].carries);
        template.has_strip_columns()
            || template.measures_carriers()
            || cargoes.flat_map(Cargo::templates).any(counts_distance)
    })
}

fn emits_by_distance(template: &CompiledTemplate) -> bool {
    template.emitter_descs.iter().any(|desc| desc.mode == EmissionMode::Distance)
}

#[cfg(test)]
mod tests {
    use std::sync::{LazyLock, Mutex, MutexGuard};

    use pollster::block_on;

    use super::*;
    use crate::effect::{Affector, Emission, Emitter};
    use crate::gpu::perturbation::with_perturbed_arithmetic;

    /// One runner for these tests, so that its kernels are compiled once.
    fn runner() -> MutexGuard<'static, Runner> {
        static RUNNER: LazyLock<Mutex<Runner>> =
            LazyLock::new(|| Mutex::new(Runner::new(&Gpu::open().unwrap()).unwrap()));
        crate::sync::lock(&RUNNER)
    }

    #[test]
    #[ignore = "scripts/test --full runs it"]
    fn the_suite_runs_every_function_of_the_simulation() {
        // The record of calls is a ninth storage buffer for some kernels.
        let gpu = Gpu::open_with(&Gpu::instance(), None, |most| most).unwrap();
        let mut not_run = crate::gpu::coverage::functions_not_run(&gpu, || {
            let mut runner = Runner::new(&gpu).unwrap();
            for case in suite().unwrap().iter().filter(|case| !case.name.starts_with("gallery/")) {
                assert_eq!(runner.run(case).failure, None, "{}", case.name);
            }
        });
        // Most drawing functions run in vertex and fragment shaders, which tests of pictures cover.
        not_run.retain(|(_, module)| !module.starts_with("render::"));
        assert!(not_run.is_empty(), "{not_run:#?}");
    }

    #[test]
    fn a_case_that_stands_still_checks_the_short_update() {
        let gpu = Gpu::open_with(&Gpu::instance(), None, |most| most).unwrap();
        let case = suite().unwrap().into_iter().find(|case| case.name == "native/resting").unwrap();
        let not_run = crate::gpu::coverage::functions_not_run(&gpu, || {
            assert_eq!(Runner::new(&gpu).unwrap().run(&case).failure, None);
        });
        assert!(not_run.iter().all(|(name, _)| *name != "copy_timing"));
    }

    /// The failures of `cases` on a driver that gets all inexact arithmetic wrong by an ulp.
    fn failures_when_perturbed(seed: u32, cases: &[Case]) -> Vec<String> {
        with_perturbed_arithmetic(seed, || {
            let mut runner = Runner::new(&Gpu::open().unwrap()).unwrap();
            let failure = |case: &Case| {
                let outcome = runner.run(case);
                println!("{}: {:e} {:?}", case.name, outcome.max_error, outcome.failure);
                Some(format!("{}: {}", case.name, outcome.failure?))
            };
            cases.iter().filter_map(failure).collect()
        })
    }

    #[test]
    #[ignore = "scripts/test --full runs it"]
    fn a_driver_with_loose_arithmetic_passes_the_suite() {
        let mut cases = suite().unwrap();
        cases.retain(|case| !case.name.starts_with("gallery/"));
        let failures = failures_when_perturbed(1, &cases);
        assert!(failures.is_empty(), "{failures:#?}");
    }

    #[test]
    fn a_driver_with_loose_arithmetic_passes_when_a_carriers_carrier_emits_by_distance() {
        let text = r#"(version: 1,
            templates: [(name: "seed"), (name: "quick"), (name: "rider", life: 0.1, capacity: 50)],
            emitters: [
                (template: "seed", emission: Burst(2), carries: System(templates: ["quick"], capacity: 2, pace: (step: 0.007))),
                (template: "quick", emission: Rate(20), angle: 90, carries: Template(name: "rider", capacity: 4)),
                (template: "rider", emission: Distance(60), follows: Instance),
            ])"#;
        let effect = crate::Library::builtin().load_ron("nested.ron", text).unwrap().effect;
        assert_eq!(failures_when_perturbed(1, &[Case { steps: 40, ..Case::new(effect) }]), [""; 0]);
    }

    #[test]
    fn an_error_in_a_small_value_fails_beside_a_large_one() {
        // Emitter 1 has a thousandth of emitter 0's speed and size, and its green is a thousandth of its red.
        let effect = |[speed, size, green]: [f32; 3]| {
            let emitter = |speed: f32, size: f32| Emitter {
                emission: Emission::Burst(1.0.into()),
                speed: Some(speed.into()),
                size: Some(size.into()),
                colour: Some(glam::vec4(1000.0, green, 0.0, 1.0).into()),
                ..Emitter::default()
            };
            Effect::new("", Vec::new(), vec![emitter(1000.0, 1000.0), emitter(speed, size)])
        };
        let case = Case { steps: 8, ..Case::new(effect([1.0; 3])) };
        assert_eq!(runner().run(&case).failure, None);
        for (planted, fields) in [
            ([1.01, 1.0, 1.0], &["position", "velocity"][..]),
            ([1.0, 1.01, 1.0], &["size"]),
            ([1.0, 1.0, 1.01], &["colour"]),
        ] {
            let difference =
                block_on(runner().run_against(&case, &effect(planted))).difference.unwrap();
            assert!(difference.step == 1 && fields.contains(&difference.field), "{difference}");
        }
    }

    #[test]
    fn a_small_difference_fails_and_is_named() {
        let mut runner = runner();
        let case = suite().unwrap().into_iter().find(|case| case.name == "pu/forces").unwrap();
        let mut against = |change: &dyn Fn(&mut Emitter, &mut Affector)| {
            let mut reference_effect = case.effect.clone();
            change(
                &mut reference_effect.emitters[0],
                &mut reference_effect.templates[0].affectors[0],
            );
            block_on(runner.run_against(&case, &reference_effect)).failure.unwrap_or_default()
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
        let mut runner = runner();
        // One particle is born in each step, so the eleventh is the first that only one back end has.
        for (on_gpu, on_cpu, side) in [(20, 10, "on the GPU"), (10, 20, "in the reference")] {
            let outcome =
                block_on(runner.run_against(&Case::new(limited(on_gpu)), &limited(on_cpu)));
            let Difference { step, particle, field, .. } = outcome.difference.unwrap();
            assert_eq!((step, particle, field), (11, Some(10), "existence"));
            assert!(outcome.failure.unwrap().contains(side));
        }
    }
}
