//! Blending between positions and rotations.

use glam::{Quat, Vec3};

use crate::abi::Pose;
use crate::math::same_hemisphere;

impl Pose {
    pub(super) fn new(translation: Vec3, rotation: Quat) -> Self {
        Self { rotation, translation, padding: 0 }
    }

    /// The pose `share` of the way to `other`. A share above 1 goes beyond it.
    pub(super) fn towards(self, other: Self, share: f32) -> Self {
        if share == 1.0 { other } else { self.moved_like([self, other], share) }
    }

    /// This pose, changed by `share` of the change from `from` to `to`.
    pub(super) fn moved_like(self, [from, to]: [Self; 2], share: f32) -> Self {
        let translation = self.translation + (to.translation - from.translation) * share;
        if from.rotation == to.rotation {
            return Self { translation, ..self };
        }
        let from = same_hemisphere(from.rotation, self.rotation);
        let turn = same_hemisphere(to.rotation, from) - from;
        Self::new(translation, (self.rotation + turn * share).normalize())
    }
}
