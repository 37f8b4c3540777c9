//! What changes a particle as it lives.

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::record::{one, record, yes};
use super::{Collider, Crowd, Custom, Falloff, Gradient, Rebound, SceneCollider, Size, Value};

/// What is done to every particle of a template in a step of length `dt`. `v` is its velocity, and
/// vectors are in the template's [`Space`](super::Space).
///
/// The first eight say what a particle looks like at each moment, from its birth on, and a random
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
    /// Multiplies the size by the camera's distance.
    Recede {
        /// For the width.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        width: Option<Falloff>,
        /// For the height.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        height: Option<Falloff>,
        /// For the depth.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        depth: Option<Falloff>,
    },
    /// Goes to another cell of the renderer's sheet at each tick, and at most once in a step.
    Animate {
        /// The first cell.
        #[serde(default)]
        first: u32,
        /// How many cells. At least 1.
        count: u32,
        /// Which comes next.
        #[serde(default)]
        cycle: Cycle,
        /// Seconds between ticks, for all particles together. With `None`, a cycle takes a life.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        interval: Option<f32>,
        /// Whether each particle starts at a random cell.
        #[serde(default)]
        random_start: bool,
    },
    /// Turns the orientation about an axis by `speed · dt`.
    Tumble {
        /// Normalised before use. With `None`, each particle is born with a random axis and a
        /// random orientation.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        axis: Option<Vec3>,
        /// Degrees per second.
        speed: Value,
        /// Whether a particle reads `speed` once at birth. Collisions slow only such a speed.
        #[serde(default = "yes")]
        own_speed: bool,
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
    /// `v += acceleration · sin φ · dt`, where one `φ` runs from 0 to 360° for all particles.
    Sway {
        /// Units per second squared.
        acceleration: Vec3,
        /// The least and the most degrees per second, between which each cycle's speed is drawn.
        speed: (f32, f32),
    },
    /// Particle Universe's force field.
    Noise(Noise),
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
    /// Turns the position, `v` and the orientation about an axis of the instance.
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
    /// At intervals, each particle but the oldest has an even chance to be drawn towards a random
    /// place beside where it was born, or beside the [line](super::Shape::Line) that it was born on.
    Crackle {
        /// That place is at a right angle to this vector of the instance.
        along: Vec3,
        /// The furthest that it is.
        deviation: f32,
        /// The share of the way there that a particle goes.
        #[serde(default = "one")]
        drift: f32,
        /// Seconds between ticks, of which there is at most one in a step.
        interval: f32,
    },
    /// What the other particles do to it.
    Crowd(Crowd),
    /// After the move, pulls each particle to within a distance of the next older one.
    Chain {
        /// That distance.
        length: f32,
        /// From this far off, it is not pulled.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        breaks_at: Option<f32>,
    },
    /// After that, points the x, y and z of its orientation at the next older one, for
    /// [`Facing::AlongOrientation`](super::Facing::AlongOrientation). Carriers are passed over.
    Align {
        /// Whether its height becomes their distance.
        #[serde(default)]
        resize: bool,
    },
    /// Bounces particles at the very point where their paths meet a solid. All of a template's are
    /// met together, as it moves, wherever they stand among its affectors.
    Collide(Collider),
    /// The same, against what the host has told the engine of its scene. A template has at most one.
    CollideScene(SceneCollider),
    /// After the move, keeps particles in a box about the [camera](crate::Particles::set_camera), or with
    /// none about the instance. One that leaves by a face comes back by the opposite one.
    Wrap {
        /// The box's full extents, along the world's axes. An axis of 0 is left alone.
        size: Vec3,
        /// From the camera to its centre.
        #[serde(default)]
        offset: Vec3,
    },
    /// The user's own function.
    Custom(Custom),
    /// Particle Universe's collider.
    Rebound(Rebound),
    /// Another affector, with a name, a switch and exceptions.
    Named {
        /// What triggers, carriers and the host call it.
        #[serde(default)]
        name: String,
        /// Whether it starts switched on.
        #[serde(default = "yes")]
        enabled: bool,
        /// The names of emitters whose particles it leaves alone.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        except: Vec<String>,
        /// With this, it acts only while the host has [attached](crate::Particles::attach) it, and
        /// from that place instead of the instance's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        attached: Option<Attachment>,
        /// What it does.
        affector: Box<Affector>,
    },
}

record! {
    /// How far an affector reaches from where the host has attached it.
    #[derive(Copy)]
    pub struct Attachment {
        /// `None` is everywhere. A vortex slows evenly to nothing at this distance.
        range: Option<f32> = None,
    }
}

record! {
    /// `v += force · F · dt` in a box about where the instance started. With `x` from 0 to 1 across
    /// that, `F` is `N(x + delta) − N(x − delta)` along each axis, and `N(x)` is the sum over the
    /// octaves `i` of `persistence^i · |perlin(x · frequency · 2^i)|`.
    #[derive(Copy)]
    pub struct Noise {
        /// Along each axis.
        force: Vec3 = Vec3::ONE,
        /// The box's full extents.
        size: Vec3 = Vec3::splat(10.0),
        /// A fraction of the box.
        delta: f32 = 0.01,
        /// At most [`OCTAVES`](crate::limits::OCTAVES).
        octaves: u32 = 2,
        /// Of the first octave, across the box.
        frequency: f32 = 4.0,
        /// Each octave's amplitude, over the last one's.
        persistence: f32 = 0.5,
        /// If given, `x` is rounded down to so many cells along each axis.
        cells: Option<u32> = None,
        /// The box is moved by `movement · sin(360° · time / period)`.
        movement: Vec3 = Vec3::ZERO,
        /// Seconds.
        period: f32 = 1.0,
    }
}

/// The order of an animation's cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Cycle {
    /// Upwards, and round again.
    #[default]
    Loop,
    /// Up and down, with neither end twice.
    Bounce,
    /// Any. A cycle is then one tick.
    Random,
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

    /// The same, with a name for triggers and carriers to call it by.
    #[must_use]
    pub fn named(self, name: impl Into<String>, enabled: bool) -> Self {
        let (name, affector) = (name.into(), Box::new(self));
        Self::Named { name, enabled, except: Vec::new(), attached: None, affector }
    }

    /// Itself, and then each that it wraps.
    fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |outer| match outer {
            Self::Named { affector, .. } => Some(affector),
            _ => None,
        })
    }

    /// What it does, with any name taken off.
    pub(crate) fn plain(&self) -> &Self {
        self.layers().last().unwrap_or(self)
    }

    pub(super) fn custom_mut(&mut self) -> Option<&mut Custom> {
        match self {
            Self::Custom(custom) => Some(custom),
            Self::Named { affector, .. } => affector.custom_mut(),
            _ => None,
        }
    }

    pub(crate) fn starts_on(&self) -> bool {
        !self.layers().any(|layer| matches!(layer, Self::Named { enabled: false, .. }))
    }

    pub(crate) fn attachment(&self) -> Option<Attachment> {
        self.layers().find_map(|layer| {
            if let Self::Named { attached, .. } = layer { *attached } else { None }
        })
    }

    /// The names of the emitters whose particles it leaves alone.
    pub(crate) fn exceptions(&self) -> impl Iterator<Item = &String> {
        self.layers().flat_map(|layer| {
            if let Self::Named { except, .. } = layer { &except[..] } else { &[] }
        })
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
