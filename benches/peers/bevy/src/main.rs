//! The fountain in a Bevy app: `bevy-peer hanabi|quads|splats PARTICLES INSTANCES`. The last two are bevy_motes.

mod hanabi;
mod motes;

use std::time::{Duration, Instant};

use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::{RenderPlugin, renderer::RenderDevice};
use bevy::{camera::RenderTarget, core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy::{time::TimeUpdateStrategy, window::ExitCondition};
use bevy_motes::{MotesPlugin, ParticleCamera};

fn main() {
    let numbers: Vec<u32> = std::env::args().skip(1).filter_map(|arg| arg.parse().ok()).collect();
    let [particles, instances] = numbers[..] else { panic!("expected ENGINE PARTICLES INSTANCES") };

    let engine = std::env::args().nth(1).unwrap_or_default();
    let is_hanabi = engine == "hanabi";

    let app = &mut headless(is_hanabi);
    let image = Image::new_target_texture(1280, 720, TextureFormat::Rgba8UnormSrgb, None);
    let target = RenderTarget::Image(app.world_mut().add_asset(image).into());
    let eye = Transform::from_xyz(0.0, 3.0, 14.0);
    let camera = (Camera3d::default(), target, Msaa::Off, Tonemapping::None, eye);
    let settings = ParticleCamera { splats: engine == "splats", ..default() };
    let camera = app.world_mut().spawn((camera, settings)).id();
    let switch_camera = |app: &mut App, on| {
        app.world_mut().get_mut::<Camera>(camera).expect("it has a camera").is_active = on;
    };
    let empty_frame = median_ms(app, 10, 31);
    switch_camera(app, false);
    let empty_step = median_ms(app, 5, 31);

    let spawn = |index: u32| {
        let place = vec3((index % 40) as f32 * 0.2 - 4.0, 0.0, (index / 40) as f32 * 0.1 - 1.25);
        let place = Transform::from_translation(if instances > 1 { place } else { Vec3::ZERO });
        app.world_mut().spawn((place, Visibility::Hidden)).id()
    };
    let entities: Vec<_> = (0..instances).map(spawn).collect();
    (if is_hanabi { hanabi::play } else { motes::play })(app, &entities, particles);
    let step = median_ms(app, 130, 45) - empty_step;

    switch_camera(app, true);
    for entity in entities {
        app.world_mut().entity_mut(entity).insert(Visibility::Visible);
    }
    let frame = median_ms(app, 4, 9) - empty_frame;
    // hanabi does not give its count, so this is the rate times the life.
    let live = particles * instances;
    println!(r#"{{"live": {live}, "simulate_ms": {step}, "frame_ms": {frame}}}"#);
}

fn headless(is_hanabi: bool) -> App {
    let window =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    let log = bevy::log::LogPlugin { level: bevy::log::Level::ERROR, ..default() };
    let plugins = DefaultPlugins.build().disable::<bevy::winit::WinitPlugin>();
    let mut app = App::new();
    app.add_plugins(plugins.set(window).set(render).set(log))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
    if is_hanabi {
        app.add_plugins(bevy_hanabi::HanabiPlugin)
    } else {
        app.add_plugins(MotesPlugin)
    };
    app.finish();
    app.cleanup();
    app
}

/// Of a frame, with the GPU drained after each.
fn median_ms(app: &mut App, skipped: usize, timed: usize) -> f64 {
    let frame = |_| {
        let start = Instant::now();
        app.update();
        let device = app.world().resource::<RenderDevice>();
        device.poll(PollType::wait_indefinitely()).expect("the device was lost");
        start.elapsed()
    };
    let mut times = (0..skipped + timed).map(frame).collect::<Vec<_>>().split_off(skipped);
    times.sort();
    times[timed / 2].as_secs_f64() * 1e3
}
