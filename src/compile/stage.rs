//! The calls that a technique's kernels are made of.

use super::{Attribute, Keys, Number, Pair, Triple};
use crate::effect::Spread;

/// A call of the WGSL function of the same name, and of its Rust twin. `at` is where its
/// constants start, and `draw` is the first of its random draws.
#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub(crate) enum Stage {
    Place { centre: Triple, at: u32, solid: Solid, size: Triple, volume: bool, draw: u32 },
    Aim { axis: Axis, spread: Spread, angle: Number, draw: u32 },
    Launch { speed: Number, life: Number },
    Swivel { centre: Triple, angles: Triple },
    Inherit { share: Number },
    Accelerate { at: u32, strength: Number },
    Average { at: u32 },
    Jet { acceleration: Number, from_rest: bool },
    Jitter { at: u32, keep_speed: bool, draw: u32 },
    Steer { at: u32, speed: Number, random_sign: bool, draw: u32 },
    Deflect { at: u32 },
    BirthColour { at: u32, draw: u32 },
    PlainColour { at: u32 },
    GradientColour { keys: Keys },
    Tint { keys: Keys, base: Base },
    Fade { at: u32 },
    BirthSize { size: Pair },
    Resize { factor: Number },
    Grow { rate: Pair, strength: Number, to_zero: bool },
    /// `first` starts the product or the sum afresh.
    SizeFactor { factor: Pair, first: bool },
    SpinOffset { angle: Number, first: bool },
    /// What is `None` is left as it is.
    BirthSpin { angle: Option<Number>, speed: Option<Number> },
    /// With no speed, the particle's own.
    Spin { speed: Option<Number> },
    BirthCell { at: u32, draw: u32 },
    Flipbook { at: u32, random_start: bool, draw: u32 },
    ShowFrame { frame: Number },
}

/// A [`Shape`](crate::effect::Shape) without its numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Solid {
    Point,
    Rectangle,
    Ring,
    Cone,
    Sphere,
    Hemisphere,
    Box,
    Cylinder,
    Tube,
    Shell,
}

/// An [`Aim`](crate::effect::Aim) whose numbers have moved to the table.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Axis {
    Along { at: u32 },
    Scatter { angle: Number, draw: u32 },
    Normal,
    AwayFrom { at: u32 },
}

/// What a gradient multiplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    White,
    BirthColour,
    Colour,
}

impl Stage {
    pub fn writes(&self) -> Attribute {
        match self {
            Self::Place { .. }
            | Self::Aim { .. }
            | Self::Launch { .. }
            | Self::Swivel { .. }
            | Self::Inherit { .. }
            | Self::Accelerate { .. }
            | Self::Average { .. }
            | Self::Jet { .. }
            | Self::Jitter { .. }
            | Self::Steer { .. }
            | Self::Deflect { .. } => Attribute::Motion,
            Self::BirthColour { .. }
            | Self::PlainColour { .. }
            | Self::GradientColour { .. }
            | Self::Tint { .. }
            | Self::Fade { .. } => Attribute::Colour,
            Self::BirthSize { .. } | Self::Resize { .. } | Self::Grow { .. } => Attribute::Size,
            Self::BirthSpin { .. } | Self::Spin { .. } => Attribute::Spin,
            Self::SizeFactor { .. }
            | Self::SpinOffset { .. }
            | Self::BirthCell { .. }
            | Self::Flipbook { .. }
            | Self::ShowFrame { .. } => Attribute::Finish,
        }
    }

    /// Whether it can turn a rounding error into a large one, so that long runs drift apart.
    pub fn is_chaotic(&self) -> bool {
        matches!(self, Self::Deflect { .. } | Self::Jitter { keep_speed: true, .. })
    }
}
