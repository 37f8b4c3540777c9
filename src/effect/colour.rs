//! Colours that vary.

use glam::{Vec3, Vec4};

use super::{Clock, in_order};

/// A gradient has colour keys, joined by straight lines as the points of a
/// [`Linear`](super::Value::Linear) value are. With no keys, the colour is white.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gradient {
    /// What the keys' inputs measure.
    pub clock: Clock,
    /// The `(input, colour)` pairs, in any order. Two keys with the same input make a jump. A file
    /// calls this field `linear`.
    pub keys: Vec<(f32, Vec4)>,
}

/// A ramp is a gradient that is read at a number of each pixel, so it has no clock. A file has only
/// the list of keys.
/// Example: `[(0, (0, 0, 0)), (1, (1, 1, 1))]`
#[derive(Clone, Debug, PartialEq)]
pub struct Ramp {
    /// The `(input, colour)` pairs, in any order. There must be at least one.
    pub keys: Vec<(f32, Vec4)>,
}

impl Default for Ramp {
    /// The default runs from black at 0 to white at 1.
    fn default() -> Self {
        Self { keys: vec![(0.0, Vec4::W), (1.0, Vec4::ONE)] }
    }
}

/// A colour is RGBA, and may be random, follow a gradient or be an expression. A file does not write the variants'
/// names, and may leave out an alpha of 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Colour {
    /// The colour never varies.
    /// Example: `(1, 0.5, 0)`
    Fixed(Vec4),
    /// Each channel is drawn by itself between two ends.
    /// Example: `(min: (1, 0, 0), max: (1, 1, 0, 0.5))`
    Random {
        /// One end of the range.
        min: Vec4,
        /// The other end of the range.
        max: Vec4,
    },
    /// The colour is read from a gradient.
    /// Example: `(clock: Life, linear: [(0, (1, 1, 1)), (1, (1, 0, 0, 0))])`
    Gradient(Gradient),
    /// The colour is read from a gradient whose colour keys and alpha keys are apart.
    /// Example: `(clock: Life, colours: [(0, (1, 1, 0)), (1, (1, 0, 0))], alphas: [(0.8, 1), (1, 0)])`
    Split(SplitGradient),
    /// Each particle has a random mix of two colours, at least one of which varies.
    /// Example: `(min: (1, 0, 0), max: (clock: Life, linear: [(0, (1, 1, 1)), (1, (0, 0, 1))]))`
    Blend {
        /// One of the colours.
        min: Box<Colour>,
        /// The other colour.
        max: Box<Colour>,
    },
    /// A gradient is read at the result of an expression. A file has `input` in place of `clock`.
    /// Example: `(input: "speed", linear: [(0, (1, 0, 0)), (5, (1, 1, 0))])`
    Driven {
        /// WGSL that gives the gradient's input.
        input: String,
        /// The gradient, whose own clock is not used.
        gradient: Box<Colour>,
    },
    /// The colour is WGSL that gives a `vec3f` or a `vec4f`. `(parameter: "tint")` is the same as
    /// `(expr: "tint")`.
    /// Example: `(expr: "vec3f(1, seed, 0)")`
    Expression(String),
}

/// A split gradient has keys for the colour and keys for alpha, each joined by straight lines.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SplitGradient {
    /// What the keys' inputs measure.
    pub clock: Clock,
    /// The `(input, (red, green, blue))` pairs. With none, the colour is white.
    pub colours: Vec<(f32, Vec3)>,
    /// The `(input, alpha)` pairs. With none, alpha is 1.
    pub alphas: Vec<(f32, f32)>,
}

impl SplitGradient {
    /// Returns the same gradient with one list of keys.
    pub fn merged(&self) -> Gradient {
        let colours = in_order(&self.colours);
        let alphas = in_order(&Vec::from_iter(
            self.alphas.iter().map(|&(input, alpha)| (input, Vec3::splat(alpha))),
        ));
        let mut inputs: Vec<_> = colours.iter().chain(&alphas).map(|key| key.0).collect();
        inputs.sort_by(f32::total_cmp);
        inputs.dedup();
        let keys_at = |input: f32| {
            let [colours, alphas] = [&colours, &alphas].map(|keys| either_side(keys, input));
            [0, 1].map(|side| (input, colours[side].extend(alphas[side].x)))
        };
        let mut keys: Vec<_> = inputs.into_iter().flat_map(keys_at).collect();
        keys.dedup();
        Gradient { clock: self.clock, keys }
    }
}

/// The values just before and just after `input`, which differ at a jump. The keys are in order.
fn either_side(keys: &[(f32, Vec3)], input: f32) -> [Vec3; 2] {
    let (first, end) =
        (keys.partition_point(|key| key.0 < input), keys.partition_point(|key| key.0 <= input));
    if first < end {
        return [keys[first].1, keys[end - 1].1];
    }
    let between = match (keys[..first].last(), keys.get(first)) {
        (Some(a), Some(b)) => a.1.lerp(b.1, (input - a.0) / (b.0 - a.0)),
        (a, b) => a.or(b).map_or(Vec3::ONE, |key| key.1),
    };
    [between; 2]
}

impl Default for Colour {
    fn default() -> Self {
        Self::Fixed(Vec4::ONE)
    }
}

impl From<Vec4> for Colour {
    fn from(colour: Vec4) -> Self {
        Self::Fixed(colour)
    }
}

impl From<Gradient> for Colour {
    fn from(gradient: Gradient) -> Self {
        Self::Gradient(gradient)
    }
}

impl Colour {
    /// Makes a colour that is random between two ends, or fixed if they are equal.
    pub fn between(min: Vec4, max: Vec4) -> Self {
        if min == max { Self::Fixed(min) } else { Self::Random { min, max } }
    }

    /// Returns the clock that the colour follows, if any.
    pub(crate) fn clock(&self) -> Option<Clock> {
        match self {
            Self::Gradient(Gradient { clock, .. }) | Self::Split(SplitGradient { clock, .. }) => {
                Some(*clock)
            }
            Self::Blend { min, max } => min.clock().or(max.clock()),
            _ => None,
        }
    }

    /// Returns colours between which every reading of this colour lies.
    pub(crate) fn extremes(&self) -> Vec<Vec4> {
        match self {
            Self::Fixed(colour) => vec![*colour],
            Self::Random { min, max } => vec![*min, *max],
            Self::Gradient(gradient) => gradient.keys.iter().map(|key| key.1).collect(),
            Self::Split(split) => Self::from(split.merged()).extremes(),
            Self::Blend { min, max } => [min.extremes(), max.extremes()].concat(),
            Self::Driven { gradient, .. } => gradient.extremes(),
            Self::Expression(_) => {
                [-1.0, 1.0].map(|sign| Vec4::splat(sign * crate::limits::MAGNITUDE)).into()
            }
        }
    }
}
