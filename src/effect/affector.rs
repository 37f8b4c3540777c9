//! What changes a particle in each step.

use glam::{Vec3, Vec4};

use super::{Gradient, Size, Value};

/// An [`Action`] applied to every particle of a technique.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Affector {
    /// May be empty.
    pub name: String,
    /// A disabled affector does nothing.
    pub enabled: bool,
    /// What it does.
    pub action: Action,
}

impl From<Action> for Affector {
    fn from(action: Action) -> Self {
        Self { name: String::new(), enabled: true, action }
    }
}

/// What an affector does in a step of length `h`, to a particle with velocity `v`. Vectors are in
/// the technique's [`Space`](super::Space).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// `v += acceleration · strength · h`.
    Force {
        /// Units per second squared.
        acceleration: Vec3,
        /// A factor.
        strength: Value,
    },
    /// `v = (v + velocity) / 2`, whatever `h` is.
    Average {
        /// The velocity that particles approach.
        velocity: Vec3,
    },
    /// `v += acceleration · v · h`. A particle born at rest starts along its birth direction.
    Jet {
        /// Per second. Negative is drag.
        acceleration: Value,
    },
    /// Adds a random vector to the velocity of moving particles.
    Jitter {
        /// Each axis gets up to `±randomness · h`.
        randomness: f32,
        /// The chance that a particle is affected in a step.
        chance: f32,
        /// Whether the speed is restored afterwards.
        keep_speed: bool,
    },
    /// Turns back particles that would cross a plane from its front in this step.
    Deflect {
        /// A point on the plane.
        point: Vec3,
        /// Points to the front. Normalised before use.
        normal: Vec3,
        /// Multiplies the whole velocity at a bounce.
        bounce: f32,
    },
    /// `size += rate · strength · h`.
    Scale {
        /// Units per second.
        rate: Size,
        /// A factor.
        strength: Value,
        /// Multiplies width and height once, at birth.
        birth_factor: Value,
        /// What happens at zero.
        shrink: Shrink,
    },
    /// Takes the colour from a gradient, from birth on.
    Colour {
        /// The colours.
        gradient: Gradient,
        /// How they are applied.
        operation: ColourOperation,
    },
    /// `colour += rate · h`, clamped from 0 to 1.
    Fade {
        /// Change per second.
        rate: Vec4,
        /// `(seconds, rate)`: another rate for when at most that much life remains.
        late: Option<(f32, Vec4)>,
    },
    /// Sets the spin at birth, and then `spin += speed · h`.
    Rotate {
        /// Spin at birth.
        angle: Value,
        /// Radians per second.
        speed: Value,
        /// Whether a particle reads `speed` once at birth instead of in every step.
        own_speed: bool,
    },
    /// Cycles through cells of the renderer's sheet.
    Flipbook {
        /// The first cell.
        first: u32,
        /// How many cells. At least 1.
        count: u32,
        /// How long a cycle takes.
        playback: Playback,
        /// Whether each particle starts at a random cell of the cycle.
        random_start: bool,
    },
}

impl Action {
    /// A constant acceleration, such as gravity.
    pub fn force(acceleration: Vec3) -> Self {
        Self::Force { acceleration, strength: 1.0.into() }
    }

    /// Growth in units per second, which stops at size zero.
    pub fn grow(rate: Value) -> Self {
        Self::Scale {
            rate: Size::Both(rate),
            strength: 1.0.into(),
            birth_factor: 1.0.into(),
            shrink: Shrink::ToZero,
        }
    }
}

/// What becomes of a size that a step would take to zero or below.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shrink {
    /// It becomes zero.
    ToZero,
    /// It stays as it was.
    Stop,
}

/// How a gradient's colour is applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColourOperation {
    /// It replaces the particle's colour.
    #[default]
    Set,
    /// It multiplies the colour that the emitter gave.
    Multiply,
}

/// How long one cycle of a flipbook takes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Playback {
    /// The particle's life.
    Life,
    /// This many seconds, above 0.
    Seconds(f32),
    /// For ever: the cell never changes.
    Still,
}
