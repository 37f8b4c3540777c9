//! Bevy's cameras, and the particles' place in what each draws.

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::visibility::RenderLayers;
use bevy::camera::{Hdr, Viewport};
use bevy::post_process::bloom::Bloom;

use crate::support::*;

const ADDITIVE: &str = r#"Billboard(material: (texture: "motes:white", blend: Add))"#;

fn at_z(z: f32) -> Transform {
    Transform::from_xyz(0.0, 0.0, z)
}

#[test]
fn particles_are_hidden_by_the_scene_soft_against_it_and_sorted_among_its_glass() {
    let mut game = Game::new();
    let camera = game.camera_3d();
    // The left half has a red wall at a Z of 0, and the top has two panes of half-clear blue glass.
    game.unlit(vec2(16.0, 32.0), Color::linear_rgb(1.0, 0.0, 0.0), vec3(-8.0, 0.0, 0.0));
    let panes = [-5.0, 5.0].map(|z| {
        game.unlit(vec2(16.0, 16.0), Color::linear_rgba(0.0, 0.0, 1.0, 0.5), vec3(8.0, 8.0, z))
    });
    let soft =
        r#"Billboard(material: (texture: "motes:white", blend: Alpha, soft: (distance: 4)))"#;
    let entity = game.play(&square(32.0, "colour: (0, 1, 0)", soft), at_z(1.0));
    for msaa in [Msaa::Off, Msaa::Sample4] {
        game.insert(camera, msaa);
        for (z, over_wall, green) in [(1.0, 0.25, 0.5), (-9.0, 0.0, 0.25), (9.0, 1.0, 1.0)] {
            game.insert(entity, at_z(z));
            game.command(entity, |entity| _ = entity.restart().teleport());
            let picture = game.picture();
            picture.expect(-8, -8, [1.0 - over_wall, over_wall, 0.0]);
            picture.expect(8, -8, GREEN);
            picture.expect(8, 8, [0.0, green, 1.0 - green]);
        }
    }
    game.world_mut().despawn(entity);

    // One instance has particles on both sides of a pane, though its origin is far behind.
    game.world_mut().despawn(panes[0]);
    let emitters =
        "(emission: Burst(1), position: (4, 8, 20)), (emission: Burst(1), position: (12, 8, 40))";
    game.play(
        &square(4.0, "colour: (0, 1, 0)", PLAIN).replace("(emission: Burst(1))", emitters),
        at_z(-30.0),
    );
    let picture = game.picture();
    picture.expect(4, 8, [0.0, 0.5, 0.5]);
    picture.expect(12, 8, GREEN);
}

#[test]
fn each_camera_shows_its_layers_in_its_viewport_with_splats_and_distortion() {
    let mut game = Game::new();
    let mut cameras = Vec::new();
    for layer in 0..2 {
        let (camera, viewport) = (
            game.camera_3d(),
            Viewport {
                physical_position: uvec2(16 * layer, 0),
                physical_size: uvec2(16, 32),
                ..default()
            },
        );
        game.insert(
            camera,
            (
                Camera { order: layer as isize, viewport: Some(viewport), ..default() },
                RenderLayers::layer(layer as usize),
            ),
        );
        cameras.push(camera);
    }
    // These are many and small enough to be splatted. Each adds 1/2048, and 1,000 of them are in view.
    let emitters = "(emission: Burst(1000)), (emission: Burst(4000), position: (0, 99, 0))";
    let swarm = square(2.0, "colour: (0, 0.00048828125, 0)", ADDITIVE)
        .replace("(emission: Burst(1))", emitters);
    game.play(&swarm, (RenderLayers::layer(1), Transform::from_xyz(3.0, 0.0, 0.0)));
    game.play(&square(2.0, "colour: (1, 0, 0)", PLAIN), Transform::from_xyz(3.0, 4.0, 0.0));
    let picture = game.picture();
    picture.expect(-5, 4, RED);
    picture.expect(11, 0, [0.0, 1000.0 / 2048.0, 0.0]);
    assert_eq!(picture.lit().len(), 8);

    // This wall is only in the right camera's scene. The lens in front of it pulls its edge three pixels to the left.
    let wall = game.unlit(vec2(8.0, 8.0), Color::WHITE, vec3(4.0, -8.0, -9.0));
    game.insert(wall, RenderLayers::layer(1));
    game.write("right.png", png(Color::srgb_u8(255, 128, 255)));
    game.write("lens.ron", square(12.0, "", r#"Billboard(material: (texture: "motes:white", modifiers: [Distort(texture: "right.png", distance: 3)]))"#));
    let lens = game.load("lens.ron");
    let lens = game.spawn((lens, RenderLayers::layer(1), Transform::from_xyz(0.0, -8.0, 0.0)));
    game.wait_for_start(lens);
    let picture = game.picture();
    picture.expect(8 - 4, -8, BLACK);
    picture.expect(8 - 3, -8, WHITE);

    game.world_mut().get_mut::<Camera>(cameras[1]).unwrap().is_active = false;
    game.picture().expect(-5, 4, RED);
}

#[test]
fn bright_particles_bloom_and_moving_ones_survive_temporal_anti_aliasing() {
    let mut game = Game::new();
    let camera = game.camera_3d();
    game.insert(camera, (Hdr, TemporalAntiAliasing::default()));
    // The particle hops to another pixel in every frame, which the filter alone would all but erase.
    let hopping = r#"affectors: [Set(attribute: "position", to: (expr: "vec3f(floor(time * 60.0 + 0.5) % 5.0 * 3.0 + 0.5, 0.5, 0)"))]"#;
    let entity = game.play(&square(1.0, hopping, ADDITIVE), ());
    let picture = game.picture();
    let brightest = (0..5).map(|nth| picture.at(3 * nth, 0).x).fold(0.0, f32::max);
    assert_eq!(brightest, 1.0);

    game.world_mut().despawn(entity);
    game.world_mut().despawn(camera);
    let camera = game.camera_3d();
    game.insert(camera, Bloom { max_mip_dimension: 16, ..Bloom::NATURAL });
    let mesh = game.unlit(Vec2::splat(2.0), Color::linear_rgb(100.0, 0.0, 0.0), Vec3::ZERO);
    let halo = game.picture().at(3, 0);
    assert!(halo.x > 0.05);
    game.world_mut().despawn(mesh);
    game.play(&square(2.0, "colour: (100, 0, 0)", ADDITIVE), ());
    game.picture().expect(3, 0, halo);
}

#[test]
fn smoke_at_half_resolution_gives_the_same_colour() {
    let mut game = Game::new();
    let camera = game.camera_3d();
    game.play(&square(64.0, "colour: (1, 1, 1, 0.5)", PLAIN), ());
    game.picture().expect(3, 3, [0.5; 3]);
    let at_full = game.stats().gpu_bytes;
    game.insert(camera, ParticleCamera { resolution: ParticleResolution::Half, ..default() });
    game.picture().expect(3, 3, [0.5; 3]);
    assert!(game.stats().gpu_bytes > at_full, "the reduced pass has textures of its own");
}

#[test]
fn in_2d_an_instance_is_flat_and_takes_its_place_among_sprites_and_meshes() {
    let mut game = Game::new();
    let camera = (Camera2d, game.exact());
    let camera = game.spawn(camera);
    game.spawn((
        Sprite::from_color(Color::linear_rgba(0.0, 0.0, 1.0, 0.5), vec2(32.0, 8.0)),
        Transform::from_xyz(0.0, 4.0, 1.0),
    ));
    let (mesh, red) = (
        game.world_mut().add_asset(Rectangle::new(32.0, 8.0)),
        ColorMaterial::from(Color::linear_rgb(1.0, 0.0, 0.0)),
    );
    let red = game.world_mut().add_asset(red);
    game.spawn((
        Mesh2d(mesh),
        MeshMaterial2d::<ColorMaterial>(red),
        Transform::from_xyz(0.0, -4.0, 1.0),
    ));
    // The particle is far beyond the camera's planes, and on the other side of the sprite than two of the entities.
    let effect = game.effect(
        &square(8.0, "colour: (0, 1, 0)", PLAIN)
            .replace("Burst(1)", "Burst(1), position: (0, 0, -3000)"),
    );
    let entities = [(-10.0, 0.0), (0.0, 1.0), (10.0, 2.0)]
        .map(|(x, z)| game.spawn((effect.clone(), Transform::from_xyz(x, 0.0, z))));
    game.wait_for_start(entities[2]);
    for msaa in [Msaa::Off, Msaa::Sample4] {
        game.insert(camera, msaa);
        let picture = game.picture();
        picture.expect(-10, 2, [0.0, 0.5, 0.5]);
        picture.expect(-10, -2, RED);
        for (x, y) in [(0, 2), (0, -2), (10, 2), (10, -2)] {
            picture.expect(x, y, GREEN);
        }
    }

    // At one Z, they share a draw, which leaves out the hidden one.
    for (entity, x) in entities.into_iter().zip([-10.0, 0.0, 10.0]) {
        game.insert(entity, Transform::from_xyz(x, 0.0, 5.0));
    }
    game.insert(entities[1], Visibility::Hidden);
    let picture = game.picture();
    [(-10, GREEN), (0, RED), (10, GREEN)]
        .into_iter()
        .for_each(|(x, rgb)| picture.expect(x, -2, rgb));
}

#[test]
fn an_overlay_shows_only_the_effects_of_its_own_layers() {
    let mut game = Game::new();
    let world_camera = game.camera_3d();
    game.insert(world_camera, Transform::from_xyz(8.0, 0.0, 50.0));
    let overlay = Camera { order: 1, clear_color: ClearColorConfig::None, ..default() };
    let overlay = (Camera2d, overlay, game.exact(), RenderLayers::from_layers(&[0, 1]));
    game.spawn(overlay);
    game.play(&square(2.0, "colour: (1, 0, 0)", PLAIN), ());
    game.play(
        &square(2.0, "colour: (0, 1, 0)", PLAIN),
        (RenderLayers::layer(1), Transform::from_xyz(0.0, 8.0, 0.0)),
    );
    let picture = game.picture();
    picture.expect(-8, 0, RED);
    picture.expect(0, 8, GREEN);
    assert_eq!(picture.lit().len(), 8);
}

#[test]
fn a_one_shot_waits_for_the_shaders_of_a_new_camera() {
    let mut game = Game::new();
    let flash = game.effect(&square(2.0, "", PLAIN).replace("9999", "0.1"));
    game.until("the effect is built", |game| game.stats().effects == 1);
    game.camera_3d();
    let entity = game.spawn(flash);
    game.wait_for_start(entity);
    assert_eq!(game.next_picture().lit().len(), 4);
}
