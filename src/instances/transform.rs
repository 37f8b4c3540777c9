//! An instance's position, rotation and scale.

use glam::{Quat, Vec3};

use crate::error::Error;

/// Places an instance in the world: it is scaled, then rotated, then translated.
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
    /// At the origin, with no rotation or scaling.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// At `translation`, with no rotation or scaling.
    pub const fn at(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// A checked transform with no scaling.
    pub(super) fn rigid(translation: Vec3, rotation: Quat) -> Result<Self, Error> {
        Self { rotation, ..Self::at(translation) }.checked()
    }

    /// Normalises the rotation, and refuses numbers that are not finite.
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
