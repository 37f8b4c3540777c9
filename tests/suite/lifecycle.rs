//! Starting, bursting, stopping, finishing, replacing and removing.

use motes::effect::{Affector, Blending, Material};
use motes::glam::{Vec3, Vec4, vec3, vec4};
use motes::*;

use crate::support::*;

const H: f32 = 1.0 / 64.0;
/// A burst of ten particles, which are visible for 32 steps.
const ONE_SHOT: &str = "emitters: [(emission: Burst(10), life: 0.51)]";
const ON_DEMAND: &str = "emitters: [(name: \"hit\", emission: Rate(0), life: 0.51, speed: 2)]";

#[test]
fn a_burst_shows_on_a_cold_engine_in_the_frame_that_asks_for_it() {
    for order in ["Timed", "EmitFirst", "EmitLast"] {
        let mut particles = cold_engine();
        let mut view = particles.view(plain_target()).unwrap();
        let id =
            particles.add(&ron(&format!("templates: [(order: {order})], {ON_DEMAND}"))).unwrap();
        let instance = particles.spawn(id, Transform::IDENTITY).unwrap();
        // At 240 frames a second, most frames have no step.
        for frame in 1..=6 {
            particles.burst(instance, "hit", Burst::new(100).at(Vec3::X * frame as f32)).unwrap();
            advance(&mut particles, 1.0 / 240.0);
            let shown = quads(&mut particles, &mut view, &flat_camera());
            assert_eq!(shown.len(), 100 * frame, "{order}");
            let centre =
                (shown[100 * frame - 1].corners[0] + shown[100 * frame - 1].corners[3]) / 2.0;
            assert_near3(centre, Vec3::X * frame as f32, 2.0 * 2.0 / 60.0);
        }
    }
}

#[test]
fn bursts_in_one_frame_each_have_their_place_direction_count_and_tint() {
    on_both(&ron(ON_DEMAND), H, |run| {
        let red = vec4(3.0, 0.0, 0.6, 0.4);
        call!(
            run,
            burst(run.instance, 0, Burst::new(3).at(Vec3::X).towards(Vec3::Z * 5.0).tinted(red))
        )
        .unwrap();
        run.teleport(Transform { scale: Vec3::ONE, ..uneven_transform() });
        call!(run, burst(run.instance, "hit", Burst::new(5000))).unwrap();
        let particles = run.at(16);
        assert_eq!((particles.len(), run.counts().dropped), (5003, 0));
        for (nth, p) in particles.iter().enumerate() {
            let (start, way, colour) = if nth < 3 {
                (Vec3::X, Vec3::Z, red)
            } else {
                (uneven_transform().translation, uneven_transform().rotation * Vec3::Y, Vec4::ONE)
            };
            assert_near3(p.position, start + way * 0.5, 1e-4);
            assert!(p.colour.abs_diff_eq(colour, 3.0 / 510.0), "{}", p.colour);
        }
        assert!(
            run.quads(&flat_camera())[0].colours[0].abs_diff_eq(vec4(1.615, 0.0, 0.798, 0.4), 0.01)
        );
    });
}

#[test]
fn a_bursts_offspring_have_room_and_take_its_tint() {
    let effect = ron(
        r#"templates: [(name: "shell", life: 0.1, triggers: [(actions: [Spawn(emitter: "star", count: 300)])]), (name: "star")],
           emitters: [(template: "shell", emission: Rate(0), emits: "tail"), (name: "tail", template: "shell", emission: Rate(0)), (name: "star", template: "star", emission: Rate(0))]"#,
    );
    on_both(&effect, H, |run| {
        call!(run, burst(run.instance, 0, Burst::new(20).tinted(vec4(0.0, 1.0, 0.0, 1.0))))
            .unwrap();
        let stars = run.of(1, 10);
        assert_eq!((stars.len(), run.counts().dropped, run.counts().lost_events), (6000, 0, 0));
        assert!(stars.iter().all(|p| p.colour == vec4(0.0, 1.0, 0.0, 1.0)));
    });
}

#[test]
fn a_one_shot_fires_again_and_keeps_its_particles() {
    on_both(&ron(ONE_SHOT), H, |run| {
        let first = run.at(16);
        call!(run, replay(run.instance)).unwrap();
        let both = run.at(17);
        assert_eq!((first.len(), both.len(), both[0].age, both[10].age), (10, 20, 17.0 * H, H));
        // The same holds in the very frame that the instance finishes, before the host has read that back.
        assert_eq!((run.at(48).len(), run.play_to(49).counts().live), (10, 0));
        call!(run, replay(run.instance)).unwrap();
        assert_eq!((run.finished(), run.at(50).len(), run.finished()), (vec![], 10, vec![]));
        call!(run, restart(run.instance)).unwrap();
        assert_eq!(run.at(66), first);
    });
}

#[test]
fn a_stopped_instance_lives_out_its_particles_and_finishes_once() {
    let effect = ron(
        r#"templates: [(name: "rocket", life: 0.26, triggers: [(actions: [Spawn(emitter: "smoke", count: 2)])]), (name: "smoke", life: 0.26)],
           emitters: [(template: "rocket", emission: Rate(64)), (name: "smoke", template: "smoke", emission: Rate(0))]"#,
    );
    on_both(&effect, H, |run| {
        run.play_to(10);
        call!(run, stop(run.instance)).unwrap();
        // The last rocket dies in step 27, and its smoke is seen from 28 to 43.
        assert_eq!([run.of(0, 17).len(), run.of(1, 28).len(), run.of(1, 43).len()], [10, 20, 2]);
        assert_eq!((run.finished(), call!(run, is_finished(run.instance))), (vec![], Ok(false)));
        assert_eq!(run.play_to(44).finished(), [run.instance]);
        assert_eq!(
            (run.play_to(50).finished(), call!(run, is_finished(run.instance))),
            (vec![], Ok(true))
        );
        call!(run, burst(run.instance, 0, Burst::new(1))).unwrap();
        assert_eq!((call!(run, is_finished(run.instance)), run.at(51).len()), (Ok(false), 1));
        call!(run, kill(run.instance)).unwrap();
        assert_eq!(run.play_to(52).counts().live, 0);
    });
}

#[test]
fn an_effect_finishes_only_when_nothing_is_to_come() {
    let late = r#"(name: "late", emission: Burst(1), starts_on: false, life: 0.1)"#;
    let spawned = r#"(name: "late", emission: Rate(0), life: 0.1)"#;
    let on = |when: &str, action: &str| {
        format!("templates: [(triggers: [(when: {when}, repeat: Once, actions: [{action}])])]")
    };
    // Each effect comes with the first step after which it has finished.
    for (body, end) in [
        ("emitters: [(emission: Burst(1), start: 0.5, life: 0.1)]".to_owned(), Some(39)),
        (
            "emitters: [(emission: Burst(1), pause: 0.25, duration: 0.3, life: 0.1)]".to_owned(),
            Some(23),
        ),
        (
            "emitters: [(emission: Rate(clock: System, linear: [(0, 1), (0.5, 0)]))]".to_owned(),
            Some(32),
        ),
        ("timeline: (length: 0.25), emitters: [(emission: Rate(1))]".to_owned(), Some(16)),
        (
            format!(
                r#"{}, emitters: [{late}]"#,
                on("Time(At(0.5))", r#"Switch(part: Emitter("late"))"#)
            ),
            Some(39),
        ),
        (
            format!(
                r#"{}, emitters: [(emission: Burst(1), life: 0.1), {spawned}]"#,
                on("Empty", r#"Spawn(emitter: "late")"#)
            ),
            Some(15),
        ),
        ("emitters: [(emission: Rate(0.1))]".to_owned(), None),
        (
            "timeline: (length: 2, looping: true), emitters: [(emission: Burst(1), life: 0.1)]"
                .to_owned(),
            None,
        ),
    ] {
        on_both(&ron(&body), H, |run| {
            assert_eq!(
                (1..50).find(|&frame| !run.play_to(frame).finished().is_empty()),
                end,
                "{body}"
            )
        });
    }
}

#[test]
fn stopping_ends_an_effect_that_would_feed_itself() {
    let effect = ron(
        r#"templates: [(capacity: 9, life: 0.1, triggers: [(actions: [Spawn(emitter: "a")])])], emitters: [(name: "a", emission: Burst(1))]"#,
    );
    on_both(&effect, H, |run| {
        assert_eq!(run.play_to(50).finished(), []);
        call!(run, stop(run.instance)).unwrap();
        assert_eq!(run.play_to(58).finished(), [run.instance]);
    });
}

#[test]
fn a_fired_instance_emits_for_its_time_at_any_frame_rate_and_is_then_removed() {
    let mut particles = engine();
    let id = particles.add(&ron("emitters: [(emission: Rate(120), life: 1)]")).unwrap();
    for rate in [5, 60, 144] {
        let instance = particles.fire(id, Transform::IDENTITY, Some(0.5)).unwrap();
        (0..rate).for_each(|_| advance(&mut particles, 1.0 / rate as f32));
        assert_eq!(read(&mut particles, instance).len(), 60, "at {rate} Hz");
        (0..rate).for_each(|_| advance(&mut particles, 1.0 / rate as f32));
        assert_eq!(
            (counts(&particles).live, particles.take_finished(), particles.is_playing(instance)),
            (0, vec![], false)
        );
    }
}

#[test]
fn new_numbers_reach_running_instances_and_a_new_structure_restarts_them() {
    let falling = |gravity: f32, more: &str| {
        ron(&format!(
            r#"stepping: Fixed(0.015625), templates: [(affectors: [Accelerate(acceleration: (0, {gravity}, 0))], {more})],
               emitters: [(emission: Burst(3), speed: (parameter: "speed", default: 1, max: 9))]"#
        ))
    };
    on_both(&falling(0.0, ""), H, |run| {
        call!(run, set_parameter(run.instance, "speed", 4.0)).unwrap();
        run.play_to(16);
        call!(run, replace(run.effect, &falling(-8.0, ""))).unwrap();
        let p = run.at(32)[2];
        assert_eq!((p.age, p.velocity.y), (0.5, 2.0));
        let mut broken = falling(0.0, "");
        broken.templates[0].affectors[0] = Affector::accelerate(Vec3::NAN);
        assert!(matches!(
            call!(run, replace(run.effect, &broken)),
            Err(Error::InvalidEffect { .. })
        ));
        assert_eq!(run.at(40)[2].velocity.y, 1.0);
        call!(run, replace(run.effect, &falling(0.0, "renderers: [Trail()]"))).unwrap();
        let p = run.at(41)[2];
        assert_eq!((p.age, p.velocity.y, run.counts().live), (H, 4.0, 3));
    });
}

#[test]
fn an_effect_goes_with_its_events_in_flight_and_its_place_is_taken() {
    let telling = |count: u32| {
        ron(&format!(
            "templates: [(triggers: [(when: Birth, actions: [Notify])])], emitters: [(emission: Burst({count}))]"
        ))
    };
    let mut particles = engine();
    particles.subscribe(64).unwrap();
    for order in [[0, 1], [1, 0]] {
        let ids = [2, 3].map(|count| particles.add(&telling(count)).unwrap());
        let instances = ids.map(|id| particles.spawn(id, Transform::IDENTITY).unwrap());
        advance(&mut particles, 0.02);
        order.iter().for_each(|&nth| particles.remove(ids[nth]).unwrap());
        assert_eq!(
            (
                particles.remove(ids[0]),
                particles.spawn(ids[1], Transform::IDENTITY),
                particles.stop(instances[0])
            ),
            (Err(Error::StaleHandle), Err(Error::StaleHandle), Err(Error::StaleHandle))
        );
        advance(&mut particles, 0.02);
        assert_eq!(counts(&particles).live, 0);
        let told: Vec<_> =
            particles.take_events().list.iter().map(|event| event.instance).collect();
        assert_eq!(
            instances.map(|instance| told.iter().filter(|other| **other == instance).count()),
            [2, 3]
        );
    }
}

#[test]
fn removals_between_prepare_and_draw_do_no_harm() {
    let mut particles = engine();
    let mut view = particles.view(plain_target().with_separate_instances()).unwrap();
    for blending in [Blending::Add, Blending::Alpha, Blending::Premultiplied, Blending::Cutout] {
        let mut effect = ron("emitters: [(emission: Burst(1), size: 9)], templates: [()]");
        billboard(&mut effect).material = Material::sprite("motes:disc", blending);
        let id = particles.add(&effect).unwrap();
        for removes in [false, true] {
            let instance = particles.spawn(id, Transform::at(vec3(0.0, 0.0, 1.0))).unwrap();
            advance(&mut particles, 0.02);
            let picture =
                draw_picture(&mut particles, &mut view, &flat_camera(), |particles, pass, view| {
                    if removes { particles.remove(id) } else { particles.kill(instance) }.unwrap();
                    assert_eq!(
                        particles.draw_only(pass, view, Selection::ALL.instance(instance)),
                        Err(Error::StaleHandle)
                    );
                    particles.draw(pass, view).unwrap();
                });
            assert_eq!(picture.lit() == 0, removes);
        }
    }
}

#[test]
fn bad_commands_are_errors_that_name_their_cause() {
    let effect = ron(
        r#"templates: [(name: "a"), (name: "b")], emitters: [(name: "spark", template: "a", carries: Template(name: "b")), (template: "b")]"#,
    );
    on_both(&effect, H, |run| {
        let (instance, one) = (run.instance, Burst::new(1));
        for (result, words) in [
            (call!(run, burst(instance, "sparc", one)), "did you mean `spark`"),
            (call!(run, burst(instance, 2, one)), "no emitter with that index"),
            (call!(run, burst(instance, 1, one)), "is carried"),
            (call!(run, burst(instance, 0, one.at(Vec3::NAN))), "not finite"),
            (call!(run, burst(instance, 0, one.tinted(Vec4::splat(2.0)))), "alpha"),
            (call!(run, burst(instance, 0, Burst::new(u32::MAX))), "BIRTHS_PER_STEP"),
            (call!(run, set_parameter(instance, "heat", 1.0)), "no parameter is named `heat`"),
            (call!(run, set_rate(instance, -1.0)), "FACTOR"),
            (call!(run, set_time_scale(instance, f32::NAN)), "FACTOR"),
            (call!(run, seek(instance, -1.0)), "negative"),
            (
                call!(run, fire(run.effect, Transform::IDENTITY, Some(f32::NAN))).map(drop),
                "negative",
            ),
            (call!(run, set_quality(1.5)), "from 0 to 1"),
            (call!(run, set_catch_up(0)), "from 1"),
        ] {
            assert!(result.clone().unwrap_err().to_string().contains(words), "{result:?}");
        }
        assert_eq!(run.at(7).len(), 1);
    });
}

#[test]
fn a_paused_instance_finishes_when_it_is_sought_past_its_end_or_retired() {
    on_both(&ron(ONE_SHOT), H, |run| {
        let other = call!(run, spawn(run.effect, Transform::IDENTITY)).unwrap();
        call!(run, set_paused(run.instance, true))
            .and(call!(run, seek(run.instance, 0.75)))
            .unwrap();
        call!(run, set_paused(other, true)).and(call!(run, retire(other))).unwrap();
        run.play_to(8);
        assert_eq!(run.finished(), [run.instance]);
        assert_eq!(call!(run, is_finished(other)), Err(Error::StaleHandle));
        // Replacing the effect does not finish the instance a second time.
        call!(run, replace(run.effect, &ron(ONE_SHOT)))
            .and(call!(run, set_paused(run.instance, false)))
            .unwrap();
        run.play_to(12);
        assert_eq!(run.finished(), []);
    });
}

#[test]
fn a_template_that_has_finished_is_not_drawn_until_it_emits_again() {
    let effect = ron(r#"templates: [(name: "flash", life: 0.05), (name: "smoke", life: 9)],
        emitters: [(name: "flash", template: "flash", emission: Burst(1)), (template: "smoke", emission: Burst(1))]"#);
    let mut particles = engine();
    let (id, mut view) = (particles.add(&effect).unwrap(), particles.view(plain_target()).unwrap());
    let instance = particles.spawn(id, Transform::IDENTITY).unwrap();
    let mut after = |particles: &mut motes::Particles, seconds| {
        advance(particles, seconds);
        (quads(particles, &mut view, &flat_camera()).len(), view.usage().draws)
    };
    assert_eq!(after(&mut particles, 0.02), (2, 2));
    after(&mut particles, 0.1);
    assert_eq!(after(&mut particles, 0.02), (1, 1));
    particles.burst(instance, "flash", motes::Burst::new(1)).unwrap();
    assert_eq!(after(&mut particles, 0.02), (2, 2));
}
