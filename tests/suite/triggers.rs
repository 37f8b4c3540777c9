//! Triggers of native effects, and the events that they send to the host.

use motes::effect::Stepping;
use motes::glam::{Quat, Vec3, Vec4, vec3};
use motes::{Effect, LoadError, Transform};

use crate::support::*;

const H: f32 = 1.0 / 64.0;

/// The drops land on a tilted plane, within a second.
fn rain(trigger: &str) -> Effect {
    ron(&format!(
        r#"templates: [
               (name: "drop", life: 9, speed: (min: 5, max: 100), affectors: [Collide(rotation: (0, 0, 10), radius: 0.01)],
                triggers: [(when: Collision, {trigger} actions: [Expire, Spawn(emitter: "splash", inherit: [Normal]), Notify])]),
               (name: "splash", life: 9, speed: 1e-6),
           ],
           emitters: [
               (template: "drop", emission: Rate(2000), limit: 1000, position: (0, 2, 0), shape: Rectangle(width: 4), aim: Along(direction: (0, -1, 0)), fields: ["g"]),
               (name: "splash", template: "splash", emission: Rate(0)),
           ],
           fields: [(name: "g", force: Gravity())]"#
    ))
}

#[test]
fn a_thousand_drops_give_a_thousand_splashes_on_the_surface_at_any_rate() {
    let normal = Quat::from_rotation_z(10f32.to_radians()) * Vec3::Y;
    // With a step for each frame, with standard steps, and with four steps in each frame.
    let steps = |rate: u32| {
        [1.0 / rate as f32, Stepping::STANDARD, 0.25 / rate as f32].map(|step| (rate, step))
    };
    for (rate, step) in [15, 30, 60, 144].into_iter().flat_map(steps) {
        let mut effect = rain("");
        effect.stepping = Stepping::Fixed(step);
        on_both(&effect, 1.0 / rate as f32, |run| {
            let (events, splashes) = (run.events_to(rate * 6 / 5), run.of(1, rate * 6 / 5));
            assert_eq!(
                (events.len(), splashes.len(), run.of(0, rate * 6 / 5).len()),
                (1000, 1000, 0)
            );
            for (event, splash) in events.iter().zip(splashes) {
                assert_near(event.position.dot(normal), 0.0, 1e-3);
                assert_near3(event.normal, normal, 1e-5);
                assert_near3(splash.position, event.position, 1e-5);
                assert_near3(splash.velocity * 1e6, normal, 1e-4);
            }
        });
    }
}

#[test]
fn a_capacity_above_the_limit_is_only_a_ceiling() {
    let effect = ron(
        r#"templates: [(life: 0.1, triggers: [(capacity: 9000000, actions: [Notify])])], emitters: [(emission: Burst(100))]"#,
    );
    on_both(&effect, H, |run| assert_eq!(run.events_to(9).len(), 100));
}

#[test]
fn overflow_is_counted_and_the_oldest_events_are_kept() {
    let effect = ron(
        r#"templates: [(life: 0.1, triggers: [(capacity: 30, actions: [Notify])])], emitters: [(emission: Burst(100))]"#,
    );
    on_both(&effect, H, |run| {
        let before = run.counts().lost_events;
        let numbers: Vec<_> = run.events_to(9).iter().map(|event| event.particle).collect();
        assert_eq!(numbers, (0..30).map(|number| Some((0, number))).collect::<Vec<_>>());
        assert_eq!(run.counts().lost_events - before, 70);
    });
    on_both(&effect, H, |run| {
        call!(run, subscribe(12)).unwrap();
        let events = run.play_to(9).take_events();
        assert_eq!((events.list.len(), events.lost), (12, 18));
        assert_eq!(run.take_events(), Default::default());
    });
    on_both(&effect, H, |run| {
        call!(run, subscribe(0)).unwrap();
        assert_eq!(run.play_to(9).take_events(), Default::default());
    });
}

#[test]
fn an_event_has_its_instance_and_is_in_the_world() {
    let effect = ron("templates: [(space: Local, speed: 2, size: (width: 1, height: 2, depth: 3), colour: (1, 0, 0),
                      triggers: [(when: Birth), (when: Age(At(0.5)), actions: [Notify])])], emitters: [(emission: Burst(1))]");
    on_both(&effect, H, |run| {
        let [event] = run.teleport(uneven_transform()).events_to(60)[..] else { panic!() };
        assert_eq!(
            (event.instance, event.template, event.trigger, event.step),
            (run.instance, 0, 1, 31)
        );
        assert_near3(event.position, to_world(uneven_transform(), Vec3::Y), 1e-5);
        assert_eq!(
            (event.size, event.colour, event.stops),
            (vec3(1.0, 2.0, 3.0), Vec4::X + Vec4::W, false)
        );
    });
}

#[test]
fn a_resting_particle_strikes_once_and_a_bouncing_one_at_each_bounce() {
    let dropped = |restitution: f32| {
        ron(&format!(
            r#"templates: [(life: 99, speed: 0, affectors: [Collide(restitution: {restitution})], triggers: [(when: Collision, actions: [Notify])])],
               emitters: [(emission: Burst(1), position: (0, 4.905, 0), fields: ["g"])], fields: [(name: "g", force: Gravity())]"#
        ))
    };
    on_both(&dropped(0.0), H, |run| assert_eq!(run.events_to(200).len(), 1));
    on_both(&dropped(1.0), H, |run| {
        // The particle falls for a second.
        let times: Vec<_> =
            run.events_to(350).iter().map(|event| (event.step as f32 * H).round()).collect();
        assert_eq!(times, [1.0, 3.0, 5.0]);
    });
}

#[test]
fn a_spawn_shares_its_parents_velocity_and_takes_its_colour_at_that_moment() {
    let effect = ron(
        r#"templates: [(name: "a", life: 0.51, speed: 4, affectors: [Colour(clock: Age, linear: [(0, (0, 0, 0)), (1, (1, 1, 1))])],
                        triggers: [(actions: [Spawn(emitter: "b", count: 3, inherit: [Colour])])]), (name: "b")],
           emitters: [(template: "a", emission: Burst(2)),
                      (name: "b", template: "b", emission: Rate(0), position: (0, 0, 1), aim: Along(direction: (1, 0, 0)), inherit_velocity: 0.5)]"#,
    );
    on_both(&effect, H, |run| {
        assert_eq!(run.of(1, 33), []);
        assert_eq!(run.of(1, 34).len(), 6);
        for p in run.of(1, 34) {
            assert_near3(p.velocity, vec3(1.0, 2.0, 0.0), 1e-6);
            assert_near3(p.position, vec3(0.0, 2.0, 1.0) + p.velocity * H, 1e-5);
            assert_near(p.colour.x, 0.5, 1e-5);
        }
    });
}

#[test]
fn chance_thins_events_and_a_lap_arms_a_trigger_again() {
    let effect = ron("timeline: (length: 0.25, looping: true), emitters: [(emission: Burst(2000))],
                      templates: [(life: 0.1, triggers: [(chance: 0.25, actions: [Notify]), (repeat: Once, actions: [Notify])])]");
    on_both(&effect, H, |run| {
        let events = run.events_to(48);
        let count = |trigger| events.iter().filter(|event| event.trigger == trigger).count();
        assert_near(count(0) as f32, 1500.0, 5.0 * (6000.0 * 0.25 * 0.75f32).sqrt());
        assert_eq!(count(1), 3);
    });
}

#[test]
fn an_emitter_that_spawns_itself_is_bounded_or_refused() {
    let chain = |capacity: &str| {
        format!(
            r#"(version: 2, templates: [({capacity} life: 0.05, triggers: [(actions: [Spawn(emitter: "a", count: 3)])])],|emitters: [(name: "a", emission: Burst(1))])"#
        )
    };
    on_both(&load_clean(&[("a.ron", &lines(&chain("capacity: 100,")))]), H, |run| {
        assert_eq!(
            [3, 5, 9, 13, 17, 21, 61].map(|frame| run.at(frame).len()),
            [1, 3, 9, 27, 81, 100, 100]
        );
    });
    let error = library(&[("a.ron", &lines(&chain("")))]).load(None).unwrap_err();
    assert!(error.to_string().contains("give a `capacity`"), "{error}");
}

#[test]
fn a_wrong_name_in_an_action_is_an_error_at_its_line() {
    let text = r#"(version: 2, emitters: [(name: "spark")], templates: [(triggers: [(actions: [Notify,|Spawn(emitter: "spork")])])])"#;
    let Err(LoadError::Invalid(errors)) = library(&[("a.ron", &lines(text))]).load(None) else {
        panic!()
    };
    assert!(
        errors[0].line == 2 && errors[0].message.contains("did you mean `spark`"),
        "{}",
        errors[0]
    );
}

#[test]
fn events_in_flight_do_not_reach_an_instances_successor_or_its_neighbours() {
    let effect = rain("");
    let solo = Run::new(&effect, Stepping::STANDARD, true).at(30);
    let mut particles = engine();
    particles.set_interpolation(false);
    particles.subscribe(4096).unwrap();
    let id = particles.add(&effect).unwrap();
    let first = particles.spawn(id, Transform::IDENTITY).unwrap();
    (0..20).for_each(|_| advance(&mut particles, Stepping::STANDARD));
    particles.kill(first).unwrap();
    let heir = particles.spawn_seeded(id, Transform::IDENTITY, 1).unwrap();
    for frame in 0..30 {
        if frame % 7 == 3 {
            particles.spawn(id, uneven_transform()).unwrap();
        }
        advance(&mut particles, Stepping::STANDARD);
    }
    assert!(read(&mut particles, heir) == solo);
    let events = particles.take_events().list;
    assert!(events[0].instance == first && events.iter().any(|event| event.instance == heir));
}

#[test]
fn an_age_is_crossed_in_one_step_whether_or_not_the_trigger_fires() {
    let effect = ron(r#"emitters: [(emission: Burst(2000))], templates: [(life: 9, triggers: [
        (when: Age(At(0.1)), chance: 0.25, actions: [Expire]),
        (name: "late", enabled: false, when: Age(At(0.1)), actions: [Expire]),
        (when: Time(At(0.2)), actions: [Switch(part: Trigger("late"))]),
    ])]"#);
    on_both(&effect, H, |run| assert_near(run.at(30).len() as f32, 1500.0, 5.0 * 375f32.sqrt()));
}

#[test]
fn derived_capacities_hold_all_that_triggers_and_carriers_make() {
    let effects = [
        r#"templates: [(name: "a", triggers: [(when: Birth, actions: [Spawn(emitter: "b")])]), (name: "b", life: 3)],
           emitters: [(template: "a", emission: Rate(256), duration: 0.125, redraws: true), (name: "b", template: "b", emission: Rate(0))]"#,
        r#"timeline: (length: 0.2), templates: [(name: "a", life: 9), (name: "b", life: 3)],
           emitters: [(template: "a", emission: Burst(1), carries: Template(name: "b")), (template: "b", emission: Rate(256))]"#,
        r#"templates: [(name: "a"), (name: "b", life: 0.125, triggers: [(when: Birth, actions: [ScaleLife(30)])])],
           emitters: [(template: "b", emission: Distance(256))]"#,
    ];
    for (effect, late) in effects.into_iter().zip([1, 1, 0]) {
        on_both(&ron(effect), H, |run| {
            run.velocity = Vec3::X;
            assert_eq!(run.of(1, 100).len(), 4 * (100 - late), "{effect}");
        });
    }
}

#[test]
fn a_name_that_can_have_no_effect_gets_a_warning() {
    let text = r#"(version: 2, templates: [(name: "a", triggers: [(except: ["sparks"], actions: [Spawn(emitter: "inner")])]), (name: "b")],
                   emitters: [(name: "spark", template: "a", carries: Template(name: "b")), (name: "inner", template: "b")])"#;
    let found = library(&[("a.ron", text.as_bytes())]).load(None).unwrap().diagnostics;
    assert!(
        found[0].message.contains("did you mean `spark`")
            && found[1].message.contains("carried template"),
        "{found:?}"
    );
}
