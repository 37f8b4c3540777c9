//! What the host says of one instance in one update. Twin: `shaders/shared/frame.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use crate::{Error, cpu, twin::twin};

/// Where an instance stands: scaled, then turned, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In world units.
    pub translation: Vec3,
    /// Normalised before use.
    pub rotation: Quat,
    /// Along the instance's own axes.
    pub scale: Vec3,
}

impl Transform {
    /// At the origin, unturned and unscaled.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// At `translation`, unturned and unscaled.
    pub const fn at(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    pub(super) fn checked(self) -> Result<Self, Error> {
        let rotation = self.rotation * self.rotation.length_recip();
        if self.translation.is_finite() && self.scale.is_finite() && rotation.is_finite() {
            Ok(Self { rotation, ..self })
        } else {
            Err(Error::InvalidArgument("the transform is not finite, or its rotation is zero"))
        }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

twin! {
    #[derive(Default, Pod, Zeroable)]
    struct Frame {
        rotation: Quat,
        translation: Vec3,
        /// Steps to take in this update.
        due: u32,
        scale: Vec3,
        /// Seconds in each of them.
        length: f32,
        /// Steps taken before this update.
        taken: u32,
        /// Time is counted in steps from an epoch, so that it does not depend on the frame rate.
        since_epoch: u32,
        epoch: f32,
        /// Seconds by which the last step is ahead of the picture.
        rewind: f32,
    }
}

impl Frame {
    /// Seconds since the instance started, after `steps` of this update.
    pub fn time_after(&self, steps: u32) -> f32 {
        self.since_epoch.wrapping_add(steps) as f32 * self.length + self.epoch
    }

    pub fn vector_to_world(&self, v: Vec3) -> Vec3 {
        cpu::rotate(self.rotation, v * self.scale)
    }

    pub fn direction_to_local(&self, v: Vec3) -> Vec3 {
        cpu::rotate(self.rotation.conjugate(), v)
    }

    /// An axis that is scaled to nothing gives 0.
    pub fn point_to_local(&self, point: Vec3) -> Vec3 {
        let scaled = self.direction_to_local(point - self.translation);
        Vec3::select(self.scale.cmpeq(Vec3::ZERO), Vec3::ZERO, scaled / self.scale)
    }
}
