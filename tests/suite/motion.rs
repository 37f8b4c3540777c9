//! Motion is what the host did, at any tick, frame rate and time scale.

use motes::glam::{Quat, Vec3, vec3};
use motes::{Camera, Transform};

use crate::support::*;

const STILL: &str = "templates: [(life: 100, speed: 0, size: 0.1)]";

fn emitting(emitter: &str) -> motes::Effect {
    ron(&format!("{STILL}, emitters: [({emitter})]"))
}

/// Moves the instance along X at 10 units a second for `seconds`, as a host with these rates in hertz does.
fn drive(run: &mut Run, tick_rate: u32, frame_rate: u32, seconds: u32) {
    run.update(0.0);
    for frame in 1..=frame_rate * seconds {
        let ticks = frame * tick_rate / frame_rate;
        run.move_to(Vec3::X * (ticks as f32 * 10.0 / tick_rate as f32), 1.0 / frame_rate as f32);
    }
}

fn sorted_xs(points: impl IntoIterator<Item = Vec3>) -> Vec<f32> {
    let mut xs: Vec<_> = points.into_iter().map(|point| point.x).collect();
    xs.sort_by(f32::total_cmp);
    xs
}

const RATES: [(u32, u32); 6] = [(50, 144), (30, 144), (144, 144), (50, 60), (20, 75), (24, 24)];

#[test]
fn distance_births_are_evenly_spaced_at_any_tick() {
    for (tick_rate, frame_rate) in RATES {
        interpolated(&emitting("emission: Distance(10)"), |run| {
            drive(run, tick_rate, frame_rate, 2);
            let xs = sorted_xs(run.centres());
            assert_eq!(xs.len(), 200, "{tick_rate} Hz ticks, {frame_rate} Hz frames");
            xs.iter().zip(1..).for_each(|(x, nth)| assert_near(*x, nth as f32 * 0.1, 2e-3));
        });
    }
}

#[test]
fn births_inherit_the_mean_velocity_of_a_slow_tick() {
    for (tick_rate, frame_rate) in RATES {
        interpolated(&emitting("emission: Rate(600), inherit_velocity: 1"), |run| {
            drive(run, tick_rate, frame_rate, 1);
            // The first ticks are needed to learn the rate.
            let particles = run.now();
            assert!(particles.len() >= 600);
            particles[200..].iter().for_each(|p| assert_near3(p.velocity, Vec3::X * 10.0, 0.8));
        });
    }
}

#[test]
fn rate_births_lie_evenly_along_the_path_and_reach_the_emitter() {
    for (tick_rate, frame_rate) in RATES {
        interpolated(&emitting("emission: Rate(600)"), |run| {
            drive(run, tick_rate, frame_rate, 1);
            // Births are 1/60 of a unit apart. A tick is seen up to a frame late, which stretches a gap by at most that.
            let xs = sorted_xs(run.centres());
            let widest = xs.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f32::max);
            assert!(
                widest < 1.5 / 60.0,
                "{widest} at {tick_rate} Hz ticks, {frame_rate} Hz frames"
            );
            assert_near(xs[xs.len() - 1], 10.0, 1.5 / 60.0);
        });
    }
}

#[test]
fn slow_motion_neither_lags_behind_an_emitter_nor_overshoots_it() {
    for emission in ["Rate(6000)", "Distance(20)"] {
        interpolated(&emitting(&format!("emission: {emission}, life: 1")), |run| {
            call!(run, set_time_scale(run.instance, 0.1)).unwrap();
            run.update(1.0 / 60.0);
            for frame in 1..=24 {
                let x = frame as f32 * 0.5;
                let xs = sorted_xs(run.move_to(Vec3::X * x, 1.0 / 60.0).centres());
                assert_near(xs[xs.len() - 1], x - 0.025, 0.026);
            }
            for _ in 0..20 {
                assert!(run.update(1.0 / 60.0).now().iter().all(|p| p.position.x < 12.001));
            }
        });
    }
}

#[test]
fn a_move_while_time_stands_still_or_before_the_first_update_is_a_jump() {
    interpolated(&emitting("emission: Rate(600), inherit_velocity: 1"), |run| {
        run.move_to(Vec3::X * 5.0, 1.0 / 60.0).move_to(Vec3::X * 14.0, 0.0).update(1.0 / 60.0);
        let particles = run.now();
        assert_eq!(particles.len(), 20);
        for (nth, p) in particles.iter().enumerate() {
            assert_eq!((p.position.x, p.velocity), (if nth < 10 { 5.0 } else { 14.0 }, Vec3::ZERO));
        }
    });
}

#[test]
fn the_host_can_give_the_velocity() {
    interpolated(&emitting("emission: Rate(600), inherit_velocity: 0.5"), |run| {
        call!(run, set_velocity(run.instance, Some(Vec3::Y * 4.0))).unwrap();
        assert_eq!(run.update(1.0 / 60.0).now()[0].velocity, Vec3::Y * 2.0);
    });
}

#[test]
fn followers_move_as_far_as_the_point_that_a_parameter_names() {
    let effect = ron(&format!(
        r#"parameters: [(name: "hand", default: Point(0, 0, 0))], {STILL},
           emitters: [(emission: Burst(1), follows: Point(parameter: "hand"))]"#
    ));
    interpolated(&effect, |run| {
        call!(run, set_vector_parameter(run.instance, "hand", Vec3::X * 2.0)).unwrap();
        run.update(0.01);
        for frame in 1..=30 {
            run.transform.rotation = Quat::from_rotation_z(frame as f32 * 0.02);
            run.move_to(Vec3::ZERO, 1.0 / 144.0);
            assert_near3(
                run.centres()[0],
                (to_world(run.transform, Vec3::X) - Vec3::X) * 2.0,
                1e-3,
            );
        }
    });
}

#[test]
fn followers_stay_on_their_instance() {
    let effect = emitting("emission: Burst(1), position: (1, 0, 0), follows: Instance");
    interpolated(&effect, |run| {
        let expect = |run: &mut Run, tolerance| {
            let expected = to_world(run.transform, Vec3::X);
            assert_near3(run.centres()[0], expected, tolerance);
        };
        run.update(0.01).teleport(Transform::at(Vec3::X * 50.0)).update(0.01);
        expect(run, 1e-4);
        call!(run, set_paused(run.instance, true)).unwrap();
        run.transform.rotation = Quat::from_rotation_z(1.0);
        expect(run.move_to(vec3(500.0, 3.0, 0.0), 0.01), 1e-3);
        call!(run, set_paused(run.instance, false)).unwrap();
        call!(run, set_time_scale(run.instance, 0.3)).unwrap();
        for frame in 0..30 {
            let x = 500.0 + (frame.min(20) as f32).powi(2) * 0.3;
            expect(run.move_to(vec3(x, 3.0, 0.0), 1.0 / 144.0), 2e-3);
        }
    });
}

#[test]
fn a_frame_shows_exactly_the_particles_that_are_alive_then() {
    for life in [0.01f32, 0.003, 0.05] {
        let effect =
            format!("templates: [(life: {life}, speed: 100)], emitters: [(emission: Rate(1000))]");
        interpolated(&ron(&effect), |run| {
            for frame in 1..=30 {
                // The n-th birth is at n milliseconds, and a particle rises a tenth of a unit in each.
                let now = frame as f32 * 1000.0 / 143.0;
                let ages = (1..=now as u32).map(|born| now - born as f32);
                let expected: Vec<_> = ages.rev().filter(|age| *age < life * 1000.0).collect();
                let mut heights: Vec<_> =
                    run.update(1.0 / 143.0).centres().iter().map(|c| c.y).collect();
                heights.sort_by(f32::total_cmp);
                assert_eq!(heights.len(), expected.len(), "frame {frame}, life {life}");
                heights.iter().zip(expected).for_each(|(y, age)| assert_near(*y, age * 0.1, 1e-3));
            }
        });
    }
}

#[test]
fn a_beam_or_a_trail_that_ends_with_its_particle_shows_until_then() {
    for renderer in ["Beam()", "Trail(lingers: false)"] {
        let effect = format!(
            "templates: [(life: 0.0605, speed: 10, renderers: [{renderer}])], emitters: [(emission: Burst(1))]"
        );
        interpolated(&ron(&effect), |run| {
            for millisecond in (2..80).step_by(2) {
                let quads = run.update(0.002).quads(&flat_camera());
                let shows =
                    quads.iter().any(|quad| quad.corners[0].distance(quad.corners[2]) > 1e-5);
                assert_eq!(shows, millisecond <= 60, "{renderer} at {millisecond} ms");
            }
        });
    }
}

#[test]
fn cargo_jumps_with_a_carrier_that_follows_its_instance() {
    let effect = ron(
        r#"templates: [(name: "orb", life: 9, speed: 0), (name: "glow", life: 9, speed: 0)],
        emitters: [(template: "orb", emission: Burst(1), follows: Instance, carries: Template(name: "glow")),
                   (template: "glow", emission: Rate(600))]"#,
    );
    for pause in [0.0, 1.0 / 60.0] {
        on_both(&effect, 1.0 / 60.0, |run| {
            run.play_to(4).teleport(Transform::at(Vec3::X * 50.0)).update(pause);
            let xs = sorted_xs(run.update(0.1).now().iter().map(|p| p.position));
            assert!(xs[0] == 0.0 && xs.iter().filter(|x| **x > 49.0).count() >= 60);
            assert!(xs.iter().all(|x| x.abs() < 1e-3 || (x - 50.0).abs() < 1e-3), "{xs:?}");
        });
    }
}

#[test]
fn a_particle_that_is_shown_after_its_last_step_takes_no_room() {
    let effect = "templates: [(life: 0.11, capacity: 100)], emitters: [(emission: Rate(1e5))]";
    on_both(&ron(effect), 0.125, |run| {
        assert!((1..6).all(|frame| run.at(frame).is_empty() && run.counts().live == 0));
        // Each step fills the capacity with its first 100 births, which die within it.
        assert_eq!(run.counts().dropped, 5 * (12_500 - 100));
    });
}

#[test]
fn stored_attributes_are_interpolated() {
    let camera = Camera::look_at(Vec3::Z * 9.0, Vec3::ZERO, [64, 64]);
    let tumbling = "affectors: [Tumble(axis: (0, 0, 1), speed: 360)], renderers: [Model()]";
    // A random rate is drawn anew in each step, so the spin cannot be derived.
    let spinning = "affectors: [Rotate(speed: (min: 360, max: 360.001), own_speed: false)], \
                    renderers: [Billboard(spinning: Quad)]";
    for template in [tumbling, spinning] {
        let effect = format!(
            "templates: [(life: 9, speed: 0, {template})], emitters: [(emission: Burst(1))]"
        );
        interpolated(&ron(&effect), |run| {
            call!(run, set_time_scale(run.instance, 0.25)).unwrap();
            let mut corner = || run.update(1.0 / 60.0).quads(&camera)[0].corners[0].truncate();
            let corners: Vec<_> = (0..12).map(|_| corner()).collect();
            for pair in corners.windows(2) {
                assert_near(pair[0].angle_to(pair[1]).abs().to_degrees(), 1.5, 0.01);
            }
        });
    }
}

#[test]
fn a_moving_collider_hits_at_its_speed_in_the_instances_time() {
    let effect = "templates: [(life: 99, speed: 0, affectors: [CollideScene()])], emitters: [(emission: Burst(1))]";
    for (scale, dt) in
        [(1.0, 1.0 / 60.0), (0.1, 1.0 / 60.0), (4.0, 1.0 / 60.0), (1.0, 0.5), (1.0, 1.0 / 144.0)]
    {
        interpolated(&ron(effect), |run| {
            call!(run, set_time_scale(run.instance, scale)).unwrap();
            let wall =
                "shape: Box(size: (0.2, 9, 9)), position: (-1, 0, 0), restitution: 1, friction: 0";
            let wall = run.add_collider(wall);
            for frame in 1..=(0.5 / (scale * dt)) as u32 {
                let x = frame as f32 * 5.0 * scale * dt - 1.0;
                call!(run, move_collider(wall, Vec3::X * x, Quat::IDENTITY)).unwrap();
                run.update(dt);
            }
            assert_near3(run.now()[0].velocity, Vec3::X * 10.0, 0.01);
        });
    }
}

#[test]
fn a_moving_field_acts_on_what_it_passes_in_a_long_frame() {
    interpolated(&emitting("emission: Burst(1)"), |run| {
        let field = run
            .add_field("(force: Gravity(acceleration: (0, 60, 0)), region: Box(size: (3, 9, 9)))");
        for x in [-5.0, 10.0] {
            call!(run, move_field(field, Vec3::X * x, Quat::IDENTITY)).unwrap();
            run.update(0.25);
        }
        // The field moves a unit in each step, so it covers the particle in three.
        assert_near(run.now()[0].velocity.y, 3.0, 1e-4);
    });
}

#[test]
fn a_fired_distance_emitter_is_removed_once_it_rests() {
    let effect = ron("templates: [(life: 0.1)], emitters: [(emission: Distance(0.01))]");
    on_both(&effect, 0.05, |run| {
        let fired = call!(run, fire(run.effect, Transform::IDENTITY, None)).unwrap();
        for frame in 0..20 {
            assert_eq!(call!(run, is_playing(fired)), frame <= 12, "frame {frame}");
            let _ = call!(run, set_transform(fired, Transform::at(Vec3::X * frame.min(9) as f32)));
            run.update(0.05).finished();
        }
    });
}

#[test]
fn a_fired_distance_emitter_with_a_time_limit_waits_for_it() {
    let effect = ron("templates: [(life: 0.1)], emitters: [(emission: Distance(10))]");
    on_both(&effect, 0.05, |run| {
        let fired = call!(run, fire(run.effect, Transform::IDENTITY, Some(1.0))).unwrap();
        for frame in 0..24 {
            assert!(frame == 20 || call!(run, is_playing(fired)) == (frame < 20), "frame {frame}");
            run.update(0.05).finished();
        }
    });
}

#[test]
fn births_inherit_the_mean_velocity_of_a_networked_hosts_tick() {
    for tick_rate in [2, 5] {
        interpolated(&emitting("emission: Rate(600), inherit_velocity: 1"), |run| {
            drive(run, tick_rate, 60, 3);
            // Three ticks are needed to see two equal gaps.
            run.now()[1000..].iter().for_each(|p| assert_near3(p.velocity, Vec3::X * 10.0, 0.8));
        });
    }
}

#[test]
fn a_collider_that_moves_and_stops_between_two_steps_pushes_what_it_passed() {
    let wall = "shape: Box(size: (0.2, 9, 9)), position: (-1, 0, 0), friction: 0";
    for is_own in [false, true] {
        let affector = if is_own { format!("Collide({wall})") } else { "CollideScene()".into() };
        let effect = format!(
            "templates: [(life: 99, speed: 0, affectors: [{affector}])],
            emitters: [(emission: Burst(1)), (emission: Burst(1), position: (-2, 0, 0))]"
        );
        interpolated(&ron(&effect), |run| {
            call!(run, set_time_scale(run.instance, 0.1)).unwrap();
            let collider = run.add_collider(wall);
            // A step takes ten frames. The wall moves by two units in the third to the sixth frame of one.
            for frame in 1..=25 {
                let x = (frame.clamp(12, 16) - 12) as f32 * 0.5;
                call!(run, move_collider(collider, Vec3::X * (x - 1.0), Quat::IDENTITY)).unwrap();
                run.move_to(Vec3::X * if is_own { x } else { 0.0 }, 1.0 / 60.0);
            }
            let xs = sorted_xs(run.now().iter().map(|p| p.position));
            assert!(xs[0] == -2.0 && xs[1] >= 1.1, "{xs:?} with {affector}");
        });
    }
}

#[test]
fn a_thin_collider_pushes_at_any_tick() {
    let wall = "shape: Box(size: (0.2, 9, 9)), position: (-3.45, 0, 0), restitution: 0";
    for is_own in [false, true] {
        let affector = if is_own { format!("Collide({wall})") } else { "CollideScene()".into() };
        let effect = format!(
            "templates: [(life: 99, speed: 0, affectors: [{affector}])], emitters: [(emission: Burst(1))]"
        );
        for (tick_rate, frame_rate) in [(10, 60), (10, 144), (20, 75), (50, 144)] {
            interpolated(&ron(&effect), |run| {
                let collider = run.update(0.0).add_collider(wall);
                for frame in 1..=frame_rate {
                    let x = (frame * tick_rate / frame_rate) as f32 * 10.0 / tick_rate as f32;
                    call!(run, move_collider(collider, Vec3::X * (x - 3.45), Quat::IDENTITY))
                        .unwrap();
                    run.move_to(Vec3::X * if is_own { x } else { 0.0 }, 1.0 / frame_rate as f32);
                }
                // The wall's front ends at 6.65.
                let x = run.update(0.02).now()[0].position.x;
                assert!(
                    x > 6.64,
                    "{x} with {affector}, {tick_rate} Hz ticks and {frame_rate} Hz frames"
                );
            });
        }
    }
}

#[test]
fn the_first_move_after_a_spawn_takes_one_frame() {
    interpolated(&emitting("emission: Rate(600), inherit_velocity: 1"), |run| {
        let particles = run.update(1.0 / 60.0).move_to(Vec3::X, 1.0 / 60.0).now();
        assert!(
            particles[..10].iter().all(|p| (p.position, p.velocity) == (Vec3::ZERO, Vec3::ZERO))
        );
        particles[10..].iter().for_each(|p| assert_near3(p.velocity, Vec3::X * 60.0, 1e-3));
    });
}

#[test]
fn an_affector_that_missed_a_birth_still_turns_the_particle() {
    let uses = [
        (false, r#"(when: Time(At(0.01)), actions: [Switch(part: Affector("turn"))])"#, ""),
        (false, r#"(when: Alive, actions: [Apply("turn")])"#, ""),
        (true, "", r#"(emission: Burst(1), carries: Affector(name: "turn"))"#),
    ];
    for (enabled, trigger, carrier) in uses {
        for affector in ["Rotate(speed: 60)", "Tumble(axis: (0, 0, 1), speed: 60)"] {
            let effect = ron(&format!(
                r#"templates: [(life: 9, speed: 0, affectors: [Named(name: "turn", enabled: {enabled}, affector: {affector})],
                    triggers: [{trigger}], renderers: [Billboard(), Model()])], emitters: [(emission: Burst(1)), {carrier}]"#
            ));
            on_both(&effect, 1.0 / 60.0, |run| {
                let [before, after] = [10, 40].map(|frame| {
                    let particle = run.at(frame)[0];
                    particle.spin + particle.orientation.to_scaled_axis().z
                });
                assert_near((after - before).to_degrees(), 30.0, 0.05);
            });
        }
    }
}

#[test]
fn random_axes_of_tumbling_point_anywhere_except_in_format_1() {
    for (version, mean) in [(1, 0.5), (2, 0.0)] {
        let text = format!(
            "(version: {version}, templates: [(affectors: [Tumble(speed: 600)], renderers: [Model()])], emitters: [(emission: Burst(2000))])"
        );
        on_both(&load_clean(&[("a.ron", text.as_bytes())]), 1.0 / 60.0, |run| {
            let (before, after) = (run.at(2), run.at(3));
            let axes = before.iter().zip(&after).map(|(before, after)| {
                (after.orientation * before.orientation.inverse()).to_axis_angle().0
            });
            // The mean of an octant's unit vectors is a half on each axis.
            assert_near3(axes.sum::<Vec3>() / 2000.0, Vec3::splat(mean), 0.06);
        });
    }
}

#[test]
fn a_vortex_turns_whatever_shows_an_orientation() {
    for renderer in ["Ring()", "Ribbon(axis: (1, 0, 0))"] {
        let effect = ron(&format!(
            "templates: [(life: 9, affectors: [Vortex(axis: (0, 0, 1), speed: 60)], renderers: [{renderer}])], emitters: [(emission: Burst(1))]"
        ));
        on_both(&effect, 1.0 / 60.0, |run| {
            let [before, after] = [10, 40].map(|frame| run.at(frame)[0].orientation);
            assert_near(before.angle_between(after).to_degrees(), 30.0, 0.05);
        });
    }
}

#[test]
fn mirrored_axes_keep_normals_pointing_outwards() {
    let effect = ron(
        "emitters: [(emission: Burst(50), shape: Sphere(), aim: Normal, axes: (-1, 0, 0, 0, 1, 0, 0, 0, 1))]",
    );
    on_both(&effect, 1.0 / 60.0, |run| {
        let particles = run.at(1);
        assert_eq!(particles.len(), 50);
        particles.iter().for_each(|p| assert_near3(p.velocity, p.position.normalize(), 1e-3));
    });
}
