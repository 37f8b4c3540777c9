//! `benches/workloads/fountain.pu` in bevy_hanabi: `hanabi-peer PARTICLES INSTANCES`.
//!
//! Its cone is uniform over a disc, and the script's is uniform in angle. Count, speed and size are equal.

use std::f32::consts::TAU;
use std::time::{Duration, Instant};

use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::{RenderPlugin, renderer::RenderDevice};
use bevy::{camera::RenderTarget, core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy::{time::TimeUpdateStrategy, window::ExitCondition};
use bevy_hanabi::{AlphaMode, Gradient, prelude::*};

const LIFE: f32 = 2.0;

fn main() {
    let numbers: Vec<u32> = std::env::args().skip(1).filter_map(|arg| arg.parse().ok()).collect();
    let [particles, instances] = numbers[..] else { panic!("expected PARTICLES INSTANCES") };

    let app = &mut headless();
    let image = Image::new_target_texture(1280, 720, TextureFormat::Rgba8UnormSrgb, None);
    let target = RenderTarget::Image(app.world_mut().add_asset(image).into());
    let eye = Transform::from_xyz(0.0, 3.0, 14.0);
    let camera = (Camera3d::default(), target, Msaa::Off, Tonemapping::None, eye);
    let camera = app.world_mut().spawn(camera).id();
    let switch_camera = |app: &mut App, on| {
        app.world_mut().get_mut::<Camera>(camera).expect("it has a camera").is_active = on;
    };
    let empty_frame = median_ms(app, 10, 31);
    switch_camera(app, false);
    let empty_step = median_ms(app, 5, 31);

    let asset = app.world_mut().add_asset(fountain(particles));
    let spawn = |index: u32| {
        let place = vec3((index % 40) as f32 * 0.2 - 4.0, 0.0, (index / 40) as f32 * 0.1 - 1.25);
        let place = Transform::from_translation(if instances > 1 { place } else { Vec3::ZERO });
        let effect =
            ParticleEffect { prng_seed: Some(index + 1), ..ParticleEffect::new(asset.clone()) };
        app.world_mut().spawn((effect, place, Visibility::Hidden)).id()
    };
    let entities: Vec<_> = (0..instances).map(spawn).collect();
    let step = median_ms(app, 130, 15) - empty_step;

    switch_camera(app, true);
    for entity in entities {
        app.world_mut().entity_mut(entity).insert(Visibility::Visible);
    }
    let frame = median_ms(app, 4, 9) - empty_frame;
    // hanabi does not give its count, so this is its rate times its life.
    let live = particles * instances;
    println!(r#"{{"live": {live}, "simulate_ms": {step}, "frame_ms": {frame}}}"#);
}

fn headless() -> App {
    let window =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    let log = bevy::log::LogPlugin { level: bevy::log::Level::ERROR, ..default() };
    let plugins = DefaultPlugins.build().disable::<bevy::winit::WinitPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins.set(window).set(render).set(log), HanabiPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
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

fn fountain(particles: u32) -> EffectAsset {
    let writer = ExprWriter::new();
    let set = |attribute, value: WriterExpr| SetAttributeModifier::new(attribute, value.expr());
    let draw = || writer.rand(ScalarType::Float);
    // The velocity first holds an angle and a radius, since an expression used twice is drawn twice.
    let polar = (draw() * writer.lit(TAU)).vec3(draw().sqrt() * writer.lit(0.45), writer.lit(0.0));
    let (angle, radius) =
        (|| writer.attr(Attribute::VELOCITY).x(), || writer.attr(Attribute::VELOCITY).y());
    let direction = (angle().cos() * radius()).vec3(writer.lit(1.0), angle().sin() * radius());
    let births = [
        set(Attribute::POSITION, writer.lit(Vec3::ZERO)),
        set(Attribute::VELOCITY, polar),
        set(
            Attribute::VELOCITY,
            direction.normalized() * writer.lit(9.0).uniform(writer.lit(13.0)),
        ),
        set(Attribute::AGE, writer.lit(0.0)),
        set(Attribute::LIFETIME, writer.lit(LIFE)),
    ];
    let gravity = AccelModifier::new(writer.lit(Vec3::Y * -9.81).expr());
    let drag = LinearDragModifier::new(writer.lit(0.3).expr());
    let colour = Gradient::linear(vec4(1.0, 0.8, 0.3, 0.05), vec4(0.2, 0.3, 1.0, 0.025));
    let size = Gradient::linear(Vec3::splat(0.048), Vec3::splat(0.032));

    let rate = SpawnerSettings::rate((particles as f32 / LIFE).into());
    let effect = EffectAsset::new(particles + particles / 20, rate, writer.finish());
    (births.into_iter().fold(effect, EffectAsset::init))
        .with_simulation_condition(SimulationCondition::Always)
        .with_alpha_mode(AlphaMode::Add)
        .update(gravity)
        .update(drag)
        .render(ColorOverLifetimeModifier::new(colour))
        .render(SizeOverLifetimeModifier { gradient: size, screen_space_size: false })
        .render(OrientModifier::new(OrientMode::ParallelCameraDepthPlane))
}
