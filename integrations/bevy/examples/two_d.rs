//! Effects among sprites. A torch circles a pillar, and a click makes a splash.

use bevy::prelude::*;
use bevy_motes::prelude::*;

/// The effects are made in metres, and a 2D camera's unit is a pixel.
const PIXELS_PER_METRE: f32 = 120.0;

#[derive(Component)]
struct Torch;

#[derive(Component)]
struct Splashes;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, MotesPlugin))
        .insert_resource(ClearColor(Color::srgb(0.05, 0.06, 0.1)))
        .add_systems(Startup, set_up)
        .add_systems(Update, (carry_torch, splash))
        .run()
}

fn set_up(mut commands: Commands, asset_server: Res<AssetServer>) {
    commands.spawn(Camera2d);
    let stone = Color::srgb(0.3, 0.32, 0.4);
    for (size, y) in [(vec2(70.0, 360.0), -20.0), (vec2(900.0, 40.0), -220.0)] {
        // The colliders are deep, because the drops also spread along Z.
        let collider = ParticleCollider::new(Cuboid::from_size(size.extend(1e4)));
        commands.spawn((
            Sprite::from_color(stone, size),
            Transform::from_xyz(0.0, y, 0.0),
            collider,
        ));
    }
    let scaled = Transform::from_scale(Vec3::splat(PIXELS_PER_METRE));
    commands.spawn((Torch, ParticleEffect(asset_server.load("fire.ron")), scaled));
    commands.spawn((
        Splashes,
        ParticleEffect(asset_server.load("splash.ron")),
        EffectTint(Color::srgb(0.3, 0.6, 1.0)),
        scaled.with_translation(Vec3::Z * 2.0),
    ));
}

/// The torch's Z takes it behind the pillar and in front of it.
fn carry_torch(mut torch: Single<&mut Transform, With<Torch>>, time: Res<Time>) {
    let (sine, cosine) = time.elapsed_secs().sin_cos();
    torch.translation = vec3(160.0 * sine, -60.0, cosine);
}

fn splash(
    mut commands: Commands,
    buttons: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    splashes: Single<Entity, With<Splashes>>,
) -> Result {
    if let Some(cursor) =
        window.cursor_position().filter(|_| buttons.just_pressed(MouseButton::Left))
    {
        let (camera, transform) = *camera;
        let point = camera.viewport_to_world_2d(transform, cursor)?;
        commands.entity(*splashes).burst(Burst::new(150).at(point.extend(0.0)));
    }
    Ok(())
}
