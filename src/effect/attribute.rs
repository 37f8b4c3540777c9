//! The numbers that a template gives each of its particles.

use glam::{Vec3, Vec4};

use super::{Value, record};

record! {
    /// An attribute is a number, or a vector of up to four, that each particle has. Expressions and
    /// custom code read it by name, and [`Set`](super::Affector::Set) changes it. A template has up
    /// to [16](crate::limits::ATTRIBUTES), with [32](crate::limits::ATTRIBUTE_NUMBERS) numbers in all.
    /// Example: `(name: "heat")`
    pub struct Attribute {
        /// A WGSL identifier. With `birth_position`, `birth_normal`, `seed`, `index`, `speed` or
        /// `distance`, the attribute only reports that quantity to `motes dump` and the host.
        name: String = String::new(),
        /// The value at birth, which also decides how many numbers the attribute has. An expression
        /// can read the attributes that are listed before this one.
        start: Numbers = 0.0.into(),
        /// Whether a particle takes its parent's attribute of the same name instead, which must have as
        /// many numbers. The parent is the particle that it was [spawned](super::Spawn) for, or the
        /// carrier of its emitter or its template. An effect inherits up to
        /// [12](crate::limits::INHERITED_NUMBERS) numbers.
        inherited: bool = false,
    }
}

impl Attribute {
    /// Makes an attribute that is not inherited.
    pub fn new(name: impl Into<String>, start: impl Into<Numbers>) -> Self {
        Self { name: name.into(), start: start.into(), inherited: false }
    }
}

/// `Numbers` is one value, or two to four in brackets. A single expression may give a vector.
/// Example: `(0, (min: 1, max: 2))`
#[derive(Clone, Debug, PartialEq)]
pub struct Numbers(pub Vec<Value>);

impl Numbers {
    /// Returns the numbers, if there are four and none of them varies.
    pub(crate) fn as_fixed(&self) -> Option<Vec4> {
        use Value::Fixed;
        let [Fixed(x), Fixed(y), Fixed(z), Fixed(w)] = self.0[..] else { return None };
        Some(Vec4::new(x, y, z, w))
    }
}

impl From<Value> for Numbers {
    fn from(value: Value) -> Self {
        Self(vec![value])
    }
}

impl From<f32> for Numbers {
    fn from(number: f32) -> Self {
        Value::from(number).into()
    }
}

impl From<Vec3> for Numbers {
    fn from(vector: Vec3) -> Self {
        Self(vector.to_array().map(Value::from).into())
    }
}

impl From<Vec4> for Numbers {
    fn from(vector: Vec4) -> Self {
        Self(vector.to_array().map(Value::from).into())
    }
}
