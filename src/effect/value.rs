//! Numbers, vectors and colours that vary.

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// A number that may be random or follow a curve.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Always this.
    Fixed(f32),
    /// Uniform between the ends.
    Random {
        /// One end.
        min: f32,
        /// The other end.
        max: f32,
    },
    /// Straight lines between the points. The first and the last value hold beyond them.
    Linear(Curve),
    /// A Catmull-Rom spline through the points' values. They are spread evenly from input 0 over
    /// the span of the points' inputs, and the last value holds after that.
    Spline(Curve),
    /// An oscillation.
    Wave(Wave),
    /// A number that the host [sets](crate::Particles::set_parameter) for each instance.
    Parameter(Box<Parameter>),
}

/// One use of a named number. All uses of a name must have the same `default`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// What the host calls it.
    pub name: String,
    /// What it is until that sets it.
    pub default: f32,
    /// This use keeps it from here to `max`. Instances have room for the whole range.
    pub min: f32,
    /// The other end.
    pub max: f32,
    /// Multiplies it. This cannot be a parameter itself.
    pub times: Value,
}

/// The input of a curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Clock {
    /// The fraction of its life that the particle has used, which is 0 at birth.
    #[default]
    Life,
    /// The particle's age in seconds.
    Age,
    /// Seconds since the instance started, or along its [`Timeline`](super::Timeline).
    System,
    /// A number from 0 to 1 that is drawn once for each particle, and is the same for all its
    /// curves.
    Random,
}

/// Points for [`Value::Linear`] and [`Value::Spline`]. With none, the value is 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    /// What the inputs measure.
    pub clock: Clock,
    /// `(input, value)`, in any order. Two with one input make a jump.
    pub points: Vec<(f32, f32)>,
}

/// `base + amplitude · form(phase + 360° · frequency · input)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Wave {
    /// What the input measures.
    pub clock: Clock,
    /// The shape of a cycle.
    pub form: Waveform,
    /// Cycles per unit of input.
    pub frequency: f32,
    /// Degrees at input 0.
    pub phase: f32,
    /// The middle value.
    pub base: f32,
    /// The largest departure from `base`.
    pub amplitude: f32,
}

impl Default for Wave {
    fn default() -> Self {
        let (clock, form) = Default::default();
        Self { clock, form, frequency: 1.0, phase: 0.0, base: 0.0, amplitude: 1.0 }
    }
}

/// The shape of one cycle of a [`Wave`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Waveform {
    /// The sine.
    #[default]
    Sine,
    /// The sign of the sine: −1, 0 or 1.
    Square,
}

/// X, Y and Z, each of which may vary by itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vector(pub Value, pub Value, pub Value);

/// A width, a height and a depth, or what changes them. Only meshes and collisions have a depth.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Size {
    /// One reading serves all.
    Both(Value),
    /// Width, then height. The depth is the width.
    Each(Value, Value),
    /// Width, height and depth.
    Solid(Value, Value, Value),
}

super::record! {
    /// A factor that depends on the distance `d` from the [camera](crate::Particles::set_camera) to
    /// the instance: `min(1, distance² / d²)`. With no camera it is 1.
    #[derive(Copy)]
    pub struct Falloff {
        /// Where it starts to fall.
        distance: f32 = 100.0,
        /// Whether it is `min(1, d² / distance²)` instead.
        rises: bool = false,
    }
}

/// Colour keys, joined as the points of [`Value::Linear`] are. With none, the colour is white.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gradient {
    /// What the inputs measure.
    pub clock: Clock,
    /// `(input, RGBA)`, in any order. Two with one input make a jump.
    pub keys: Vec<(f32, Vec4)>,
}

/// An RGBA colour that may be random or follow a gradient.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Colour {
    /// Always this.
    Fixed(Vec4),
    /// Each channel is drawn by itself between the ends.
    Random {
        /// One end.
        min: Vec4,
        /// The other end.
        max: Vec4,
    },
    /// Read from a gradient.
    Gradient(Gradient),
}

impl Default for Value {
    fn default() -> Self {
        Self::Fixed(0.0)
    }
}

impl Default for Colour {
    fn default() -> Self {
        Self::Fixed(Vec4::ONE)
    }
}

impl From<f32> for Value {
    fn from(value: f32) -> Self {
        Self::Fixed(value)
    }
}

impl From<f32> for Size {
    fn from(size: f32) -> Self {
        Self::Both(size.into())
    }
}

impl From<Vec3> for Vector {
    fn from(vector: Vec3) -> Self {
        Self(vector.x.into(), vector.y.into(), vector.z.into())
    }
}

impl From<Vec4> for Colour {
    fn from(colour: Vec4) -> Self {
        Self::Fixed(colour)
    }
}

impl Value {
    /// Uniform between two ends, or fixed if they are equal.
    pub fn between(min: f32, max: f32) -> Self {
        if min == max { Self::Fixed(min) } else { Self::Random { min, max } }
    }

    /// A [`Parameter`] with nothing to multiply it.
    pub fn parameter(
        name: impl Into<String>,
        default: f32,
        range: std::ops::RangeInclusive<f32>,
    ) -> Self {
        let (min, max) = range.into_inner();
        Self::Parameter(
            Parameter { name: name.into(), default, min, max, times: 1.0.into() }.into(),
        )
    }

    /// The same value, multiplied by `factor`.
    #[must_use]
    pub fn scaled(mut self, factor: f32) -> Self {
        match &mut self {
            Self::Fixed(value) => *value *= factor,
            Self::Random { min: a, max: b } | Self::Wave(Wave { base: a, amplitude: b, .. }) => {
                *a *= factor;
                *b *= factor;
            }
            Self::Linear(curve) | Self::Spline(curve) => {
                curve.points.iter_mut().for_each(|point| point.1 *= factor);
            }
            Self::Parameter(own) => own.times = std::mem::take(&mut own.times).scaled(factor),
        }
        self
    }

    /// The clock that it follows, if any.
    pub(crate) fn clock(&self) -> Option<Clock> {
        match self {
            Self::Fixed(_) | Self::Random { .. } => None,
            Self::Linear(curve) | Self::Spline(curve) => Some(curve.clock),
            Self::Wave(wave) => Some(wave.clock),
            Self::Parameter(own) => own.times.clock(),
        }
    }

    /// A lower and an upper bound.
    pub(crate) fn bounds(&self) -> (f32, f32) {
        match self {
            Self::Fixed(value) => (*value, *value),
            Self::Random { min, max } => (min.min(*max), min.max(*max)),
            Self::Wave(wave) => {
                (wave.base - wave.amplitude.abs(), wave.base + wave.amplitude.abs())
            }
            Self::Parameter(own) => {
                let (low, high) = own.times.bounds();
                let corners =
                    Vec4::new(own.min * low, own.min * high, own.max * low, own.max * high);
                (corners.min_element(), corners.max_element())
            }
            Self::Linear(curve) => curve.extremes(),
            Self::Spline(curve) => {
                // Each tangent is at most half the range, and weighs at most 4/27.
                let (low, high) = curve.extremes();
                let overshoot = (high - low) * 4.0 / 27.0;
                (low - overshoot, high + overshoot)
            }
        }
    }
}

impl Vector {
    pub(crate) fn values(&self) -> [&Value; 3] {
        [&self.0, &self.1, &self.2]
    }
}

impl Size {
    /// The values of the width, the height and the depth.
    pub(crate) fn values(&self) -> [&Value; 3] {
        match self {
            Self::Both(value) => [value; 3],
            Self::Each(width, height) => [width, height, width],
            Self::Solid(width, height, depth) => [width, height, depth],
        }
    }
}

impl Colour {
    /// Random between two ends, or fixed if they are equal.
    pub fn between(min: Vec4, max: Vec4) -> Self {
        if min == max { Self::Fixed(min) } else { Self::Random { min, max } }
    }

    /// Colours that every reading lies between.
    pub(crate) fn extremes(&self) -> Vec<Vec4> {
        match self {
            Self::Fixed(colour) => vec![*colour],
            Self::Random { min, max } => vec![*min, *max],
            Self::Gradient(gradient) => gradient.keys.iter().map(|key| key.1).collect(),
        }
    }
}

impl Curve {
    fn extremes(&self) -> (f32, f32) {
        let values = self.points.iter().map(|point| (point.1, point.1));
        values.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
    }
}

/// Points sorted by input. Equal inputs keep their order.
pub(crate) fn in_order<T: Copy>(points: &[(f32, T)]) -> Vec<(f32, T)> {
    let mut points = points.to_vec();
    points.sort_by(|a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)));
    points
}
