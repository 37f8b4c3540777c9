//! What Ogre's printed cases cannot show: random distributions, and the faults that motes leaves out.

use std::f32::consts::PI;

use motes::glam::{Quat, Vec3, Vec4, vec3, vec4};
use motes::{Camera, ParticleState, Transform};
use proptest::prelude::*;

use crate::support::*;

const H: f32 = 1.0 / 64.0;

/// Checks 20,000 particles that are born at once, after `frame` frames.
fn crowd(emitter: &str, rest: &str, frame: u32, check: impl Fn(&[ParticleState])) {
    let (kind, more) = emitter.split_once('|').unwrap_or((emitter, ""));
    let script =
        format!("quota 20000|emitter {kind} {{ duration -1|emission_rate 20000|{more} }}|{rest}");
    on_both(&ogre(&script), H, |run| check(&run.at(frame)));
}

/// The variances of a shape that spans ±1, ±2 and ±3.
fn expect_shape(emitter: &str, variances: [f32; 3], inside: impl Fn(Vec3) -> bool) {
    crowd(&format!("{emitter}|velocity 0|width 2|height 4|depth 6"), "", 1, |all| {
        let points = || all.iter().map(|p| p.position / vec3(1.0, 2.0, 3.0));
        (0..3).for_each(|axis| assert_moments(points().map(|p| p[axis]), 0.0, variances[axis]));
        assert!(points().all(&inside));
    });
}

#[test]
fn solid_shapes_are_filled_uniformly() {
    expect_shape("Box", [1.0 / 3.0; 3], |p| p.abs().max_element() <= 1.0);
    expect_shape("Cylinder", [0.25, 0.25, 1.0 / 3.0], |p| p.truncate().length() <= 1.00001);
    expect_shape("Ellipsoid", [0.2; 3], |p| p.length() <= 1.00001);
}

#[test]
fn hollow_shapes_draw_a_radius_for_each_axis() {
    // The mean square of a radius that is uniform from `inner` to 1.
    let square = |inner: f32| (1.0 + inner + inner * inner) / 3.0;
    let ring = [square(0.8) / 2.0, square(0.5) / 2.0, 1.0 / 3.0];
    expect_shape("Ring|inner_width 0.8", ring, |p| p.truncate().length() >= 0.4999);
    let shell = [square(0.5) / 4.0, square(0.5) / 4.0, square(0.9) / 2.0];
    expect_shape("HollowEllipsoid|inner_depth 0.9", shell, |p| p.length() >= 0.4999);
}

#[test]
fn a_shapes_depth_lies_along_its_direction() {
    crowd("Box|direction 0 1 0|velocity 0|width 2|height 4|depth 0", "", 1, |all| {
        assert_moments(all.iter().map(|p| p.position.x), 0.0, 1.0 / 3.0);
        assert_moments(all.iter().map(|p| p.position.y), 0.0, 0.0);
        assert_moments(all.iter().map(|p| p.position.z), 0.0, 4.0 / 3.0);
    });
}

#[test]
fn a_cone_up_to_180_degrees_is_uniform_over_its_cap() {
    for (angle, range) in [(60, 0.5), (180, 2.0)] {
        crowd(&format!("Point|angle {angle}"), "", 1, |all| {
            assert_moments(
                all.iter().map(|p| p.velocity.x),
                1.0 - range / 2.0,
                range * range / 12.0,
            );
            assert_moments(
                all.iter().map(|p| p.velocity.y.atan2(p.velocity.z)),
                0.0,
                PI * PI / 3.0,
            );
        });
    }
}

#[test]
fn a_wider_cone_is_uniform_in_angle() {
    for degrees in [181.0f32, 270.0, 360.0] {
        // With φ uniform from 0 to a, cos φ has mean sin a / a and mean square 1/2 + sin 2a / 4a.
        let a = degrees.to_radians();
        let (mean, square) = (a.sin() / a, 0.5 + (2.0 * a).sin() / (4.0 * a));
        crowd(&format!("Point|angle {degrees}"), "", 1, |all| {
            assert_moments(all.iter().map(|p| p.velocity.x), mean, square - mean * mean);
            assert_moments(all.iter().map(|p| p.velocity.y), 0.0, (1.0 - square) / 2.0);
        });
    }
}

#[test]
fn one_end_of_a_range_leaves_the_other_alone() {
    let affectors =
        "affector Scaler { scale_range 1 4 }|affector Rotator { rotation_speed_range_end 180 }";
    crowd(
        "Point|velocity_min 7|time_to_live_max 9|time_to_live 2|time_to_live_max 8",
        affectors,
        65,
        |all| {
            assert_moments(all.iter().map(|p| p.velocity.x), 4.0, 3.0);
            assert_moments(all.iter().map(|p| p.lifetime), 5.0, 3.0);
            assert_moments(all.iter().map(|p| p.size.x / 100.0), 2.5, 0.75);
            assert_moments(all.iter().map(|p| p.spin), PI / 2.0, PI * PI / 12.0);
            assert!(all.iter().all(|p| p.size.x == p.size.y));
        },
    );
}

#[test]
fn the_randomiser_is_a_random_walk_of_moving_particles() {
    let randomiser =
        |more| format!("affector DirectionRandomiser {{ randomness 64|scope 0.25|{more} }}");
    crowd("Point", &randomiser(""), 25, |all| {
        assert_moments(all.iter().map(|p| p.velocity.y), 0.0, 24.0 * 0.25 / 3.0);
    });
    crowd("Point|velocity 3", &randomiser("keep_velocity true"), 25, |all| {
        all.iter().for_each(|p| assert_near(p.velocity.length(), 3.0, 1e-4));
        assert!(all.iter().filter(|p| p.velocity.y != 0.0).count() > 19_000);
    });
    crowd("Point|velocity 0", &randomiser(""), 25, |all| {
        assert!(all.iter().all(|p| p.velocity == Vec3::ZERO))
    });
}

#[test]
fn fading_is_not_rounded_to_bytes_and_colours_do_not_wrap() {
    crowd(
        "Point|colour 0.2 1.5 0.5",
        "affector ColourFader { red 0.1|blue -0.1|alpha -9 }",
        65,
        |all| {
            assert!(all[0].colour.abs_diff_eq(vec4(0.3, 1.0, 0.4, 0.0), 1e-5), "{}", all[0].colour);
        },
    );
}

#[test]
fn a_duration_that_fits_in_one_step_emits_that_steps_worth() {
    let effect =
        ogre("quota 500|emitter Point { emission_rate 6400|duration 0.01|repeat_delay 0.25 }");
    on_both(&effect, H, |run| {
        assert_eq!([1, 17, 18].map(|frame| run.at(frame).len()), [100, 100, 200])
    });
}

#[test]
fn a_burst_is_not_cut_to_sixteen_bits() {
    let effect = ogre("quota 100000|emitter Point { emission_rate 70000|duration -1 }");
    on_both(&effect, H, |run| assert_eq!(run.at(1).len(), 70_000));
}

#[test]
fn quota_shares_are_rounded_as_floats() {
    // In floats, 41 · (1 / 41) is just under 1, and 3 · (1 / 3) is 1.
    for (asked, granted) in [(41, 0), (3, 1)] {
        let effect =
            ogre(&format!("quota 1|emitter Point {{ emission_rate {asked}|duration -1 }}"));
        on_both(&effect, H, |run| assert_eq!(run.at(1).len(), granted));
    }
}

#[test]
fn each_carrier_starts_afresh_and_takes_the_transform_once() {
    let effect = ogre(
        "quota 100|emit_emitter_quota 1
         emitter Point { emit_emitter pop|emission_rate 1|duration -1|repeat_delay 0.25
                         position 1 0 0|velocity 0|time_to_live 0.1 }
         emitter Point { name pop|emission_rate 5|duration -1|velocity 0 }",
    );
    on_both(&effect, H, |run| {
        let rotation = Quat::from_rotation_z(PI / 2.0);
        run.transform =
            Transform { translation: Vec3::X * 10.0, rotation, scale: Vec3::splat(2.0) };
        let visual =
            [1, 2, 18, 19].map(|frame| run.at(frame).iter().filter(|p| !p.carrier).count());
        assert_eq!(visual, [0, 5, 5, 10]);
        run.at(19).iter().for_each(|p| assert_near3(p.position, vec3(10.0, 2.0, 0.0), 1e-5));
    });
}

#[test]
fn carriers_are_spaced_as_if_their_pool_had_room_for_all() {
    let effect = ogre(
        "emitter Point { emit_emitter b|emission_rate 10|duration -1|velocity 640 }
         emitter Point { name b }|emitter Point { name b|duration -1 }",
    );
    on_both(&effect, H, |run| {
        assert_eq!(
            run.at(1).iter().map(|p| p.position.x.round()).collect::<Vec<_>>(),
            [0.0, 1.0, 2.0]
        );
    });
}

#[test]
fn a_carrier_with_a_duration_and_a_delay_waits_before_it_emits() {
    let effect = ogre(
        "quota 100|emitter Point { emit_emitter pop|emission_rate 1|duration -1 }
         emitter Point { name pop|emission_rate 5|duration -1|repeat_delay 0.25 }",
    );
    on_both(&effect, H, |run| assert_eq!([17, 18].map(|frame| run.at(frame).len()), [1, 6]));
}

#[test]
fn a_flipbook_starts_at_its_first_cell_or_at_a_random_one() {
    let book = |more| {
        format!(
            "texture_sheet_size 4 4|affector TextureAnimator {{ texcoord_start 5|texcoord_count 4|{more} }}"
        )
    };
    crowd("Point", &book(""), 1, |all| assert!(all.iter().all(|p| p.cell == 5)));
    crowd("Point|time_to_live 1", &book(""), 41, |all| assert!(all.iter().all(|p| p.cell == 7)));
    // 0.5 of 2.5 seconds is the first moment of the second of five cells.
    crowd("Point|time_to_live 2.5", &book("texcoord_count 5"), 33, |all| {
        assert_eq!(all[0].cell, 6)
    });
    crowd("Point", &book("random_offset true|duration -1"), 30, |all| {
        assert_moments(all.iter().map(|p| p.cell as f32), 6.5, 15.0 / 12.0);
    });
}

#[test]
fn a_deflectors_normal_is_normalised() {
    let bounce = |length| {
        ogre(&format!(
            "emitter Point {{ duration -1|emission_rate 1|direction 3 -4 0|velocity 50 }}
             affector DeflectorPlane {{ plane_point 0 -2 0|plane_normal 0 {length} 0|bounce 0.5 }}"
        ))
    };
    let unit = Run::new(&bounce(1), H, false).at(10)[0];
    assert_near3(unit.velocity, vec3(15.0, 20.0, 0.0), 1e-4);
    on_both(&bounce(7), H, |run| assert_near3(run.at(10)[0].position, unit.position, 1e-4));
}

#[test]
fn a_life_of_zero_shows_for_one_frame() {
    let effect = ogre(
        "emitter Point { duration -1|emission_rate 1|time_to_live 0 }
         affector ColourInterpolator { time0 0|colour0 1 0 0 }",
    );
    on_both(&effect, H, |run| {
        assert_eq!(run.at(1)[0].colour, vec4(1.0, 0.0, 0.0, 1.0));
        assert_eq!(run.at(2), []);
    });
}

#[test]
fn cull_each_hides_quads_whose_spheres_are_outside_the_frustum() {
    // The right side of the frustum passes through the eye, 22.5° from the view direction.
    let x = |outside: f32| 100.0 * (PI / 8.0).tan() + outside / (PI / 8.0).cos();
    let emitter =
        |x| format!("emitter Point {{ duration -1|emission_rate 1|position {x} 0 -100 }}");
    let emitters = [emitter(x(3.9)), emitter(x(4.1)), emitter(0.0)].join("|");
    let effect = ogre(&format!("cull_each true|particle_width 2|particle_height 4|{emitters}"));
    let camera = Camera::look_at(Vec3::ZERO, Vec3::NEG_Z, [9, 9]);
    on_both(&effect, H, |run| {
        let left_sides: Vec<_> =
            run.play_to(1).quads(&camera).iter().map(|q| q.corners[0].x).collect();
        assert_eq!(left_sides, [x(3.9) - 1.0, -1.0]);
    });
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Times are eighths, so that ages fall on them exactly, and in any order.
    #[test]
    fn the_interpolator_follows_ogres_rule_for_any_stages(eighths in prop::array::uniform6(-1..10)) {
        let times = eighths.map(|eighth| eighth as f32 / 8.0);
        let colour = |stage: usize| Vec4::splat([0.9, 0.1, 0.7, 0.3, 1.0, 0.0][stage]);
        let stage = |i: usize| format!("time{i} {}|colour{i} {1} {1} {1} {1}|", times[i], colour(i).x);
        let stages: String = (0..6).map(stage).collect();
        let effect = ogre(&format!(
            "emitter Point {{ duration -1|emission_rate 1|time_to_live 1 }}|affector ColourInterpolator {{ {stages} }}"
        ));
        let mut run = Run::new(&effect, 1.0 / 32.0, false);
        for step in 1..=32 {
            let u = step as f32 / 32.0;
            let expected = match (0..5).find(|&i| times[i] <= u && u < times[i + 1]) {
                _ if u <= times[0] => colour(0),
                Some(i) if u < times[5] => colour(i).lerp(colour(i + 1), (u - times[i]) / (times[i + 1] - times[i])),
                _ => colour(5),
            };
            prop_assert!(run.at(step + 1)[0].colour.abs_diff_eq(expected, 1e-4), "at {u}");
        }
    }
}
