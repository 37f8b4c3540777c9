//! What the stages know of the step that they run in.

use glam::Vec3;

use super::{Surfaces, child_key, rotate, value::Constants};
use crate::compile::Program;
use crate::effect::{Space, Vertex};
use crate::host::{Frame, Obstacle, Seat, Tuning};

/// What the host gives one instance in one round.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inputs<'a> {
    pub seat: Seat,
    /// One for each of the effect's emitters, or none.
    pub tunings: &'a [Tuning],
    pub points: &'a [Vertex],
    pub obstacles: &'a [Obstacle],
    /// The depth texture, and the height map.
    pub surfaces: [Option<&'a Surfaces>; 2],
    /// Whether the round takes no step, and only makes the host's bursts.
    pub bursting: bool,
}

/// One technique's part in the `round`-th step of an update.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub program: &'a Program,
    pub frame: &'a Frame,
    pub round: u32,
    pub inputs: &'a Inputs<'a>,
}

impl<'a> Step<'a> {
    pub(super) fn constants(&self) -> Constants<'a> {
        Constants(&self.program.constants, &self.inputs.seat.parameters)
    }

    /// That of one of the technique's emitters.
    pub fn tuning(&self, emitter: u32) -> Tuning {
        self.inputs
            .tunings
            .get(self.program.emitter_indices[emitter as usize])
            .copied()
            .unwrap_or_default()
    }

    /// The instance as the step ends.
    pub fn pose(&self) -> Frame {
        self.frame.pose_within(self.round, self.frame.length)
    }

    /// For the draws that a unit with this seed makes in it.
    pub fn unit_key(&self, seed: u32) -> u32 {
        child_key(!seed, self.frame.taken.wrapping_add(self.round))
    }

    /// A copy is not started again with its instance's timeline.
    pub fn starts_lap(&self) -> bool {
        self.program.regime.carried == 0 && self.frame.opens_lap(self.round)
    }

    /// A point of the instance, in the space that particles move in.
    pub fn site_of(&self, point: Vec3) -> Vec3 {
        let pose = self.pose();
        match self.program.space {
            Space::Local => point,
            Space::World => pose.point_to_world(point),
            Space::WorldUnscaled => pose.translation + rotate(pose.rotation, point),
        }
    }
}
