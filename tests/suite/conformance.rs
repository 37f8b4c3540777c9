//! The GPU against the reference stepper.

use motes::conform::{Case, Runner, suite};
use motes::{Camera, glam::Vec3};

use crate::support::*;

/// As two tests they share the cores. `.ci/run` has `motes conform` play the gallery.
fn conform(native: bool) {
    let mut runner = Runner::new(&GPU).unwrap();
    let components = suite().unwrap().into_iter().filter(|case| !case.name.starts_with("gallery/"));
    for case in components.filter(|case| case.name.starts_with("native/") == native) {
        let outcome = runner.run(&case);
        assert_eq!(outcome.failure, None, "{}", case.name);
        assert!(outcome.particles > 1000, "{}", case.name);
    }
}

#[test]
fn every_native_component_matches_the_reference() {
    conform(true);
}

#[test]
fn every_component_of_the_scripts_matches_the_reference() {
    conform(false);
}

fn sorted_cloud(count: u32) -> motes::Effect {
    // Few distinct depths in one half, so that stability matters too.
    ogre(&format!(
        "quota 2000000|sorted true
         emitter Box {{ duration -1|emission_rate {}|width 400|depth 400 }}
         emitter Point {{ duration -1|emission_rate {}|velocity 0 }}",
        count - count / 2,
        count / 2
    ))
}

#[test]
fn sorting_is_right_and_stable_from_one_particle_to_a_million() {
    let mut runner = Runner::new(&GPU).unwrap();
    for count in [1, 63, 64, 65, 255, 256, 257, 1023, 1024, 1025, 65_537, 1_000_000] {
        let mut case = Case::new(sorted_cloud(count));
        case.steps = 1;
        let outcome = runner.run(&case);
        assert_eq!((outcome.failure, outcome.particles), (None, count.into()));
    }
}

#[test]
fn sorting_nothing_draws_nothing() {
    let camera = Camera::look_at(Vec3::Z, Vec3::ZERO, [1, 1]);
    on_both(&sorted_cloud(0), 0.01, |run| assert_eq!(run.play_to(2).quads(&camera), []));
}

#[test]
fn a_case_with_no_particle_fails() {
    let mut case = Case::new(sorted_cloud(0));
    case.steps = 4;
    assert!(Runner::new(&GPU).unwrap().run(&case).failure.unwrap().contains("no particle"));
}
