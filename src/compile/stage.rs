//! The calls that a technique's kernels are made of.

use super::{Attribute, Keys, Number, Pair, Triple};
use crate::effect::{Response, Spread};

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
    Weigh { mass: Number },
    Thrust { acceleration: Number, stop_at_flip: bool },
    LimitSpeed { at: u32 },
    Gravitate { at: u32, gravity: Number },
    Vortex { at: u32, speed: Number },
    FollowPath { at: u32, count: u32 },
    Kick { at: u32, moves: bool, draw: u32 },
    KeepUp { at: u32, turns: bool },
    Rebound { at: u32, sized: bool, response: Response, draw: u32 },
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

/// A stage, with a bit for each emitter whose particles it leaves alone.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Call {
    pub stage: Stage,
    pub spared: u64,
}

impl From<Stage> for Call {
    fn from(stage: Stage) -> Self {
        Self { stage, spared: 0 }
    }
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
    Line,
    Dial,
    Points,
    RoundedCube,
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
            | Self::Weigh { .. }
            | Self::Thrust { .. }
            | Self::LimitSpeed { .. }
            | Self::Gravitate { .. }
            | Self::Vortex { .. }
            | Self::FollowPath { .. }
            | Self::Kick { .. }
            | Self::KeepUp { .. }
            | Self::Rebound { .. }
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
        matches!(
            self,
            Self::Deflect { .. }
                | Self::Jitter { keep_speed: true, .. }
                | Self::Thrust { .. }
                | Self::Gravitate { .. }
                | Self::Vortex { .. }
                | Self::Rebound { .. }
        )
    }

    /// Whether it carries a particle smoothly, other than through its velocity.
    pub fn displaces(&self) -> bool {
        matches!(self, Self::Vortex { .. } | Self::FollowPath { .. } | Self::KeepUp { .. })
    }
}
