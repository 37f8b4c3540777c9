//! The GPU against the reference stepper.

use motes::conform::{Case, suite};
use motes::{Camera, glam::Vec3};

use crate::support::*;

/// Plays the built-in cases that `chosen` picks by name. Each must compare more than `least` particles.
fn conform(least: u64, chosen: impl Fn(&str) -> bool) {
    let cases: Vec<_> = suite().unwrap().into_iter().filter(|case| chosen(&case.name)).collect();
    assert!(!cases.is_empty());
    let failures = cases.iter().filter_map(|case| {
        let outcome = runner().run(case);
        println!("{}: {outcome:?}", case.name);
        (outcome.failure.is_some() || outcome.particles <= least).then_some(&case.name)
    });
    assert_eq!(failures.collect::<Vec<_>>(), [""; 0]);
}

// The components' cases cover every feature. They are several tests, so that they run side by side.

#[test]
fn every_native_component_matches_the_reference() {
    conform(1000, |name| name.starts_with("native/"));
}

#[test]
fn every_ogre_component_matches_the_reference() {
    conform(1000, |name| name.starts_with("ogre/"));
}

#[test]
fn every_other_component_and_kernel_matches_the_reference() {
    conform(1000, |name| {
        !["native/", "ogre/", "gallery/"].iter().any(|group| name.starts_with(group))
    });
}

#[test]
#[ignore = "scripts/test --full runs it"]
fn every_gallery_effect_matches_the_reference() {
    conform(0, |name| name.starts_with("gallery/"));
}

fn sorted_cloud(count: u32) -> motes::Effect {
    // Half of the particles are at one depth, so that the sort's stability matters too.
    ogre(&format!(
        "quota 2000000|sorted true
         emitter Box {{ duration -1|emission_rate {}|width 400|depth 400 }}
         emitter Point {{ duration -1|emission_rate {}|velocity 0 }}",
        count - count / 2,
        count / 2
    ))
}

fn check_sorting(count: u32) {
    let mut case = Case::new(sorted_cloud(count));
    case.steps = 1;
    let outcome = runner().run(&case);
    assert_eq!((outcome.failure, outcome.particles), (None, count.into()));
}

#[test]
fn sorting_is_right_and_stable_around_each_block_size() {
    [1, 63, 64, 65, 255, 256, 257, 1023, 1024, 1025, 65_537].into_iter().for_each(check_sorting);
}

#[test]
#[ignore = "scripts/test --full runs it"]
fn sorting_is_right_and_stable_for_a_million_particles() {
    check_sorting(1_000_000);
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
    assert!(runner().run(&case).failure.unwrap().contains("no particle"));
}
