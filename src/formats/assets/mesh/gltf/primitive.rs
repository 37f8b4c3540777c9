//! Reads the primitives of a glTF mesh. A vertex is morphed first, and then skinned or moved with its node.

use std::collections::HashMap;

use glam::{Affine2, Mat3, Mat4, Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::{self, validation::Checked::Valid};

use super::document::{GltfAccessor, GltfDocument};
use super::material::{BaseTextures, metallic_roughness, texture_transform};
use crate::effect::Vertex;
use crate::formats::assets::mesh::builder::{MeshBuilder, Topology};

/// How one node shows a mesh.
pub(super) struct MeshPose<'a> {
    /// The node's global transform, which glTF ignores for a skinned mesh.
    pub to_scene: Mat4,
    /// The weights of the morph targets.
    pub weights: &'a [f32],
    pub skin: Option<&'a PosedSkin>,
    /// If the mesh can move: the first joint of its skin, or else its node's own joint.
    pub first_joint: Option<u16>,
}

/// For each joint, the transform from the mesh's space to the scene's.
pub(super) struct PosedSkin(Vec<Mat4>);

impl PosedSkin {
    /// `placed` has each node's global transform.
    pub fn new(
        document: &GltfDocument,
        skin: &json::Skin,
        placed: &HashMap<usize, Mat4>,
    ) -> Result<Self, String> {
        document.spend(skin.joints.len() * size_of::<Mat4>())?;
        let unbind =
            skin.inverse_bind_matrices.map(|index| document.accessor(index)).transpose()?;
        let joint = |(nth, node): (usize, &json::Index<json::Node>)| {
            let to_scene = *placed.get(&node.value()).ok_or("a skin lacks a joint")?;
            let unbind = unbind.as_ref().map(|all| all.floats(nth)).transpose()?;
            Ok(unbind.map_or(to_scene, |unbind| to_scene * Mat4::from_cols_array(&unbind)))
        };
        skin.joints.iter().enumerate().map(joint).collect::<Result<_, String>>().map(Self)
    }
}

pub(super) fn add_all(
    mesh: &mut MeshBuilder,
    document: &GltfDocument,
    geometry: &json::Mesh,
    pose: &MeshPose,
    textures: &mut Option<BaseTextures>,
) -> Result<(), String> {
    geometry
        .primitives
        .iter()
        .try_for_each(|primitive| add(mesh, document, primitive, pose, textures))
}

fn add(
    mesh: &mut MeshBuilder,
    document: &GltfDocument,
    primitive: &Primitive,
    pose: &MeshPose,
    textures: &mut Option<BaseTextures>,
) -> Result<(), String> {
    document.spend(64 + pose.weights.len())?;
    let topology = match primitive.mode {
        Valid(Mode::Triangles) => Topology::List,
        Valid(Mode::TriangleStrip) => Topology::Strip,
        Valid(Mode::TriangleFan) => Topology::Fan,
        Valid(_) => return Ok(()),
        _ => return Err("a primitive has an unknown mode".into()),
    };
    let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
    // glTF asks readers to skip a primitive that has no positions.
    let Some(positions) = attribute(Semantic::Positions) else { return Ok(()) };
    let mut positions = vec![(1.0, document.accessor(positions)?)];
    let mut normals = Vec::new();
    if let Some(index) = attribute(Semantic::Normals) {
        normals.push((1.0, document.accessor(index)?));
    }
    let targets = primitive.targets.iter().flatten().zip(pose.weights);
    for (target, &weight) in targets.filter(|(_, weight)| **weight != 0.0) {
        for (terms, index) in [(&mut positions, target.positions), (&mut normals, target.normals)] {
            if let Some(index) = index.filter(|_| !terms.is_empty()) {
                terms.push((weight, document.accessor(index)?));
            }
        }
    }
    let base =
        textures.as_mut().map(|textures| textures.base_colour(document, primitive)).transpose()?;
    let (set, uv_transform) = base
        .as_ref()
        .map_or((0, dequantisation(document, primitive)), |base| (base.set, base.transform));
    let uvs =
        attribute(Semantic::TexCoords(set)).map(|index| document.accessor(index)).transpose()?;
    let colours = attribute(Semantic::Colors(0))
        .filter(|_| base.is_some())
        .map(|index| document.vectors(index, 1.0))
        .transpose()?;

    let sets = (0..).map_while(|set| {
        pose.skin.and(attribute(Semantic::Joints(set)).zip(attribute(Semantic::Weights(set))))
    });
    let sets = sets.map(|(joints, weights)| {
        Ok((document.accessor::<4>(joints)?, document.accessor::<4>(weights)?))
    });
    let sets: Vec<_> = sets.collect::<Result<_, String>>()?;
    let influences = |index: usize| {
        let mut influences = Vec::new();
        for (joints, weights) in &sets {
            influences.extend(
                joints
                    .integers(index)?
                    .into_iter()
                    .zip(weights.floats(index)?)
                    .filter(|(_, weight)| *weight != 0.0),
            );
        }
        Ok::<_, String>(influences)
    };
    let to_scene = |index: usize| {
        let (mut sum, mut total) = (Mat4::ZERO, 0.0);
        for (joint, weight) in influences(index)? {
            sum += *pose
                .skin
                .and_then(|skin| skin.0.get(joint as usize))
                .ok_or("a skin lacks a joint")?
                * weight;
            total += weight;
        }
        Ok::<_, String>(if total > 0.0 { sum / total } else { pose.to_scene })
    };

    let mut triangles = match primitive.indices.map(|at| document.accessor(at)).transpose()? {
        Some(all) => topology.triangles(all.count, |nth| all.integers(nth).map(|[at]| at))?,
        None => topology.triangles(positions[0].1.count, |nth| Ok(nth as u32))?,
    };
    for triangle in &mut triangles {
        if to_scene(triangle[0] as usize)?.determinant() < 0.0 {
            triangle.reverse();
        }
    }
    mesh.add(&triangles, |index| {
        let to_scene = to_scene(index)?;
        let (position, normal) = (morphed(&positions, index)?, morphed(&normals, index)?);
        let uv = uvs.as_ref().map_or(Ok([0.0; 2]), |uvs| uvs.floats(index))?;
        let turned = Mat3::from_mat4(to_scene).inverse().transpose() * normal;
        let mut vertex = Vertex::new(
            to_scene.transform_point3(position),
            turned.normalize_or_zero(),
            uv_transform.transform_point2(uv.into()),
        );
        if let Some(base) = &base {
            vertex.colour =
                base.factor * colours.as_ref().map_or(Ok(Vec4::ONE), |colour| colour(index))?;
            vertex.texture = base.texture;
        }
        if let Some(first_joint) = pose.first_joint {
            let influences = if pose.skin.is_some() { influences(index)? } else { vec![(0, 1.0)] };
            bind(&mut vertex, first_joint, influences, [position, normal]);
        }
        Ok(vertex)
    })
}

/// Gives a vertex its four greatest influences, and its position and normal in the bind pose.
fn bind(
    vertex: &mut Vertex,
    first_joint: u16,
    mut influences: Vec<(u32, f32)>,
    in_bind_pose: [Vec3; 2],
) {
    influences.sort_by(|a, b| b.1.total_cmp(&a.1));
    influences.truncate(4);
    let total: f32 = influences.iter().map(|(_, weight)| weight).sum();
    if total > 0.0 {
        for (nth, (joint, weight)) in influences.into_iter().enumerate() {
            (vertex.joints[nth], vertex.weights[nth]) =
                (first_joint + joint as u16, weight / total);
        }
        vertex.bind = Some(in_bind_pose);
    }
}

/// The weighted sum of an attribute and its morph targets.
fn morphed(terms: &[(f32, GltfAccessor<3>)], index: usize) -> Result<Vec3, String> {
    terms.iter().map(|(weight, all)| Ok(Vec3::from(all.floats(index)?) * *weight)).sum()
}

/// A quantised file keeps the range of its texture coordinates in its materials.
fn dequantisation(document: &GltfDocument, primitive: &Primitive) -> Affine2 {
    match document.json.extensions_required.iter().any(|name| name == "KHR_mesh_quantization") {
        true => texture_transform(&metallic_roughness(document, primitive)["baseColorTexture"]),
        false => Affine2::IDENTITY,
    }
}
