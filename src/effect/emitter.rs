//! When, where and how particles are born.

use glam::{Mat3, Vec2, Vec3, Vec4};

use super::Value;

/// A source of particles. Its vectors are in the instance's space.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitter {
    /// May be empty.
    pub name: String,
    /// When it emits, and how many.
    pub schedule: Schedule,
    /// The centre of its shape.
    pub position: Vec3,
    /// Where particles appear.
    pub shape: Shape,
    /// Takes the shape, which spans −1 to 1, to its size and orientation.
    pub axes: Mat3,
    /// The axis of the cone that particles leave in.
    pub aim: Aim,
    /// The cone's half-angle.
    pub angle: Value,
    /// How directions fill the cone.
    pub spread: Spread,
    /// Units per second. May be negative.
    pub speed: Value,
    /// Seconds that a particle lives.
    pub life: Value,
    /// Full width and height at birth.
    pub size: Size,
    /// Each channel is drawn by itself between these two colours.
    pub colour: [Vec4; 2],
    /// The cell of the renderer's sheet is drawn from this range, ends included.
    pub cell: [u32; 2],
    /// The name of an emitter of the same technique. Each particle born here is then a *carrier*
    /// of a fresh copy of that emitter, which no longer emits by itself.
    pub emits: Option<String>,
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            name: String::new(),
            schedule: Schedule::default(),
            position: Vec3::ZERO,
            shape: Shape::Point,
            axes: Mat3::IDENTITY,
            aim: Aim::along(Vec3::Y),
            angle: 0.0.into(),
            spread: Spread::default(),
            speed: 1.0.into(),
            life: 1.0.into(),
            size: Size::Both(1.0.into()),
            colour: [Vec4::ONE; 2],
            cell: [0; 2],
            emits: None,
        }
    }
}

/// When an emitter is on, and how many particles it asks for meanwhile.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Schedule {
    /// Particles per second, or a count for the two kinds of burst.
    pub rate: Value,
    /// How the rate becomes whole particles.
    pub counting: Counting,
    /// Whether it is on at the start. If not, it waits for `delay`.
    pub starts_on: bool,
    /// Seconds that it stays on, read at each switch. `None` is for ever.
    pub duration: Option<Value>,
    /// Seconds that it stays off, read at each switch. `None` is for ever.
    pub delay: Option<Value>,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            rate: 10.0.into(),
            counting: Counting::default(),
            starts_on: true,
            duration: None,
            delay: None,
        }
    }
}

/// How a rate becomes whole particles in each step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Counting {
    /// The rate times the time on within the step. Totals do not depend on the step's length.
    #[default]
    Prorated,
    /// Ogre 14's rule: what accrues in one step is born in the next, so the last step of a
    /// duration is lost, and each restart opens with one particle. A duration that always fits in
    /// one step emits a whole step's worth instead.
    Lagged,
    /// `rate` particles at once, after which the emitter switches off.
    Burst,
    /// `rate` particles in its first step on, and never again.
    SingleBurst,
}

/// Where particles appear, before [`Emitter::axes`] is applied.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// At the centre.
    #[default]
    Point,
    /// Uniformly in the cube.
    Box,
    /// Uniformly in the cylinder about Z.
    Cylinder,
    /// Uniformly in the ball.
    Ellipsoid,
    /// In a tube about Z, at a uniform angle. Each axis draws its own radius from `inner` to 1.
    Ring {
        /// The hole's size along X and Y.
        inner: Vec2,
    },
    /// In a shell, at uniform longitude and latitude, and so denser at ±Z. Each axis draws its own
    /// radius from `inner` to 1.
    HollowEllipsoid {
        /// The hollow's size.
        inner: Vec3,
    },
}

/// The axis of an emitter's cone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Aim {
    /// The same for every particle.
    Along {
        /// Normalised before use. Zero means no motion.
        direction: Vec3,
        /// Particles tilt about this vector, turned at random about `direction`. One that is not
        /// perpendicular narrows the cone. `None` picks a perpendicular.
        up: Option<Vec3>,
    },
    /// From this point to where the particle appears.
    AwayFrom(Vec3),
}

impl Aim {
    /// A cone about `direction`.
    pub fn along(direction: Vec3) -> Self {
        Self::Along { direction, up: None }
    }
}

/// How directions fill a cone. The azimuth is always uniform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spread {
    /// Uniform by solid angle.
    #[default]
    Cap,
    /// Uniform in the angle from the axis, and so denser along it.
    Angle,
    /// Exactly at the angle: a hollow cone.
    Rim,
}

/// A width and a height, or their rates of change.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Size {
    /// One reading serves both.
    Both(Value),
    /// Width, then height.
    Each(Value, Value),
}

impl Size {
    /// The width's value and the height's.
    pub(crate) fn values(&self) -> [&Value; 2] {
        match self {
            Self::Both(value) => [value, value],
            Self::Each(width, height) => [width, height],
        }
    }
}
