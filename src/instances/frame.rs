//! What the host says of one instance in one update. Twin: `shaders/shared/frame.wgsl`.

use glam::{Quat, Vec3};

use crate::Error;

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
