//! A skinned mesh that sheds glitter.

use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use bevy_motes::prelude::*;

const HEIGHT: f32 = 2.0;

/// The joint that bends the upper half.
#[derive(Component)]
struct Tip;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, sway);
}

fn spawn(
    mut commands: Commands,
    asset_server: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut binds: ResMut<Assets<SkinnedMeshInverseBindposes>>,
) {
    let root = commands.spawn(Transform::from_xyz(3.3, 0.0, 1.0)).id();
    let tip =
        commands.spawn((Tip, Transform::from_xyz(0.0, HEIGHT / 3.0, 0.0), ChildOf(root))).id();
    let inverse_bindposes =
        binds.add(vec![Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y * HEIGHT / 3.0)]);
    commands.entity(root).insert((
        Mesh3d(meshes.add(mesh())),
        MeshMaterial3d(materials.add(Color::srgb(0.7, 0.2, 0.8))),
        SkinnedMesh { inverse_bindposes, joints: vec![root, tip] },
        ParticleEffect(asset_server.load("glitter.ron")),
        EmitFromMesh(root),
        EffectParameters::default().with("glow", Color::linear_rgb(6.0, 6.0, 6.0)),
    ));
}

fn mesh() -> Mesh {
    let mesh = Cylinder::new(0.12, HEIGHT)
        .mesh()
        .segments(12)
        .build()
        .translated_by(Vec3::Y * HEIGHT / 2.0);
    let positions = mesh
        .attribute(Mesh::ATTRIBUTE_POSITION)
        .and_then(VertexAttributeValues::as_float3)
        .unwrap_or_default();
    let weights: Vec<_> =
        positions.iter().map(|[_, y, _]| [1.0 - y / HEIGHT, y / HEIGHT, 0.0, 0.0]).collect();
    let joints = VertexAttributeValues::Uint16x4(vec![[0, 1, 0, 0]; weights.len()]);
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, joints)
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights)
}

fn sway(mut tip: Single<&mut Transform, With<Tip>>, time: Res<Time>) {
    tip.rotation = Quat::from_rotation_z(0.7 * (1.3 * time.elapsed_secs()).sin());
}
