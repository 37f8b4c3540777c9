//! The joint matrices that the host gives an instance.

use std::sync::Arc;

use glam::{Mat4, Vec4};

use super::InstanceState;
use crate::abi::InstanceData;
use crate::ops::shapes::surface::joint_rows;

#[derive(Clone)]
pub(super) struct SkeletonPose {
    /// The pose that the next update reaches.
    pub target: Arc<[Mat4]>,
    /// The poses of the update before the last, and of the last.
    shown: [Arc<[Mat4]>; 2],
}

impl SkeletonPose {
    pub fn at_rest(pose: Arc<[Mat4]>) -> Self {
        Self { shown: [pose.clone(), pose.clone()], target: pose }
    }
}

impl InstanceState {
    /// Moves on to the host's latest pose, in an update of `dt` seconds.
    pub(super) fn advance_pose(&mut self, data: &mut InstanceData, dt: f32) {
        let Some(pose) = &mut self.pose else { return };
        let seconds = dt * self.time_scale * self.effect.time_scale;
        let before = if seconds > 0.0 { &pose.shown[1] } else { &pose.target };
        pose.shown = [before.clone(), pose.target.clone()];
        data.pose_rate = seconds.max(1e-6).recip();
    }

    /// For each joint that the effect needs, its rows of the pose before the last and then those of the last. There are
    /// none if the host has given no pose.
    pub(crate) fn pose_rows(&self) -> Vec<Vec4> {
        let rows = |pose: &SkeletonPose| {
            // An effect that has replaced another may need more joints than the host has given so far.
            let joint = |index: usize| {
                pose.shown
                    .each_ref()
                    .map(|pose| joint_rows(pose.get(index).unwrap_or(&Mat4::IDENTITY)))
            };
            (0..self.effect.host_joints).flat_map(joint).flatten().collect()
        };
        self.pose.as_ref().map_or_else(Vec::new, rows)
    }
}
