//! The parameters that an effect declares.

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::record;

record! {
    /// A declaration names something that the host sets for each instance. Expressions read it by
    /// that name, and `(parameter: "name")` stands for it wherever an expression can.
    /// Example: `(name: "target")`
    pub struct ParameterDeclaration {
        /// The name that the host and expressions use.
        name: String = String::new(),
        /// The parameter's type, and its value until the host sets it. For a number, this replaces
        /// the `default` of each use.
        default: ParameterValue = ParameterValue::Number(0.0),
        /// Whether the host gives a point, a direction or a transform in the world. The effect reads
        /// it in its own space either way.
        in_world: bool = false,
        /// Whether expressions can read it. If not, its name hides no built-in one, and an attribute may share it.
        #[advanced]
        in_expressions: bool = true,
    }
}

impl ParameterDeclaration {
    /// Makes a declaration in the instance's space.
    pub fn new(name: impl Into<String>, default: ParameterValue) -> Self {
        Self { name: name.into(), default, ..Self::default() }
    }
}

/// A parameter's value has one of these types.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum ParameterValue {
    /// An `f32`.
    /// Example: `Number(1)`
    Number(f32),
    /// A position, as a `vec3f`.
    /// Example: `Point(0, 1, 0)`
    Point(Vec3),
    /// A direction, a velocity or a force, as a `vec3f`.
    /// Example: `Direction(0, 1, 0)`
    Direction(Vec3),
    /// RGBA, as a `vec4f`.
    /// Example: `Colour(1, 1, 1, 1)`
    Colour(#[serde(deserialize_with = "super::colour_forms::rgba")] Vec4),
    /// A transform, as a `mat4x4f`. In a `position` it stands for its origin, and in a `rotation`
    /// for its angles.
    Transform {
        /// The transform's origin.
        #[serde(default)]
        position: Vec3,
        /// Turns about X, then Y, then Z, in degrees.
        #[serde(default)]
        rotation: Vec3,
        /// The scale along each axis.
        #[serde(default = "unscaled")]
        scale: Vec3,
    },
}

fn unscaled() -> Vec3 {
    Vec3::ONE
}
