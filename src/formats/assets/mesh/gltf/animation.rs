//! Reads a glTF file's nodes and animations as a skeleton.

use std::collections::HashMap;

use glam::{Mat4, Vec3, Vec4};
use gltf::json::{Index, Node, Value};

use super::document::GltfDocument;
use crate::effect::{Channel, Clip, Interpolation, Skeleton, SkeletonNode};
use crate::limits;

/// A skeleton that is being given its joints: first those of each skin, and then one for each mesh that has no skin.
pub(super) struct Rig {
    pub skeleton: Skeleton,
    /// The skeleton's index for each of the file's nodes.
    indices: HashMap<usize, usize>,
    /// The first joint of each skin.
    skins: Vec<u16>,
}

impl Rig {
    /// `order` has the file's nodes, with parents before children.
    pub fn new(document: &GltfDocument, order: &[usize]) -> Result<Self, String> {
        let (skeleton, indices) = skeleton(document, order)?;
        let mut rig = Self { skeleton, indices, skins: Vec::new() };
        for skin in &document.json.skins {
            rig.skins.push(rig.skeleton.joints.len() as u16);
            let unbind =
                skin.inverse_bind_matrices.map(|index| document.accessor(index)).transpose()?;
            for (nth, node) in skin.joints.iter().enumerate() {
                let unbind = unbind.as_ref().map(|all| all.floats(nth)).transpose()?;
                rig.add_joint(
                    node.value(),
                    unbind.as_ref().map_or(Mat4::IDENTITY, Mat4::from_cols_array),
                )?;
            }
        }
        Ok(rig)
    }

    fn add_joint(&mut self, node: usize, inverse_bind: Mat4) -> Result<u16, String> {
        let joints = &mut self.skeleton.joints;
        if joints.len() == limits::JOINTS {
            return Err(format!("it has more than the limit of {} joints", limits::JOINTS));
        }
        joints.push((*self.indices.get(&node).ok_or("a skin lacks a joint")?, inverse_bind));
        Ok(joints.len() as u16 - 1)
    }

    /// The first joint of a node's skin, or else a new joint for one `instance` of its mesh.
    pub fn first_joint(
        &mut self,
        index: usize,
        node: &Node,
        instance: Mat4,
    ) -> Result<u16, String> {
        match node.skin.and_then(|skin| self.skins.get(skin.value())) {
            Some(first) => Ok(*first),
            None => self.add_joint(index, instance),
        }
    }
}

/// Returns a skeleton with no joints, and its index for each of the file's nodes.
fn skeleton(
    document: &GltfDocument,
    order: &[usize],
) -> Result<(Skeleton, HashMap<usize, usize>), String> {
    let nodes = &document.json.nodes;
    let indices: HashMap<_, _> = order.iter().copied().zip(0..).collect();
    let children = |&index: &usize| {
        nodes[index].children.iter().flatten().map(move |child| (child.value(), index))
    };
    let parents: HashMap<_, _> = order.iter().flat_map(children).collect();
    let node = |index: &usize| {
        let node = &nodes[*index];
        let [translation, scale] =
            [node.translation.unwrap_or_default(), node.scale.unwrap_or([1.0; 3])]
                .map(|v| Vec3::from(v).extend(0.0));
        SkeletonNode {
            parent: parents.get(index).map(|parent| indices[parent]),
            parts: [
                translation,
                node.rotation.map_or(Vec4::W, |rotation| rotation.0.into()),
                scale,
            ],
            matrix: node.matrix.as_ref().map(Mat4::from_cols_array),
        }
    };
    let clip = |(nth, animation): (usize, &Value)| {
        let channels = animation["channels"].as_array().into_iter().flatten();
        let channels = channels
            .filter_map(|channel| read_channel(document, animation, channel, &indices).transpose());
        let channels =
            channels.collect::<Result<_, _>>().map_err(|why| format!("animation {nth}: {why}"))?;
        Ok(Clip {
            name: animation["name"].as_str().map_or(nth.to_string(), str::to_owned),
            channels,
        })
    };
    let clips =
        document.json.animations.iter().enumerate().map(clip).collect::<Result<_, String>>()?;
    Ok((Skeleton { nodes: order.iter().map(node).collect(), joints: Vec::new(), clips }, indices))
}

/// Returns `None` for a channel that moves no node.
fn read_channel(
    document: &GltfDocument,
    animation: &Value,
    channel: &Value,
    indices: &HashMap<usize, usize>,
) -> Result<Option<Channel>, String> {
    let index = |value: &Value| value.as_f64().map(|index| index as usize);
    let part = ["translation", "rotation", "scale"]
        .iter()
        .position(|path| channel["target"]["path"] == *path);
    let node = index(&channel["target"]["node"]).and_then(|node| indices.get(&node).copied());
    let Some((node, part)) = node.zip(part) else { return Ok(None) };
    let sampler =
        &animation["samplers"][index(&channel["sampler"]).ok_or("a channel has no sampler")?];
    let accessor = |name: &str| {
        index(&sampler[name])
            .map(|index| Index::new(index as u32))
            .ok_or("a sampler lacks an accessor")
    };
    let (interpolation, each) = match sampler["interpolation"].as_str() {
        Some("STEP") => (Interpolation::Step, 1),
        Some("CUBICSPLINE") => (Interpolation::Cubic, 3),
        _ => (Interpolation::Linear, 1),
    };
    let input = document.accessor::<1>(accessor("input")?)?;
    let times: Vec<_> = (0..input.count)
        .map(|nth| input.floats(nth).map(|[time]| time))
        .collect::<Result<_, _>>()?;
    if times.is_empty() || !times.is_sorted() || !times.iter().all(|time| time.is_finite()) {
        return Err("a channel's times are missing or out of order".into());
    }
    let values = document.vectors(accessor("output")?, 0.0)?;
    let values = (0..times.len() * each).map(values).collect::<Result<_, _>>()?;
    Ok(Some(Channel { node, part, interpolation, times, values }))
}
