//! Force fields, which change where particles go and nothing else.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::record::{one, record};
use super::{Timeline, Value, Vector, Volume};

record! {
    /// A field is a [`Force`] with a place, and perhaps a region. It changes only where particles
    /// go. A field belongs either to an effect, whose emitters name it, or to the host, which adds
    /// it for all effects with [`Controls::add_field`](crate::Controls::add_field).
    pub struct Field {
        /// The name that emitters list in their `fields`. No two fields of an effect may have the
        /// same name.
        name: String = String::new(),
        /// What the field does, in the space that `position` and `rotation` define.
        force: Force = Force::gravity(Vec3::NEG_Y * 9.81),
        /// Multiplies the force.
        strength: Value = 1.0.into(),
        /// The field's centre.
        #[advanced]
        position: Vector = Vector::default(),
        /// Turns the field about X, then Y, then Z, in degrees.
        #[advanced]
        rotation: Vector = Vector::default(),
        /// What `position` and `rotation` are measured from.
        #[advanced]
        anchor: Anchor = Anchor::Owner,
        /// Where the field has its full strength. With `None`, that is everywhere.
        #[advanced]
        region: Option<Region> = None,
        /// The distance outside the region over which the strength falls evenly to 0. It counts as
        /// at least a thousandth of the region's half-size.
        #[advanced]
        falloff: Value = 0.0.into(),
        /// The field's own timeline for the [`System`](super::Clock::System) clock. With `None`, an
        /// effect's field uses the effect's clock, and a host's field uses the seconds since it was
        /// added.
        #[advanced]
        timeline: Option<Timeline> = None,
        /// A bit mask. A host's field acts on the templates whose `channels` share a bit with it.
        #[advanced]
        channels: u32 = 1,
    }
}

impl Field {
    /// Makes a field at the world's origin that acts everywhere.
    pub fn new(name: impl Into<String>, force: Force) -> Self {
        Self { name: name.into(), force, ..Self::default() }
    }
}

/// The force is what a field does to a particle in each step. In the formulas, `dt` is the step's
/// length in seconds, `p` is the particle's position from the field's centre, and `v` is its
/// velocity. A force that *carries* a particle moves it and leaves `v` unchanged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Force {
    /// Accelerates every particle alike: `v += acceleration · dt`.
    Gravity {
        /// The acceleration, in units per second squared.
        #[serde(default = "earth")]
        acceleration: Vector,
    },
    /// Accelerates particles with random gusts: `v += (acceleration + gust · U(−1, 1)³) · dt`. The
    /// three uniform numbers are drawn for each particle in each step.
    /// Example: `Wind(acceleration: (1, 0, 0))`
    Wind {
        /// The steady acceleration, in units per second squared.
        #[serde(default)]
        acceleration: Vector,
        /// The largest random acceleration along each axis, in units per second squared.
        #[serde(default)]
        gust: Value,
    },
    /// Carries particles towards the field's Y axis, around it and along it.
    /// Example: `Cyclone(swirl: 1)`
    Cyclone {
        /// The speed towards the axis, in units per second. Particles stop at the axis, and a
        /// negative speed carries them away from it.
        #[serde(default)]
        speed: Value,
        /// The speed around the axis, anticlockwise as seen from above, in units per second.
        #[serde(default)]
        swirl: Value,
        /// The speed up the axis, in units per second.
        #[serde(default)]
        lift: Value,
    },
    /// Carries particles about an axis through the field's centre, anticlockwise as seen from the
    /// axis's tip.
    /// Example: `Rotation(speed: 90)`
    Rotation {
        /// The axis, which is normalised before use.
        #[serde(default = "upwards")]
        axis: Vector,
        /// The turning speed, in degrees per second.
        speed: Value,
    },
    /// Shakes each particle about the place where it would otherwise be.
    /// Example: `Brownian(amplitude: 0.1)`
    Brownian {
        /// The furthest that a particle strays. For a walk, the standard deviation along each axis
        /// is `amplitude · √seconds`.
        amplitude: Value,
        /// The number of random places that a particle passes through in a second.
        #[serde(default = "ten")]
        frequency: Value,
        /// Whether the particle takes a random walk instead, and so strays without bound.
        #[serde(default)]
        walk: bool,
    },
    /// Slows particles: `v *= exp(−rate · dt)`.
    /// Example: `Drag(rate: 1)`
    Drag {
        /// The rate of slowing, per second.
        rate: Value,
    },
    /// Pulls particles towards the field's centre:
    /// `v −= acceleration · p / (|p|² + radius²)^((1 + exponent) / 2) · dt`.
    /// Example: `Attractor(acceleration: 5)`
    Attractor {
        /// The pull at a distance of 1, in units per second squared. A negative value repels.
        acceleration: Value,
        /// How the pull weakens with distance. With 0 it is the same everywhere, with 2 it is a
        /// planet's, and with −1 it is a spring's.
        #[serde(default)]
        exponent: Value,
        /// The distance within which the pull eases off.
        #[serde(default = "tenth")]
        radius: Value,
    },
    /// Stirs particles with the curl of a noise. Its eddies have no divergence, so they neither
    /// gather nor scatter particles.
    /// Example: `Curl(amplitude: 2)`
    Curl {
        /// The root mean square length of the field's vectors.
        amplitude: Value,
        /// The rough width of an eddy.
        #[serde(default = "one")]
        size: Value,
        /// The velocity at which the eddies drift, in units per second.
        #[serde(default)]
        flow: Vector,
        /// How the field's vectors act on a particle.
        #[serde(default)]
        influence: Influence,
    },
    /// Applies vectors that are interpolated from a grid. The grid fills a box, and the field does
    /// nothing outside it.
    /// Example: `Vectors(size: (4, 4, 4), grid: (points: (1, 1, 1), vectors: [(0, 1, 0)]))`
    Vectors {
        /// The box's full extents.
        size: Vector,
        /// The grid of vectors.
        grid: Grid,
        /// How the vectors act on a particle.
        #[serde(default)]
        influence: Influence,
    },
    /// Applies the vectors of an `.fga` or a `.vf` file, or of a host's texture. The field does
    /// nothing outside their box.
    /// Example: `VectorField(vectors: "host:wind")`
    VectorField {
        /// The vectors. A field that the host adds cannot use a host's texture.
        vectors: Volume,
        /// Multiplies the size of the box along each axis. The vectors keep their lengths.
        #[serde(default = "unscaled")]
        scale: Vector,
        /// How the vectors act on a particle.
        #[serde(default)]
        influence: Influence,
    },
}

impl Force {
    /// Makes a constant acceleration, in units per second squared.
    pub fn gravity(acceleration: Vec3) -> Self {
        Self::Gravity { acceleration: acceleration.into() }
    }
}

fn earth() -> Vector {
    (Vec3::NEG_Y * 9.81).into()
}

fn unscaled() -> Vector {
    Vec3::ONE.into()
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

/// The influence is how a field's vectors act on a particle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Influence {
    /// The vectors accelerate the particle, in units per second squared.
    #[default]
    Acceleration,
    /// The vectors carry the particle, in units per second.
    Velocity,
}

/// A grid has vectors at evenly spaced points. The outermost points lie on the faces of the field's
/// box.
/// Example: `(points: (1, 1, 1), vectors: [(0, 1, 0)])`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grid {
    /// The number of points along X, Y and Z, each at least 1.
    pub points: [u32; 3],
    /// One vector for each point, with X running fastest and Z slowest.
    pub vectors: Arc<[Vec3]>,
}

/// The anchor is what a field's position and rotation are measured from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Anchor {
    /// An effect's field goes with its instance, as with `Instance`. A field that the host adds stays in
    /// the world, as with `World`.
    #[default]
    Owner,
    /// The field uses the world's origin and axes. This suits a wind, or gravity in an effect that is turned.
    World,
    /// The field uses the instance's position and the world's axes.
    Position,
    /// The field uses the instance's whole transform, so it moves, turns and grows with the
    /// instance. The instance's scale also scales the force.
    Instance,
}

impl Anchor {
    /// This anchor, with `owner` in place of [`Anchor::Owner`].
    pub(crate) fn or_owner(self, owner: Self) -> Self {
        if self == Self::Owner { owner } else { self }
    }
}

/// A region bounds a field. It lies about the field's centre.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Region {
    /// The region is a ball.
    /// Example: `Sphere(radius: 1)`
    Sphere {
        /// The ball's radius.
        radius: Value,
    },
    /// The region is a box.
    /// Example: `Box(size: (2, 2, 2))`
    Box {
        /// The box's full extents.
        size: Vector,
    },
    /// The region is a cylinder about Y.
    /// Example: `Cylinder(radius: 1, height: 2)`
    Cylinder {
        /// The cylinder's radius.
        radius: Value,
        /// The cylinder's full height.
        height: Value,
    },
}
