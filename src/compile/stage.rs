//! The calls that a technique's kernels are made of.

use super::{Attribute, Keys, Number, Pair};
use crate::effect::Spread;

/// A call of the WGSL function of the same name, and of its Rust twin. `at` is where its
/// constants start, and `draw` is the first of its random draws.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stage {
    Place {
        at: u32,
        solid: Solid,
        draw: u32,
    },
    Aim {
        at: u32,
        away: bool,
        spread: Spread,
        angle: Number,
        draw: u32,
    },
    Launch {
        speed: Number,
        life: Number,
    },
    Force {
        at: u32,
        strength: Number,
    },
    Average {
        at: u32,
    },
    Jet {
        acceleration: Number,
        from_rest: bool,
    },
    Jitter {
        at: u32,
        keep_speed: bool,
        draw: u32,
    },
    Deflect {
        at: u32,
    },
    BirthColour {
        at: u32,
        draw: u32,
    },
    PlainColour {
        at: u32,
    },
    Tint {
        keys: Keys,
        multiply: bool,
    },
    Fade {
        at: u32,
    },
    BirthSize {
        size: Pair,
    },
    Resize {
        factor: Number,
    },
    Scale {
        rate: Pair,
        strength: Number,
        to_zero: bool,
    },
    BirthSpin {
        angle: Number,
        speed: Option<Number>,
    },
    /// With no speed, the particle's own.
    Spin {
        speed: Option<Number>,
    },
    BirthCell {
        at: u32,
        draw: u32,
    },
    Flipbook {
        at: u32,
        random_start: bool,
        draw: u32,
    },
}

/// A [`Shape`](crate::effect::Shape) without its numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Solid {
    Point,
    Box,
    Cylinder,
    Ellipsoid,
    Ring,
    HollowEllipsoid,
}

impl Stage {
    pub fn writes(&self) -> Attribute {
        match self {
            Self::Place { .. }
            | Self::Aim { .. }
            | Self::Launch { .. }
            | Self::Force { .. }
            | Self::Average { .. }
            | Self::Jet { .. }
            | Self::Jitter { .. }
            | Self::Deflect { .. } => Attribute::Motion,
            Self::BirthColour { .. }
            | Self::PlainColour { .. }
            | Self::Tint { .. }
            | Self::Fade { .. } => Attribute::Colour,
            Self::BirthSize { .. } | Self::Resize { .. } | Self::Scale { .. } => Attribute::Size,
            Self::BirthSpin { .. } | Self::Spin { .. } => Attribute::Spin,
            Self::BirthCell { .. } | Self::Flipbook { .. } => Attribute::Cell,
        }
    }

    /// Whether it can turn a rounding error into a large one, so that long runs drift apart.
    pub fn is_chaotic(&self) -> bool {
        matches!(self, Self::Deflect { .. } | Self::Jitter { keep_speed: true, .. })
    }
}
