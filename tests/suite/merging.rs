//! Small pools of different effects share dispatches, and their particles do not show it.

use motes::conform::Case;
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

/// Smoke of three kinds, each of which needs its own `update` and `expand`.
fn varied_smoke(nth: u32) -> Effect {
    let affectors = [
        "",
        "Thrust(acceleration: 1), Size(clock: Life, linear: [(0, 1), (1, 2)])",
        "LimitSpeed(3), Colour(clock: Life, linear: [(0, (1, 1, 1)), (1, (1, 0, 0))])",
    ];
    smoke(nth, affectors[nth as usize % 3])
}

fn play(particles: &mut Particles, effect: &Effect) -> (EffectId, Instance) {
    play_at(particles, effect, Vec3::ZERO)
}

fn play_at(particles: &mut Particles, effect: &Effect, position: Vec3) -> (EffectId, Instance) {
    let id = particles.add(effect).unwrap();
    (id, particles.spawn_seeded(id, Transform::at(position), 1).unwrap())
}

/// A view that sorts each renderer alone, and draws every particle as a quad.
fn unsliced_view(particles: &mut Particles) -> View {
    particles.view(plain_target().with_slices(0).with_splats(Splats::Never)).unwrap()
}

/// Plays a few frames, and returns the dispatches of the last one's update and of its `prepare`.
fn dispatches(particles: &mut Particles, view: &mut View) -> [u32; 2] {
    (0..4).for_each(|_| advance(particles, DT));
    GPU.submit(|encoder| particles.prepare(encoder, view, &flat_camera())).unwrap();
    [particles.usage().dispatches, view.usage().dispatches]
}

fn add_wind(particles: &mut Particles) {
    let wind = ron_options().from_str("(force: Gravity(acceleration: (2, 0, 0)))").unwrap();
    particles.add_field(&wind).unwrap();
}

#[test]
fn dispatches_grow_only_with_each_64_small_effects_of_one_structure() {
    let mut particles = engine();
    add_wind(&mut particles);
    let (mut view, mut instances) = (unsliced_view(&mut particles), Vec::new());
    let mut dispatches_with = |effects: u32| {
        let added = instances.len() as u32..effects;
        instances.extend(added.map(|nth| play(&mut particles, &smoke(nth, "")).1));
        dispatches(&mut particles, &mut view)
    };
    let [one, three, four, full, more] = [1, 3, 4, 64, 70].map(&mut dispatches_with);
    // An effect has four kernels of its own in a step: `emit`, `apply_world_fields`, `update` and `compact_order`.
    assert_eq!([three[0], four[0], full[0], more[0]], [one[0] + 2 * 4, one[0], one[0], one[0] + 4]);
    // In a view it has `expand`. A second renderer makes the view sort once more.
    assert_eq!([four[1], full[1], more[1]], [three[1] - 2, three[1] - 2, three[1] - 1]);

    for (instance, nth) in instances.into_iter().zip(0u8..) {
        let states = read(&mut particles, instance);
        assert!(states.len() > 3);
        for state in states {
            assert_near3(state.velocity, vec3(2.0, nth.into(), 0.0) * state.age, 1e-3);
        }
    }
}

/// An effect's particles, and its quads.
type Moment = (Vec<ParticleState>, Vec<Quad>);

/// Plays the effects `playing` of eight through many changes, and returns what the one `watched` has after each. With
/// `fuses`, they need three different sets of kernels, which are fused after the first steps.
fn history(playing: &[u32], watched: u32, fuses: bool) -> Vec<Moment> {
    let mut particles = engine();
    let mut view = particles.view(plain_target()).unwrap();
    let effect = |nth| if fuses { varied_smoke(nth) } else { smoke(nth, "") };
    // Each effect has a depth of its own, by which its quads are known.
    let place = |nth: u32| Vec3::NEG_Z * (10 + nth) as f32;
    let played: Vec<_> = playing
        .iter()
        .map(|&nth| (nth, play_at(&mut particles, &effect(nth), place(nth))))
        .collect();
    let handles =
        |wanted: u32| played.iter().find(|(nth, _)| *nth == wanted).map(|(_, handles)| *handles);
    let (mut history, mut snapshot) = (Vec::new(), None);
    for change in 0..12 {
        match (change, handles(2), handles(5)) {
            (1, ..) => {
                add_wind(&mut particles);
                particles.effect_builder().fuse_kernels().unwrap();
            }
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
        let instance = handles(watched).unwrap().1;
        let mut quads = quads(&mut particles, &mut view, &flat_camera());
        quads.retain(|quad| (quad.corners[0].z - place(watched).z).abs() < 0.5);
        history.push((read(&mut particles, instance), quads));
    }
    history
}

fn expect_the_same_history_among_others_as_alone(fuses: bool) {
    for watched in [2, 5, 7] {
        let [among_others, alone] = [&[0, 1, 2, 3, 4, 5, 6, 7][..], &[watched]]
            .map(|playing| history(playing, watched, fuses));
        for (change, (found, expected)) in among_others.iter().zip(&alone).enumerate() {
            assert!(expected.0.len() > 3 && expected.1.len() > 3);
            assert!(found == expected, "effect {watched} after change {change}");
        }
    }
}

#[test]
fn an_effect_has_the_same_particles_and_quads_among_others_as_alone() {
    expect_the_same_history_among_others_as_alone(false);
}

#[test]
fn an_effect_has_the_same_particles_and_quads_with_fused_kernels_as_alone() {
    expect_the_same_history_among_others_as_alone(true);
}

#[test]
fn effects_with_different_kernels_share_dispatches_once_those_are_fused() {
    let mut particles = engine();
    let mut view = unsliced_view(&mut particles);
    (0..6).for_each(|nth| _ = play(&mut particles, &varied_smoke(nth)));
    let [step, expansion] = dispatches(&mut particles, &mut view);
    particles.effect_builder().fuse_kernels().unwrap();
    // One `update` and one `expand` take the place of six each.
    assert_eq!(dispatches(&mut particles, &mut view), [step - 5, expansion - 5]);
}

#[test]
fn ribbons_are_expanded_together_as_alone_even_if_their_steps_have_nothing_in_common() {
    let shapes = ["Point", "Sphere(radius: 1)", "Box(size: (1, 1, 1))", "Cone()"];
    let affectors =
        ["", "LimitSpeed(3)", "Thrust(acceleration: 1)", "Accelerate(acceleration: (0, 1, 0))"];
    let ribbon = |nth: usize| {
        ron(&format!(
            "name: \"ribbon {nth}\", emitters: [(emission: Rate(100), shape: {})],
            templates: [(affectors: [{}], renderers: [Ribbon(material: (blend: Add))])]",
            shapes[nth], affectors[nth]
        ))
    };
    let quads_of = |playing: &[usize]| {
        let mut particles = engine();
        let mut view = unsliced_view(&mut particles);
        playing.iter().for_each(|&nth| _ = play(&mut particles, &ribbon(nth)));
        let [_, dispatches] = dispatches(&mut particles, &mut view);
        (quads(&mut particles, &mut view, &flat_camera()), dispatches)
    };
    let (together, alone) = (quads_of(&[0, 1, 2, 3]), [0, 1, 2, 3].map(|nth| quads_of(&[nth])));
    // Each further ribbon has only its `join_ribbons`.
    assert_eq!(together.1, alone[0].1 + 3);
    assert!(together.0.len() > 12 && together.0 == alone.map(|(quads, _)| quads).concat());
}

#[test]
fn effects_that_are_loaded_in_another_order_fuse_into_the_same_pipelines() {
    let pipelines = cold_engine().pipelines().clone();
    let pipelines_after = |order: [u32; 3]| {
        let mut particles = Particles::with_pipelines(&pipelines).unwrap();
        order.into_iter().for_each(|nth| _ = particles.add(&varied_smoke(nth)).unwrap());
        let before = particles.usage().pipelines;
        particles.effect_builder().fuse_kernels().unwrap();
        particles.usage().pipelines - before
    };
    // The first engine builds one for each of the four kernels of a step.
    assert_eq!([[0, 1, 2], [2, 0, 1]].map(pipelines_after), [4, 0]);
}

#[test]
fn a_dropped_encoder_leaves_the_next_merged_expansion_right() {
    let [after_drop, expected] = [true, false].map(|drops| {
        let mut particles = engine();
        let mut view = unsliced_view(&mut particles);
        (0..4).for_each(|nth| _ = play(&mut particles, &smoke(nth, "")));
        (0..4).for_each(|_| advance(&mut particles, DT));
        if drops {
            let mut encoder = GPU.device.create_command_encoder(&Default::default());
            particles.prepare(&mut encoder, &mut view, &flat_camera()).unwrap();
        }
        quads(&mut particles, &mut view, &flat_camera())
    });
    assert!(expected.len() > 12 && after_drop == expected);
}

#[test]
fn building_ahead_for_a_target_builds_its_merged_expansion_too() {
    let (mut particles, effects) = (cold_engine(), [0, 1, 2, 3].map(|nth| smoke(nth, "")));
    for effect in &effects {
        particles.add(effect).unwrap();
        particles.effect_builder().build_for_target(effect, plain_target()).unwrap();
    }
    let before = particles.usage().pipelines;
    particles.view(plain_target()).unwrap();
    assert_eq!(particles.usage().pipelines, before);
}

#[test]
fn editing_a_number_builds_no_merged_kernel() {
    let mut particles = cold_engine();
    particles.view(plain_target()).unwrap();
    let [_, _, id] = [0, 1, 2].map(|nth| particles.add(&smoke(nth, "")).unwrap());
    let (before, mut effect) = (particles.usage().pipelines, smoke(2, ""));
    effect.emitters[0].speed = Some(3.0.into());
    particles.replace(id, &effect).unwrap();
    assert_eq!(particles.usage().pipelines, before);
}

/// Plays a conformance case last among the `others`, and returns its particles and all effects' quads.
/// With `fuses`, all kernels are fused.
fn play_among(case: &Case, others: &[Effect], fuses: bool) -> Moment {
    let mut particles = engine();
    let mut view = unsliced_view(&mut particles);
    case.fields.iter().for_each(|field| _ = particles.add_field(field).unwrap());
    others.iter().for_each(|effect| _ = play(&mut particles, effect));
    let id = particles.add(&case.effect).unwrap();
    let instance = particles.spawn_seeded(id, uneven_transform(), 0).unwrap();
    if fuses {
        particles.effect_builder().fuse_kernels().unwrap();
    }
    (0..case.steps.min(40)).for_each(|_| advance(&mut particles, DT));
    (read(&mut particles, instance), quads(&mut particles, &mut view, &flat_camera()))
}

/// Plays the conformance cases whose names are `wanted`: alone, with three copies, and with their kernels fused.
fn expect_merging_to_change_no_byte(wanted: impl Fn(&str) -> bool) {
    let cases: Vec<_> =
        conform::suite().unwrap().into_iter().filter(|case| wanted(&case.name)).collect();
    assert!(!cases.is_empty());
    let mut changed = Vec::new();
    for case in cases {
        let copies = [1, 2, 3].map(|nth| {
            let mut effect = case.effect.clone();
            effect.name = format!("copy {nth}");
            effect
        });
        let alone = play_among(&case, &[], false);
        for (others, fuses) in [(&copies[..], false), (&[varied_smoke(1)], true)] {
            let (particles, quads) = play_among(&case, others, fuses);
            let mut quads = quads.iter();
            let has_its_quads = alone.1.iter().all(|quad| quads.any(|other| other == quad));
            if particles != alone.0 || !has_its_quads {
                changed.push(format!("{}, fused: {fuses}", case.name));
            }
        }
    }
    assert!(changed.is_empty(), "{changed:?}");
}

#[test]
fn fields_and_triggers_give_the_same_bytes_in_merged_dispatches() {
    expect_merging_to_change_no_byte(|name| {
        ["native/world-fields", "native/attributes"].contains(&name)
    });
}

#[test]
#[ignore = "scripts/test --full runs it"]
fn every_component_gives_the_same_bytes_in_merged_dispatches() {
    expect_merging_to_change_no_byte(|name| {
        !name.starts_with("gallery/") && !name.starts_with("kernel/")
    });
}
