//! `.pu` components against their formulas.

use std::f32::consts::{PI, TAU};

use motes::glam::{Quat, Vec3, vec3};
use motes::{Camera, Transform};

use crate::support::*;

const H: f32 = 1.0 / 64.0;

/// One particle at the origin, born in the first step, with a life of 1 s.
fn single(emitter: &str, rest: &str) -> motes::Effect {
    pu(&format!(
        "emitter Point {{ force_emission true|emission_rate 1|angle 0|time_to_live 1
                          all_particle_dimensions 2|{emitter} }}|{rest}"
    ))
}

/// A particle born in each step takes `dynamic` as its speed, at the time of that step.
fn expect_curve(dynamic: &str, formula: impl Fn(f32) -> f32) {
    let effect = pu(&format!("emitter Point {{ emission_rate 64|angle 0|velocity {dynamic} }}"));
    on_both(&effect, H, |run| {
        let particles = run.at(160);
        assert_eq!(particles.len(), 160);
        for p in particles {
            assert_near(p.velocity.y, formula((p.number + 1) as f32 * H), 1e-4);
        }
    });
}

#[test]
fn a_linear_curve_is_sorted_extends_backwards_and_holds_at_its_end() {
    let curve = "dyn_curved_linear { control_point 2 -3|control_point 0.5 4|control_point 1 5 }";
    expect_curve(curve, |t| if t < 1.0 { 3.0 + 2.0 * t } else { 5.0 - 8.0 * (t.min(2.0) - 1.0) });
}

#[test]
fn a_spline_spaces_its_points_evenly_from_zero() {
    let curve = "dyn_curved_spline { control_point 1 2|control_point 1.1 8|control_point 3 -4 }";
    let (y, g) = ([2.0, 8.0, -4.0], [3.0, -3.0, -6.0]);
    expect_curve(curve, |time| {
        let (i, t) = (time as usize, time.fract());
        if i >= 2 {
            return y[2];
        }
        let (t2, t3) = (t * t, t * t * t);
        (2.0 * t3 - 3.0 * t2 + 1.0) * y[i]
            + (3.0 * t2 - 2.0 * t3) * y[i + 1]
            + (t3 - 2.0 * t2 + t) * g[i]
            + (t3 - t2) * g[i + 1]
    });
}

#[test]
fn oscillations_follow_the_sine_or_its_sign() {
    let numbers =
        "oscillate_frequency 1.7|oscillate_phase 0.4|oscillate_base 5|oscillate_amplitude 3";
    let sine = |t: f32| (0.4 + TAU * 1.7 * t).sin();
    expect_curve(&format!("dyn_oscillate {{ {numbers} }}"), |t| 5.0 + 3.0 * sine(t));
    let square = format!("dyn_oscillate {{ oscillate_type square|{numbers} }}");
    expect_curve(&square, |t| 5.0 + 3.0 * sine(t).signum());
}

#[test]
fn random_values_are_uniform_and_a_plain_angle_is_uniform_in_angle() {
    let effect = pu("visual_particle_quota 20000
        emitter Point { force_emission true|emission_rate 20000|angle 60|direction 0 0 2
                        velocity dyn_random { min 2|max 8 }|start_colour_range 0.4 0 1 }");
    on_both(&effect, H, |run| {
        let all = run.at(1);
        assert_moments(all.iter().map(|p| p.velocity.length()), 5.0, 3.0);
        let tilt = all.iter().map(|p| p.velocity.angle_between(Vec3::Z));
        assert_moments(tilt, PI / 6.0, (PI / 3.0).powi(2) / 12.0);
        assert_moments(all.iter().map(|p| p.velocity.y.atan2(p.velocity.x)), 0.0, PI * PI / 3.0);
        // If the channels shared one random number, this difference would vary less.
        assert_moments(all.iter().map(|p| p.colour.x - p.colour.y), 0.2, (0.36 + 1.0) / 12.0);
    });
}

#[test]
fn a_dynamic_angle_makes_a_hollow_cone() {
    let effect = pu("emitter Point { emission_rate 640|angle dyn_random { min 30|max 30 } }");
    on_both(&effect, H, |run| {
        assert_eq!(run.at(10).len(), 100);
        run.at(10).iter().for_each(|p| assert_near(p.velocity.normalize().y, 0.75f32.sqrt(), 1e-5));
    });
}

#[test]
fn a_newborn_is_affected_but_does_not_move() {
    let effect = single("velocity 3", "affector LinearForce { force_vector 8 0 0 }");
    on_both(&effect, H, |run| {
        for n in [1, 2, 64] {
            let (p, steps) = (run.at(n)[0], n as f32);
            assert_near3(p.velocity, vec3(8.0 * H * steps, 3.0, 0.0), 1e-5);
            let x = 8.0 * H * H * (steps * (steps + 1.0) / 2.0 - 1.0);
            assert_near3(p.position, vec3(x, 3.0 * H * (steps - 1.0), 0.0), 1e-5);
        }
        assert_eq!(run.at(65), []);
    });
}

#[test]
fn forces_can_average_or_grow_with_life() {
    let force = |more| format!("affector LinearForce {{ force_vector 64 0 0|{more} }}");
    on_both(&single("velocity 8", &force("force_application average")), H, |run| {
        assert_near3(run.at(3)[0].velocity, vec3(56.0, 1.0, 0.0), 1e-5);
    });
    on_both(
        &single("velocity 0", &force("affect_specialisation special_ttl_increase")),
        H,
        |run| {
            assert_near(run.at(33)[0].velocity.x, (0..33).sum::<u32>() as f32 / 64.0, 1e-4);
        },
    );
}

#[test]
fn a_jet_is_exponential_and_starts_from_rest() {
    on_both(&single("velocity 5", "affector Jet { acceleration -2 }"), H, |run| {
        assert_near(run.at(40)[0].velocity.y, 5.0 * (1.0 - 2.0 * H).powi(40), 1e-5);
    });
    on_both(&single("velocity 0|direction -3 0 0", "affector Jet { acceleration 4 }"), H, |run| {
        assert_near(run.at(10)[0].velocity.x, -4.0 * H * (1.0 + 4.0 * H).powi(9), 1e-5);
    });
}

#[test]
fn a_shrinking_side_stops_short_of_zero() {
    on_both(&single("", "affector Scale { x_scale -19.2|y_scale 4 }"), H, |run| {
        let size = run.at(32)[0].size;
        assert_near(size.x, 2.0 - 6.0 * 0.3, 1e-5);
        assert_near(size.y, 4.0, 1e-5);
    });
}

#[test]
fn a_particle_too_long_lived_to_age_still_moves_grows_and_spins() {
    let affectors = "affector Scale { xyz_scale 1 }|affector TextureRotator { rotation 0.5 }";
    on_both(&single("time_to_live 1e7|velocity 2", affectors), H, |run| {
        let p = run.at(33)[0];
        assert_near3(
            vec3(p.position.y, p.size.x, p.spin),
            vec3(1.0, 2.0 + 33.0 * H, 0.5 + 330.0 * H),
            1e-5,
        );
    });
}

#[test]
fn a_rotator_reads_its_speed_in_each_step_unless_it_is_the_particles_own() {
    let rotator = |per_particle| {
        let speed = "dyn_curved_linear { control_point 0 2|control_point 1 66 }";
        format!(
            "affector TextureRotator {{ use_own_rotation {per_particle}|rotation_speed {speed} }}"
        )
    };
    on_both(&single("", &rotator(true)), H, |run| assert_near(run.at(10)[0].spin, 20.0 * H, 1e-5));
    on_both(&single("", &rotator(false)), H, |run| assert_near(run.at(10)[0].spin, 65.0 * H, 1e-5));
}

#[test]
fn windows_repeat_and_a_disabled_emitter_waits_for_its_delay() {
    let effect =
        pu("emitter Point { enabled false|repeat_delay 0.25|duration 0.125|emission_rate 128 }");
    on_both(&effect, H, |run| {
        let counts = [16, 17, 24, 40, 41, 48].map(|frame| run.at(frame).len());
        assert_eq!(counts, [0, 2, 16, 16, 18, 32]);
    });
}

#[test]
fn a_forced_burst_is_not_armed_again() {
    let effect = single("emission_rate 7.9|duration 0.01|repeat_delay 0.1", "");
    on_both(&effect, H, |run| assert_eq!([run.at(1).len(), run.at(60).len()], [7, 7]));
}

#[test]
fn earlier_emitters_are_served_first_and_freed_slots_wait_a_step() {
    let emitter = "emitter Point { emission_rate 256|time_to_live 0.04 }";
    on_both(&pu(&format!("visual_particle_quota 10|{emitter}|{emitter}")), H, |run| {
        let mut by_emitter =
            |frame| [0, 1].map(|e| run.at(frame).iter().filter(|p| p.emitter == e).count());
        assert_eq!([1, 2, 3, 4].map(&mut by_emitter), [[4, 4], [6, 4], [2, 0], [4, 4]]);
    });
}

#[test]
fn births_take_the_instances_place_and_turn_but_not_its_scale() {
    on_both(&single("position 1 0 0|velocity 2", "position 0 0 3"), H, |run| {
        let rotation = Quat::from_rotation_z(PI / 2.0);
        run.transform =
            Transform { translation: Vec3::X * 10.0, rotation, scale: Vec3::splat(5.0) };
        let p = run.at(1)[0];
        assert_near3(p.position, vec3(10.0, 1.0, 3.0), 1e-5);
        assert_near3(p.velocity, vec3(-2.0, 0.0, 0.0), 1e-5);
    });
}

#[test]
fn a_tiny_velocity_still_aims_a_quad_and_none_collapses_it() {
    let (camera, renderer) = (
        Camera::look_at(Vec3::Z * 10.0, Vec3::ZERO, [1, 1]),
        "renderer Billboard { billboard_type oriented_self }",
    );
    on_both(&single("direction 1 0 0|velocity 1e-025", renderer), H, |run| {
        assert_near3(run.play_to(1).quads(&camera)[0].corners[0], vec3(1.0, 1.0, 0.0), 1e-5);
    });
    on_both(&single("velocity 0", renderer), H, |run| {
        assert_eq!(run.play_to(1).quads(&camera)[0].corners, [Vec3::ZERO; 4]);
    });
}

#[test]
fn quads_are_drawn_oldest_first_as_slots_are_reused() {
    // All fly up at one speed, so that the oldest is the highest.
    let effect = pu("renderer Billboard { }
        emitter Point { emission_rate 64|angle 0|time_to_live dyn_random { min 0.1|max 3 } }");
    let camera = Camera::look_at(Vec3::Z * 10.0, Vec3::ZERO, [1, 1]);
    on_both(&effect, H, |run| {
        let quads = run.play_to(300).quads(&camera);
        assert!(quads.len() > 64 && quads.is_sorted_by(|a, b| a.corners[0].y > b.corners[0].y));
    });
}
