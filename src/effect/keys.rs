//! Curves with tangents, steps and easing.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec4, Vec4};
use serde::{Deserialize, Serialize};

use super::{Clock, record};

/// Keyframes are the keys of a [`Keys`](super::Value::Keys) value. With no keys, the value is 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keyframes {
    /// What the keys' inputs measure.
    pub clock: Clock,
    /// The keys, in any order. Two keys at the same input make a jump.
    pub keys: Vec<Key>,
}

record! {
    /// A key is a point of a curve, with the way in which the curve leaves it.
    #[derive(Copy)]
    pub struct Key {
        /// The key's input.
        at: f32 = 0.0,
        /// The curve's value at that input.
        value: f32 = 0.0,
        /// How the curve gets from this key to the next.
        ease: Ease = Ease::Smooth,
        /// The slope with which a `Smooth` stretch arrives at this key, per unit of input. With
        /// `None`, it is `slope_out`.
        #[advanced]
        slope_in: Option<f32> = None,
        /// The slope with which a `Smooth` stretch leaves this key. With `None`, it is `slope_in`. With
        /// neither, the curve is flat at its ends and its peaks, and never overshoots a key.
        #[advanced]
        slope_out: Option<f32> = None,
    }
}

impl Key {
    /// Makes a key with automatic slopes.
    pub fn new(at: f32, value: f32, ease: Ease) -> Self {
        Self { at, value, ease, ..Self::default() }
    }
}

/// The ease is how a curve gets from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ease {
    /// The curve is a cubic with the keys' slopes.
    #[default]
    Smooth,
    /// The curve is a straight line.
    Linear,
    /// The value holds until the next key.
    Step,
    /// The curve starts slowly.
    /// Example: `In(Quad)`
    In(Easing),
    /// The curve ends slowly.
    /// Example: `Out(Quad)`
    Out(Easing),
    /// The curve starts and ends slowly.
    /// Example: `InOut(Quad)`
    InOut(Easing),
}

/// An easing is one of Robert Penner's functions. The formulas are those of `In`, for `t` from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Easing {
    /// `t²`.
    Quad,
    /// `t³`.
    Cubic,
    /// `1 − cos(90° · t)`.
    Sine,
    /// `(2^(10 t) − 1) / 1023`.
    Expo,
    /// `2.70158 t³ − 1.70158 t²`, which pulls back by a tenth first.
    Back,
    /// `Expo` times `cos(1200° · (1 − t))`, which swings like a spring.
    Elastic,
    /// Four parabolas, like a ball that bounces.
    Bounce,
}

impl Easing {
    /// The `In` form at `t`.
    fn at(self, t: f64) -> f64 {
        match self {
            Self::Quad => t * t,
            Self::Cubic => t * t * t,
            Self::Sine => 1.0 - (t * FRAC_PI_2).cos(),
            Self::Expo => ((10.0 * t).exp2() - 1.0) / 1023.0,
            Self::Back => t * t * (2.70158 * t - 1.70158),
            Self::Elastic => Self::Expo.at(t) * (TAU * (1.0 - t) / 0.3).cos(),
            Self::Bounce => {
                // Each arc's middle and half-width, in elevenths.
                let arcs = [(0.5, 0.5), (2.0, 1.0), (5.0, 2.0), (11.0, 4.0)];
                let height =
                    |(middle, half): (f64, f64)| (half * half - (11.0 * t - middle).powi(2)) / 16.0;
                arcs.map(height).into_iter().fold(0.0, f64::max)
            }
        }
    }

    /// The inputs between which one cubic follows the `In` form to within 1e-4.
    fn knots(self) -> Vec<f64> {
        let even = |count: u32| (0..=count).map(|nth| f64::from(nth) / f64::from(count)).collect();
        match self {
            Self::Quad | Self::Cubic | Self::Back => even(1),
            Self::Sine => even(4),
            Self::Expo => even(16),
            Self::Elastic => even(48),
            Self::Bounce => [0.0, 1.0, 3.0, 7.0, 11.0].map(|knot| knot / 11.0).into(),
        }
    }
}

impl Ease {
    /// The share of the rise at the share `t` of the way, for all but `Smooth`.
    fn at(self, t: f64) -> f64 {
        match self {
            Self::Smooth | Self::Linear => t,
            Self::Step => 0.0,
            Self::In(easing) => easing.at(t),
            Self::Out(easing) => 1.0 - easing.at(1.0 - t),
            Self::InOut(easing) if t < 0.5 => easing.at(2.0 * t) / 2.0,
            Self::InOut(easing) => 1.0 - easing.at(2.0 - 2.0 * t) / 2.0,
        }
    }

    fn knots(self) -> Vec<f64> {
        match self {
            Self::Smooth | Self::Linear | Self::Step => vec![0.0, 1.0],
            Self::In(easing) => easing.knots(),
            Self::Out(easing) => easing.knots().iter().rev().map(|knot| 1.0 - knot).collect(),
            Self::InOut(easing) => {
                let later = Self::Out(easing).knots().into_iter().skip(1).map(|knot| knot + 1.0);
                easing.knots().into_iter().chain(later).map(|knot| knot / 2.0).collect()
            }
        }
    }
}

/// A stretch of a curve. Its value is a cubic in the share of its width, with the lowest power first.
pub(crate) struct CubicSegment {
    pub start: f32,
    /// A segment with no width holds its first value.
    pub width: f32,
    pub coefficients: Vec4,
}

impl CubicSegment {
    /// The Bézier control values, between which the whole segment lies.
    pub fn hull(&self) -> [f32; 4] {
        let [a, b, c, d] = self.coefficients.to_array();
        [a, a + b / 3.0, a + (2.0 * b + c) / 3.0, a + b + c + d]
    }
}

impl Keyframes {
    /// Keys closer than this make a jump, which keeps slopes finite.
    const NARROWEST: f32 = 1e-9;

    /// The curve's segments, in order. The first and the last hold the end values.
    pub(crate) fn segments(&self) -> Vec<CubicSegment> {
        let mut keys = self.keys.clone();
        keys.sort_by(|a, b| (a.at + 0.0).total_cmp(&(b.at + 0.0)));
        let held = |key: Option<&Key>| {
            let Key { at, value, .. } = key.copied().unwrap_or_default();
            CubicSegment { start: at, width: 0.0, coefficients: Vec4::X * value }
        };
        let mut segments = vec![held(keys.first())];
        for (nth, pair) in keys.windows(2).enumerate() {
            let (from, to) = (pair[0], pair[1]);
            let (width, rise) = (to.at - from.at, to.value - from.value);
            if width < Self::NARROWEST {
                continue;
            } else if from.ease == Ease::Smooth {
                let leaving =
                    from.slope_out.or(from.slope_in).unwrap_or(automatic_slope(&keys, nth)) * width;
                let arriving =
                    to.slope_in.or(to.slope_out).unwrap_or(automatic_slope(&keys, nth + 1)) * width;
                let coefficients = Vec4::new(
                    from.value,
                    leaving,
                    3.0 * rise - 2.0 * leaving - arriving,
                    leaving + arriving - 2.0 * rise,
                );
                segments.push(CubicSegment { start: from.at, width, coefficients });
                continue;
            }
            segments.extend(from.ease.knots().windows(2).map(|knots| {
                let (first, span) = (knots[0], knots[1] - knots[0]);
                let shares = cubic_through(
                    [0.0, 1.0, 2.0, 3.0].map(|third| from.ease.at(first + span * third / 3.0)),
                );
                let coefficients = shares.as_vec4() * rise + Vec4::X * from.value;
                CubicSegment {
                    start: from.at + width * first as f32,
                    width: width * span as f32,
                    coefficients,
                }
            }));
        }
        segments.push(held(keys.last()));
        segments
    }
}

/// The harmonic mean of the slopes to a key's neighbours, which keeps the curve monotonic between keys.
fn automatic_slope(keys: &[Key], nth: usize) -> f32 {
    let Some([before, key, after]) =
        nth.checked_sub(1).and_then(|first| keys[first..].first_chunk())
    else {
        return 0.0;
    };
    let chord = |a: &Key, b: &Key| {
        if b.at - a.at < Keyframes::NARROWEST { 0.0 } else { (b.value - a.value) / (b.at - a.at) }
    };
    let (left, right) = (chord(before, key), chord(key, after));
    if left * right > 0.0 { 2.0 / (left.recip() + right.recip()) } else { 0.0 }
}

/// The cubic that has these values at 0, 1/3, 2/3 and 1.
fn cubic_through([a, b, c, d]: [f64; 4]) -> DVec4 {
    DVec4::new(
        a,
        -5.5 * a + 9.0 * b - 4.5 * c + d,
        9.0 * a - 22.5 * b + 18.0 * c - 4.5 * d,
        4.5 * (d - a) + 13.5 * (b - c),
    )
}
