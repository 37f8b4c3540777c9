//! Force fields, which change where particles go and nothing else.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::record::{one, record};
use super::{Timeline, Value, Vector};

record! {
    /// A [`Force`] with a place, and perhaps a bound. It belongs to an effect, whose emitters name
    /// it, or to the host, which [adds](crate::Particles::add_field) it for all effects.
    pub struct Field {
        /// What emitters call it. No two in an effect may be the same.
        name: String = String::new(),
        /// What it does, in the space that `position` and `rotation` give it.
        force: Force = Force::gravity(Vec3::NEG_Y * 9.81),
        /// Multiplies what it does.
        strength: Value = 1.0.into(),
        /// Its centre.
        position: Vector = Vector::default(),
        /// Turns it about X, then Y, then Z.
        rotation: Vector = Vector::default(),
        /// What those two are measured from.
        anchor: Anchor = Anchor::World,
        /// Where it has its full strength. `None` is everywhere.
        region: Option<Region> = None,
        /// The distance outside the region over which its strength falls evenly to nothing.
        falloff: Value = 0.0.into(),
        /// What its curves on [`Clock::System`](super::Clock::System) run on. With `None` that is
        /// the effect's clock, or for the host's field the seconds since it was added.
        timeline: Option<Timeline> = None,
        /// The host's field acts on the templates that share a bit with this.
        channels: u32 = 1,
    }
}

impl Field {
    /// An unbounded field at the world's origin.
    pub fn new(name: impl Into<String>, force: Force) -> Self {
        Self { name: name.into(), force, ..Self::default() }
    }
}

/// What a field does in a step of length `dt`, to a particle at `p` from its centre with velocity
/// `v`. A force that *carries* a particle moves it and leaves `v` as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Force {
    /// `v += acceleration · dt`.
    Gravity {
        /// Units per second squared.
        #[serde(default = "earth")]
        acceleration: Vector,
    },
    /// `v += (acceleration + gust · U(−1, 1)³) · dt`, drawn for each particle in each step.
    Wind {
        /// Units per second squared.
        #[serde(default)]
        acceleration: Vector,
        /// Units per second squared.
        #[serde(default)]
        gust: Value,
    },
    /// Carries particles towards its Y axis, around it and along it, in units per second.
    Cyclone {
        /// Towards the axis, where they stop. Negative is away from it.
        #[serde(default)]
        speed: Value,
        /// Anticlockwise as seen from above.
        #[serde(default)]
        swirl: Value,
        /// Upwards.
        #[serde(default)]
        lift: Value,
    },
    /// Carries particles about an axis through its centre, anticlockwise as seen from its tip.
    Rotation {
        /// Normalised before use.
        #[serde(default = "upwards")]
        axis: Vector,
        /// Degrees per second.
        speed: Value,
    },
    /// Shakes each particle about where it would otherwise be.
    Brownian {
        /// The furthest that it strays. For a walk, the standard deviation along each axis after
        /// a second.
        amplitude: Value,
        /// Random places that it passes through in a second.
        #[serde(default = "ten")]
        frequency: Value,
        /// Whether it takes a random walk instead, and so strays without bound.
        #[serde(default)]
        walk: bool,
    },
    /// `v *= exp(−rate · dt)`.
    Drag {
        /// Per second.
        rate: Value,
    },
    /// `v −= acceleration · p / (|p|² + radius²)^((1 + exponent) / 2) · dt`.
    Attractor {
        /// Units per second squared, at a distance of 1. Negative repels.
        acceleration: Value,
        /// 0 pulls alike at any distance, 2 as a planet does, and −1 as a spring.
        #[serde(default)]
        exponent: Value,
        /// The distance within which the pull eases off.
        #[serde(default = "tenth")]
        radius: Value,
    },
    /// Eddies that neither gather nor scatter particles: the curl of a noise.
    Curl {
        /// About the length of its vectors.
        amplitude: Value,
        /// About the width of an eddy.
        #[serde(default = "one")]
        size: Value,
        /// Units per second at which the eddies drift.
        #[serde(default)]
        flow: Vector,
        /// What its vectors are.
        #[serde(default)]
        influence: Influence,
    },
    /// Vectors blended from a grid that fills a box. Outside that it does nothing.
    Vectors {
        /// The box's full extents.
        size: Vector,
        /// The vectors.
        grid: Grid,
        /// What they are.
        #[serde(default)]
        influence: Influence,
    },
}

impl Force {
    /// A constant acceleration.
    pub fn gravity(acceleration: Vec3) -> Self {
        Self::Gravity { acceleration: acceleration.into() }
    }
}

fn earth() -> Vector {
    (Vec3::NEG_Y * 9.81).into()
}

fn upwards() -> Vector {
    Vec3::Y.into()
}

fn ten() -> Value {
    10.0.into()
}

fn tenth() -> Value {
    0.1.into()
}

/// What the vectors of a field are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Influence {
    /// Units per second squared, added to the particle's velocity.
    #[default]
    Acceleration,
    /// Units per second, at which it is carried.
    Velocity,
}

/// Vectors at evenly spaced points, of which the outermost lie on the faces of a box.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grid {
    /// Points along X, Y and Z. At least 1 each.
    pub points: [u32; 3],
    /// One for each point, with X running fastest and Z slowest.
    pub vectors: Arc<[Vec3]>,
}

/// What a field's position and rotation are measured from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Anchor {
    /// The world's origin and axes.
    #[default]
    World,
    /// The instance's position, with the world's axes.
    Position,
    /// The instance, so that the field moves, turns and grows with it.
    Instance,
}

/// A bound on a field, about its centre.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Region {
    /// A ball.
    Sphere {
        /// Its radius.
        radius: Value,
    },
    /// A box.
    Box {
        /// Its full extents.
        size: Vector,
    },
    /// A cylinder about Y.
    Cylinder {
        /// Its radius.
        radius: Value,
        /// Its full height.
        height: Value,
    },
}
