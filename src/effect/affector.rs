//! What changes a particle as it lives.

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Gradient, Size, Value, record::one};

/// What is done to every particle of a template in a step of length `dt`. `v` is its velocity, and
/// vectors are in the template's [`Space`](super::Space).
///
/// The first seven say what a particle looks like at each moment, from its birth on, and a random
/// value in them is drawn once for each particle. The rest add up over the steps, and draw anew
/// in each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Affector {
    /// Multiplies the colour at birth, or the one that an earlier gradient gave.
    Colour(Gradient),
    /// This colour, whatever came before.
    SetColour(Gradient),
    /// The colour at birth times this, whatever came between.
    TintBirthColour(Gradient),
    /// Multiplies the size.
    Size(Size),
    /// Adds degrees to the spin.
    Spin(Value),
    /// The cell of the renderer's sheet. Its fraction is how far it has faded into the next.
    Frame(Value),
    /// Cycles through cells of the renderer's sheet.
    Flipbook {
        /// The first cell.
        #[serde(default)]
        first: u32,
        /// How many cells. At least 1.
        count: u32,
        /// How long a cycle takes.
        #[serde(default)]
        playback: Playback,
        /// Whether each particle starts at a random cell of the cycle.
        #[serde(default)]
        random_start: bool,
    },
    /// `spin += speed · dt`.
    Rotate {
        /// Degrees per second.
        speed: Value,
        /// Whether a particle reads `speed` once at birth instead of in every step.
        #[serde(default = "yes")]
        own_speed: bool,
        /// Replaces the spin at birth.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        angle: Option<Value>,
    },
    /// `size += rate · strength · dt`.
    Grow {
        /// Units per second.
        rate: Size,
        /// A factor.
        #[serde(default = "one")]
        strength: Value,
        /// Multiplies width and height once, at birth.
        #[serde(default = "one")]
        birth_factor: Value,
        /// What happens at zero.
        #[serde(default)]
        shrink: Shrink,
    },
    /// `colour += rate · dt`, clamped from 0 to 1.
    Fade {
        /// Change per second.
        rate: Vec4,
        /// `(seconds, rate)`: another rate for when at most that much life remains.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        late: Option<(f32, Vec4)>,
    },
    /// `v += acceleration · strength · dt`.
    Accelerate {
        /// Units per second squared.
        acceleration: Vec3,
        /// A factor.
        #[serde(default = "one")]
        strength: Value,
    },
    /// `v = (v + velocity) / 2`, whatever `dt` is.
    Average {
        /// The velocity that particles approach.
        velocity: Vec3,
    },
    /// `v += acceleration · v · dt`. A particle born at rest starts along its birth direction.
    Jet {
        /// Per second. Negative is drag.
        acceleration: Value,
    },
    /// Adds a random vector to the velocity of moving particles.
    Jitter {
        /// Each axis gets up to `±randomness · dt`.
        randomness: f32,
        /// The chance that a particle is affected in a step.
        #[serde(default = "one")]
        chance: f32,
        /// Whether the speed is restored afterwards.
        #[serde(default)]
        keep_speed: bool,
    },
    /// Turns `v` about an axis by `speed · dt`, anticlockwise as seen from the axis's tip.
    Steer {
        /// Normalised before use.
        axis: Vec3,
        /// Degrees per second.
        speed: Value,
        /// Whether half of the particles, chosen at random, always turn the other way.
        #[serde(default)]
        random_sign: bool,
    },
    /// Turns back particles that would cross a plane from its front in this step.
    Deflect {
        /// A point on the plane.
        #[serde(default)]
        point: Vec3,
        /// Points to the front. Normalised before use.
        normal: Vec3,
        /// Multiplies the whole velocity at a bounce.
        #[serde(default = "one")]
        bounce: f32,
    },
    /// Another affector, with a name and a switch.
    Named {
        /// Used in messages.
        #[serde(default)]
        name: String,
        /// A disabled affector does nothing.
        #[serde(default = "yes")]
        enabled: bool,
        /// What it does.
        affector: Box<Affector>,
    },
}

fn yes() -> bool {
    true
}

impl Affector {
    /// A constant acceleration.
    pub fn accelerate(acceleration: Vec3) -> Self {
        Self::Accelerate { acceleration, strength: one() }
    }

    /// Growth in units per second, which stops at size zero.
    pub fn grow(rate: Value) -> Self {
        let rate = Size::Both(rate);
        Self::Grow { rate, strength: one(), birth_factor: one(), shrink: Shrink::ToZero }
    }

    /// What it does, with any name taken off. `None` if it is disabled.
    pub(crate) fn active(&self) -> Option<&Self> {
        match self {
            Self::Named { enabled, affector, .. } => affector.active().filter(|_| *enabled),
            plain => Some(plain),
        }
    }

    pub(crate) fn name(&self) -> &str {
        if let Self::Named { name, .. } = self { name } else { "" }
    }
}

/// What becomes of a size that a step would take to zero or below.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shrink {
    /// It becomes zero.
    #[default]
    ToZero,
    /// It stays as it was.
    Stop,
}

/// How long one cycle of a flipbook takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Playback {
    /// The particle's life.
    #[default]
    Life,
    /// This many seconds, above 0.
    Seconds(f32),
    /// For ever: the cell never changes.
    Still,
}
