//! Affectors, which change particles as they live.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::record::{one, record, yes};
use super::{
    Collider, Colour, Crowd, Custom, Falloff, Gradient, Homing, Numbers, Rebound, SceneCollider,
    Size, SurfaceAttraction, Value, Vector,
};

/// An affector changes every particle of its template in each step. In the formulas, `dt` is the
/// step's length in seconds and `v` is the particle's velocity. Vectors and lengths are the
/// instance's, unless the template's [`Space`](super::Space) says otherwise.
///
/// `Colour`, `Size`, `Spin`, `Frame` and `Flipbook` set how a particle looks at each moment from
/// its birth on, and a random value in them is drawn once for each particle. The other affectors
/// add up over the steps, and draw a random value again in each step unless they say otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[allow(
    clippy::large_enum_variant,
    reason = "a template has few, and boxes would hinder writing them"
)]
pub enum Affector {
    /// Multiplies the particle's birth colour, or the result of an earlier `Colour`, by a gradient
    /// or any other colour.
    /// Example: `Colour(clock: Life, linear: [(0, (1, 1, 1)), (1, (1, 1, 1, 0))])`
    Colour(Colour),
    /// Replaces the particle's colour with a gradient's, at each moment from its birth on.
    /// Script option. Prefer [`Colour`](Self::Colour).
    /// Example: `SetColour(clock: Life, linear: [(0, (1, 1, 1)), (1, (1, 1, 1, 0))])`
    SetColour(Gradient),
    /// Sets the particle's colour to its birth colour times a gradient, at each moment from its
    /// birth on. Earlier affectors' changes to the colour are discarded.
    /// Script option. Prefer [`Colour`](Self::Colour).
    /// Example: `TintBirthColour(clock: Life, linear: [(0, (1, 1, 1)), (1, (1, 1, 1, 0))])`
    TintBirthColour(Gradient),
    /// Multiplies the particle's size.
    /// Example: `Size(clock: Life, linear: [(0, 1), (1, 2)])`
    Size(Size),
    /// Adds this many degrees to the particle's spin.
    /// Example: `Spin(clock: Life, linear: [(0, 0), (1, 360)])`
    Spin(Value),
    /// Shows this cell of the renderer's sheet. The fractional part is how far the cell has faded
    /// into the next.
    /// Example: `Frame(0)`
    Frame(Value),
    /// Cycles through cells of the renderer's sheet.
    /// Example: `Flipbook(count: 1)`
    Flipbook {
        /// The first cell of the cycle.
        #[serde(default)]
        first: u32,
        /// The number of cells in the cycle, which is at least 1.
        count: u32,
        /// How long one cycle takes.
        #[serde(default)]
        playback: Playback,
        /// Whether each particle starts at a random cell of the cycle.
        #[serde(default)]
        random_start: bool,
    },
    /// Multiplies the particle's size by factors that depend on the camera's distance, at each
    /// moment from its birth on.
    /// Script option.
    Recede {
        /// The factor for the width.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        width: Option<Falloff>,
        /// The factor for the height.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        height: Option<Falloff>,
        /// The factor for the depth.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        depth: Option<Falloff>,
    },
    /// Moves to another cell of the renderer's sheet at each tick, and at most once in a step.
    /// Script option. Prefer [`Flipbook`](Self::Flipbook).
    /// Example: `Animate(count: 1)`
    Animate {
        /// The first cell of the cycle.
        #[serde(default)]
        first: u32,
        /// The number of cells in the cycle, which is at least 1.
        count: u32,
        /// The order of the cells.
        #[serde(default)]
        cycle: Cycle,
        /// The seconds between ticks, which all particles share. With `None`, one cycle takes a
        /// particle's life.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        interval: Option<f32>,
        /// Whether each particle starts at a random cell.
        #[serde(default)]
        random_start: bool,
    },
    /// Turns the particle's orientation about an axis by `speed · dt`.
    /// Example: `Tumble(speed: 90)`
    Tumble {
        /// The axis, which is normalised before use. With `None`, each particle is born with a
        /// random axis and a random orientation.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        axis: Option<Vector>,
        /// The turning speed, in degrees per second.
        speed: Value,
        /// Whether a particle reads `speed` once at birth instead of in every step. Collisions slow
        /// the tumble only if it does.
        #[serde(default = "yes")]
        own_speed: bool,
    },
    /// Spins the particle: `spin += speed · dt`.
    /// Example: `Rotate(speed: (min: -90, max: 90))`
    Rotate {
        /// The spin speed, in degrees per second.
        speed: Value,
        /// Whether a particle reads `speed` once at birth instead of in every step.
        #[serde(default = "yes")]
        own_speed: bool,
        /// Replaces the spin at birth, in degrees.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        angle: Option<Value>,
    },
    /// Grows the particle: `size += rate · strength · dt`.
    /// Script option. Prefer [`Size`](Self::Size).
    /// Example: `Grow(rate: 1)`
    Grow {
        /// The growth, in units per second.
        rate: Size,
        /// Multiplies the rate.
        #[serde(default = "one")]
        strength: Value,
        /// Multiplies the size once, at birth.
        #[serde(default = "one")]
        birth_factor: Value,
        /// What happens when the size would reach zero.
        #[serde(default)]
        shrink: Shrink,
    },
    /// Changes the colour steadily: `colour += rate · dt`, clamped from 0 to 1.
    /// Script option. Prefer [`Colour`](Self::Colour).
    /// Example: `Fade(rate: (0, 0, 0, -1))`
    Fade {
        /// The change in red, green, blue and alpha per second.
        rate: Numbers,
        /// With `(seconds, rate)`, this rate takes over once at most that much life remains.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        late: Option<(f32, Numbers)>,
    },
    /// Accelerates the particle: `v += acceleration · strength · dt`.
    /// Example: `Accelerate(acceleration: (0, -9.81, 0))`
    Accelerate {
        /// The acceleration, in units per second squared.
        acceleration: Vector,
        /// Multiplies the acceleration.
        #[serde(default = "one")]
        strength: Value,
    },
    /// Rocks particles to and fro: `v += acceleration · sin φ · dt`. All particles share the phase
    /// `φ`, which runs from 0 to 360°.
    /// Script option. Prefer a field whose `strength` is a wave.
    /// Example: `Sway(acceleration: (1, 0, 0), speed: (90, 180))`
    Sway {
        /// The greatest acceleration, in units per second squared.
        acceleration: Vector,
        /// The least and the greatest speed of the phase, in degrees per second. Each cycle draws a
        /// new speed between them.
        speed: (f32, f32),
    },
    /// Applies Particle Universe's force field.
    /// Script option. Prefer a [`Curl`](super::Force::Curl) field.
    Noise(Noise),
    /// Averages the velocity with another in every step, whatever `dt` is:
    /// `v = (v + velocity) / 2`.
    /// Script option.
    /// Example: `Average(velocity: (0, 1, 0))`
    Average {
        /// The velocity that particles approach, in units per second.
        velocity: Vector,
    },
    /// Speeds the particle up in proportion to its speed: `v += acceleration · v · dt`. A particle
    /// that is born at rest starts along its birth direction.
    /// Script option. Prefer [`Thrust`](Self::Thrust) or a [`Drag`](super::Force::Drag) field.
    /// Example: `Jet(acceleration: 1)`
    Jet {
        /// The share of the velocity that is gained per second. A negative value is drag.
        acceleration: Value,
    },
    /// Adds a random vector to the velocity of each moving particle.
    /// Script option. Prefer the `gust` of a [`Wind`](super::Force::Wind) field.
    /// Example: `Jitter(randomness: 5)`
    Jitter {
        /// Each axis of the velocity changes by up to `±randomness · dt`.
        randomness: Value,
        /// The chance, from 0 to 1, that a particle is affected in a step.
        #[serde(default = "one")]
        chance: Value,
        /// Whether the speed is restored afterwards, so that only the direction changes.
        #[serde(default)]
        keep_speed: bool,
    },
    /// Turns `v` about an axis by `speed · dt`, anticlockwise as seen from the axis's tip.
    /// Example: `Steer(axis: (0, 1, 0), speed: 90)`
    Steer {
        /// The axis, which is normalised before use.
        axis: Vector,
        /// The turning speed, in degrees per second.
        speed: Value,
        /// Whether half of the particles, chosen at random, always turn the other way.
        #[serde(default)]
        random_sign: bool,
    },
    /// Reflects the velocity of a particle that would cross a plane from its front in this step.
    /// Script option. Prefer [`Collide`](Self::Collide).
    /// Example: `Deflect(normal: (0, 1, 0))`
    Deflect {
        /// A point on the plane.
        #[serde(default)]
        point: Vector,
        /// The direction of the plane's front, which is normalised before use.
        normal: Vector,
        /// Multiplies the whole velocity at a bounce.
        #[serde(default = "one")]
        bounce: Value,
    },
    /// Accelerates the particle along its motion: `v += unit(v) · acceleration · dt`.
    /// Example: `Thrust(acceleration: 1)`
    Thrust {
        /// The acceleration, in units per second squared. A negative value brakes.
        acceleration: Value,
        /// Whether `v` is left unchanged in a step that would reverse it.
        #[serde(default)]
        stop_at_flip: bool,
    },
    /// Limits the particle's speed to this many units per second. A random value is drawn once for
    /// each particle.
    /// Example: `LimitSpeed(5)`
    LimitSpeed(Value),
    /// Pulls the particle towards a point: `v += gravity · mass · d / |d|² · dt`, where `d` leads
    /// from the particle to the point.
    /// Script option. Prefer an [`Attractor`](super::Force::Attractor) field.
    /// Example: `Gravitate(gravity: 1)`
    Gravitate {
        /// The point, relative to the instance.
        #[serde(default)]
        position: Vector,
        /// The strength of the pull, in units squared per second squared.
        gravity: Value,
    },
    /// Turns the particle's position, velocity and orientation about an axis of the instance.
    /// Script option. Prefer a [`Rotation`](super::Force::Rotation) field.
    /// Example: `Vortex(axis: (0, 1, 0), speed: 90)`
    Vortex {
        /// A point on the axis, relative to the instance.
        #[serde(default)]
        position: Vector,
        /// The axis's direction, which is normalised before use.
        axis: Vector,
        /// The turning speed, in degrees per second.
        speed: Value,
    },
    /// Moves the particle along a Catmull-Rom spline over its life, on top of its other motion.
    /// Example: `FollowPath(points: [(0, 0, 0), (1, 1, 0)])`
    FollowPath {
        /// The spline's points, which are evenly spaced in time. If the first and the last are the
        /// same, the loop is smooth. A random point is drawn once for each particle.
        points: Vec<Vector>,
    },
    /// Adds a random vector to `v` in the first step, and then at intervals.
    /// Script option. Prefer a [`Brownian`](super::Force::Brownian) field.
    /// Example: `Kick(deviation: (1, 1, 1), interval: 0.2)`
    Kick {
        /// The largest kick along each axis.
        deviation: Vector,
        /// The seconds between kicks. A step has at most one kick.
        interval: f32,
        /// Whether the kick is added to the position instead of the velocity.
        #[serde(default)]
        moves: bool,
    },
    /// Makes a line of particles jump about like lightning. At each tick, every particle but the
    /// oldest has an even chance of moving towards a random target. The target lies beside the
    /// particle's birthplace, or beside the [`Line`](super::Shape::Line) that it was born on.
    /// Script option. Prefer a [`Beam`](super::Beam).
    /// Example: `Crackle(along: (0, 1, 0), deviation: 0.2, interval: 0.1)`
    Crackle {
        /// The target is offset at a right angle to this vector, which is in the instance's space.
        along: Vector,
        /// The target's greatest offset.
        deviation: Value,
        /// The share of the way to the target that a particle moves.
        #[serde(default = "one")]
        drift: Value,
        /// The seconds between ticks. A step has at most one tick.
        interval: f32,
    },
    /// Lets the particle's neighbours steer it or collide with it.
    /// Example: `Crowd(Gather())`
    Crowd(Crowd),
    /// Pulls each particle to within `length` of the next older one, after particles have moved.
    /// A random value is drawn once for each particle.
    /// Example: `Chain(length: 0.5)`
    Chain {
        /// The greatest distance between two linked particles.
        length: Value,
        /// A particle that is at least this far from the next older one is not pulled.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        breaks_at: Option<Value>,
    },
    /// Points the x, y and z of each particle's orientation at the next older particle, for
    /// [`AlongOrientation`](super::Facing::AlongOrientation) billboards. It acts after particles
    /// have moved and chains have pulled, and it skips carriers.
    /// Script option.
    Align {
        /// Whether the particle's height becomes the distance between the two.
        #[serde(default)]
        resize: bool,
    },
    /// Bounces the particle at the exact point where its path meets a solid. All of a template's
    /// colliders are tested together as the particle moves, wherever they are among its affectors.
    Collide(Collider),
    /// Bounces the particle off the scene that the host has described to the engine, as `Collide`
    /// does off a solid. A template has at most one.
    CollideScene(SceneCollider),
    /// Keeps particles in a box about the [camera](crate::Controls::set_camera), or about the
    /// instance if there is no camera. It acts after particles have moved: one that has left
    /// through a face comes back through the opposite face.
    /// Example: `Wrap(size: (10, 10, 10))`
    Wrap {
        /// The box's full extents along the world's axes. An axis whose extent is 0 does not wrap.
        size: Vector,
        /// The vector from the camera to the box's centre.
        #[serde(default)]
        offset: Vector,
    },
    /// Sets an attribute in each step. A particle whose position is set still moves by its velocity.
    /// Example: `Set(attribute: "spin", to: (expr: "90 * age"))`
    Set {
        /// One of the template's attributes, or `position`, `velocity`, `colour`, `size`, `spin` or
        /// `mass`.
        attribute: String,
        /// The new value. One number serves for all of a vector, and three leave a colour's alpha.
        to: Numbers,
    },
    /// Changes an attribute steadily: `attribute += rate · dt`.
    /// Example: `Change(attribute: "velocity", rate: (expr: "-2 * velocity"))`
    Change {
        /// The attribute, as for `Set`.
        attribute: String,
        /// The change per second.
        rate: Numbers,
    },
    /// Steers the particle so that it reaches a target at a given age.
    Home(Homing),
    /// Draws the particle to the surface of a signed distance field.
    AttractToSurface(SurfaceAttraction),
    /// Calls the user's own WGSL function.
    /// Example: `Custom(code: "affector.wgsl")`
    Custom(Custom),
    /// Applies Particle Universe's collider.
    /// Script option. Prefer [`Collide`](Self::Collide).
    Rebound(Rebound),
    /// Wraps another affector, to give it a name, a switch and exceptions.
    /// Example: `Named(affector: Thrust(acceleration: 1))`
    Named {
        /// The name that triggers, carriers and the host use for the affector.
        #[serde(default)]
        name: String,
        /// Whether the affector starts switched on.
        #[serde(default = "yes")]
        enabled: bool,
        /// The names of emitters whose particles the affector leaves alone.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        except: Vec<String>,
        /// If this is given, the affector acts only while the host has attached it with
        /// [`Controls::attach`](crate::Controls::attach), and from that place instead of the
        /// instance's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        attached: Option<Attachment>,
        /// The wrapped affector.
        affector: Box<Affector>,
    },
}

record! {
    /// An attachment says how far an affector reaches from the place where the host has attached
    /// it.
    #[derive(Copy)]
    pub struct Attachment {
        /// The distance within which the affector acts. With `None`, it acts everywhere. A vortex
        /// slows evenly to nothing at this distance.
        range: Option<f32> = None,
    }
}

record! {
    /// Particle Universe's force field acts in a box about the place where the instance started:
    /// `v += force · F · dt`. With `x` running from 0 to 1 across the box, `F` is
    /// `N(x + delta) − N(x − delta)` along each axis. `N(x)` is the sum over the octaves `i` of
    /// `persistence^i · |perlin(x · frequency · 2^i)|`.
    pub struct Noise {
        /// The force's strength along each axis.
        force: Vector = Vec3::ONE.into(),
        /// The box's full extents.
        size: Vec3 = Vec3::splat(10.0),
        /// The offset of the two samples along each axis, as a fraction of the box.
        #[advanced]
        delta: f32 = 0.01,
        /// The number of octaves, which is at most [16](crate::limits::OCTAVES).
        #[advanced]
        octaves: u32 = 2,
        /// The first octave's frequency across the box.
        frequency: f32 = 4.0,
        /// The ratio of each octave's amplitude to that of the octave before.
        #[advanced]
        persistence: f32 = 0.5,
        /// If this is given, `x` is rounded down to a grid with this many cells along each axis.
        #[advanced]
        cells: Option<u32> = None,
        /// The box swings by `movement · sin(360° · time / period)`.
        #[advanced]
        movement: Vec3 = Vec3::ZERO,
        /// The period of the box's swing, in seconds.
        #[advanced]
        period: f32 = 1.0,
    }
}

/// A cycle is the order in which `Animate` shows cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Cycle {
    /// The cells run upwards, and then start again.
    #[default]
    Loop,
    /// The cells run up and then down, and neither end is shown twice.
    Bounce,
    /// Each tick shows a random cell, and counts as a whole cycle.
    Random,
}

impl Affector {
    /// Makes a constant acceleration, in units per second squared.
    pub fn accelerate(acceleration: Vec3) -> Self {
        Self::Accelerate { acceleration: acceleration.into(), strength: one() }
    }

    /// Makes a growth of `rate` units per second. A negative rate stops at size zero.
    pub fn grow(rate: Value) -> Self {
        let rate = Size::Both(rate);
        Self::Grow { rate, strength: one(), birth_factor: one(), shrink: Shrink::ToZero }
    }

    /// Wraps the affector with a name, by which triggers and carriers can refer to it.
    #[must_use]
    pub fn named(self, name: impl Into<String>, enabled: bool) -> Self {
        let (name, affector) = (name.into(), Box::new(self));
        Self::Named { name, enabled, except: Vec::new(), attached: None, affector }
    }

    /// Returns the affector, and then each affector that it wraps.
    fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |outer| match outer {
            Self::Named { affector, .. } => Some(affector),
            _ => None,
        })
    }

    /// Returns the affector inside any `Named` wrappers.
    pub(crate) fn plain(&self) -> &Self {
        self.layers().last().unwrap_or(self)
    }

    pub(super) fn plain_mut(&mut self) -> &mut Self {
        match self {
            Self::Named { affector, .. } => affector.plain_mut(),
            _ => self,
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

    /// Returns the names of the emitters whose particles the affector leaves alone.
    pub(crate) fn exceptions(&self) -> impl Iterator<Item = &String> {
        self.layers().flat_map(|layer| {
            if let Self::Named { except, .. } = layer { &except[..] } else { &[] }
        })
    }

    pub(crate) fn name(&self) -> &str {
        if let Self::Named { name, .. } = self { name } else { "" }
    }
}

/// `Shrink` says what `Grow` does when a step would take a size to zero or below.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shrink {
    /// The size becomes zero.
    #[default]
    ToZero,
    /// The size stays as it was.
    Stop,
}

/// Playback sets how long one cycle of a flipbook takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Playback {
    /// One cycle takes the particle's life.
    #[default]
    Life,
    /// One cycle takes this many seconds, which must be above 0.
    /// Example: `Seconds(1)`
    Seconds(f32),
    /// The cell never changes.
    Still,
}
