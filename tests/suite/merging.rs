//! Small pools of different effects share dispatches, and their particles do not show it.

use motes::glam::{Vec3, vec3};
use motes::*;

use crate::support::*;

const DT: f32 = 1.0 / 60.0;

/// Effects that differ only in their numbers. Smoke keeps a birth order, so it has every kernel that can be merged.
fn smoke(nth: u32, more: &str) -> Effect {
    let (rate, life) = (100 + 70 * (nth % 5), 0.2 + 0.05 * (nth % 3) as f32);
    ron(&format!(
        "name: \"smoke {nth}\", emitters: [(emission: Rate({rate}), speed: 0)],
        templates: [(life: (min: 0.1, max: {life}), affectors: [Accelerate(acceleration: (0, {nth}, 0)), {more}],
        renderers: [Billboard(material: (blend: Alpha))])]"
    ))
}

fn play(particles: &mut Particles, effect: &Effect) -> (EffectId, Instance) {
    let id = particles.add(effect).unwrap();
    (id, particles.spawn_seeded(id, Transform::IDENTITY, 1).unwrap())
}

fn add_wind(particles: &mut Particles) {
    let wind = ron_options().from_str("(force: Gravity(acceleration: (2, 0, 0)))").unwrap();
    particles.add_field(&wind).unwrap();
}

#[test]
fn dispatches_grow_only_with_each_64_small_effects_of_one_structure() {
    let mut particles = engine();
    add_wind(&mut particles);
    let mut instances = Vec::new();
    let mut dispatches_with = |effects: u32| {
        let added = instances.len() as u32..effects;
        instances.extend(added.map(|nth| play(&mut particles, &smoke(nth, "")).1));
        (0..4).for_each(|_| advance(&mut particles, DT));
        particles.usage().dispatches
    };
    let one = dispatches_with(1);
    // An effect has four kernels of its own: `emit`, `apply_world_fields`, `update` and `compact_order`.
    assert_eq!([3, 4, 64, 70].map(dispatches_with), [one + 2 * 4, one, one, one + 4]);

    for (instance, nth) in instances.into_iter().zip(0u8..) {
        let states = read(&mut particles, instance);
        assert!(states.len() > 3);
        for state in states {
            assert_near3(state.velocity, vec3(2.0, nth.into(), 0.0) * state.age, 1e-3);
        }
    }
}

/// Plays the effects `playing` of eight through many changes, and returns the particles of the one `watched` after each.
fn history(playing: &[u32], watched: u32) -> Vec<Vec<ParticleState>> {
    let mut particles = engine();
    let played: Vec<_> =
        playing.iter().map(|&nth| (nth, play(&mut particles, &smoke(nth, "")))).collect();
    let handles =
        |wanted: u32| played.iter().find(|(nth, _)| *nth == wanted).map(|(_, handles)| *handles);
    let (mut history, mut snapshot) = (Vec::new(), None);
    for change in 0..12 {
        match (change, handles(2), handles(5)) {
            (1, ..) => add_wind(&mut particles),
            (2, Some((_, instance)), _) => particles.set_paused(instance, true).unwrap(),
            (3, Some((_, instance)), _) => particles.set_paused(instance, false).unwrap(),
            // The instance moves to a longer run of pages, and its pool grows.
            (4, _, Some((_, instance))) => particles.burst(instance, 0, Burst::new(500)).unwrap(),
            (5, ..) => snapshot = Some(GPU.submit(|encoder| particles.snapshot(encoder)).unwrap()),
            // The pool is no longer small, with either tuning.
            (6, Some((id, _)), _) => {
                (0..300).for_each(|_| _ = particles.spawn(id, Transform::at(Vec3::X)).unwrap())
            }
            (7, ..) => GPU
                .submit(|encoder| particles.restore(encoder, snapshot.as_ref().unwrap()))
                .unwrap(),
            (8, _, Some((id, _))) => particles.replace(id, &smoke(9, "")).unwrap(),
            // The particles are converted to another layout.
            (9, _, Some((id, _))) => {
                particles.replace(id, &smoke(9, "Rotate(speed: (min: 1, max: 9))")).unwrap()
            }
            (10, ..) => handles(0).into_iter().for_each(|(id, _)| particles.remove(id).unwrap()),
            // So few pools are left busy that they run apart.
            (11, ..) => {
                let others = played.iter().filter(|(nth, _)| ![0, watched].contains(nth));
                others.for_each(|(_, (_, instance))| particles.kill(*instance).unwrap());
            }
            _ => {}
        }
        (0..4).for_each(|_| advance(&mut particles, DT));
        history.push(read(&mut particles, handles(watched).unwrap().1));
    }
    history
}

#[test]
fn an_effect_has_the_same_particles_among_others_as_alone() {
    for watched in [2, 5, 7] {
        let (among_others, alone) =
            (history(&[0, 1, 2, 3, 4, 5, 6, 7], watched), history(&[watched], watched));
        for (change, (found, expected)) in among_others.iter().zip(&alone).enumerate() {
            assert!(
                expected.len() > 3 && found == expected,
                "effect {watched} after change {change}"
            );
        }
    }
}

#[test]
fn editing_a_number_builds_no_merged_kernel() {
    let mut particles = cold_engine();
    let [_, _, id] = [0, 1, 2].map(|nth| particles.add(&smoke(nth, "")).unwrap());
    let (before, mut effect) = (particles.usage().pipelines, smoke(2, ""));
    effect.emitters[0].speed = Some(3.0.into());
    particles.replace(id, &effect).unwrap();
    assert_eq!(particles.usage().pipelines, before);
}

/// Plays the conformance cases whose names are `wanted`, each alone and then with three copies.
fn expect_copies_to_change_no_byte(wanted: impl Fn(&str) -> bool) {
    let cases: Vec<_> =
        conform::suite().unwrap().into_iter().filter(|case| wanted(&case.name)).collect();
    assert!(!cases.is_empty());
    for case in cases {
        let play_with_copies = |copies: u32| {
            let mut particles = engine();
            case.fields.iter().for_each(|field| _ = particles.add_field(field).unwrap());
            let mut last = None;
            for nth in (0..=copies).rev() {
                let mut effect = case.effect.clone();
                effect.name = format!("copy {nth}");
                let id = particles.add(&effect).unwrap();
                last = Some(particles.spawn_seeded(id, uneven_transform(), nth).unwrap());
            }
            (0..case.steps.min(40)).for_each(|_| advance(&mut particles, DT));
            read(&mut particles, last.unwrap())
        };
        assert!(play_with_copies(3) == play_with_copies(0), "{}", case.name);
    }
}

#[test]
fn fields_and_triggers_give_the_same_bytes_in_merged_dispatches() {
    expect_copies_to_change_no_byte(|name| {
        ["native/world-fields", "native/attributes"].contains(&name)
    });
}

#[test]
#[ignore = "scripts/test --full runs it"]
fn every_component_gives_the_same_bytes_in_merged_dispatches() {
    expect_copies_to_change_no_byte(|name| {
        !name.starts_with("gallery/") && !name.starts_with("kernel/")
    });
}
