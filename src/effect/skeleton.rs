//! The nodes that move a mesh, and their animations.

use glam::{Mat4, Quat, Vec4};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Skeleton {
    /// A node comes after its parent.
    pub nodes: Vec<SkeletonNode>,
    /// Each joint's node, and its inverse bind matrix.
    pub joints: Vec<(usize, Mat4)>,
    pub clips: Vec<Clip>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct SkeletonNode {
    pub parent: Option<usize>,
    /// The node's translation, rotation and scale at rest, or else its whole matrix.
    pub parts: [Vec4; 3],
    pub matrix: Option<Mat4>,
}

/// One animation.
#[derive(Clone, PartialEq)]
pub(crate) struct Clip {
    pub name: String,
    pub channels: Vec<Channel>,
}

/// The keys of one of a node's [`parts`](SkeletonNode::parts).
#[derive(Clone, PartialEq)]
pub(crate) struct Channel {
    pub node: usize,
    pub part: usize,
    pub interpolation: Interpolation,
    /// Seconds. There is at least one.
    pub times: Vec<f32>,
    /// One for each time. A cubic channel has three: the tangent before, the value and the tangent after.
    pub values: Vec<Vec4>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    Cubic,
}

impl Channel {
    /// The index of the rotation among a node's parts.
    pub const ROTATION: usize = 1;

    fn at(&self, seconds: f32) -> Vec4 {
        let earlier = self.times.partition_point(|time| *time <= seconds).saturating_sub(1);
        let later = (earlier + 1).min(self.times.len() - 1);
        let span = self.times[later] - self.times[earlier];
        let t =
            if span > 0.0 { ((seconds - self.times[earlier]) / span).clamp(0.0, 1.0) } else { 0.0 };
        match self.interpolation {
            Interpolation::Step => self.values[earlier],
            Interpolation::Linear if self.part == Self::ROTATION => {
                unit_quat(self.values[earlier]).slerp(unit_quat(self.values[later]), t).into()
            }
            Interpolation::Linear => self.values[earlier].lerp(self.values[later], t),
            Interpolation::Cubic => {
                let [from, leaving, arriving, to] =
                    [3 * earlier + 1, 3 * earlier + 2, 3 * later, 3 * later + 1]
                        .map(|nth| self.values[nth]);
                from.lerp(to, t * t * (3.0 - 2.0 * t))
                    + (leaving * (1.0 - t) - arriving * t) * (span * t * (1.0 - t))
            }
        }
    }
}

fn unit_quat(numbers: Vec4) -> Quat {
    Quat::from_vec4(numbers.normalize_or(Vec4::W))
}

impl Clip {
    /// The time of the last key, in seconds.
    pub fn duration(&self) -> f32 {
        self.channels.iter().flat_map(|channel| channel.times.last().copied()).fold(0.0, f32::max)
    }
}

impl Skeleton {
    /// Each joint's matrix, from the bind pose to the mesh's space, at `seconds` into a clip.
    pub fn pose(&self, clip: &Clip, seconds: f32) -> Vec<Mat4> {
        let mut parts: Vec<_> = self.nodes.iter().map(|node| node.parts).collect();
        clip.channels
            .iter()
            .for_each(|channel| parts[channel.node][channel.part] = channel.at(seconds));
        let mut placed: Vec<Mat4> = Vec::new();
        for (node, [translation, rotation, scale]) in self.nodes.iter().zip(parts) {
            let compose = || {
                Mat4::from_scale_rotation_translation(
                    scale.truncate(),
                    unit_quat(rotation),
                    translation.truncate(),
                )
            };
            placed.push(
                node.parent.map_or(Mat4::IDENTITY, |parent| placed[parent])
                    * node.matrix.unwrap_or_else(compose),
            );
        }
        self.joints.iter().map(|&(node, inverse_bind)| placed[node] * inverse_bind).collect()
    }
}
