//! Bevy's lights, shadows and fog on particles.

use std::f32::consts::PI;

use bevy::camera::Exposure;
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap};

use crate::support::*;

/// A flat white box, whose front faces the camera.
const SLAB: &str = r#"(version: 2, templates: [(life: 9999, speed: 0, size: (width: 8, height: 8, depth: 0.01), renderers: [Model(mesh: "motes:box")])], emitters: [(emission: Burst(1))])"#;

/// An app with no ambient light, and the exposure of its camera.
fn dark_game() -> (Game, Entity, f32) {
    let mut game = Game::new();
    game.insert_resource(GlobalAmbientLight { brightness: 0.0, ..default() })
        .insert_resource(DirectionalLightShadowMap { size: 256 });
    let camera = game.camera_3d();
    (game, camera, Exposure::default().exposure())
}

#[test]
fn a_particle_takes_the_light_that_a_white_matte_surface_would_and_then_the_fog() {
    let (mut game, camera, exposure) = dark_game();
    game.play(SLAB, ());
    game.picture().expect(0, 0, BLACK);

    game.insert(
        camera,
        AmbientLight {
            color: Color::linear_rgb(1.0, 0.0, 0.0),
            brightness: 0.25 / exposure,
            ..default()
        },
    );
    let sun = DirectionalLight {
        color: Color::linear_rgb(0.0, 1.0, 0.0),
        illuminance: PI / exposure,
        ..default()
    };
    game.spawn((sun, Transform::from_rotation(Quat::from_rotation_y(60f32.to_radians()))));
    // At a distance of 10, this gives a white surface 0.8.
    let (color, intensity) =
        (Color::linear_rgb(0.0, 0.0, 1.0), 0.8 * 100.0 * 4.0 * PI * PI / exposure);
    let lamp = game.spawn((
        PointLight { color, intensity, range: 90.0, ..default() },
        Transform::from_xyz(0.5, 0.5, 10.0),
    ));
    game.picture().expect(0, 0, [0.25, 0.5, 0.8]);

    // The cone reaches 1.76 units from its axis.
    let spot = SpotLight {
        color,
        intensity,
        range: 90.0,
        inner_angle: 8f32.to_radians(),
        outer_angle: 10f32.to_radians(),
        ..default()
    };
    game.world_mut().despawn(lamp);
    game.spawn((spot, Transform::from_xyz(0.5, 0.5, 10.0)));
    let picture = game.picture();
    picture.expect(1, 0, [0.25, 0.5, 0.8 * 1.01f32.powf(-1.5)]);
    picture.expect(2, 0, [0.25, 0.5, 0.0]);

    game.insert(
        camera,
        DistanceFog {
            color: Color::WHITE,
            falloff: FogFalloff::Linear { start: 40.0, end: 80.0 },
            ..default()
        },
    );
    game.picture().expect(3, 0, vec3(0.25, 0.5, 0.0).lerp(Vec3::ONE, 0.25));
}

#[test]
fn particles_take_the_suns_shadow_in_every_cascade_and_cast_their_own() {
    let (mut game, _, exposure) = dark_game();
    // The sun shines from the right at 45 degrees, so a shadow falls as far to the left as its caster is in front.
    let sun = DirectionalLight {
        illuminance: PI * 2f32.sqrt() / exposure,
        shadow_maps_enabled: true,
        ..default()
    };
    let cascades = CascadeShadowConfigBuilder {
        first_cascade_far_bound: 10.0,
        maximum_distance: 100.0,
        ..default()
    }
    .build();
    game.spawn((
        sun,
        cascades,
        Transform::from_rotation(Quat::from_rotation_y(45f32.to_radians())),
    ));
    let [_, far] = [(8.0, 42.0), (-8.0, -40.0)].map(|(y, z)| {
        game.unlit(vec2(8.0, 8.0), Color::BLACK, vec3(10.0, y, z + 6.0));
        game.play(SLAB, Transform::from_xyz(0.0, y, z))
    });
    let picture = game.picture();
    for y in [8, -8] {
        picture.expect(-3, y, WHITE);
        picture.expect(2, y, BLACK);
    }

    // Now a particle shades one of Bevy's meshes.
    game.world_mut().despawn(far);
    let matte = StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.0, ..default() };
    let (mesh, matte) =
        (game.world_mut().add_asset(Rectangle::new(16.0, 12.0)), game.world_mut().add_asset(matte));
    game.spawn((
        Mesh3d(mesh),
        MeshMaterial3d::<StandardMaterial>(matte),
        Transform::from_xyz(-8.0, -8.0, 20.0),
    ));
    assert!(game.picture().at(-10, -8).min_element() > 0.9);
    game.play(SLAB, Transform::from_xyz(0.0, -8.0, 30.0));
    game.picture().expect(-10, -8, BLACK);
}
