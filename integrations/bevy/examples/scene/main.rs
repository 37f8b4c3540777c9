//! A lit scene with shadows, fog, glass, colliders, a force field, a skinned mesh, events and a second camera.
//!
//! Given a path, it draws to that PNG file instead of a window.

mod screenshot;
mod tentacle;

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::visibility::RenderLayers;
use bevy::camera::{Hdr, Viewport};
use bevy::light::NotShadowCaster;
use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;
use bevy_motes::prelude::*;

#[derive(Component)]
struct Fountain;

/// A ball that flashes when drops strike it.
#[derive(Component)]
struct Ball;

const BALL_RADIUS: f32 = 0.45;

fn main() -> AppExit {
    let mut app = App::new();
    match std::env::args_os().nth(1) {
        Some(path) => screenshot::draw_to_file(&mut app, path.into()),
        None => _ = app.add_plugins(DefaultPlugins),
    }
    app.add_plugins((MotesPlugin, tentacle::plugin))
        .insert_resource(ClearColor(Color::srgb(0.16, 0.19, 0.27)))
        .insert_resource(GlobalAmbientLight {
            color: Color::srgb(0.6, 0.7, 1.0),
            brightness: 90.0,
            ..default()
        })
        .add_systems(Startup, (spawn_cameras, spawn_scenery, spawn_effects))
        .add_systems(Update, (spout, roll_ball))
        .run()
}

fn spawn_cameras(mut commands: Commands, clear: Res<ClearColor>) {
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.5, 2.6, 7.5).looking_at(vec3(0.0, 1.1, 0.0), Vec3::Y),
        (Bloom::NATURAL, TemporalAntiAliasing::default(), Msaa::Off),
        DistanceFog {
            color: clear.0,
            falloff: FogFalloff::Linear { start: 9.0, end: 28.0 },
            ..default()
        },
    ));
    // The map also shows layer 1, which has a marker.
    let corner = Viewport {
        physical_position: UVec2::splat(16),
        physical_size: uvec2(240, 160),
        ..default()
    };
    commands.spawn((
        Camera3d::default(),
        Camera { order: 1, viewport: Some(corner), ..default() },
        Transform::from_xyz(0.0, 9.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y),
        (Hdr, Msaa::Sample4, RenderLayers::from_layers(&[0, 1])),
    ));
}

fn spawn_scenery(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        DirectionalLight {
            color: Color::srgb(1.0, 0.85, 0.7),
            illuminance: 1500.0,
            shadow_maps_enabled: true,
            ..default()
        },
        Transform::from_xyz(-4.0, 5.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        PointLight { color: Color::srgb(1.0, 0.5, 0.2), intensity: 30_000.0, ..default() },
        Transform::from_xyz(-0.6, 0.7, 1.6),
    ));
    let mut solid = |mesh: Mesh, color: Color, position: Vec3| {
        (
            Mesh3d(meshes.add(mesh)),
            MeshMaterial3d(materials.add(color)),
            Transform::from_translation(position),
        )
    };
    let stone = Color::srgb(0.45, 0.43, 0.4);
    commands.spawn((
        solid(
            Circle::new(60.0).mesh().build().rotated_by(Quat::from_rotation_arc(Vec3::Z, Vec3::Y)),
            stone,
            Vec3::ZERO,
        ),
        ParticleCollider::default(),
    ));
    for (x, z) in [(-3.6, -1.2), (-1.0, -6.0), (3.0, -11.0), (7.5, -17.0)] {
        commands.spawn(solid(Cuboid::new(0.9, 3.4, 0.9).into(), stone, vec3(x, 1.7, z)));
    }
    let ball = Sphere::new(BALL_RADIUS);
    commands.spawn((
        Ball,
        solid(ball.into(), Color::srgb(0.2, 0.3, 0.5), Vec3::ZERO),
        ParticleCollider::new(ball),
    ));
    // The pane stands in the smoke, part of which is drawn before it and part after.
    let glass = Color::srgba(0.1, 0.9, 0.5, 0.35);
    commands.spawn((
        solid(Cuboid::new(1.1, 1.5, 0.03).into(), glass, vec3(-2.0, 0.75, -1.5)),
        NotShadowCaster,
    ));
}

fn spawn_effects(
    mut commands: Commands,
    asset_server: Res<AssetServer>,
    mut effects: ResMut<Assets<EffectAsset>>,
) -> Result {
    let campfire = effects.add(EffectAsset::from_gallery("campfire")?);
    commands.spawn((ParticleEffect(campfire), Transform::from_xyz(-0.6, 0.0, 1.6)));
    for position in [vec3(-1.7, 0.0, -1.7), vec3(5.5, 0.0, -12.0)] {
        let playback = Playback { prewarm: 3.0, ..default() };
        commands.spawn((
            ParticleEffect(asset_server.load("smoke.ron")),
            playback,
            Transform::from_translation(position),
        ));
    }
    commands.spawn((
        ForceField::new(Force::Wind { acceleration: Vec3::X * 0.9, gust: 0.3 })
            .within(Cuboid::new(30.0, 2.0, 30.0), 0.5),
        Transform::from_xyz(0.0, 3.2, 0.0),
    ));
    let marker = (
        ParticleEffect(asset_server.load("fire.ron")),
        EffectTint(Color::srgb(0.1, 1.0, 1.0)),
        EffectSize(2.0),
    );
    commands.spawn((marker, Transform::from_xyz(3.5, 0.0, -2.0), RenderLayers::layer(1)));
    commands
        .spawn((
            Fountain,
            ParticleEffect(asset_server.load("splash.ron")),
            Transform::from_xyz(1.4, 0.05, 0.6),
        ))
        .observe(flash_ball);
    Ok(())
}

fn spout(
    mut commands: Commands,
    fountain: Single<Entity, With<Fountain>>,
    stats: Res<bevy_motes::ParticleStats>,
    time: Res<Time>,
) {
    if stats.building == 0 {
        let (count, hue) = (240.0 * time.delta_secs(), 200.0 + 30.0 * time.elapsed_secs().sin());
        commands.entity(*fountain).burst(
            Burst::new(count.ceil() as u32).from_emitter("drops").tinted(Color::hsl(hue, 0.9, 0.6)),
        );
    }
}

fn roll_ball(
    ball: Single<(&mut Transform, &MeshMaterial3d<StandardMaterial>), With<Ball>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    time: Res<Time>,
) {
    let (mut transform, material) = ball.into_inner();
    let (sine, cosine) = (time.elapsed_secs() * 0.7).sin_cos();
    transform.translation = vec3(1.4 + 0.9 * sine, BALL_RADIUS, 0.6 + 0.9 * cosine);
    if let Some(mut material) = materials.get_mut(material) {
        material.emissive *= (-6.0 * time.delta_secs()).exp();
    }
}

fn flash_ball(
    strike: On<EffectTriggered>,
    ball: Single<(&Transform, &MeshMaterial3d<StandardMaterial>), With<Ball>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let (transform, material) = *ball;
    let is_on_ball = strike.position.distance(transform.translation) < BALL_RADIUS * 1.1;
    if let Some(mut material) = materials.get_mut(material).filter(|_| is_on_ball) {
        material.emissive += strike.color.to_linear() * 0.02;
    }
}
