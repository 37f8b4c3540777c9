//! Numbers, vectors and sizes that vary.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Expression, Keyframes};

/// A value is a number that may be random, follow a curve or be an expression. A file tells the variants apart by
/// their shapes, and does not write their names.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// The value is always this number.
    /// Example: `2`
    Fixed(f32),
    /// The value is drawn uniformly between two ends.
    /// Example: `(min: 1, max: 3)`
    Random {
        /// One end of the range.
        min: f32,
        /// The other end of the range.
        max: f32,
    },
    /// The value follows straight lines between the points. Beyond them, the first and the last
    /// value hold.
    /// Example: `(clock: Life, linear: [(0, 1), (1, 3)])`
    Linear(Curve),
    /// The value follows a Catmull-Rom spline through the points. Beyond them, the first and the
    /// last value hold.
    /// Example: `(clock: Life, spline: [(0, 1), (0.5, 4), (1, 3)])`
    Spline(Curve),
    /// The value oscillates.
    /// Example: `(clock: Age, wave: Sine)`
    Wave(Wave),
    /// The host sets the value for each instance, with
    /// [`Controls::set_parameter`](crate::Controls::set_parameter).
    /// Example: `(parameter: "heat", default: 1, min: 0, max: 3, times: 1)`
    Parameter(Box<Parameter>),
    /// The value follows keys with tangents, steps and easing. Beyond them, the first and the last
    /// value hold.
    /// Example: `(clock: Life, keys: [(at: 0, value: 0, ease: Out(Back)), (at: 0.3, value: 1)])`
    Keys(Keyframes),
    /// Each particle has a random mix of two values, at least one of which varies.
    /// Example: `(min: 1, max: (clock: Life, linear: [(0, 1), (1, 3)]))`
    Blend {
        /// One of the values.
        min: Box<Value>,
        /// The other value.
        max: Box<Value>,
    },
    /// A curve or a wave is read at the result of an expression. A file has `input` in place of
    /// `clock`.
    /// Example: `(input: "speed", linear: [(0, 1), (5, 2)])`
    Driven {
        /// WGSL that gives the curve's input.
        input: String,
        /// The curve or the wave, whose own clock is not used.
        curve: Box<Value>,
    },
    /// The value is written in WGSL. `(parameter: "heat")` with no other field is the same as
    /// `(expr: "heat")`.
    /// Example: `(expr: "0.1 + 0.02 * speed")`
    Expression(Box<Expression>),
}

/// A parameter is one use of a named number that the host sets. Its range lets it set a rate
/// or a life.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// The name that the host uses. A file calls this field `parameter`.
    pub name: String,
    /// The number until the host sets it. All uses of one name must have the same default.
    pub default: f32,
    /// The least number that this use allows, which is 0 by default.
    pub min: f32,
    /// The greatest number that this use allows. Instances have capacity for the whole range.
    pub max: f32,
    /// Multiplies the number, and is 1 by default. It cannot be a parameter itself.
    pub times: Value,
}

/// A clock is the input of a curve, a wave or a gradient.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Clock {
    /// The input is the fraction of its life that the particle has used, from 0 at birth to 1.
    #[default]
    Life,
    /// The input is the particle's age, in seconds.
    Age,
    /// The input is the seconds since the instance started, or along its
    /// [timeline](super::Timeline).
    System,
    /// The input is a number from 0 to 1 that is drawn once for each particle. All of the
    /// particle's curves share the number, which ties them together.
    Random,
}

/// A curve has the points of a [`Linear`](Value::Linear) or a [`Spline`](Value::Spline) value. With
/// no points, the value is 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    /// What the points' inputs measure.
    pub clock: Clock,
    /// The `(input, value)` pairs, in any order. Two points with the same input make a jump. A file
    /// calls this field `linear` or `spline`.
    pub points: Vec<(f32, f32)>,
}

/// A wave has the value `base + amplitude · form(phase + 360° · frequency · input)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Wave {
    /// What the input measures.
    pub clock: Clock,
    /// The shape of one cycle. A file calls this field `wave`.
    pub form: Waveform,
    /// The cycles per unit of input, which is 1 by default.
    pub frequency: f32,
    /// The phase at input 0, in degrees. It is 0 by default.
    pub phase: f32,
    /// The middle value, which is 0 by default.
    pub base: f32,
    /// The largest departure from `base`, which is 1 by default.
    pub amplitude: f32,
}

impl Default for Wave {
    fn default() -> Self {
        let (clock, form) = Default::default();
        Self { clock, form, frequency: 1.0, phase: 0.0, base: 0.0, amplitude: 1.0 }
    }
}

/// A waveform is the shape of one cycle of a [`Wave`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Waveform {
    /// The wave is a sine.
    #[default]
    Sine,
    /// The wave is the sign of the sine: −1, 0 or 1.
    Square,
}

/// A vector has three values for X, Y and Z, each of which may vary by itself. It can
/// also be one expression or parameter: `(expr: "normalize(position)")` or `(parameter: "target")`.
/// Example: `(0, (min: 1, max: 2), 0)`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vector(pub Value, pub Value, pub Value);

/// A size has a width, a height and a depth, or amounts that change them. Only meshes and
/// collisions use the depth. A file does not write the variants' names.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Size {
    /// One value, which is read once, serves for all three sides.
    /// Example: `(min: 1, max: 2)`
    Both(Value),
    /// The values are the width and the height. The depth equals the width.
    /// Example: `(width: 1, height: 2)`
    Each(Value, Value),
    /// The values are the width, the height and the depth.
    /// Example: `(width: 1, height: 2, depth: 3)`
    Solid(Value, Value, Value),
}

super::record! {
    /// A falloff is the factor `min(1, distance² / d²)`, where `d` is the distance from the
    /// [camera](crate::Controls::set_camera) to the instance. With no camera, the factor is 1.
    #[derive(Copy)]
    pub struct Falloff {
        /// The distance beyond which the factor falls below 1.
        distance: f32 = 100.0,
        /// Whether the factor is `min(1, d² / distance²)` instead, which rises to 1 at `distance`.
        rises: bool = false,
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::Fixed(0.0)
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

impl Value {
    /// Makes a value that is uniform between two ends, or fixed if they are equal.
    pub fn between(min: f32, max: f32) -> Self {
        if min == max { Self::Fixed(min) } else { Self::Random { min, max } }
    }

    /// Makes a [`Parameter`] whose `times` is 1.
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

    /// Returns the value multiplied by `factor`.
    #[must_use]
    pub fn scaled(mut self, factor: f32) -> Self {
        let scale = |value: &mut Self| *value = std::mem::take(value).scaled(factor);
        match &mut self {
            Self::Fixed(value) => *value *= factor,
            Self::Random { min: a, max: b } | Self::Wave(Wave { base: a, amplitude: b, .. }) => {
                *a *= factor;
                *b *= factor;
            }
            Self::Linear(curve) | Self::Spline(curve) => {
                curve.points.iter_mut().for_each(|point| point.1 *= factor);
            }
            Self::Keys(curve) => {
                for key in &mut curve.keys {
                    let slopes = key.slope_in.iter_mut().chain(&mut key.slope_out);
                    slopes.chain([&mut key.value]).for_each(|number| *number *= factor);
                }
            }
            Self::Blend { min, max } => [min, max].into_iter().for_each(|end| scale(end)),
            Self::Driven { curve, .. } => scale(curve),
            Self::Parameter(parameter) => scale(&mut parameter.times),
            Self::Expression(expression) => scale(&mut expression.times),
        }
        self
    }

    /// Returns the clock that the value follows, if any.
    pub(crate) fn clock(&self) -> Option<Clock> {
        match self {
            Self::Fixed(_) | Self::Random { .. } | Self::Driven { .. } => None,
            Self::Keys(curve) => Some(curve.clock),
            Self::Blend { min, max } => min.clock().or(max.clock()),
            Self::Expression(expression) => expression.times.clock(),
            Self::Linear(curve) | Self::Spline(curve) => Some(curve.clock),
            Self::Wave(wave) => Some(wave.clock),
            Self::Parameter(parameter) => parameter.times.clock(),
        }
    }

    /// Returns bounds on the product of the value and a number from `least` to `most`.
    fn bounds_times(&self, (least, most): (f32, f32)) -> (f32, f32) {
        let (low, high) = self.bounds();
        hull([least * low, least * high, most * low, most * high].into_iter())
    }

    /// Returns a lower and an upper bound on the value.
    pub(crate) fn bounds(&self) -> (f32, f32) {
        match self {
            Self::Fixed(value) => (*value, *value),
            Self::Random { min, max } => (min.min(*max), min.max(*max)),
            Self::Wave(wave) => {
                (wave.base - wave.amplitude.abs(), wave.base + wave.amplitude.abs())
            }
            Self::Parameter(parameter) => {
                parameter.times.bounds_times((parameter.min, parameter.max))
            }
            Self::Expression(expression) => expression.times.bounds_times(expression.range()),
            Self::Driven { curve, .. } => curve.bounds(),
            Self::Blend { min, max } => {
                hull([min.bounds(), max.bounds()].into_iter().flat_map(<[f32; 2]>::from))
            }
            Self::Keys(curve) => hull(curve.segments().iter().flat_map(|segment| segment.hull())),
            Self::Linear(curve) => curve.extremes(),
            Self::Spline(curve) => {
                // Over its segment, each of the two tangents rises by at most the range, and weighs at most 4/27.
                let (low, high) = curve.extremes();
                let overshoot = (high - low) * 8.0 / 27.0;
                (low - overshoot, high + overshoot)
            }
        }
    }
}

impl Curve {
    /// This curve's values in order, spread evenly from input 0 over the span of its inputs. Splines are read that way
    /// by Particle Universe, and in format 1.
    pub(crate) fn spread_evenly(self) -> Self {
        let mut points = in_order(&self.points);
        let span = points.last().zip(points.first()).map_or(0.0, |(last, first)| last.0 - first.0);
        // With no span, only the last value was ever read.
        points.drain(..if span == 0.0 { points.len().saturating_sub(1) } else { 0 });
        let spacing = f64::from(span) / (points.len().max(2) - 1) as f64;
        points
            .iter_mut()
            .zip(0..)
            .for_each(|(point, nth)| point.0 = (f64::from(nth) * spacing) as f32);
        Self { points, ..self }
    }
}

impl Vector {
    /// Returns the vector's numbers, if none of them varies.
    pub fn as_fixed(&self) -> Option<Vec3> {
        let Self(Value::Fixed(x), Value::Fixed(y), Value::Fixed(z)) = *self else { return None };
        Some(Vec3::new(x, y, z))
    }

    pub(crate) fn values(&self) -> [&Value; 3] {
        [&self.0, &self.1, &self.2]
    }
}

impl Size {
    /// Returns the values of the width, the height and the depth.
    pub(crate) fn values(&self) -> [&Value; 3] {
        match self {
            Self::Both(value) => [value; 3],
            Self::Each(width, height) => [width, height, width],
            Self::Solid(width, height, depth) => [width, height, depth],
        }
    }
}

impl Curve {
    fn extremes(&self) -> (f32, f32) {
        hull(self.points.iter().map(|point| point.1))
    }
}

/// The least and the greatest of some numbers, or zeros if there are none.
fn hull(numbers: impl Iterator<Item = f32>) -> (f32, f32) {
    numbers
        .map(|number| (number, number))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or_default()
}

/// Returns the points sorted by input. Points with equal inputs keep their order.
pub(crate) fn in_order<T: Copy>(points: &[(f32, T)]) -> Vec<(f32, T)> {
    let mut points = points.to_vec();
    points.sort_by(|a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)));
    points
}
