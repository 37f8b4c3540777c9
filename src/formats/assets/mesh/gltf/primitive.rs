//! Reads the primitives of a glTF mesh. A vertex is morphed first, and then skinned or moved with its node.

use std::collections::HashMap;

use glam::{Affine2, Mat3, Mat4, Vec2, Vec3, vec2};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::{self, validation::Checked::Valid};

use super::document::{GltfAccessor, GltfDocument};
use crate::effect::Vertex;
use crate::formats::assets::mesh::builder::{MeshBuilder, Topology};

/// How one node shows a mesh.
pub(super) struct MeshPose<'a> {
    /// The node's global transform, which glTF ignores for a skinned mesh.
    pub to_scene: Mat4,
    /// The weights of the morph targets.
    pub weights: &'a [f32],
    pub skin: Option<&'a PosedSkin>,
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
) -> Result<(), String> {
    geometry.primitives.iter().try_for_each(|primitive| add(mesh, document, primitive, pose))
}

fn add(
    mesh: &mut MeshBuilder,
    document: &GltfDocument,
    primitive: &Primitive,
    pose: &MeshPose,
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
    let uvs =
        attribute(Semantic::TexCoords(0)).map(|index| document.accessor(index)).transpose()?;
    let dequantise = uv_transform(document, primitive);

    let sets = (0..).map_while(|set| {
        pose.skin.and(attribute(Semantic::Joints(set)).zip(attribute(Semantic::Weights(set))))
    });
    let sets = sets.map(|(joints, weights)| {
        Ok((document.accessor::<4>(joints)?, document.accessor::<4>(weights)?))
    });
    let sets: Vec<_> = sets.collect::<Result<_, String>>()?;
    let to_scene = |index: usize| {
        let (mut sum, mut total) = (Mat4::ZERO, 0.0);
        for (joints, weights) in &sets {
            let influences = joints.integers(index)?.into_iter().zip(weights.floats(index)?);
            for (joint, weight) in influences.filter(|(_, weight)| *weight != 0.0) {
                let joint = pose.skin.and_then(|skin| skin.0.get(joint as usize));
                sum += *joint.ok_or("a skin lacks a joint")? * weight;
                total += weight;
            }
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
        let normal = Mat3::from_mat4(to_scene).inverse().transpose() * morphed(&normals, index)?;
        let uv = uvs.as_ref().map_or(Ok([0.0; 2]), |uvs| uvs.floats(index))?;
        Ok(Vertex::new(
            to_scene.transform_point3(morphed(&positions, index)?),
            normal.normalize_or_zero(),
            dequantise.transform_point2(uv.into()),
        ))
    })
}

/// The weighted sum of an attribute and its morph targets.
fn morphed(terms: &[(f32, GltfAccessor<3>)], index: usize) -> Result<Vec3, String> {
    terms.iter().map(|(weight, all)| Ok(Vec3::from(all.floats(index)?) * *weight)).sum()
}

/// A quantised file keeps the range of its texture coordinates in its materials.
fn uv_transform(document: &GltfDocument, primitive: &Primitive) -> Affine2 {
    let json = &document.json;
    let quantised = json.extensions_required.iter().any(|name| name == "KHR_mesh_quantization");
    let material = primitive.material.and_then(|index| json.materials.get(index.value()));
    let Some(material) = material.filter(|_| quantised) else { return Affine2::IDENTITY };
    let texture = &material["pbrMetallicRoughness"]["baseColorTexture"];
    let pair = |name: &str| {
        let pair = &texture["extensions"]["KHR_texture_transform"][name];
        Some(vec2(pair[0].as_f64()? as f32, pair[1].as_f64()? as f32))
    };
    let (scale, offset) = (pair("scale").unwrap_or(Vec2::ONE), pair("offset").unwrap_or_default());
    Affine2::from_scale_angle_translation(scale, 0.0, offset)
}
