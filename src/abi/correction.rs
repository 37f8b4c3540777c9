//! How particles must move, outside any step, because of how the host has moved their instance.
//! Twin: `shaders/abi/correction.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::{InstanceFrame, gpu_struct};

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
        held: Pose,
        /// The particles that follow the instance move from the first pose to the second.
        followed: [Pose; 2],
        /// This is added to every position, because the origin of simulation space has moved.
        shift: Vec3,
        /// The bits [`Correction::MOVES_ALL`], [`Correction::MOVES_NEWBORNS`] and [`Correction::MOVES_FOLLOWERS`].
        kinds: u32,
        /// The age of a particle that was born just as the instance left `held`.
        held_age: f32,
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

    /// The share of the way from `held` that the instance had come when a particle of this age was born.
    pub fn share_at(&self, age: f32) -> f32 {
        ((self.held_age - age) / self.duration.max(1e-20)).clamp(0.0, 1.0)
    }

    /// The pose `share` of the way from `held` to the instance's latest transform.
    pub fn pose_at(&self, frame: &InstanceFrame, share: f32) -> Pose {
        let Pose { rotation, translation, .. } = self.held;
        let target =
            if rotation.dot(frame.rotation) < 0.0 { -frame.rotation } else { frame.rotation };
        Pose {
            rotation: (rotation + (target - rotation) * share).normalize(),
            translation: translation + (frame.translation - translation) * share,
            padding: 0,
        }
    }
}
