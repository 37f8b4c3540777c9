//! Ten thousand calls in a random order. wgpu panics at any validation error.

use motes::glam::{Quat, Vec3, Vec4};
use motes::*;

use crate::support::*;

/// Pairs of effects, each with a parameter `p` and two emitters. The two of a pair differ only in numbers, and the pairs
/// differ in structure.
fn variants() -> Vec<Effect> {
    let bodies = [
        "templates: [(life: 0.3)], emitters: [(emission: Rate(#0), speed: $), (emission: Burst(3), angle: 90)]",
        "templates: [(life: 0.2, order: EmitLast, renderers: [Billboard(sorting: Depth), Trail(nodes: 3)])], emitters: [(emission: Rate(#0), angle: 50), (size: $)]",
        r#"templates: [(name: "a", life: 0.1, triggers: [(capacity: 64, actions: [Spawn(emitter: "b", count: 2), Notify])]), (name: "b", life: 0.1, renderers: [Model()])],
           emitters: [(template: "a", emission: Rate(#0), speed: $), (name: "b", template: "b", emission: Rate(0), angle: 180)]"#,
        r#"templates: [(name: "a", life: 0.2), (name: "b", life: 0.1)],
           emitters: [(template: "a", emission: Rate(20), speed: $, carries: Template(name: "b", capacity: 2)), (template: "b", emission: Rate(#0), angle: 30)]"#,
    ];
    let variant = |body: &str, rate| {
        ron(&body.replace('#', rate).replace('$', r#"(parameter: "p", default: 1, max: 3)"#))
    };
    bodies.iter().flat_map(|body| ["4", "30"].map(|rate| variant(body, rate))).collect()
}

/// What an instance's result depends on.
#[derive(Clone, Copy, Debug)]
enum Input {
    Update(f32),
    Quality(f32),
    Replace(usize),
    /// Which command, and a number from 0 to 1 for its arguments.
    Command(u32, f32),
}

fn command(particles: &mut Particles, instance: Instance, which: u32, x: f32) -> Result<(), Error> {
    let (place, emitter) = (
        Transform { rotation: Quat::from_rotation_z(x), ..Transform::at(Vec3::X * x) },
        (x * 99.0) as usize % 2,
    );
    let mut settings = EmitterSettings::default();
    (settings.rate, settings.life, settings.size) = (3.0 * x, 0.5 + x, x);
    match which {
        0 | 1 => particles.set_transform(instance, place),
        2 => particles.teleport(instance, place),
        3 | 4 => particles.burst(
            instance,
            emitter,
            Burst::new((x * 150.0) as u32).at(place.translation).tinted(Vec4::splat(x)),
        ),
        5 => particles.set_paused(instance, x < 0.2),
        6 => particles.set_time_scale(instance, 2.0 * x),
        7 => particles.set_rate(instance, 4.0 * x),
        8 => particles.set_parameter(instance, "p", 4.0 * x),
        9 => particles.switch_emitter(instance, emitter, x < 0.7),
        10 => particles.set_emitter(instance, emitter, settings),
        11 => particles.set_capacity(instance, 0, (x * 400.0) as u32),
        12 => particles.replay(instance),
        13 if x < 0.3 => particles.restart(instance),
        14 if x < 0.3 => particles.seek(instance, x / 2.0),
        15 if x < 0.5 => particles.stop(instance),
        _ => particles.set_tint(instance, Vec4::splat(x)),
    }
}

#[derive(Clone)]
struct History {
    instance: Instance,
    effect: EffectId,
    variant: usize,
    seed: u32,
    inputs: Vec<Input>,
}

#[test]
fn ten_thousand_random_calls_leave_each_survivor_as_it_is_alone() {
    let (variants, mut particles, mut solo) = (variants(), engine(), engine());
    let mut views = [plain_target(), plain_target().with_culling().with_separate_instances()]
        .map(|target| particles.view(target).unwrap());
    let mut effects: Vec<_> =
        [0, 2, 4, 6].map(|variant| (particles.add(&variants[variant]).unwrap(), variant)).into();
    let (mut histories, mut dead, mut saved) =
        (Vec::<History>::new(), Vec::new(), None::<(Snapshot, Vec<History>, f32)>);
    let (mut state, mut quality, mut compared, mut restored) = (1u64, 1.0, 0, 0);
    let mut draw = |bound: usize| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound.max(1)
    };
    particles.subscribe(32).unwrap();
    for call in 1..=10_000 {
        let (x, nth, pick) =
            (draw(1000) as f32 / 1000.0, draw(effects.len()), draw(histories.len()));
        let mut tell_all =
            |input| histories.iter_mut().for_each(|history| history.inputs.push(input));
        match draw(1000) {
            0..50 => {
                advance(&mut particles, x * 0.03);
                tell_all(Input::Update(x * 0.03));
            }
            50..55 => {
                quality = x.max(0.5);
                particles.set_quality(quality).unwrap();
                tell_all(Input::Quality(quality));
            }
            55..70 => _ = draw_all(&mut particles, &mut views[pick % 2], &flat_camera()),
            70..75 => _ = (particles.take_finished(), particles.take_events()),
            75..80 => particles.trim_memory(),
            80..85 => {
                particles.set_memory_budget((x < 0.3).then(|| particles.usage().reserved_bytes))
            }
            85..89 => {
                saved = Some((
                    GPU.submit(|encoder| particles.snapshot(encoder)).unwrap(),
                    histories.clone(),
                    quality,
                ))
            }
            89..97 => {
                if let Some((_, earlier, then)) = saved.as_ref().filter(|saved| {
                    GPU.submit(|encoder| particles.restore(encoder, &saved.0)).is_ok()
                }) {
                    (histories, quality, restored) = (earlier.clone(), *then, restored + 1);
                    dead.clear();
                }
            }
            97..101 => {
                let (id, variant) = (
                    effects[nth].0,
                    if x < 0.6 { effects[nth].1 ^ 1 } else { pick % variants.len() },
                );
                if particles.replace(id, &variants[variant]).is_ok() {
                    effects[nth].1 = variant;
                    histories
                        .iter_mut()
                        .filter(|history| history.effect == id)
                        .for_each(|history| history.inputs.push(Input::Replace(variant)));
                }
            }
            101..103 => {
                particles.remove(effects[nth].0).unwrap();
                effects[nth] = (
                    particles.add(&variants[pick % variants.len()]).unwrap(),
                    pick % variants.len(),
                );
            }
            103..150 => {
                let (effect, variant) = effects[nth];
                let spawned = particles.spawn_seeded(effect, Transform::IDENTITY, call);
                histories.extend(spawned.map(|instance| History {
                    instance,
                    effect,
                    variant,
                    seed: call,
                    inputs: vec![Input::Quality(quality)],
                }));
            }
            150..170 if !dead.is_empty() => assert_eq!(
                command(&mut particles, dead[pick % dead.len()], call % 17, x),
                Err(Error::StaleHandle)
            ),
            _ if histories.is_empty() => {}
            170..215 if histories.len() > 12 => particles.kill(histories[pick].instance).unwrap(),
            215..220 if particles.retire(histories[pick].instance).is_ok() => {
                histories[pick].inputs.push(Input::Command(15, 0.0))
            }
            _ => {
                let which = draw(17) as u32;
                let done = command(&mut particles, histories[pick].instance, which, x);
                histories[pick].inputs.extend(done.map(|()| Input::Command(which, x)));
            }
        }
        dead.extend(
            histories
                .extract_if(.., |history| !particles.is_playing(history.instance))
                .map(|history| history.instance),
        );
        if call % 2500 == 0 {
            advance(&mut particles, 0.0);
            histories.retain(|history| particles.is_playing(history.instance));
            for history in &mut histories {
                history.inputs.push(Input::Update(0.0));
                let found = read(&mut particles, history.instance);
                assert!(
                    found == alone(&mut solo, history, &variants),
                    "call {call}, variant {}: {:?}",
                    history.variant,
                    history.inputs
                );
                compared += found.len();
            }
        }
    }
    assert!(compared > 1000 && restored > 9, "{compared}, {restored}");
}

fn alone(particles: &mut Particles, history: &History, variants: &[Effect]) -> Vec<ParticleState> {
    let id = particles.add(&variants[history.variant]).unwrap();
    let instance = particles.spawn_seeded(id, Transform::IDENTITY, history.seed).unwrap();
    for input in &history.inputs {
        match *input {
            Input::Update(dt) => advance(particles, dt),
            Input::Quality(quality) => particles.set_quality(quality).unwrap(),
            Input::Replace(variant) => particles.replace(id, &variants[variant]).unwrap(),
            Input::Command(which, x) => command(particles, instance, which, x).unwrap(),
        }
    }
    let found = read(particles, instance);
    particles.remove(id).unwrap();
    found
}
