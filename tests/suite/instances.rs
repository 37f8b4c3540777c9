//! The engine as a host uses it: many instances, handles, frames and limits.

use motes::effect::{Affector, Value};
use motes::glam::{Mat4, Quat, Vec3, vec3};
use motes::wgpu::TextureFormat;
use motes::*;

use crate::support::*;

const DT: f32 = 1.0 / 60.0;

fn fountain(system: &str) -> Effect {
    library(&[("a.pu", include_bytes!("../../benches/workloads/fountain.pu"))])
        .effect(system)
        .unwrap()
}

fn sorted(mut effect: Effect) -> Effect {
    billboard(&mut effect).sorting = motes::effect::Sorting::Depth;
    effect
}

fn camera() -> Camera {
    Camera::look_at(vec3(0.0, 3.0, 14.0), vec3(0.0, 3.0, 0.0), [640, 480])
}

fn view(particles: &mut Particles) -> View {
    particles.view(Target::new(TextureFormat::Rgba8Unorm)).unwrap()
}

fn start(particles: &mut Particles, effect: &Effect) -> Instance {
    let id = particles.add(effect).unwrap();
    particles.spawn_seeded(id, Transform::IDENTITY, 1).unwrap()
}

#[test]
fn a_million_particles_repeat_bit_for_bit() {
    let mut particles = engine();
    let id = particles.add(&fountain("Fountain1M")).unwrap();
    let mut run = || {
        let instance = particles.spawn_seeded(id, Transform::IDENTITY, 1).unwrap();
        (0..125).for_each(|_| advance(&mut particles, DT));
        let totals = counts(&particles);
        assert_eq!((totals.live, totals.dropped), (1_000_000, 0));
        let state = read(&mut particles, instance);
        particles.kill(instance).unwrap();
        state
    };
    let first = run();
    assert!(first.len() == 1_000_000 && first == run());

    // The quota is 17 million, but memory follows what the emitter can reach.
    let mut view = view(&mut particles);
    particles.spawn(id, Transform::IDENTITY).unwrap();
    advance(&mut particles, DT);
    GPU.submit(|encoder| particles.prepare(encoder, &mut view, &camera())).unwrap();
    assert!(particles.usage().gpu_bytes + view.usage().gpu_bytes <= 100 * 1_000_000);
}

#[test]
fn dispatches_draws_and_pipelines_do_not_grow_with_instances() {
    let mut particles = cold_engine();
    let (mut view, mut effect) = (view(&mut particles), fountain("Fountain100"));
    let id = particles.add(&effect).unwrap();
    let pipelines = particles.usage().pipelines;
    let mut cost_with = |more: u32| {
        (0..more).for_each(|_| _ = particles.spawn(id, Transform::IDENTITY).unwrap());
        (0..6).for_each(|_| advance(&mut particles, DT));
        GPU.submit(|encoder| particles.prepare(encoder, &mut view, &camera())).unwrap();
        (particles.usage().dispatches, view.usage().dispatches, view.usage().draws)
    };
    assert_eq!(cost_with(1), cost_with(2000));
    // 50 a second: 12 steps of the first instance, and 6 of the others.
    assert_eq!(counts(&particles).live, 10 + 2000 * 5);

    effect.emitters[0].speed = Some(Value::between(1.0, 2.0));
    effect.templates[0].affectors[0] = Affector::accelerate(Vec3::X);
    particles.add(&effect).unwrap();
    assert_eq!(particles.usage().pipelines, pipelines);
}

#[test]
fn neighbours_and_growing_pools_do_not_change_an_instance() {
    let wanted = ["pu/sheet", "pu/forces", "ogre/emitted-emitters", "ogre/iteration-interval"];
    let cases = conform::suite().unwrap().into_iter().filter(|case| wanted.contains(&&*case.name));
    let mut particles = engine();
    let ids: Vec<_> = cases.map(|case| particles.add(&case.effect).unwrap()).collect();
    let place = |seed: u32| Transform {
        rotation: Quat::from_rotation_x(seed as f32),
        ..Transform::at(Vec3::ONE)
    };

    let mut playing = Vec::new();
    for frame in 0..60u32 {
        let id = ids[(frame * 7 / 3) as usize % ids.len()];
        playing.push((particles.spawn_seeded(id, place(frame), frame).unwrap(), id, frame));
        if frame % 3 == 2 {
            particles.kill(playing.remove(frame as usize * 5 % playing.len()).0).unwrap();
        }
        advance(&mut particles, DT);
    }
    let together: Vec<_> =
        playing.iter().map(|(instance, ..)| read(&mut particles, *instance)).collect();
    assert_eq!(counts(&particles).live as usize, together.iter().map(Vec::len).sum::<usize>());
    playing.iter().for_each(|(instance, ..)| particles.kill(*instance).unwrap());

    for ((_, id, born), together) in playing.into_iter().zip(together).step_by(3) {
        let alone = particles.spawn_seeded(id, place(born), born).unwrap();
        (born..60).for_each(|_| advance(&mut particles, DT));
        assert_eq!(read(&mut particles, alone), together, "born in frame {born}");
        particles.kill(alone).unwrap();
    }
}

#[test]
fn sorting_spans_instances_as_they_multiply() {
    let mut particles = engine();
    let effect = ogre("sorted true|emitter Point { duration -1|emission_rate 2|velocity 0 }");
    let (id, mut view) = (particles.add(&effect).unwrap(), view(&mut particles));
    let camera = Camera::look_at(Vec3::Z * 5000.0, Vec3::ZERO, [1, 1]);
    let mut depths = Vec::new();
    for total in [1, 30, 2000] {
        for index in depths.len() / 2..total {
            let z = (index * 7919 % 2000) as f32;
            particles.spawn(id, Transform::at(Vec3::Z * z)).unwrap();
            depths.extend([z; 2]);
        }
        advance(&mut particles, DT);
        depths.sort_by(f32::total_cmp);
        let drawn = quads(&mut particles, &mut view, &camera);
        assert_eq!(drawn.iter().map(|quad| quad.corners[0].z).collect::<Vec<_>>(), depths);
    }
}

#[test]
fn memory_levels_off_as_instances_come_and_go() {
    let mut particles = engine();
    let id = particles.add(&fountain("Fountain100")).unwrap();
    let mut bytes = Vec::new();
    for _ in 0..20 {
        let wave: Vec<_> =
            (0..50).map(|_| particles.spawn(id, Transform::IDENTITY).unwrap()).collect();
        advance(&mut particles, 0.1);
        assert_eq!(counts(&particles).live, 250);
        wave.into_iter().for_each(|instance| particles.kill(instance).unwrap());
        bytes.push(particles.usage().gpu_bytes);
    }
    assert_eq!(bytes[2], bytes[19]);
    advance(&mut particles, 0.0);
    assert_eq!(counts(&particles).live, 0);
}

#[test]
fn the_frame_rate_does_not_change_the_result_but_the_seed_does() {
    let mut particles = engine();
    let id = particles.add(&Library::builtin().effect("explosion").unwrap()).unwrap();
    let mut half_a_second = |rate: u32, seed| {
        let instance = particles.spawn_seeded(id, Transform::IDENTITY, seed).unwrap();
        // All in one encoder, so that each update must see its own uploads.
        GPU.submit(|e| (0..rate / 2).for_each(|_| particles.update(e, 1.0 / rate as f32).unwrap()));
        read(&mut particles, instance)
    };
    let standard = half_a_second(60, 1);
    assert!(standard.len() > 12);
    assert!([8, 30, 50, 144].into_iter().all(|rate| half_a_second(rate, 1) == standard));
    assert_ne!(half_a_second(60, 2), standard);
}

#[test]
fn motion_is_smooth_between_steps() {
    let effect = pu("renderer Billboard { }|affector Scale { xyz_scale 6 }
        emitter Point { force_emission true|emission_rate 1|angle 0|velocity 60|all_particle_dimensions 1 }");
    let (mut particles, mut reference) = (engine(), Reference::new());
    let mut view = view(&mut particles);
    start(&mut particles, &effect);
    let id = reference.add(&effect).unwrap();
    reference.spawn(id, Transform::IDENTITY).unwrap();
    for frame in 1..30 {
        advance(&mut particles, 1.0 / 144.0);
        reference.update(1.0 / 144.0).unwrap();
        let time = frame as f32 / 144.0;
        let [on_gpu, on_cpu] =
            [quads(&mut particles, &mut view, &camera()), reference.quads(&camera()).unwrap()];
        // The particle shows in the very first frame, and stands still for its first step.
        for [top_left, .., bottom_right] in [on_gpu[0].corners, on_cpu[0].corners] {
            assert_near((top_left.y + bottom_right.y) / 2.0, 60.0 * (time - DT).max(0.0), 1e-3);
        }
        assert_near(on_gpu[0].corners[1].x * 2.0, 1.0 + 6.0 * time, 1e-3);
    }
}

#[test]
fn views_in_one_encoder_keep_their_own_cameras() {
    let mut particles = engine();
    start(&mut particles, &pu("renderer Billboard { }|emitter Point { emission_rate 60 }"));
    let mut views = [Vec3::Z, Vec3::X].map(|eye| (view(&mut particles), eye));
    let readbacks = GPU.submit(|encoder| {
        particles.update(encoder, DT).unwrap();
        for (view, eye) in &mut views {
            particles.prepare(encoder, view, &Camera::look_at(*eye, Vec3::ZERO, [1, 1])).unwrap();
        }
        views.each_ref().map(|(view, _)| particles.read_quads(encoder, view).unwrap())
    });
    let corners = readbacks.map(|readback| readback.wait().unwrap()[0].corners[0]);
    assert_eq!(corners, [vec3(-25.0, 25.0, 0.0), vec3(0.0, 25.0, 25.0)]);
}

#[test]
fn a_view_keeps_what_was_prepared_while_the_simulation_goes_on() {
    let mut particles = engine();
    let (id, mut view) = (particles.add(&fountain("Fountain100")).unwrap(), view(&mut particles));
    particles.spawn(id, Transform::IDENTITY).unwrap();
    advance(&mut particles, 0.1);
    let prepared = quads(&mut particles, &mut view, &camera());
    (0..9).for_each(|_| _ = particles.spawn(id, Transform::IDENTITY).unwrap());
    advance(&mut particles, 0.2);
    let later = GPU.submit(|encoder| particles.read_quads(encoder, &view)).unwrap().wait().unwrap();
    assert_eq!((prepared.len(), later), (5, prepared));
}

#[test]
fn discarding_what_prepare_recorded_leaks_nothing() {
    let mut particles = engine();
    let mut view = view(&mut particles);
    let mut bytes_after_a_frame = || {
        let mut encoder = GPU.device.create_command_encoder(&Default::default());
        particles.prepare(&mut encoder, &mut view, &camera()).unwrap();
        particles.usage().gpu_bytes
    };
    let first = bytes_after_a_frame();
    assert!((0..20).all(|_| bytes_after_a_frame() <= first));
}

#[test]
fn refused_births_are_counted() {
    let effect = pu("visual_particle_quota 100|emitter Point { emission_rate 1800 }");
    let (mut particles, mut reference) = (engine(), Reference::new());
    start(&mut particles, &effect);
    let id = reference.add(&effect).unwrap();
    reference.spawn(id, Transform::IDENTITY).unwrap();
    advance(&mut particles, 10.0 * DT);
    reference.update(10.0 * DT).unwrap();
    for totals in [counts(&particles), reference.counts()] {
        assert_eq!((totals.live, totals.dropped), (100, 200));
    }
}

#[test]
fn stale_and_foreign_handles_are_errors() {
    let (mut particles, mut other, effect) = (engine(), engine(), fountain("Fountain100"));
    let id = particles.add(&effect).unwrap();
    let killed = particles.spawn(id, Transform::IDENTITY).unwrap();
    particles.kill(killed).unwrap();
    let heir = particles.spawn(id, Transform::IDENTITY).unwrap();
    start(&mut other, &effect);

    let stale = Err(Error::StaleHandle);
    assert_eq!(particles.kill(killed), stale);
    assert_eq!(particles.set_transform(killed, Transform::IDENTITY), stale);
    assert_eq!(other.kill(killed), stale);
    assert_eq!(other.spawn(id, Transform::IDENTITY).map(drop), stale);
    let mut foreign = view(&mut other);
    assert_eq!(GPU.submit(|encoder| particles.prepare(encoder, &mut foreign, &camera())), stale);
    // The instance has not been updated yet.
    assert_eq!(read(&mut particles, heir), []);
}

#[test]
fn bad_arguments_are_errors_and_change_nothing() {
    let mut particles = engine();
    let (instance, mut view) =
        (start(&mut particles, &fountain("Fountain100")), view(&mut particles));
    let refused =
        |result: Result<(), Error>| assert!(matches!(result, Err(Error::InvalidArgument(_))));
    refused(particles.set_transform(instance, Transform::at(Vec3::NAN)));
    refused(GPU.submit(|encoder| particles.update(encoder, -1.0)));
    refused(GPU.submit(|encoder| particles.update(encoder, f32::NAN)));
    let flat = Camera::new(Mat4::ZERO, Mat4::IDENTITY, [1, 1]);
    refused(GPU.submit(|encoder| particles.prepare(encoder, &mut view, &flat)));
    refused(particles.view(Target::new(TextureFormat::R32Uint)).map(drop));
    refused(particles.view(Target::new(TextureFormat::Rgba8Unorm).with_samples(3)).map(drop));

    let needs_a_feature = TextureFormat::Depth32FloatStencil8;
    refused(
        particles
            .view(Target::new(TextureFormat::Rgba8Unorm).with_depth(needs_a_feature))
            .map(drop),
    );

    let mut broken = fountain("Fountain100");
    broken.templates[0].affectors[0] = Affector::accelerate(Vec3::INFINITY);
    let message = particles.add(&broken).unwrap_err().to_string();
    assert!(message.contains("template `#1`: affector 1: inf"), "{message}");
    let too_large = particles.add(&sorted(fountain("Fountain16M")));
    assert!(matches!(too_large, Err(Error::DeviceLimit { allowed: 134_217_728, .. })));

    advance(&mut particles, 0.1);
    assert_eq!(read(&mut particles, instance).len(), 5);
}

#[test]
fn sorted_instances_that_outgrow_a_binding_play_in_further_segments() {
    let mut particles = engine();
    let id = particles.add(&sorted(fountain("Fountain1M"))).unwrap();
    let instances = [(); 3].map(|()| particles.spawn_seeded(id, Transform::IDENTITY, 1).unwrap());
    advance(&mut particles, DT);
    assert_eq!(counts(&particles).live, 3 * 8333);
    assert_eq!(read(&mut particles, instances[2]), read(&mut particles, instances[0]));
    let mut view = particles.view(plain_target()).unwrap();
    assert_eq!(quads(&mut particles, &mut view, &flat_camera()).len(), 3 * 8333);
}

#[test]
fn a_dropped_encoder_is_reported_and_recovered_from() {
    let mut particles = engine();
    let instance = start(&mut particles, &fountain("Fountain100"));
    let mut encoder = GPU.device.create_command_encoder(&Default::default());
    particles.update(&mut encoder, 0.1).unwrap();
    let mut lost = particles.read_counts(&mut encoder);
    assert_eq!(lost.try_take(), Ok(None));
    drop(encoder);

    assert!(matches!(lost.try_take(), Err(Error::Readback(_))));
    assert_eq!(GPU.submit(|encoder| particles.update(encoder, 0.1)), Err(Error::EncoderDropped));
    advance(&mut particles, 0.2);
    assert_eq!(read(&mut particles, instance).len(), 10);
}

#[test]
fn engines_and_libraries_can_move_between_threads() {
    fn shareable<T: Send + Sync>(value: T) -> T {
        value
    }
    let (library, mut particles) = (shareable(Library::builtin()), shareable(engine()));
    let view = shareable(view(&mut particles));
    let counts = shareable(GPU.submit(|encoder| particles.read_counts(encoder)));
    assert_eq!(std::thread::spawn(move || counts.wait()).join().unwrap().unwrap().live, 0);
    let names =
        std::thread::spawn(move || (particles, view, library.names().len())).join().unwrap().2;
    assert!(names > 0);
}

#[test]
fn instances_that_rest_keep_time_beside_those_that_move_and_as_more_are_spawned() {
    let effect = ron("templates: [(life: 9, speed: 0)], emitters: [(emission: Rate(60))]");
    let mut particles = engine();
    let id = particles.add(&effect).unwrap();
    let mut instances = Vec::new();
    for frame in 0..60 {
        // The table of instances grows at the second spawn.
        if frame % 30 == 0 {
            let spawn = |_| (particles.spawn(id, Transform::IDENTITY).unwrap(), 60 - frame);
            instances.extend((0..100).map(spawn));
        }
        for (moved, _) in [instances[3], instances[70]].into_iter().filter(|_| frame >= 20) {
            particles.set_transform(moved, Transform::at(Vec3::X * frame as f32)).unwrap();
        }
        advance(&mut particles, DT);
    }
    for (instance, frames) in [0, 3, 40, 70, 99, 100, 199].map(|nth| instances[nth]) {
        let oldest = read(&mut particles, instance)[0].age;
        assert_near(oldest, frames as f32 * DT - DT / 2.0, DT * 0.51);
        assert_near(particles.time(instance).unwrap() as f32, frames as f32 * DT, 1e-4);
    }
    assert_eq!(counts(&particles).live, 100 * (60 + 30));
}

#[test]
fn an_instance_that_has_finished_at_rest_is_removed_once_it_is_retired() {
    let mut particles = engine();
    let instance =
        start(&mut particles, &ron("templates: [(life: 0.3)], emitters: [(emission: Burst(1))]"));
    let play = |particles: &mut Particles, frames| {
        for _ in 0..frames {
            advance(particles, DT);
            GPU.wait().unwrap();
        }
    };
    play(&mut particles, 30);
    assert_eq!(particles.take_finished(), [instance]);
    particles.retire(instance).unwrap();
    play(&mut particles, 3);
    assert!(!particles.is_playing(instance));
}

#[test]
fn each_templates_particles_are_counted_over_the_instances_of_one_effect() {
    let effect = ron(r#"templates: [(name: "a"), (name: "b")],
           emitters: [(template: "b", emission: Burst(7)), (template: "a", emission: Burst(2))]"#);
    let mut particles = engine();
    start(&mut particles, &fountain("Fountain100"));
    let id = particles.add(&effect).unwrap();
    for _ in 0..3 {
        particles.spawn(id, Transform::IDENTITY).unwrap();
    }
    advance(&mut particles, 0.1);
    let counts = GPU.submit(|encoder| particles.read_template_counts(encoder, id)).unwrap();
    assert_eq!(counts.wait().unwrap(), [6, 21]);
}
