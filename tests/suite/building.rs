//! Building effects on other threads, installing them, and sharing pipelines.

use motes::wgpu::TextureFormat;
use motes::*;

use crate::support::*;

const ADDS: &str = "(blend: (source: One, target: One), depth_write: false)";

/// `count` red, additive squares at the origin, which stay there.
fn red_dots(count: u32, template: &str) -> Effect {
    ron(&format!(
        "templates: [(size: 4, colour: (1, 0, 0), renderers: [Billboard(material: (passes: [{ADDS}]))], {template})],
         emitters: [(emission: Burst({count}), speed: 0, life: 1000)]"
    ))
}

fn update(particles: &mut Particles) {
    GPU.submit(|encoder| particles.update(encoder, 1.0 / 60.0)).unwrap();
}

fn live(particles: &Particles) -> u64 {
    GPU.submit(|encoder| particles.read_counts(encoder)).wait().unwrap().live
}

/// Plays a frame, and checks that the middle of the picture is red.
fn expect_red(particles: &mut Particles, view: &mut View) {
    update(particles);
    draw_all(particles, view, &flat_camera()).expect([8, 8], [1.0, 0.0, 0.0]);
}

#[test]
fn effects_are_built_on_other_threads_while_frames_play() {
    let mut particles = engine();
    let first = particles.add(&red_dots(3, "")).unwrap();
    particles.spawn(first, Transform::IDENTITY).unwrap();
    let mut view = particles.view(plain_target()).unwrap();
    let builder = particles.effect_builder();
    let built = std::thread::scope(|scope| {
        let threads = [10, 20].map(|count| {
            let builder = &builder;
            scope.spawn(move || builder.build(&red_dots(count, "space: Local")).unwrap())
        });
        while !threads.iter().all(|thread| thread.is_finished()) {
            expect_red(&mut particles, &mut view);
        }
        threads.map(|thread| thread.join().unwrap())
    });
    for effect in built {
        let id = particles.install(effect).unwrap();
        particles.spawn(id, Transform::IDENTITY).unwrap();
    }
    expect_red(&mut particles, &mut view);
    assert_eq!(live(&particles), 3 + 10 + 20);
}

#[test]
fn nothing_after_the_build_makes_a_pipeline() {
    let mut particles = cold_engine();
    let target = plain_target().with_culling().with_splats(Splats::Always);
    let mut view = particles.view(target).unwrap();
    let before = particles.usage().pipelines;
    let built = particles.effect_builder().build(&red_dots(100, "")).unwrap();
    let after = particles.usage().pipelines;
    assert!(after > before);

    let id = particles.install(built).unwrap();
    let instance = particles.spawn(id, Transform::IDENTITY).unwrap();
    particles.burst(instance, 0, Burst::new(5)).unwrap();
    let field = &ron("emitters: [()], fields: [(force: Drag(rate: 1))]").fields[0];
    particles.add_field(field).unwrap();
    expect_red(&mut particles, &mut view);
    assert!(view.usage().screen_bytes > 0, "nothing was splatted");
    assert_eq!((live(&particles), particles.usage().pipelines), (105, after));
}

#[test]
fn a_view_made_between_building_and_installing_draws_the_effect() {
    let mut particles = engine();
    let built = particles.effect_builder().build(&red_dots(1, "")).unwrap();
    let mut view = particles.view(plain_target().with_culling()).unwrap();
    let id = particles.install(built).unwrap();
    particles.spawn(id, Transform::IDENTITY).unwrap();
    expect_red(&mut particles, &mut view);
}

#[test]
fn a_built_replacement_takes_over_running_instances() {
    let mut particles = engine();
    let mut view = particles.view(plain_target()).unwrap();
    let mut effect = red_dots(7, "");
    let id = particles.add(&effect).unwrap();
    let instance = particles.spawn(id, Transform::IDENTITY).unwrap();
    update(&mut particles);
    let time = particles.time(instance).unwrap();
    effect.templates[0].colour =
        ron("templates: [(colour: (0, 1, 0))], emitters: [()]").templates[0].colour.clone();
    let built = particles.effect_builder().build(&effect).unwrap();
    particles.install_replacing(id, built).unwrap();
    assert_eq!(particles.time(instance), Ok(time));
    update(&mut particles);
    draw_all(&mut particles, &mut view, &flat_camera()).expect([8, 8], [0.0, 1.0, 0.0]);
    assert_eq!(live(&particles), 7);
}

#[test]
fn another_engines_effect_and_a_stale_handle_are_refused() {
    let (mut particles, other, effect) = (engine(), engine(), red_dots(1, ""));
    let id = particles.add(&effect).unwrap();
    let foreign = || other.effect_builder().build(&effect).unwrap();
    for result in
        [particles.install(foreign()).map(drop), particles.install_replacing(id, foreign())]
    {
        assert!(result.unwrap_err().to_string().contains("another engine"));
    }
    let built = particles.effect_builder().build(&effect).unwrap();
    particles.remove(id).unwrap();
    assert_eq!(particles.install_replacing(id, built), Err(Error::StaleHandle));
}

#[test]
fn engines_that_share_pipelines_build_each_once_and_keep_their_own_particles() {
    let mut first = cold_engine();
    let play = |particles: &mut Particles, count| {
        let mut view = particles.view(plain_target()).unwrap();
        let id = particles.add(&red_dots(count, "")).unwrap();
        particles.spawn(id, Transform::IDENTITY).unwrap();
        expect_red(particles, &mut view);
    };
    play(&mut first, 2);
    let count = first.usage().pipelines;
    let mut second = Particles::with_pipelines(first.pipelines()).unwrap();
    assert_eq!(second.usage().pipelines, count);
    play(&mut second, 5);
    assert_eq!((live(&first), live(&second), second.usage().pipelines), (2, 5, count));
}

#[test]
fn field_and_splat_kernels_are_built_only_where_they_can_be_used() {
    let mut particles = cold_engine();
    particles.view(plain_target().with_splats(Splats::Auto)).unwrap();
    let mut new_pipelines = |effect: Effect| {
        let before = particles.usage().pipelines;
        particles.add(&effect).unwrap();
        particles.usage().pipelines - before
    };
    // Emit, update, the correction for moved instances, expand for a view with and without an order, and the draw.
    assert_eq!(new_pipelines(red_dots(10, "channels: 0")), 6);
    // The world-field kernel, and the two expands that read its results.
    assert_eq!(new_pipelines(red_dots(10, "")), 3);
    assert_eq!(new_pipelines(red_dots(4000, "")), 0);
    // The splat kernel, the three that size the draw of the larger particles and expand them, and the composite.
    assert_eq!(new_pipelines(red_dots(4096, "")), 5);
}

#[test]
fn precompiling_changes_no_particle_and_builds_no_pipeline() {
    let mut particles = cold_engine();
    let mut view = particles.view(plain_target()).unwrap();
    let deep =
        Target::new(TextureFormat::Rgba16Float).with_depth(TextureFormat::Depth24PlusStencil8);
    particles.view(deep.with_samples(4)).unwrap();
    let id = particles.add(&red_dots(9, "")).unwrap();
    let instance = particles.spawn(id, Transform::IDENTITY).unwrap();
    update(&mut particles);
    let read = |particles: &mut Particles| {
        GPU.submit(|encoder| particles.read_particles(encoder, instance)).unwrap().wait().unwrap()
    };
    let before = (read(&mut particles), particles.usage().pipelines);
    GPU.submit(|encoder| particles.precompile(encoder)).unwrap();
    assert_eq!((read(&mut particles), particles.usage().pipelines), before);
    expect_red(&mut particles, &mut view);
}

#[test]
fn one_function_controls_either_engine() {
    fn start(controls: &mut Controls, effect: EffectId) {
        let instance = controls.spawn(effect, Transform::IDENTITY).unwrap();
        controls.burst(instance, 0, Burst::new(4)).unwrap();
    }
    let (mut particles, mut reference, effect) = (engine(), Reference::new(), red_dots(2, ""));
    let ids = (particles.add(&effect).unwrap(), reference.add(&effect).unwrap());
    start(&mut particles, ids.0);
    start(&mut reference, ids.1);
    update(&mut particles);
    reference.update(1.0 / 60.0).unwrap();
    assert_eq!((live(&particles), reference.counts().live), (6, 6));
}

#[test]
fn a_view_builds_no_pipeline_for_a_target_that_was_built_ahead() {
    let (mut particles, effect) = (cold_engine(), ron("emitters: [()]"));
    particles.add(&effect).unwrap();
    let target = plain_target().with_fog().with_masks();
    particles.effect_builder().build_for_target(&effect, target).unwrap();
    let before = particles.usage().pipelines;
    particles.view(target).unwrap();
    assert_eq!(particles.usage().pipelines, before);
}
