//! Parameters, tints, rates, emitters' settings and the quality scale.

use motes::glam::{Quat, Vec2, Vec3, vec3, vec4};
use motes::*;

use crate::support::*;

const H: f32 = 1.0 / 64.0;

#[test]
fn a_parameter_reaches_births_steps_and_rates_within_its_range() {
    let effect = ron(
        r#"templates: [(size: (parameter: "size", default: 1, max: 3), speed: 0, life: 9,
                       affectors: [Accelerate(acceleration: (0, 1, 0), strength: (parameter: "lift", default: 0, min: -9, max: 9, times: 2))])],
           emitters: [(emission: Rate(parameter: "rate", default: 64, max: 6400))]"#,
    );
    on_both(&effect, H, |run| {
        let known: Vec<_> = match &run.backend {
            Backend::Cpu(engine) => engine
                .parameters(run.effect)
                .unwrap()
                .map(|(name, default)| (name.to_owned(), default))
                .collect(),
            Backend::Gpu(engine) => engine
                .parameters(run.effect)
                .unwrap()
                .map(|(name, default)| (name.to_owned(), default))
                .collect(),
        };
        assert_eq!(known, [("rate".into(), 64.0), ("size".into(), 1.0), ("lift".into(), 0.0)]);
        run.play_to(4);
        for (name, value) in [("size", 99.0), ("lift", -4.0), ("rate", 6400.0)] {
            call!(run, set_parameter(run.instance, name, value)).unwrap();
        }
        let particles = run.at(20);
        assert_eq!((particles.len(), run.counts().dropped), (4 + 1600, 0));
        assert_eq!(
            (particles[0].size, particles[0].velocity.y, particles[4].size),
            (Vec2::ONE, -2.0, Vec2::splat(3.0))
        );
    });
}

#[test]
fn a_faulty_parameter_is_an_error_at_its_line() {
    for (value, words) in [
        (r#"(parameter: "a", default: 1)"#, "a `default` and a `max`"),
        (r#"(parameter: "a", default: 5, max: 2)"#, "must be from 0 to 2"),
        (r#"(parameter: "life", default: 2, max: 2)"#, "is 2 here, and 1 elsewhere"),
        (
            r#"(parameter: "a", default: 1, max: 2, times: (parameter: "b", default: 1, max: 2))"#,
            "another parameter",
        ),
    ] {
        let text = format!(
            r#"(version: 2, emitters: [(life: (parameter: "life", default: 1, max: 2)),|(speed: {value})])"#
        );
        let message = library(&[("a.ron", &lines(&text))]).load(None).unwrap_err().to_string();
        assert!(message.contains("a.ron:2:") && message.contains(words), "{message}");
    }
}

#[test]
fn doubling_the_rate_leaves_the_living_as_they_were() {
    let effect = ron("emitters: [(emission: Rate(640), angle: 90, life: 9)]");
    let undisturbed = Run::new(&effect, H, false).at(64);
    on_both(&effect, H, |run| {
        run.play_to(32);
        call!(run, set_rate(run.instance, 2.0)).unwrap();
        let particles = run.at(64);
        assert_eq!(particles.len(), 320 + 640);
        particles
            .iter()
            .zip(&undisturbed)
            .take(320)
            .for_each(|(p, same)| assert_near3(p.position, same.position, 1e-5));
        call!(run, set_rate(run.instance, 50.0)).unwrap();
        assert_eq!((run.at(96).len(), run.counts().dropped), (960 + 16_000, 0));
    });
}

#[test]
fn an_instances_tint_and_size_change_all_that_it_draws_at_once() {
    for renderer in
        ["Billboard()", "Trail(spacing: 0.5)", "Beam(knots: 0)", "Model(light: (0, 0, 0))"]
    {
        let effect = ron(&format!(
            "colour_space: Encoded, templates: [(renderers: [{renderer}])], emitters: [(emission: Burst(1), speed: 8)]"
        ));
        on_both(&effect, H, |run| {
            let width = |quad: &Quad| quad.corners[0].distance(quad.corners[1]);
            let before = run.play_to(8).quads(&flat_camera());
            call!(run, set_tint(run.instance, vec4(1.0, 0.5, 0.25, 0.5)))
                .and(call!(run, set_size(run.instance, 3.0)))
                .unwrap();
            let after = run.update(0.0).quads(&flat_camera());
            assert_near(width(&after[0]), 3.0 * width(&before[0]), 1e-4);
            assert!(
                width(&before[0]) > 0.0
                    && after[0].colours[0]
                        .abs_diff_eq(before[0].colours[0] * vec4(1.0, 0.5, 0.25, 0.5), 1e-3),
                "{renderer}"
            );
        });
    }
}

#[test]
fn a_scripts_emitters_are_switched_by_name_or_index() {
    let effect = pu(
        "emitter Point Jet { emission_rate 64 }|emitter Point { enabled false|force_emission true|emission_rate 5 }",
    );
    on_both(&effect, H, |run| {
        let born = |run: &mut Run, frame| {
            [0, 1].map(|emitter| run.at(frame).iter().filter(|p| p.emitter == emitter).count())
        };
        assert_eq!(born(run, 4), [4, 0]);
        for frame in [5, 6] {
            call!(run, switch_emitter(run.instance, "Jet", false))
                .and(call!(run, switch_emitter(run.instance, 1, true)))
                .unwrap();
            assert_eq!(born(run, frame), [4, 5]);
        }
        for (emitter, on) in [(0, true), (1, false), (1, true)] {
            call!(run, switch_emitter(run.instance, emitter, on)).unwrap();
        }
        assert_eq!(born(run, 8), [6, 10]);
    });
}

#[test]
fn an_emitter_that_is_off_stays_so_through_laps_and_spawns() {
    let effect = ron(
        r#"timeline: (length: 0.125, looping: true), templates: [(capacity: 99, triggers: [(when: Step, actions: [Spawn(emitter: "a")])])], emitters: [(name: "a", emission: Burst(3))]"#,
    );
    on_both(&effect, H, |run| {
        call!(run, switch_emitter(run.instance, "a", false)).unwrap();
        assert_eq!(run.at(30), []);
    });
}

#[test]
fn an_emitters_settings_change_what_it_makes_from_then_on() {
    on_both(
        &ogre(
            "quota 9999|emitter Point { emission_rate 64|velocity 2|direction 0 1 0|time_to_live 0.25|position 0 1 0 }",
        ),
        H,
        |run| {
            let earlier = run.at(4).len();
            let mut settings = EmitterSettings::default();
            (settings.rate, settings.speed, settings.life, settings.size) = (10.0, 3.0, 4.0, 0.5);
            (settings.tint, settings.offset) = (vec4(1.0, 0.0, 0.2, 1.0), Vec3::Z);
            settings.rotation = Quat::from_rotation_z(90f32.to_radians());
            call!(run, set_emitter(run.instance, 0, settings)).unwrap();
            let particles = run.at(6);
            let (old, new) = (particles[0], particles[earlier + 1]);
            assert_eq!((old.lifetime, old.size.x, old.colour.y), (0.25, 100.0, 1.0));
            assert_eq!((new.lifetime, new.size.x, new.colour), (1.0, 50.0, settings.tint));
            assert_near3(new.velocity, Vec3::X * -6.0, 1e-5);
            assert_near3(new.position, vec3(-1.0, 0.0, 1.0), 1e-5);
            assert!(run.at(100).len().abs_diff(640) <= 10 && run.counts().dropped == 0);
        },
    );
}

#[test]
fn quality_thins_rates_bursts_and_spawns_but_leaves_one_of_a_burst() {
    let effect = ron(
        r#"templates: [(name: "a", triggers: [(when: Birth, actions: [Spawn(emitter: "star", count: 40)])]), (name: "b")],
           emitters: [(template: "a", emission: Burst(1)), (template: "b", emission: Rate(640)), (template: "b", emission: Burst(100)), (name: "star", template: "b", emission: Rate(0))]"#,
    );
    on_both(&effect, H, |run| {
        call!(run, set_quality(0.25))
            .and(call!(run, burst(run.instance, 2, Burst::new(8))))
            .unwrap();
        assert_eq!(
            [0, 1, 2, 3].map(|emitter| run.at(16).iter().filter(|p| p.emitter == emitter).count()),
            [1, 40, 27, 10]
        );
    });
}

#[test]
fn no_command_builds_a_pipeline() {
    let mut particles = cold_engine();
    let mut view =
        particles.view(plain_target().with_culling().with_fog().with_separate_instances()).unwrap();
    let effect = |speed: f32| {
        ron(&format!(
            r#"templates: [(affectors: [CollideScene(depth: true)])], emitters: [(speed: (parameter: "v", default: {speed}, max: 9))]"#
        ))
    };
    let id = particles.add(&effect(1.0)).unwrap();
    let built = particles.usage().pipelines;
    let instance = particles.spawn(id, Transform::IDENTITY).unwrap();
    particles.burst(instance, 0, Burst::new(9999).tinted(vec4(1.0, 0.0, 0.0, 1.0))).unwrap();
    particles.set_parameter(instance, "v", 2.0).and(particles.set_rate(instance, 9.0)).unwrap();
    particles
        .set_emitter(instance, 0, EmitterSettings::default())
        .and(particles.replace(id, &effect(2.0)))
        .unwrap();
    particles
        .add_collider(&Default::default())
        .and(particles.set_scene_depth(Some((&depth_texture(0.9, 4), &flat_camera()))))
        .unwrap();
    view.set_fog(Some(Fog::new(Vec3::ONE, FogFalloff::Exponential(0.01)))).unwrap();
    advance(&mut particles, 0.1);
    assert!(draw_all(&mut particles, &mut view, &flat_camera()).lit() > 0);
    assert_eq!(particles.usage().pipelines, built);
}

#[test]
fn a_burst_that_is_switched_on_again_has_room() {
    on_both(&ron("emitters: [(emission: Burst(1000), life: 2)]"), H, |run| {
        run.play_to(4);
        call!(run, switch_emitter(run.instance, 0, false))
            .and(call!(run, switch_emitter(run.instance, 0, true)))
            .unwrap();
        assert_eq!((run.at(8).len(), run.counts().dropped), (2000, 0));
    });
}
