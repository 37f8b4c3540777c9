//! Reads the default scene of a glTF file, in its default pose, and what can move it.

mod animation;
mod document;
mod material;
mod primitive;

use std::collections::{HashMap, VecDeque};

use glam::{Mat4, Quat};
use gltf::json::{self, Index, Value};

use super::MeshDetail;
use super::ReadSibling;
use super::builder::MeshBuilder;
use animation::Rig;
use document::{GltfDocument, item};
use material::BaseTextures;
use primitive::{MeshPose, PosedSkin};

pub(super) fn read(
    bytes: &[u8],
    detail: MeshDetail,
    sibling: ReadSibling,
) -> Result<MeshBuilder, String> {
    let document = GltfDocument::parse(bytes, sibling)?;
    let json = &document.json;
    let mut required = json.extensions_required.iter();
    if let Some(name) = required.find(|name| name.contains("draco") || name.contains("meshopt")) {
        return Err(format!("it is compressed with {name:.40}; export it without compression"));
    }

    // Joints need not be in the scene, so every tree of nodes is placed.
    let mut is_root = vec![true; json.nodes.len()];
    for &child in json.nodes.iter().flat_map(|node| &node.children).flatten() {
        item(&json.nodes, child)?;
        is_root[child.value()] = false;
    }
    let roots = (0..json.nodes.len()).filter(|&index| is_root[index]);
    let roots: Vec<_> = roots.map(|index| Index::new(index as u32)).collect();
    let walked = walk(&json.nodes, &roots, |_| true)?;
    let placed: HashMap<_, _> = walked.iter().copied().collect();
    let mut textures = (detail == MeshDetail::Full).then(BaseTextures::default);
    let can_move =
        detail == MeshDetail::Full && !(json.skins.is_empty() && json.animations.is_empty());
    let mut rig = can_move
        .then(|| Rig::new(&document, &Vec::from_iter(walked.iter().map(|(index, _)| *index))))
        .transpose()?;

    let (mut mesh, scene) = (MeshBuilder::default(), json.scenes.get(json.scene));
    let is_visible = |node: &json::Node| extension(node, "KHR_node_visibility")["visible"] != false;
    for (index, to_scene) in walk(&json.nodes, scene.map_or(&roots, |s| &s.nodes), is_visible)? {
        let node = &json.nodes[index];
        let Some(geometry) = node.mesh else { continue };
        let geometry = item(&json.meshes, geometry)?;
        let skin =
            node.skin.map(|skin| PosedSkin::new(&document, item(&json.skins, skin)?, &placed));
        let skin = skin.transpose()?;
        let weights = node.weights.as_deref().or(geometry.weights.as_deref()).unwrap_or_default();
        for instance in instances(&document, node)? {
            let first_joint =
                rig.as_mut().map(|rig| rig.first_joint(index, node, instance)).transpose()?;
            let pose = MeshPose {
                to_scene: to_scene * instance,
                weights,
                skin: skin.as_ref(),
                first_joint,
            };
            primitive::add_all(&mut mesh, &document, geometry, &pose, &mut textures)?;
        }
    }
    // A file with no nodes is a library of meshes.
    for geometry in json.meshes.iter().filter(|_| json.nodes.is_empty()) {
        let weights = geometry.weights.as_deref().unwrap_or_default();
        let pose = MeshPose { to_scene: Mat4::IDENTITY, weights, skin: None, first_joint: None };
        primitive::add_all(&mut mesh, &document, geometry, &pose, &mut textures)?;
    }
    (mesh.textures, mesh.skeleton) =
        (textures.unwrap_or_default().images, rig.map(|rig| rig.skeleton).unwrap_or_default());
    Ok(mesh)
}

/// The index and the global transform of each node under `roots`, breadth first. A node that is not `wanted` is left
/// out, with its children.
fn walk(
    nodes: &[json::Node],
    roots: &[Index<json::Node>],
    wanted: impl Fn(&json::Node) -> bool,
) -> Result<Vec<(usize, Mat4)>, String> {
    let mut waiting: VecDeque<_> = roots.iter().map(|&root| (root, Mat4::IDENTITY)).collect();
    let (mut found, mut seen) = (Vec::new(), vec![false; nodes.len()]);
    while let Some((index, parent)) = waiting.pop_front() {
        let node = item(nodes, index)?;
        if std::mem::replace(&mut seen[index.value()], true) {
            return Err("its nodes do not form a tree".into());
        } else if wanted(node) {
            let local = node.matrix.as_ref().map(Mat4::from_cols_array).unwrap_or_else(|| {
                compose(node.translation, node.rotation.map(|rotation| rotation.0), node.scale)
            });
            found.push((index.value(), parent * local));
            waiting.extend(node.children.iter().flatten().map(|&child| (child, parent * local)));
        }
    }
    Ok(found)
}

fn compose(
    translation: Option<[f32; 3]>,
    rotation: Option<[f32; 4]>,
    scale: Option<[f32; 3]>,
) -> Mat4 {
    Mat4::from_scale_rotation_translation(
        scale.unwrap_or([1.0; 3]).into(),
        rotation.map_or(Quat::IDENTITY, Quat::from_array),
        translation.unwrap_or_default().into(),
    )
}

/// A node's settings for an extension, which are null if it has none.
fn extension<'a>(node: &'a json::Node, name: &str) -> &'a Value {
    node.extensions.as_ref().and_then(|all| all.others.get(name)).unwrap_or(&Value::Null)
}

/// The transform of each copy of a node's mesh, within the node.
fn instances(document: &GltfDocument, node: &json::Node) -> Result<Vec<Mat4>, String> {
    let attributes = &extension(node, "EXT_mesh_gpu_instancing")["attributes"];
    let index = |name: &str| attributes[name].as_u64().map(|index| Index::new(index as u32));
    let translations = index("TRANSLATION").map(|index| document.accessor(index)).transpose()?;
    let rotations = index("ROTATION").map(|index| document.accessor(index)).transpose()?;
    let scales = index("SCALE").map(|index| document.accessor(index)).transpose()?;
    let count = translations.as_ref().or(scales.as_ref()).map(|all| all.count);
    let count = count.or(rotations.as_ref().map(|all| all.count)).unwrap_or(1);
    document.spend(count.saturating_mul(256))?;
    let instance = |nth| {
        Ok(compose(
            translations.as_ref().map(|all| all.floats(nth)).transpose()?,
            rotations.as_ref().map(|all| all.floats(nth)).transpose()?,
            scales.as_ref().map(|all| all.floats(nth)).transpose()?,
        ))
    };
    (0..count).map(instance).collect()
}
