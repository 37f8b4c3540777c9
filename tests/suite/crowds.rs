//! Affectors that read other particles.

use motes::glam::{Vec3, vec3};
use motes::{Camera, Effect, ParticleState};

use crate::support::*;

const H: f32 = 1.0 / 64.0;

/// A particle at each `(position, velocity, more)`, oldest first.
fn placed(particles: &[(Vec3, Vec3, &str)], rest: &str) -> Effect {
    let emitter = |(at, v, more): &(Vec3, Vec3, &str)| {
        let (place, way) =
            (format!("{} {} {}", at.x, at.y, at.z), format!("{} {} {}", v.x, v.y, v.z));
        format!(
            "emitter Point {{ force_emission true|emission_rate 1|angle 0|position {place}|direction {way}|velocity {}|{more} }}|",
            v.length()
        )
    };
    pu(&(particles.iter().map(emitter).collect::<String>() + rest))
}

const THREE: [(Vec3, Vec3, &str); 3] = [
    (Vec3::ZERO, Vec3::Y, ""),
    (vec3(-3.0, 4.0, 0.0), Vec3::Z, ""),
    (vec3(30.0, 2.0, 0.0), Vec3::X, ""),
];

/// Checks the first particle's change of velocity in the second step. `expected` gives it, from the particles after one step.
fn expect_change(rest: &str, expected: impl Fn(&[ParticleState]) -> Vec3) {
    on_both(&placed(&THREE, rest), H, |run| {
        let before = run.at(1);
        assert_near3((run.at(2)[0].velocity - before[0].velocity) / H, expected(&before), 1e-4);
    });
}

#[test]
fn flocking_follows_its_three_formulas_within_the_range_of_a_cell() {
    expect_change("affector FlockCentering { }", |_| vec3(9.0, 2.0, 0.0));
    expect_change("affector CollisionAvoidance { }", |_| vec3(3.0, -4.0, 0.0));
    expect_change(
        "spatial_hashing_cell_dimension 30|spatial_hashing_cell_overlap 5|affector CollisionAvoidance { }",
        |_| vec3(-27.0, -6.0, 0.0),
    );
    expect_change("affector CollisionAvoidance { avoidance_radius 4.9 }", |_| Vec3::ZERO);
    expect_change(
        "spatial_hashing_update_interval 0.1|affector VelocityMatching { radius 6 }",
        |p| (p[1].velocity - p[0].velocity) / 6.0,
    );
}

#[test]
fn the_grid_finds_just_what_a_search_of_all_pairs_does() {
    let effect = ron("templates: [(speed: 0, affectors: [Crowd(Avoid(radius: 1, strength: 64))])],
                      emitters: [(emission: Burst(3000), shape: Box(size: (12, 12, 12)))]");
    on_both(&effect, H, |run| {
        let before = run.at(1);
        for (p, after) in before.iter().zip(run.at(2)) {
            let offsets = before.iter().map(|other| p.position - other.position);
            assert_near3(
                after.velocity,
                offsets.filter(|offset| offset.length() < 1.0).sum(),
                1e-4,
            );
        }
    });
}

#[test]
fn a_sample_stands_for_a_crowd_that_is_too_dense_and_runs_repeat() {
    let effect = ron("templates: [(speed: 0, affectors: [Crowd(Avoid(radius: 1))])],
                      emitters: [(emission: Burst(1), position: (0.9, 0.5, 0.5)), (emission: Burst(100000), position: (0.4, 0.5, 0.5))]");
    on_both(&effect, H, |run| {
        // The sample's size is a Poisson draw with a mean of 32.
        assert_near(run.at(2)[0].velocity.x / H, 50_000.0, 50_000.0 * 4.0 / 32f32.sqrt());
    });
    let flock = motes::Library::builtin().effect("flock").unwrap();
    let play = || Run::new(&flock, H, true).at(8);
    assert!(play() == play());
}

#[test]
fn particles_that_overlap_part_along_the_line_between_them() {
    let pair = [
        (Vec3::ZERO, vec3(3.0, 4.0, 0.0), "all_particle_dimensions 2|mass 2"),
        (Vec3::X * 2.9, Vec3::NEG_X, "particle_width 1|particle_height 4|particle_depth 1|mass 3"),
    ];
    let expect = |settings: &str, speeds: [f32; 2]| {
        on_both(
            &placed(&pair, &format!("affector InterParticleCollider {{ {settings} }}")),
            H,
            |run| {
                run.at(2)
                    .iter()
                    .zip(speeds)
                    .for_each(|(p, speed)| assert_near(p.velocity.x, speed, 1e-5));
            },
        );
    };
    expect("", [-3.0 * 3.0, 3.0 * 2.0]);
    expect("collision_response angle_based_velocity", [-3.0 * 3.0, 1.0 * 2.0]);
    expect("adjustment 0.9", [3.0, -1.0]);
}

#[test]
fn an_elastic_bump_keeps_momentum_and_energy_and_happens_once() {
    let effect = ron("templates: [(affectors: [Crowd(Bump())], triggers: [(when: Collision, actions: [Notify])])],
                      emitters: [(emission: Burst(1), mass: 3, speed: 4), (emission: Burst(1), position: (0, 2, 0), speed: 0)]");
    on_both(&effect, H, |run| {
        assert_eq!(run.events_to(40).len(), 2);
        run.at(40)
            .iter()
            .zip([2.0, 6.0])
            .for_each(|(p, speed)| assert_near3(p.velocity, Vec3::Y * speed, 1e-5));
    });
}

#[test]
fn followers_are_pulled_in_one_step_unless_too_near_or_too_far() {
    let line = [0.0, 5.0, 6.0, 5.0, 40.0].map(|x| (Vec3::X * x, Vec3::ZERO, ""));
    on_both(
        &placed(&line, "affector ParticleFollower { min_distance 2|max_distance 30 }"),
        H,
        |run| {
            run.at(1)
                .iter()
                .zip([0.0, 2.0, 4.0, 5.0, 40.0])
                .for_each(|(p, x)| assert_near(p.position.x, x, 1e-4));
        },
    );
}

#[test]
fn aligned_quads_join_into_a_chain() {
    let rest = "renderer Billboard { billboard_type oriented_shape|billboard_origin bottom_center }|affector Align { resize true }";
    on_both(&placed(&THREE, rest), H, |run| {
        let (particles, quads) =
            (run.at(9), run.quads(&Camera::look_at(Vec3::Z * 99.0, Vec3::ZERO, [1, 1])));
        assert_eq!(quads[0].corners, [particles[0].position; 4]);
        for (pair, quad) in particles.windows(2).zip(&quads[1..]) {
            assert_near3(quad.corners[0].midpoint(quad.corners[1]), pair[0].position, 1e-4);
            assert_near3(quad.corners[2].midpoint(quad.corners[3]), pair[1].position, 1e-4);
        }
    });
}

#[test]
fn the_grid_is_as_fine_where_emission_is_by_distance() {
    let effect = ron(
        "templates: [(life: 9, speed: 0, affectors: [Crowd(Gather(radius: 1.5, strength: 1e-3))])], emitters: [(emission: Distance(1))]",
    );
    on_both(&effect, H, |run| {
        run.velocity = Vec3::X * 640.0;
        // Each particle but the first is pulled back by the one before it, and forward by the one after.
        let particles = run.at(60);
        assert!(
            particles[0].velocity.x > 9e-4
                && particles[1..500].iter().all(|p| p.velocity.x.abs() < 4e-5)
        );
    });
}
