//! When native particles are born, where along the instance's path, and how many there is room for.

use motes::glam::{Quat, Vec3, Vec4, vec3, vec4};
use motes::{Camera, Error, ParticleState, Transform};

use crate::support::*;

/// A fixed step of 1/60 s, so that a run's frames and steps can differ.
const SIXTY: &str = "stepping: Fixed(0.016666668)";

fn birth_times(particles: &[ParticleState], now: f32) -> Vec<f32> {
    particles.iter().map(|p| now - p.age).collect()
}

#[track_caller]
fn assert_all_near(found: &[f32], expected: impl IntoIterator<Item = f32>, tolerance: f32) {
    let expected: Vec<_> = expected.into_iter().collect();
    assert_eq!(found.len(), expected.len(), "{found:?}");
    found.iter().zip(expected).for_each(|(a, b)| assert_near(*a, b, tolerance));
}

#[test]
fn births_are_spread_in_time_whatever_the_step() {
    let effect =
        ron("emitters: [(emission: Rate(37), start: 0.123, duration: 0.5, life: 2, speed: 3)]");
    for rate in [10, 60, 240] {
        on_both(&effect, 1.0 / rate as f32, |run| {
            let particles = run.at(rate);
            assert_all_near(
                &birth_times(&particles, 1.0),
                (1..=18).map(|n| 0.123 + n as f32 / 37.0),
                1e-4,
            );
            particles.iter().for_each(|p| assert_near(p.position.y, 3.0 * p.age, 1e-4));
        });
    }
}

#[test]
fn bursts_repeat_on_time_until_their_duration_is_over() {
    let effect =
        ron("emitters: [(emission: Burst(2), start: 0.1, pause: 0.27, duration: 0.81, life: 3)]");
    for rate in [10, 60] {
        on_both(&effect, 1.0 / rate as f32, |run| {
            let times = birth_times(&run.at(2 * rate), 2.0);
            assert_all_near(&times, [0.1, 0.1, 0.37, 0.37, 0.64, 0.64], 1e-4);
        });
    }
}

#[test]
fn a_timeline_colours_births_and_restarts_or_ends_the_emitters() {
    let effect = |looping| {
        ron(&format!(
            "timeline: (length: 1, looping: {looping}),
             templates: [(life: 9, colour: (clock: System, linear: [(0, (0, 0, 0)), (1, (8, 0, 0))]))],
             emitters: [(emission: Burst(1), start: 0.25), (emission: Rate(4.5))]"
        ))
    };
    for rate in [50, 60, 64] {
        for (looping, bursts, steady) in [(true, 3, 13), (false, 1, 4)] {
            on_both(&effect(looping), 1.0 / rate as f32, |run| {
                let particles = run.at(3 * rate);
                let bursts = (0..bursts).map(|lap| lap as f32 + 0.25);
                let expected: Vec<_> = bursts.chain((1..=steady).map(|n| n as f32 / 4.5)).collect();
                assert_all_near(&birth_times(&particles, 3.0), expected.clone(), 2e-4);
                // The steady emitter's ninth birth falls exactly where the timeline repeats.
                let pairs = particles.iter().zip(expected).filter(|(_, time)| *time != 2.0);
                pairs.for_each(|(p, time)| assert_near(p.colour.x, 8.0 * time.fract(), 1e-3));
            });
        }
    }
}

#[test]
fn a_fast_emitter_leaves_an_even_line_at_any_frame_rate() {
    for emission in ["Rate(1000)", "Distance(10)"] {
        let effect =
            ron(&format!("{SIXTY}, emitters: [(emission: {emission}, speed: 0, life: 5)]"));
        for (rate, interpolate) in [(10, true), (144, true), (240, true), (240, false), (25, false)]
        {
            on_both(&effect, 1.0 / rate as f32, |run| {
                call!(run, set_interpolation(interpolate));
                run.velocity = Vec3::X * 100.0;
                let places: Vec<_> = run.at(rate).iter().map(|p| p.position.x).collect();
                assert!((999..=1000).contains(&places.len()), "{} at {rate} Hz", places.len());
                places.windows(2).for_each(|pair| assert_near(pair[1] - pair[0], 0.1, 0.001));
            });
        }
    }
}

#[test]
fn a_teleport_leaves_no_streak_and_gives_no_speed() {
    let effect = ron(&format!(
        "{SIXTY}, emitters: [(emission: Rate(1000), speed: 0, inherit_velocity: 1), (emission: Distance(5))]"
    ));
    for rate in [10, 240] {
        on_both(&effect, 1.0 / rate as f32, |run| {
            call!(run, set_interpolation(true));
            let particles =
                run.play_to(rate / 5 + 1).teleport(Transform::at(Vec3::X * 500.0)).at(rate / 2);
            let count = |x: f32| particles.iter().filter(|p| p.position == Vec3::X * x).count();
            assert!(count(0.0) >= 200 && count(500.0) >= 200);
            assert_eq!(count(0.0) + count(500.0), particles.len());
        });
    }
}

#[test]
fn nothing_is_shown_before_it_is_born() {
    let effect = ron(&format!("{SIXTY}, emitters: [(emission: Rate(960), speed: 0, start: -1)]"));
    let camera = Camera::look_at(Vec3::Z, Vec3::ZERO, [1, 1]);
    on_both(&effect, 0.0045, |run| {
        call!(run, set_interpolation(true));
        for frame in 1..=9 {
            assert_eq!(run.play_to(frame).quads(&camera).len(), (frame as f32 * 4.32) as usize);
        }
    });
}

#[test]
fn newborns_inherit_the_velocity_of_a_moving_or_turning_instance() {
    let effect =
        ron("emitters: [(emission: Rate(500), position: (2, 0, 0), inherit_velocity: 0.5)]");
    on_both(&effect, 0.01, |run| {
        run.velocity = vec3(4.0, 0.0, -6.0);
        run.at(3).iter().for_each(|p| assert_near3(p.velocity, vec3(2.0, 1.0, -3.0), 1e-4));
    });
    on_both(&effect, 0.01, |run| {
        run.update(0.0).transform.rotation = Quat::from_rotation_y(0.001);
        run.at(1).iter().for_each(|p| assert_near3(p.velocity, vec3(0.0, 1.0, -0.1), 1e-3));
    });
}

#[test]
fn an_emitter_on_a_carrier_counts_the_carriers_distance_and_inherits_its_velocity() {
    let effect = ron(r#"templates: [(capacity: 100)], emitters: [
        (emission: Burst(1), speed: 10, emits: "exhaust"),
        (name: "exhaust", emission: Distance(2), speed: 0, inherit_velocity: -0.1)]"#);
    on_both(&effect, 0.125, |run| {
        let exhaust = &run.at(5)[1..];
        // The carried emitter starts in the step after its carrier's birth, when the carrier is at 1.25.
        let places: Vec<_> = exhaust.iter().map(|p| p.position.y + p.age).collect();
        assert_all_near(&places, (1..=10).map(|n| 1.25 + n as f32 * 0.5), 1e-4);
    });
}

#[test]
fn emitters_override_their_template() {
    let effect = ron(r#"
        templates: [(name: "a", size: 2, colour: (1, 0, 0), life: 3, spin: 90, cell: (2, 2)), (name: "b")],
        emitters: [
            (template: "b", emission: Burst(1)),
            (template: "a", emission: Burst(1)),
            (template: "a", emission: Burst(1), size: (width: 4, height: 5), colour: (0, 1, 0, 0.5), speed: 6),
        ]"#);
    on_both(&effect, 0.01, |run| {
        let particles = run.at(1);
        let seen = particles.iter().map(|p| {
            (
                p.template,
                p.emitter,
                p.size.to_array(),
                p.colour,
                p.lifetime,
                p.velocity.y,
                p.spin,
                p.cell,
            )
        });
        let quarter = std::f32::consts::FRAC_PI_2;
        let expected = [
            (0, 1, [2.0, 2.0], vec4(1.0, 0.0, 0.0, 1.0), 3.0, 1.0, quarter, 2),
            (0, 2, [4.0, 5.0], vec4(0.0, 1.0, 0.0, 0.5), 3.0, 6.0, quarter, 2),
            (1, 0, [1.0, 1.0], Vec4::ONE, 1.0, 1.0, 0.0, 0),
        ];
        assert_eq!(seen.collect::<Vec<_>>(), expected);
    });
}

#[test]
fn a_derived_capacity_drops_nothing_and_wastes_little() {
    for (body, fullest) in [
        ("emitters: [(emission: Rate(20000), life: 0.5)]", 10_000),
        ("emitters: [(emission: Burst(5000), pause: 0.25, life: 0.9)]", 20_000),
        ("timeline: (length: 0.3, looping: true), emitters: [(emission: Burst(5000))]", 20_000),
        (
            "templates: [(renderers: [Trail(nodes: 2, life: 1)])], emitters: [(emission: Rate(3000))]",
            6000,
        ),
        (
            r#"emitters: [(emission: Rate(20), emits: "b"), (name: "b", emission: Burst(500), start: 0.5)]"#,
            10_000,
        ),
    ] {
        let mut particles = engine();
        let id = particles.add(&ron(body)).unwrap();
        particles.spawn(id, Transform::IDENTITY).unwrap();
        let live = (0..30).map(|_| {
            advance(&mut particles, 0.1);
            counts(&particles).live
        });
        assert_near(live.max().unwrap() as f32, fullest as f32, fullest as f32 * 0.03);
        assert_eq!(counts(&particles).dropped, 0, "{body}");
        assert!(particles.usage().gpu_bytes < fullest * 200 + 400_000, "{body}");
    }
}

#[test]
fn a_pool_grows_when_asked_for_more_and_keeps_its_particles() {
    let effect = ron(
        "templates: [(capacity: 50, life: 9, renderers: [Billboard(sorting: Depth), Trail()])],
                      emitters: [(emission: Rate(1000), angle: 180)]",
    );
    on_both(&effect, 0.01, |run| {
        let before = run.at(20);
        assert_eq!(before.len(), 50);
        call!(run, set_capacity(run.instance, 0, 400)).unwrap();
        let after = run.at(80);
        assert_eq!(after.len(), 400);
        for (old, new) in before.iter().zip(&after) {
            assert_near3(new.position, old.position + old.velocity * 0.6, 1e-5);
        }
        call!(run, set_capacity(run.instance, 0, 10)).unwrap();
        assert_eq!(run.at(81).len(), 400);
        assert!(matches!(
            call!(run, set_capacity(run.instance, 1, 10)),
            Err(Error::InvalidArgument(_))
        ));
    });
}

#[test]
fn instances_that_grow_by_distance_do_not_disturb_each_other() {
    let effect = ron("emitters: [(emission: Distance(20), angle: 180, life: 0.4)]");
    let (mut gpu, mut cpu) = (engine(), motes::Reference::new());
    let ids = (gpu.add(&effect).unwrap(), cpu.add(&effect).unwrap());
    let mut pairs = Vec::new();
    for frame in 0..60 {
        if frame % 7 == 0 {
            let at = Transform::IDENTITY;
            pairs.push((gpu.spawn(ids.0, at).unwrap(), cpu.spawn(ids.1, at).unwrap(), frame));
        }
        if frame % 20 == 19 {
            let (on_gpu, on_cpu, _) = pairs.remove(1);
            gpu.kill(on_gpu).and(cpu.kill(on_cpu)).unwrap();
        }
        for &(on_gpu, on_cpu, since) in &pairs {
            let at = Transform::at(Vec3::X * 0.05 * ((frame - since) as f32).powi(2));
            gpu.set_transform(on_gpu, at).and(cpu.set_transform(on_cpu, at)).unwrap();
        }
        advance(&mut gpu, 1.0 / 60.0);
        cpu.update(1.0 / 60.0).unwrap();
    }
    assert_eq!(counts(&gpu), cpu.counts());
    assert!(cpu.counts().live > 4000 && cpu.counts().dropped == 0);
    for (on_gpu, on_cpu, _) in pairs {
        for (found, wanted) in read(&mut gpu, on_gpu).iter().zip(cpu.particles(on_cpu).unwrap()) {
            assert_near3(found.position, wanted.position, 1e-4);
        }
    }
}

#[test]
fn a_retired_instance_lets_its_particles_live_out_their_time_and_then_goes() {
    let camera = Camera::look_at(Vec3::Z * 9.0, Vec3::ZERO, [1, 1]);
    let effect =
        ron("templates: [(renderers: [Trail(life: 0.5)])], emitters: [(emission: Rate(10))]");
    on_both(&effect, 0.02, |run| {
        run.play_to(101);
        call!(run, retire(run.instance)).unwrap();
        // The particles born from 1.6 s to 2 s.
        assert_eq!(run.at(127).len(), 5);
        assert!(run.at(160).is_empty() && !run.quads(&camera).is_empty());
        assert!(run.play_to(176).quads(&camera).is_empty());
        assert_eq!(run.play_to(182).finished(), []);
        assert!(!call!(run, is_playing(run.instance)));
        assert_eq!(call!(run, retire(run.instance)), Err(Error::StaleHandle));
    });
}
