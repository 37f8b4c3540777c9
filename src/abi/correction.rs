//! How particles must move, outside any step, because of how the host has moved their instance.
//! Twin: `shaders/abi/correction.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::{InstanceFrame, gpu_struct};
use crate::math::same_hemisphere;

gpu_struct! {
    /// A position and a rotation in simulation space.
    #[derive(Default, PartialEq, Pod, Zeroable)]
    struct Pose {
        rotation: Quat,
        translation: Vec3,
        padding: u32,
    }
}

gpu_struct! {
    /// What comes before an instance's steps in one update. Ages are in seconds, as of the end of the last step.
    #[derive(Default, Pod, Zeroable)]
    struct Correction {
        /// Where the last steps took the instance to stay, although it was on its way to its latest transform.
        assumed: Pose,
        /// The particles that follow the instance move from the first pose to the second.
        followed: [Pose; 2],
        /// This is added to every position, because the origin of simulation space has moved.
        shift: Vec3,
        /// The bits [`Correction::MOVES_ALL`], [`Correction::MOVES_NEWBORNS`], [`Correction::MOVES_FOLLOWERS`]
        /// and [`Correction::JUMPED`].
        kinds: u32,
        /// The age of a particle that was born just as the instance left `assumed`.
        departure_age: f32,
        /// How long the instance took from there, or 0 if it jumped.
        duration: f32,
        /// How far it had come by the end of the last step. `Distance` emitters have yet to emit along that stretch.
        travelled: f32,
        padding: u32,
    }
}

impl Correction {
    pub const MOVES_ALL: u32 = 1;
    pub const MOVES_NEWBORNS: u32 = 2;
    pub const MOVES_FOLLOWERS: u32 = 4;
    /// The instance has jumped, so the followers have not passed through the places between.
    pub const JUMPED: u32 = 8;

    /// The share of the way from `assumed` that the instance had come when a particle of this age was born.
    pub fn share_at(&self, age: f32) -> f32 {
        ((self.departure_age - age) / self.duration.max(1e-20)).clamp(0.0, 1.0)
    }

    /// The pose `share` of the way from `assumed` to the instance's latest transform.
    pub fn pose_at(&self, frame: &InstanceFrame, share: f32) -> Pose {
        let Pose { rotation, translation, .. } = self.assumed;
        let latest = same_hemisphere(frame.rotation, rotation);
        Pose {
            rotation: (rotation + (latest - rotation) * share).normalize(),
            translation: translation + (frame.translation - translation) * share,
            padding: 0,
        }
    }
}
