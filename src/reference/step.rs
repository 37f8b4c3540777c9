//! What the stages know of the step that they run in.

use glam::Vec3;

use super::CollisionMapData;
use super::value::Constants;
use crate::abi::{EmitterOverrides, GpuCollider, InstanceData, InstanceFrame};
use crate::compile::CompiledTemplate;
use crate::effect::{Space, Vertex};
use crate::math::{child_key, rotate};

/// What the host gives one instance in one round.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inputs<'a> {
    pub seat: InstanceData,
    /// One for each of the effect's emitters, or none.
    pub overrides: &'a [EmitterOverrides],
    pub points: &'a [Vertex],
    pub colliders: &'a [GpuCollider],
    /// The depth texture, and the height map.
    pub surfaces: [Option<&'a CollisionMapData>; 2],
    /// Whether the round takes no step, and only makes the host's bursts.
    pub bursting: bool,
}

/// One template's part in the `round`-th step of an update.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub template: &'a CompiledTemplate,
    pub frame: &'a InstanceFrame,
    pub round: u32,
    pub inputs: &'a Inputs<'a>,
}

impl<'a> Step<'a> {
    pub(super) fn constants(&self) -> Constants<'a> {
        Constants(&self.template.constants, &self.inputs.seat.parameters)
    }

    /// That of one of the template's emitters.
    pub fn overrides(&self, emitter: u32) -> EmitterOverrides {
        self.inputs
            .overrides
            .get(self.template.emitter_indices[emitter as usize])
            .copied()
            .unwrap_or_default()
    }

    /// The instance as the step ends.
    pub fn pose(&self) -> InstanceFrame {
        self.frame.pose_within(self.round, self.frame.length)
    }

    /// For the draws that a unit with this seed makes in it.
    pub fn unit_key(&self, seed: u32) -> u32 {
        child_key(!seed, self.frame.taken.wrapping_add(self.round))
    }

    /// A copy is not started again with its instance's timeline.
    pub fn starts_lap(&self) -> bool {
        self.template.config.carried == 0 && self.frame.starts_loop(self.round)
    }

    /// A point of the instance, in the space that particles move in.
    pub fn site_of(&self, point: Vec3) -> Vec3 {
        let pose = self.pose();
        match self.template.space {
            Space::Local => point,
            Space::World => pose.point_to_world(point),
            Space::WorldUnscaled => pose.translation + rotate(pose.rotation, point),
        }
    }
}
