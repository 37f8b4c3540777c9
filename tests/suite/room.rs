//! Nothing is dropped unless the effect's author has set a capacity.

use motes::{Burst, Effect, Error, Library, Transform, limits};

use crate::support::*;

const DT: f32 = 0.125;

fn with_children(emission: &str) -> Effect {
    ron(&format!(
        r#"templates: [(name: "a", life: 0.2, triggers: [(when: Death, actions: [Spawn(emitter: "b")])]), (name: "b", life: 99)],
        emitters: [(template: "a", emission: {emission}), (name: "b", template: "b", emission: Rate(0))]"#
    ))
}

fn burst(run: &mut Run, times: u32, count: u32) {
    (0..times).for_each(|_| call!(run, burst(run.instance, 0, Burst::new(count))).unwrap());
}

#[test]
fn room_for_events_grows_with_what_the_host_asks() {
    let children = |emission, ask: fn(&mut Run), expected| {
        on_both(&with_children(emission), DT, |run| {
            ask(run);
            assert_eq!(run.of(1, 8).len(), expected);
        });
    };
    children("Burst(10)", |run| call!(run, set_rate(run.instance, 40.0)).unwrap(), 400);
    children("Burst(10)", |run| burst(run, 5, 30), 160);
    children("Rate(0)", |run| burst(run, 100, 30), 3000);
    // The rows move while the first ten's events wait for their spawns.
    children("Burst(10)", |run| burst(run.play_to(2), 100, 30), 3010);
}

#[test]
fn room_for_carriers_grows_and_keeps_those_that_run() {
    let cargoes = [
        (r#"emits: "b""#, r#"(name: "a", life: 99)"#, "a"),
        (r#"carries: Template(name: "b")"#, r#"(name: "a", life: 99), (name: "b", life: 99)"#, "b"),
    ];
    for (cargo, templates, target) in cargoes {
        let effect = ron(&format!(
            r#"templates: [{templates}], emitters: [(template: "a", emission: Rate(0), {cargo}),
            (name: "b", template: "{target}", emission: Burst(2), start: 0.6)]"#
        ));
        on_both(&effect, DT, |run| {
            for frame in 1..=10 {
                burst(run, 1, 30);
                run.play_to(frame);
            }
            let particles = run.at(20);
            let carriers = particles.iter().filter(|p| p.carrier).count();
            assert_eq!((carriers, run.counts().dropped), (300, 0), "{cargo}");
            // A template's copy shares its instance's clock, but its emitters' delays start with it.
            assert_eq!(particles.len() - carriers, 600, "{cargo}");
        });
    }
}

#[test]
fn a_capacity_that_the_author_set_holds() {
    let effect = r#"templates: [(carrier_capacity: 7)],
        emitters: [(emission: Rate(0), emits: "b"), (name: "b", emission: Rate(0))]"#;
    on_both(&ron(effect), DT, |run| {
        burst(run, 1, 30);
        assert_eq!((run.at(1).len(), run.counts().dropped), (7, 23));
    });
}

#[test]
fn instances_are_not_limited_by_one_binding() {
    let gallery = Library::builtin();
    for name in ["fireworks", "snow", "flock", "tornado"] {
        let mut particles = engine();
        let id = particles.add(&gallery.effect(name).unwrap()).unwrap();
        particles.set_memory_budget(Some(1 << 30));
        let error = (0..).find_map(|_| particles.spawn(id, Transform::IDENTITY).err()).unwrap();
        assert!(matches!(error, Error::MemoryBudget { .. }), "{name}: {error}");
    }
}

#[test]
fn a_fireworks_display_takes_under_two_megabytes() {
    let mut particles = engine();
    let id = particles.add(&Library::builtin().effect("fireworks").unwrap()).unwrap();
    particles.spawn(id, Transform::IDENTITY).unwrap();
    let bytes = particles.usage().reserved_bytes;
    assert!(bytes < 2_000_000, "{bytes}");
}

#[test]
fn a_runaway_host_meets_the_default_budget() {
    let mut particles = engine();
    let id = particles.add(&ron("emitters: [(emission: Rate(1e6), life: 1)], templates: [(renderers: [Model(), Model(), Model()])]")).unwrap();
    let error = (0..).find_map(|_| particles.spawn(id, Transform::IDENTITY).err()).unwrap();
    assert!(matches!(error, Error::MemoryBudget { allowed: limits::MEMORY_BUDGET, .. }), "{error}");
}

#[test]
fn events_reach_a_host_that_never_subscribed() {
    let effect = ron(
        "templates: [(triggers: [(when: Birth, actions: [Notify])])], emitters: [(emission: Rate(6000))]",
    );
    let (mut particles, mut reference) = (engine(), motes::Reference::new());
    let ids = (particles.add(&effect).unwrap(), reference.add(&effect).unwrap());
    particles
        .spawn(ids.0, Transform::IDENTITY)
        .and(reference.spawn(ids.1, Transform::IDENTITY))
        .unwrap();
    advance(&mut particles, 0.25);
    reference.update(0.25).unwrap();
    counts(&particles);
    for events in [particles.take_events(), reference.take_events()] {
        assert_eq!((events.list.len(), events.lost), (1500, 0));
    }
}

#[test]
fn a_short_seek_leaves_room_for_the_events_of_a_long_frame() {
    let effect = ron(
        "templates: [(life: 9, triggers: [(when: Alive, actions: [Notify])])], emitters: [(emission: Burst(64))]",
    );
    let mut particles = engine();
    let (notifying, quiet) =
        (particles.add(&effect).unwrap(), particles.add(&ron("emitters: [()]")).unwrap());
    let seeking = particles.spawn(quiet, Transform::IDENTITY).unwrap();
    particles.seek(seeking, 1.0 / 60.0).unwrap();
    particles.spawn(notifying, Transform::IDENTITY).unwrap();
    advance(&mut particles, 0.25);
    counts(&particles);
    let events = particles.take_events();
    assert_eq!((events.list.len(), events.lost), (15 * 64, 0));
}

#[test]
fn only_an_effect_that_warms_up_pays_for_the_extra_rounds() {
    let dispatches = |others: usize| {
        let mut particles = engine();
        for _ in 0..others {
            let id = particles.add(&ron("emitters: [()]")).unwrap();
            particles.spawn(id, Transform::IDENTITY).unwrap();
        }
        let id = particles.add(&ron("warm_up: (seconds: 1), emitters: [()]")).unwrap();
        particles.spawn(id, Transform::IDENTITY).unwrap();
        advance(&mut particles, 0.0);
        particles.usage().dispatches
    };
    assert_eq!(dispatches(30), dispatches(0));
}
