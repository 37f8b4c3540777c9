//! Numbers and colours that vary.

use glam::Vec4;

/// A number that may be random or follow a curve.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Always this.
    Fixed(f32),
    /// Uniform between the ends, and drawn anew each time it is read.
    Random {
        /// One end.
        min: f32,
        /// The other end.
        max: f32,
    },
    /// Straight lines between the points. The last value holds after the last point; before the
    /// first point, the first line goes on.
    Linear(Curve),
    /// A Catmull-Rom spline through the points' values. They are spread evenly from input 0 over
    /// the span of the points' inputs, and the last value holds after that.
    Spline(Curve),
    /// An oscillation.
    Wave(Wave),
}

/// The input of a curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clock {
    /// The fraction of its life that the particle has used. It is 0 at birth and in a schedule.
    #[default]
    Life,
    /// Seconds since the instance started.
    System,
}

/// Points for [`Value::Linear`] and [`Value::Spline`]. With none, the value is 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    /// What the inputs measure.
    pub clock: Clock,
    /// `(input, value)`, in any order. Two with one input make a jump.
    pub points: Vec<(f32, f32)>,
}

/// `base + amplitude · form(phase + 2π · frequency · input)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Wave {
    /// What the input measures.
    pub clock: Clock,
    /// The shape of a cycle.
    pub form: Waveform,
    /// Cycles per unit of input.
    pub frequency: f32,
    /// Radians at input 0.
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Waveform {
    /// The sine.
    #[default]
    Sine,
    /// The sign of the sine: −1, 0 or 1.
    Square,
}

/// Colour keys, joined as the points of [`Value::Linear`] are. With none, the colour is white.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gradient {
    /// What the inputs measure.
    pub clock: Clock,
    /// `(input, RGBA)`, in any order. Two with one input make a jump.
    pub keys: Vec<(f32, Vec4)>,
}

impl From<f32> for Value {
    fn from(value: f32) -> Self {
        Self::Fixed(value)
    }
}

impl Value {
    /// Uniform between two ends, or fixed if they are equal.
    pub fn between(min: f32, max: f32) -> Self {
        if min == max { Self::Fixed(min) } else { Self::Random { min, max } }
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
        }
        self
    }

    /// The clock that it follows, if any.
    pub(crate) fn clock(&self) -> Option<Clock> {
        match self {
            Self::Fixed(_) | Self::Random { .. } => None,
            Self::Linear(curve) | Self::Spline(curve) => Some(curve.clock),
            Self::Wave(wave) => Some(wave.clock),
        }
    }

    /// A lower and an upper bound, for inputs of 0 and above.
    pub(crate) fn bounds(&self) -> (f32, f32) {
        match self {
            Self::Fixed(value) => (*value, *value),
            Self::Random { min, max } => (min.min(*max), min.max(*max)),
            Self::Wave(wave) => {
                (wave.base - wave.amplitude.abs(), wave.base + wave.amplitude.abs())
            }
            Self::Linear(curve) => {
                let (low, high) = curve.extremes();
                match in_order(&curve.points)[..] {
                    [(x0, y0), (x1, y1), ..] if x0 > 0.0 && x1 > x0 => {
                        let start = y0 - x0 * (y1 - y0) / (x1 - x0);
                        (low.min(start), high.max(start))
                    }
                    _ => (low, high),
                }
            }
            Self::Spline(curve) => {
                // Each tangent is at most half the range, and weighs at most 4/27.
                let (low, high) = curve.extremes();
                let overshoot = (high - low) * 4.0 / 27.0;
                (low - overshoot, high + overshoot)
            }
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
