//! `.pu` emitter types, affectors of motion and system keywords, against their formulas.

use std::f32::consts::FRAC_PI_2;

use motes::glam::{Quat, Vec3, vec3};
use motes::{Camera, Effect, Transform};

use crate::support::*;

const H: f32 = 1.0 / 64.0;
/// One particle that goes up at 8 units a second.
const ONE: &str = "force_emission true|emission_rate 1|angle 0|velocity 8|time_to_live 1";
const STILL: &str = "force_emission true|emission_rate 4000|angle 0|velocity 1e-5";

fn system(keywords: &str, technique: &str) -> Effect {
    let text =
        format!("system A {{ {keywords}|technique {{ visual_particle_quota 4000|{technique} }} }}");
    load_clean(&[("a.pu", &lines(&text))])
}

fn affected(affector: &str) -> Effect {
    pu(&format!("emitter Point {{ {ONE} }}|affector {affector}"))
}

#[test]
fn a_box_fills_its_scaled_extents_about_its_scaled_position() {
    let effect = system(
        "scale 2 3 4",
        &format!(
            "position 1 0 0|emitter Box {{ {STILL}|position 0 1 0|box_width 1|box_em_depth 2 }}"
        ),
    );
    on_both(&effect, H, |run| {
        let particles = run.at(1);
        for (axis, (middle, extent)) in
            [(2.0, 2.0), (3.0, 300.0), (0.0, 8.0f32)].into_iter().enumerate()
        {
            assert_moments(
                particles.iter().map(|p| p.position[axis]),
                middle,
                extent.powi(2) / 12.0,
            );
        }
        assert_eq!(particles[0].size.to_array(), [100.0, 150.0]);
    });
}

#[test]
fn a_circle_steps_before_each_particle_and_aims_outwards() {
    let circle =
        "radius 3|normal 0 0 1|emit_random false|step 0.5|circle_em_angle 1|auto_direction true";
    on_both(
        &pu(&format!("emitter Circle {{ emission_rate 64|angle 0|velocity 2|{circle} }}")),
        H,
        |run| {
            for p in run.at(40) {
                let angle = 1.5 + 0.5 * p.number as f32;
                let outwards =
                    Quat::from_rotation_x(FRAC_PI_2) * vec3(angle.cos(), 0.0, angle.sin());
                assert_near3(p.velocity, outwards * 2.0, 1e-4);
                assert_near3(p.position, outwards * (3.0 + 2.0 * (p.age - H)), 1e-4);
            }
        },
    );
    on_both(&system("", &format!("emitter Circle {{ {STILL}|radius 3 }}")), H, |run| {
        let particles = run.at(1);
        particles.iter().for_each(|p| assert_near(p.position.length(), 3.0, 1e-5));
        assert_moments(particles.iter().map(|p| p.position.z), 0.0, 4.5);
    });
}

#[test]
fn a_sphere_surface_is_a_normalised_cube() {
    on_both(
        &system("", &format!("emitter SphereSurface {{ {STILL}|auto_direction true }}")),
        H,
        |run| {
            let particles = run.at(1);
            particles.iter().for_each(|p| assert_near3(p.position, p.velocity * 1e6, 1e-3));
            // Seen from the middle of a cube, one coordinate is uniform against the largest.
            let on_top = particles.iter().filter(|p| p.position.abs().max_position() == 1);
            assert_moments(on_top.map(|p| p.position.x / p.position.y), 0.0, 1.0 / 3.0);
        },
    );
}

#[test]
fn a_line_deviates_sideways_by_root_three_times_as_much_as_it_says() {
    on_both(
        &system("", &format!("emitter Line {{ {STILL}|end 6 0 0|max_deviation 2 }}")),
        H,
        |run| {
            let particles = run.at(1);
            assert_near3(particles[0].position, Vec3::ZERO, 1e-6);
            assert_moments(particles.iter().map(|p| p.position.x), 3.0, 3.0);
            assert_moments(
                particles.iter().map(|p| p.position.with_x(0.0).length()),
                3f32.sqrt(),
                1.0,
            );
        },
    );
}

#[test]
fn positions_are_used_once_in_order_or_all_at_random() {
    let points = "add_position 1 0 0|add_position 2 0 0|add_position 3 0 0";
    on_both(
        &pu(&format!(
            "emitter Position {{ emission_rate 100|velocity 0|random_position false|{points} }}"
        )),
        H,
        |run| {
            assert_eq!(
                run.at(20).iter().map(|p| p.position.x).collect::<Vec<_>>(),
                [1.0, 2.0, 3.0]
            );
        },
    );
    on_both(&system("", &format!("emitter Position {{ {STILL}|{points} }}")), H, |run| {
        assert_moments(run.at(1).iter().map(|p| p.position.x), 2.0, 2.0 / 3.0);
    });
}

#[test]
fn gravity_falls_off_with_distance_and_grows_with_both_masses() {
    let effect = pu(&format!(
        "emitter Point {{ {ONE}|mass 3 }}|affector Gravity {{ gravity 5|mass_affector 2|position 4 0 0 }}"
    ));
    on_both(&effect, H, |run| {
        let node = uneven_transform();
        let expected = node.rotation * vec3(30.0 / 4.0 * H, 8.0, 0.0);
        assert_near3(run.teleport(node).at(1)[0].velocity, expected, 1e-5);
    });
}

#[test]
fn scale_velocity_brakes_and_may_stop_short_of_reversing() {
    for (stop, last) in [(true, 2.0), (false, -1.0)] {
        on_both(
            &affected(&format!("ScaleVelocity {{ velocity_scale -192|stop_at_flip {stop} }}")),
            H,
            |run| {
                assert_near(run.at(1)[0].velocity.y, 5.0, 1e-5);
                assert_near(run.at(3)[0].velocity.y, last, 1e-5);
            },
        );
    }
}

#[test]
fn a_vortex_turns_position_and_velocity_by_its_speed_times_its_axis() {
    on_both(
        &affected("Vortex { position 1 0 0|rotation_axis 0 0 2|rotation_speed 3 }"),
        H,
        |run| {
            let (p, turn) = (run.at(20)[0], Quat::from_rotation_z(6.0 * 20.0 * H));
            assert_near3(p.velocity, turn * Vec3::Y * 8.0, 1e-4);
            assert_near3(p.position, Vec3::X + turn * vec3(-1.0, 8.0 * 19.0 * H, 0.0), 1e-4);
        },
    );
}

#[test]
fn a_path_adds_to_other_motion_and_closes_smoothly() {
    let path = "PathFollower { path_follower_point 1 0 0|path_follower_point 5 0 0|path_follower_point 1 0 8|path_follower_point 1 0 0 }";
    on_both(&affected(path), H, |run| {
        // Three quarters along the first segment, whose tangents are (P1 − P2) / 2 and (P2 − P0) / 2.
        let along = vec3(4.0, 0.0, 0.0) * 0.84375 + vec3(2.0, 0.0, -4.0) * 0.046875
            - vec3(0.0, 0.0, 4.0) * 0.140625;
        assert_near3(run.at(16)[0].position, along + Vec3::Y * 8.0 * 15.0 * H, 1e-4);
    });
}

#[test]
fn a_randomiser_ticks_in_the_first_step_and_then_at_most_sixty_times_a_second() {
    for (time_step, ticks) in [(0.0, 30.0), (0.2, 3.0)] {
        let effect = system(
            "",
            &format!(
                "emitter Point {{ {STILL} }}|affector Randomiser {{ max_deviation_x 3|time_step {time_step} }}"
            ),
        );
        on_both(&effect, 1.0 / 128.0, |run| {
            assert_moments(run.at(64).iter().map(|p| p.velocity.x), 0.0, ticks * 3.0)
        });
    }
}

#[test]
fn colliders_turn_a_particle_in_the_step_that_would_take_it_in() {
    for (collider, velocity, height) in [
        ("PlaneCollider { position 0 1.05 0|normal 0 -2 0|bouncyness 0.5 }", -4.0, 1.0 - 4.0 * H),
        ("PlaneCollider { position 0 1.05 0|normal 0 -1 0|collision_type flow }", 8.0, 1.0),
        ("SphereCollider { position 0 3.05 0|radius 2 }", -8.0, 0.875),
        ("SphereCollider { radius 1.05|inner_collision true|collision_type flow }", 8.0, 1.175),
        ("BoxCollider { position 0 2.05 0|box_height 2|collision_type flow }", 0.0, 1.0),
        ("BoxCollider { position 0 27.05 0|box_height 2|intersection box }", -8.0, 0.875),
        ("BoxCollider { position 0 2.05 0|box_height 2|collision_type none }", 8.0, 1.125),
    ] {
        on_both(&affected(collider), H, |run| {
            assert_eq!(run.at(9)[0].position, Vec3::Y, "{collider}");
            let p = run.at(10)[0];
            assert_near3(vec3(p.velocity.y, p.position.y, 0.0), vec3(velocity, height, 0.0), 1e-5);
        });
    }
}

#[test]
fn an_affector_spares_the_emitters_that_it_excludes() {
    let effect = pu(&format!(
        "emitter Point A {{ {ONE} }}|emitter Point B {{ {ONE} }}
         affector LinearForce {{ force_vector 64 0 0|exclude_emitter B }}
         affector Colour {{ time_colour 0 1 0 0|exclude_emitter A }}"
    ));
    on_both(&effect, H, |run| {
        let seen: Vec<_> = run.at(3).iter().map(|p| (p.velocity.x, p.colour.y)).collect();
        assert_eq!(seen, [(3.0, 1.0), (0.0, 0.0)]);
    });
}

#[test]
fn velocity_is_limited_before_a_move_and_scaled_in_it() {
    on_both(
        &system("scale_velocity 3", &format!("max_velocity 5|emitter Point {{ {ONE} }}")),
        H,
        |run| {
            assert_eq!(run.at(1)[0].velocity.y, 8.0);
            let p = run.at(11)[0];
            assert_near3(vec3(p.velocity.y, p.position.y, 0.0), vec3(5.0, 150.0 * H, 0.0), 1e-5);
        },
    );
}

#[test]
fn time_can_be_scaled_wound_forward_and_ended() {
    let steady = "emitter Point { emission_rate 8|time_to_live 9 }";
    let ages = |run: &mut Run, frame| run.at(frame).iter().map(|p| p.age).collect::<Vec<_>>();
    on_both(&system("scale_time 4", steady), H, |run| assert_eq!(ages(run, 4), [0.1875, 0.0625]));
    on_both(&system("fast_forward 0.4 0.25", steady), H, |run| {
        assert_eq!(ages(run, 1), [0.5 + H, 0.5 + H, 0.25 + H, 0.25 + H]);
    });
    on_both(&system("fixed_timeout 0.5", steady), H, |run| {
        assert_eq!([31, 32, 60].map(|frame| run.at(frame).len()), [3, 0, 0]);
    });
}

#[test]
fn a_long_warm_up_is_spread_over_updates() {
    let mut particles = engine();
    let id = particles
        .add(&system("fast_forward 600 1", "emitter Point { emission_rate 1|time_to_live 999 }"))
        .unwrap();
    particles.spawn(id, Transform::IDENTITY).unwrap();
    for live in [256, 512, 600] {
        advance(&mut particles, 0.001);
        assert_eq!(counts(&particles).live, live);
    }
}

#[test]
fn keep_local_shifts_with_the_anchor_and_turns_only_for_the_system() {
    let emitter =
        |more: &str| format!("emitter Point {{ {ONE}|velocity 0|position 2 0 0|{more} }}");
    for (effect, expected) in [
        (system("keep_local true", &emitter("")), vec3(0.0, 5.0, -2.0)),
        (
            system("keep_local true", &format!("keep_local true|{}", emitter(""))),
            vec3(2.0, 5.0, 0.0),
        ),
        (system("", &emitter("keep_local true")), vec3(0.0, 5.0, -2.0)),
        (system("", &emitter("")), vec3(2.0, 0.0, 0.0)),
    ] {
        on_both(&effect, H, |run| {
            let rotation = Quat::from_rotation_y(FRAC_PI_2);
            run.play_to(1).transform = Transform { rotation, ..Transform::at(Vec3::Y * 5.0) };
            assert_near3(run.at(3)[0].position, expected, 1e-5);
        });
    }
}

#[test]
fn an_emitted_emitter_rides_on_a_carrier_that_is_not_drawn() {
    let effect = pu(&format!(
        "renderer Billboard {{ }}|emitter Point {{ {ONE}|emits emitter_particle B }}
         emitter Point B {{ emission_rate 16|velocity 0|position 9 9 9 }}"
    ));
    on_both(&effect, H, |run| {
        let dropped: Vec<_> = run.at(10).into_iter().filter(|p| !p.carrier).collect();
        assert!(dropped.iter().all(|p| p.position.x == 0.0));
        assert_eq!(dropped[1].position.y - dropped[0].position.y, 0.5);
        assert_eq!(run.quads(&Camera::look_at(Vec3::Z, Vec3::ZERO, [1, 1])).len(), 2);
    });
}

#[test]
fn a_line_is_walked_to_its_end_and_drawn_afresh_in_each_window() {
    let line = "emission_rate 640|velocity 0|end 0 100 0|min_increment 2|max_increment 4|max_deviation 1|duration 0.25";
    on_both(&pu(&format!("emitter Line {{ {line} }}")), H, |run| {
        let (first, root) = (run.at(16), 3f32.sqrt());
        let (last, before) = (first[first.len() - 1].position, first[first.len() - 2].position);
        assert!(
            first[0].position == Vec3::ZERO && before.y < 100.0 && last.y >= 100.0 && last.x == 0.0
        );
        for pair in first.windows(2) {
            assert!((2.0 * root..=4.0 * root).contains(&(pair[1].position.y - pair[0].position.y)));
            assert!(pair[1].position.with_y(0.0).length() <= root);
        }
        let second = run.at(17);
        assert!(
            second.len() == 10
                && second[0].position == Vec3::ZERO
                && second[1].position != first[1].position
        );
    });
}

#[test]
fn a_line_affector_draws_half_of_the_particles_beside_their_bases_at_each_tick() {
    let line = "affector Line { end 0 9 0|max_deviation 2|drift 0.5|time_step 0.125 }";
    on_both(&system("", &format!("emitter Line {{ {STILL}|end 0 9 0 }}|{line}")), H, |run| {
        let particles = run.at(1);
        // With an even chance, the distance is uniform from 0 to √3 away.
        let away = particles.iter().map(|p| p.position.with_y(0.0).length());
        assert_moments(away, 3f32.sqrt() / 4.0, 0.5 - 3.0 / 16.0);
        assert_eq!(
            [8, 9].map(|frame| run
                .at(frame)
                .iter()
                .zip(&particles)
                .all(|(a, b)| a.position.x == b.position.x)),
            [true, false]
        );
        assert_eq!(run.at(60)[0].position.x, 0.0);
    });
}

#[test]
fn a_sine_force_has_one_phase_that_starts_again_after_a_turn() {
    on_both(
        &affected("SineForce { force_vector 64 0 0|min_frequency 16|max_frequency 16 }"),
        H,
        |run| {
            let sum = |steps: u32| (1..=steps).map(|step| (step as f32 / 4.0).sin()).sum::<f32>();
            assert_near(run.at(10)[0].velocity.x, sum(10), 1e-4);
            assert_near(run.at(30)[0].velocity.x, sum(26) + sum(4), 1e-4);
        },
    );
}

#[test]
fn a_force_field_is_a_difference_of_perlins_noise_within_its_box() {
    // Ken Perlin's reference gives this at (3.14, 42, 7), and 0 at (3, 42, 7).
    const NOISE: f32 = 0.136_919_96;
    let field = "ForceField { worldsize 1000 1000 1000|octaves 1|frequency 100|delta 0.0007|force 32|amplitude 2|ignore_negative_y true }";
    let at = |position: &str| {
        pu(&format!("emitter Point {{ {ONE}|position {position} }}|affector {field}"))
    };
    on_both(&at("-469.3 -80 -430"), H, |run| {
        let velocity = run.teleport(Transform::at(Vec3::X * 64.0)).at(1)[0].velocity;
        assert_near(velocity.x, NOISE, 1e-4);
        assert_eq!(velocity.y, 8.0);
    });
    on_both(&at("-501 -80 -430"), H, |run| assert_eq!(run.at(1)[0].velocity, Vec3::Y * 8.0));
}

#[test]
fn a_geometry_rotator_turns_about_its_axis_or_a_random_one() {
    let turned =
        "orientation 1 1 0 0 }|affector GeometryRotator { rotation_axis 0 2 0|rotation_speed 3 }";
    on_both(&pu(&format!("emitter Point {{ {ONE}|{turned}")), H, |run| {
        let expected = Quat::from_rotation_y(6.0 * 10.0 * H) * Quat::from_rotation_x(FRAC_PI_2);
        assert!(run.at(10)[0].orientation.abs_diff_eq(expected, 1e-5));
    });
    on_both(
        &system("", &format!("emitter Point {{ {STILL} }}|affector GeometryRotator {{ }}")),
        H,
        |run| {
            let before = run.at(1);
            assert_moments(before.iter().map(|p| p.orientation.w), 0.0, 0.25);
            for (a, b) in before.iter().zip(run.at(2)) {
                let turn = (b.orientation * a.orientation.inverse()).to_scaled_axis();
                assert!((turn.length() - 10.0 * H).abs() < 1e-4 && turn.min_element() > -1e-5);
            }
        },
    );
}

#[test]
fn an_orientation_is_drawn_on_the_shortest_way_between_its_ends() {
    on_both(
        &system("", &format!("emitter Point {{ {STILL}|range_end_orientation -1 0 0 -1 }}")),
        H,
        |run| {
            // Before it is normalised, the quaternion is (w, z) = (1, u).
            assert_moments(
                run.at(1).iter().map(|p| p.orientation.z / p.orientation.w),
                0.5,
                1.0 / 12.0,
            );
        },
    );
}

#[test]
fn a_texture_animator_loops_or_bounces_over_a_life_or_by_a_timer() {
    let expect = |settings: &str, frames: [u32; 6], cells: [u32; 6]| {
        let range =
            "start_texture_coords_range 2|end_texture_coords_range 5|texture_start_random false";
        on_both(&affected(&format!("TextureAnimator {{ {range}|{settings} }}")), H, |run| {
            assert_eq!(frames.map(|frame| run.at(frame)[0].cell), cells, "{settings}");
        });
    };
    expect("", [1, 15, 18, 34, 50, 63], [2, 2, 3, 4, 5, 5]);
    expect("texture_animation_type up_down", [14, 23, 32, 41, 50, 60], [3, 4, 5, 4, 3, 2]);
    expect("time_step 0.0625", [3, 4, 8, 12, 16, 20], [2, 3, 4, 5, 2, 3]);
    let random = "affector TextureAnimator { end_texture_coords_range 3|texture_animation_type random|time_step 0.0625 }";
    on_both(&system("", &format!("emitter Point {{ {STILL} }}|{random}")), H, |run| {
        let first = run.at(3);
        assert_moments(first.iter().map(|p| p.cell as f32), 1.5, 1.25);
        assert_moments(
            first.iter().zip(run.at(4)).map(|(a, b)| a.cell as f32 - b.cell as f32),
            0.0,
            2.5,
        );
    });
}

#[test]
fn depth_is_scaled_and_grows_by_itself() {
    let effect = system(
        "scale 1 1 2",
        &format!(
            "default_particle_depth 3|emitter Point {{ {ONE} }}|affector Scale {{ z_scale 64 }}"
        ),
    );
    on_both(&effect, H, |run| assert_eq!((run.at(5)[0].depth, run.at(5)[0].size.x), (16.0, 50.0)));
}
