//! Force fields, colliders and meshes as the app's entities.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};

use crate::support::*;

/// Bursts of particles that live for half a second, and report their deaths and their collisions.
fn probes(template: &str, emitter: &str) -> String {
    format!(
        r#"(version: 2, emitters: [(emission: Rate(0), {emitter})], templates: [(life: 0.5, {template},
            triggers: [(name: "death", when: Death, actions: [Notify]), (name: "strike", when: Collision, actions: [Notify])])])"#
    )
}

fn events_of(game: &mut Game, entity: Entity, burst: Burst, trigger: &str) -> Vec<EffectTriggered> {
    game.run(2);
    game.world_mut().resource_mut::<Seen<EffectTriggered>>().0.clear();
    game.command(entity, |entity| _ = entity.burst(burst));
    game.run(36);
    game.seen::<EffectTriggered>()
        .iter()
        .filter(|event| event.trigger == trigger)
        .cloned()
        .collect()
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not {expected}");
}

#[test]
fn a_field_acts_along_its_entitys_axes_and_within_its_region() {
    let mut game = Game::new();
    let entity = game.play(&probes("speed: 0", ""), ());
    let velocity_at = |game: &mut Game, x: f32| {
        events_of(game, entity, Burst::new(1).at(Vec3::X * x), "death")[0].velocity
    };
    let field =
        ForceField::new(Force::Gravity(Vec3::X * 2.0)).within(Cuboid::from_length(2.0), 0.0);
    let turned = Transform::from_xyz(10.0, 0.0, 0.0)
        .with_rotation(Quat::from_rotation_z(90f32.to_radians()));
    let field = game.spawn((field, turned.with_scale(Vec3::splat(3.0))));
    // A life may end up to one step sooner or later.
    assert_near(velocity_at(&mut game, 12.5), Vec3::Y, 0.04);
    assert_eq!(velocity_at(&mut game, 13.5), Vec3::ZERO);
    game.world_mut().get_mut::<ForceField>(field).unwrap().strength = -1.0;
    game.world_mut().get_mut::<Transform>(field).unwrap().translation = Vec3::ZERO;
    assert_near(velocity_at(&mut game, 0.0), Vec3::NEG_Y, 0.04);
    game.world_mut().despawn(field);
    assert_eq!(velocity_at(&mut game, 0.0), Vec3::ZERO);
}

#[test]
fn particles_strike_colliders_and_the_cameras_depth_where_the_entities_are() {
    let mut game = Game::new();
    let entity = game
        .play(&probes("speed: 20, affectors: [CollideScene(depth: true, restitution: 1)]", ""), ());
    let strikes = |game: &mut Game, direction: Vec3| {
        events_of(game, entity, Burst::new(1).towards(direction), "strike")
    };
    let turned =
        Transform::from_xyz(6.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(90f32.to_radians()));
    let collider = game.spawn((
        ParticleCollider::new(Cuboid::new(9.0, 1.0, 9.0)),
        turned.with_scale(vec3(1.0, 4.0, 1.0)),
    ));
    let strike = &strikes(&mut game, Vec3::X)[0];
    assert_near(strike.position, Vec3::X * 4.0, 1e-3);
    assert_near(strike.normal, Vec3::NEG_X, 1e-3);
    assert_near(strike.velocity, Vec3::X * -10.0, 1e-3);

    // A collider that comes at 6 units a second, spinning, adds that to the speed of the impact and of the rebound.
    game.insert(
        collider,
        (
            ParticleCollider { friction: 0.0, ..ParticleCollider::new(Sphere::new(1.0)) },
            Transform::from_xyz(8.0, 0.0, 0.0),
        ),
    );
    game.add_systems(Update, |mut colliders: Query<&mut Transform, With<ParticleCollider>>| {
        for mut transform in &mut colliders {
            transform.translation.x -= 0.1;
            transform.rotate_x(0.1);
        }
    });
    assert_near(strikes(&mut game, Vec3::X)[0].velocity, Vec3::X * (-6.0 - 0.5 * 26.0), 0.02);
    game.world_mut().despawn(collider);
    assert_eq!(strikes(&mut game, Vec3::X), []);

    game.camera_3d();
    game.unlit(Vec2::splat(20.0), Color::WHITE, Vec3::Z * -3.0);
    game.picture();
    assert_near(strikes(&mut game, Vec3::NEG_Z)[0].position, Vec3::Z * -3.0, 1e-2);
}

#[test]
fn particles_are_born_on_a_mesh_in_its_pose_and_its_colours() {
    let mut game = Game::new();
    let text = probes("speed: 0", "shape: Surface()");
    let texture = game.world_mut().add_asset(pixel(Color::linear_rgb(1.0, 0.0, 1.0)));
    let material = game.world_mut().add_asset(StandardMaterial {
        base_color: Color::linear_rgb(0.5, 1.0, 1.0),
        ..texture.into()
    });
    let mesh = game.world_mut().add_asset(Rectangle::new(2.0, 4.0));
    let body = game.spawn((
        Mesh3d(mesh.clone()),
        MeshMaterial3d::<StandardMaterial>(material),
        Transform::from_xyz(10.0, 0.0, 0.0),
    ));
    let entity = game.play(
        &text,
        (
            EmitFromMesh(body),
            Transform::from_xyz(-5.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(1.0)),
        ),
    );
    let expect_box = |game: &mut Game, min: Vec3, max: Vec3| {
        let deaths = events_of(game, entity, Burst::new(2000), "death");
        assert_near(
            deaths.iter().map(|death| death.position).fold(Vec3::MAX, Vec3::min),
            min,
            0.05,
        );
        assert_near(
            deaths.iter().map(|death| death.position).fold(Vec3::MIN, Vec3::max),
            max,
            0.05,
        );
        assert_near(deaths[0].color.to_linear().to_vec3(), vec3(0.5, 0.0, 1.0), 0.01);
    };
    expect_box(&mut game, vec3(9.0, -2.0, 0.0), vec3(11.0, 2.0, 0.0));

    // The top edge follows a joint that has risen by 3 since it was bound. A skin ignores its own entity's transform.
    let skinned = Mesh::from(Rectangle::new(2.0, 4.0))
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_JOINT_INDEX,
            VertexAttributeValues::Uint16x4(vec![[1, 0, 0, 0], [1, 0, 0, 0], [0; 4], [0; 4]]),
        )
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![[1.0, 0.0, 0.0, 0.0]; 4]);
    let joints = [0.0, 5.0].map(|y| game.spawn(Transform::from_xyz(0.0, y, 7.0))).into();
    let binds = SkinnedMeshInverseBindposes::from(vec![
        Mat4::IDENTITY,
        Mat4::from_translation(Vec3::Y * -2.0),
    ]);
    let (inverse_bindposes, skinned) =
        (game.world_mut().add_asset(binds), game.world_mut().add_asset(skinned));
    game.insert(body, (Mesh3d(skinned), SkinnedMesh { inverse_bindposes, joints }));
    game.until("it starts anew", |game| game.seen::<EffectStarted>().len() == 2);
    expect_box(&mut game, vec3(-1.0, -2.0, 7.0), vec3(1.0, 5.0, 7.0));

    let mut unreadable = Mesh::from(Rectangle::default());
    unreadable.asset_usage = RenderAssetUsages::RENDER_WORLD;
    let unreadable = game.world_mut().add_asset(unreadable);
    let other = game.spawn(Mesh3d(unreadable));
    game.run(3);
    game.insert(entity, EmitFromMesh(other));
    game.until("the mesh is refused", |_| {
        times_logged("needs a mesh with `RenderAssetUsages::MAIN_WORLD`") == 1
    });
}

#[test]
fn particles_outlive_their_mesh_and_its_material() {
    let mut game = Game::new();
    let body = game.unlit(Vec2::ONE, Color::WHITE, Vec3::ZERO);
    let entity = game.play(&probes("speed: 0", "shape: Surface()"), EmitFromMesh(body));
    game.command(entity, |entity| _ = entity.burst(Burst::new(5)));
    game.run(2);
    let flash = game.world_mut().add_asset(StandardMaterial::default());
    game.insert(body, MeshMaterial3d::<StandardMaterial>(flash));
    game.run(5);
    game.world_mut().despawn(body);
    game.run(36);
    assert_eq!((game.seen::<EffectStarted>().len(), game.seen::<EffectTriggered>().len()), (1, 5));

    let effect = game.effect(&probes("speed: 0", "shape: Surface()"));
    let late = game.spawn((effect, EmitFromMesh(body), DespawnWhenFinished));
    game.until("an effect whose source has gone is despawned", |game| {
        game.world().get_entity(late).is_err()
    });
}

#[test]
fn opaque_particles_do_not_strike_their_own_images_nor_a_camera_that_has_gone() {
    let mut game = Game::new();
    let camera = game.camera_3d();
    game.unlit(Vec2::splat(20.0), Color::WHITE, Vec3::Z * -3.0);
    let solid = r#"speed: 10, size: 4, affectors: [CollideScene(depth: true)],
        renderers: [Billboard(material: (texture: "motes:white", blend: Cutout))]"#;
    let entity = game.play(&probes(solid, ""), ());
    game.picture();
    let strikes =
        |game: &mut Game| events_of(game, entity, Burst::new(1).towards(Vec3::NEG_Z), "strike");
    assert_near(strikes(&mut game)[0].position, Vec3::Z * -3.0, 1e-2);
    game.world_mut().despawn(camera);
    assert_eq!(strikes(&mut game), []);
}
