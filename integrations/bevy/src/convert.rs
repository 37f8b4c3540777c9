//! Converts between Bevy's types and those of motes, whose glam is another version.

use bevy::prelude::*;
use motes::effect::ColourSpace;
use motes::glam;

pub(crate) fn to_vec3(vector: Vec3) -> glam::Vec3 {
    vector.to_array().into()
}

pub(crate) fn from_vec3(vector: glam::Vec3) -> Vec3 {
    vector.to_array().into()
}

pub(crate) fn to_mat4(matrix: Mat4) -> glam::Mat4 {
    glam::Mat4::from_cols_array(&matrix.to_cols_array())
}

/// Any shear is lost. A transform that is scaled to nothing has no rotation to recover, and gets none.
pub(crate) fn to_transform(transform: impl Into<GlobalTransform>) -> motes::Transform {
    let (scale, rotation, translation) = transform.into().to_scale_rotation_translation();
    let rotation = if rotation.is_finite() { rotation } else { Quat::IDENTITY };
    motes::Transform {
        translation: to_vec3(translation),
        rotation: glam::Quat::from_array(rotation.to_array()),
        scale: to_vec3(scale),
    }
}

/// A colour as the numbers of an effect with this colour space.
pub(crate) fn to_colour(color: Color, space: ColourSpace) -> glam::Vec4 {
    match space {
        ColourSpace::Encoded => color.to_srgba().to_f32_array().into(),
        _ => color.to_linear().to_f32_array().into(),
    }
}

pub(crate) fn from_colour(numbers: glam::Vec4, space: ColourSpace) -> Color {
    match space {
        ColourSpace::Encoded => Srgba::from_f32_array(numbers.into()).into(),
        _ => LinearRgba::from_f32_array(numbers.into()).into(),
    }
}

/// Implements `From` for each type that a variant of an enum holds.
macro_rules! variants_from {
    ($name:ident: $($type:ty => $variant:ident),*) => {
        $(impl From<$type> for $name {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        })*
    };
}
pub(crate) use variants_from;
