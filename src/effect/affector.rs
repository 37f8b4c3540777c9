//! What changes a particle as it lives.

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Collider, Gradient, Rebound, Size, Value, record::one};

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
    /// `v += unit(v) · acceleration · dt`.
    Thrust {
        /// Units per second squared. Negative brakes.
        acceleration: Value,
        /// Whether a step that would reverse `v` is not taken.
        #[serde(default)]
        stop_at_flip: bool,
    },
    /// Keeps the speed within this many units per second.
    LimitSpeed(f32),
    /// `v += gravity · mass · d / |d|² · dt`, where `d` leads to a point of the instance.
    Gravitate {
        /// That point.
        #[serde(default)]
        position: Vec3,
        /// Units squared per second squared.
        gravity: Value,
    },
    /// Turns both the position and `v` about an axis of the instance.
    Vortex {
        /// A point on the axis.
        #[serde(default)]
        position: Vec3,
        /// Normalised before use.
        axis: Vec3,
        /// Degrees per second.
        speed: Value,
    },
    /// Carries a particle along a Catmull-Rom spline in its life, beside its other motion.
    FollowPath {
        /// Evenly spaced in time. If the first and the last are the same, the loop is smooth.
        points: Vec<Vec3>,
    },
    /// Adds a random vector to `v` in the first step, and then at intervals.
    Kick {
        /// The most along each axis.
        deviation: Vec3,
        /// Seconds between kicks, of which there is at most one in a step.
        interval: f32,
        /// Whether it is added to the position instead.
        #[serde(default)]
        moves: bool,
    },
    /// Bounces particles at the very point where their paths meet a solid. All of a template's are
    /// met together, as it moves, wherever they stand among its affectors.
    Collide(Collider),
    /// Particle Universe's collider.
    Rebound(Rebound),
    /// Another affector, with a name, a switch and exceptions.
    Named {
        /// Used in messages.
        #[serde(default)]
        name: String,
        /// A disabled affector does nothing.
        #[serde(default = "yes")]
        enabled: bool,
        /// The names of emitters whose particles it leaves alone.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        except: Vec<String>,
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

    /// The names of the emitters whose particles it leaves alone.
    pub(crate) fn exceptions(&self) -> impl Iterator<Item = &String> {
        let layers = std::iter::successors(Some(self), |outer| match outer {
            Self::Named { affector, .. } => Some(affector),
            _ => None,
        });
        layers.flat_map(
            |layer| if let Self::Named { except, .. } = layer { &except[..] } else { &[] },
        )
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
