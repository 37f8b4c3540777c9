//! When, where and how particles are born.

use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::record::{one, record};
use super::{Cargo, Colour, Falloff, Mesh, Orientation, Sampling, Size, Value, Vector};

record! {
    /// A source of particles. Its vectors are in the instance's space.
    pub struct Emitter {
        /// May be empty.
        name: String = String::new(),
        /// The name of its [`Template`](super::Template). May be empty if there is only one.
        template: String = String::new(),
        /// How many particles it asks for while it is on.
        emission: Emission = Emission::Rate(10.0.into()),
        /// Multiplies that by the camera's distance.
        falloff: Option<Falloff> = None,
        /// Seconds before it starts.
        start: Value = 0.0.into(),
        /// Whether it starts switched on. If not, it begins with a `pause`.
        starts_on: bool = true,
        /// Seconds that it stays on, read at each switch. `None` is for ever.
        duration: Option<Value> = None,
        /// Seconds that it stays off, read at each switch. `None` is for ever.
        pause: Option<Value> = None,
        /// Whether, instead of being off, it starts again and removes the template's particles.
        redraws: bool = false,
        /// The most particles that it, or each copy of it, makes from one start.
        limit: Option<u32> = None,
        /// The centre of its shape.
        position: Vector = Vector::default(),
        /// Turns its shape and directions about X, then Y, then Z.
        rotation: Vector = Vector::default(),
        /// Where particles appear.
        shape: Shape = Shape::Point,
        /// Stretches or shears the shape alone.
        axes: Mat3 = Mat3::IDENTITY,
        /// The axis of the cone that particles leave in.
        aim: Aim = Aim::along(Vec3::Y),
        /// The cone's half-angle. 180 is every way.
        angle: Value = 0.0.into(),
        /// How directions fill the cone.
        spread: Spread = Spread::Cap,
        /// The share of the instance's velocity, or its carrier's, that a newborn takes on.
        inherit_velocity: Value = 0.0.into(),
        /// Replaces the template's.
        life: Option<Value> = None,
        /// Replaces the template's.
        speed: Option<Value> = None,
        /// Replaces the template's.
        size: Option<Size> = None,
        /// Replaces the template's.
        colour: Option<Colour> = None,
        /// Replaces the template's.
        spin: Option<Value> = None,
        /// Replaces the template's.
        orientation: Option<Orientation> = None,
        /// Replaces the template's.
        mass: Option<Value> = None,
        /// Replaces the template's.
        cell: Option<[u32; 2]> = None,
        /// What its particles keep up with, beside their own motion.
        follows: Option<Follow> = None,
        /// The names of the effect's [`Field`](super::Field)s that its particles feel.
        fields: Vec<String> = Vec::new(),
        /// The name of an emitter of the same template. Each particle born here is then a
        /// *carrier* of a fresh copy of that emitter, which no longer emits by itself.
        emits: Option<String> = None,
        /// Something else that its particles are carriers of.
        carries: Option<Cargo> = None,
    }
}

/// What particles keep up with. Their velocities are not turned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Follow {
    /// They move as far as this point of the instance does.
    Point(Vec3),
    /// They move and turn with it.
    Instance,
    /// They move as far as their parent does while it lives: the carrier of their emitter, or the
    /// particle that they were [spawned](super::Spawn) for.
    Parent,
    /// Each step starts from their parent's position and velocity, while it lives.
    Master,
}

/// How many particles an emitter asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Emission {
    /// So many a second. Totals do not depend on the step's length.
    Rate(Value),
    /// So many at once, and again after each [`pause`](Emitter::pause) until its
    /// [`duration`](Emitter::duration) is over.
    Burst(Value),
    /// So many for each unit that the instance, or the emitter's carrier, travels.
    Distance(Value),
    /// A rate by Ogre 14's rule: what accrues in one step is born in the next, so the last step of
    /// a duration is lost, and each restart opens with one particle. A duration that always fits
    /// in one step emits a whole step's worth instead.
    LaggedRate(Value),
    /// A burst by Ogre's rule: it takes a step, and switches the emitter off.
    LaggedBurst(Value),
    /// Particle Universe's forced burst: in its first step on, and not again until a timeline loops.
    SingleBurst(Value),
}

impl Emission {
    /// The rate or the count.
    pub fn amount(&self) -> &Value {
        let (Self::Rate(amount)
        | Self::Burst(amount)
        | Self::Distance(amount)
        | Self::LaggedRate(amount)
        | Self::LaggedBurst(amount)
        | Self::SingleBurst(amount)) = self;
        amount
    }

    /// The rate or the count, to be changed.
    pub fn amount_mut(&mut self) -> &mut Value {
        let (Self::Rate(amount)
        | Self::Burst(amount)
        | Self::Distance(amount)
        | Self::LaggedRate(amount)
        | Self::LaggedBurst(amount)
        | Self::SingleBurst(amount)) = self;
        amount
    }
}

/// Where particles appear, uniformly by area or volume unless it says otherwise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Shape {
    /// At the centre. Its normal is +Y.
    #[default]
    Point,
    /// In the XZ plane. Its normal is +Y.
    Rectangle {
        /// Along X.
        #[serde(default = "one")]
        width: Value,
        /// Along Z.
        #[serde(default = "one")]
        depth: Value,
        /// Along Y, which makes it a volume.
        #[serde(default)]
        thickness: Value,
    },
    /// Between two circles in the XZ plane. Its normal points away from the Y axis.
    Ring {
        /// The outer circle's.
        #[serde(default = "one")]
        radius: Value,
        /// The hole's. With 0 it is a disc.
        #[serde(default)]
        inner_radius: Value,
        /// Along Y, which makes it a volume.
        #[serde(default)]
        thickness: Value,
    },
    /// The side of a cone that opens along +Y from its tip at the centre.
    Cone {
        /// At its open end.
        #[serde(default = "one")]
        radius: Value,
        /// From its tip to its open end. A negative one opens downwards.
        #[serde(default = "one")]
        height: Value,
        /// Whether to fill it instead.
        #[serde(default)]
        volume: bool,
    },
    /// The surface of a sphere.
    Sphere {
        /// Its radius.
        #[serde(default = "one")]
        radius: Value,
        /// Whether to fill it instead.
        #[serde(default)]
        volume: bool,
    },
    /// The half of a sphere above the XZ plane.
    Hemisphere {
        /// Its radius.
        #[serde(default = "one")]
        radius: Value,
        /// Whether to fill it instead.
        #[serde(default)]
        volume: bool,
    },
    /// The inside of a box. Its normal is that of the nearest face.
    Box {
        /// Its full extents.
        size: Vector,
    },
    /// Along a line from the centre, and to its side. Its normal points that way.
    Line {
        /// Its other end.
        end: Vec3,
        /// The furthest to the side. With any, the first particle is at the centre.
        #[serde(default)]
        deviation: f32,
        /// The least and the most from each particle to the next. They then start at the centre,
        /// and the one that passes the end is the last.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        walk: Option<(f32, f32)>,
    },
    /// On a mesh. Its normal is the triangle's.
    Mesh {
        /// The triangles.
        mesh: Mesh,
        /// Where on them.
        #[serde(default)]
        sampling: Sampling,
    },
    /// In turn at a mesh's vertices, and on the straight ways between them, until the last.
    Vertices {
        /// The vertices.
        mesh: Mesh,
        /// Each hop goes this many vertices on.
        #[serde(default = "once")]
        step: u32,
        /// A hop has a particle at either end of so many even pieces.
        #[serde(default = "once")]
        segments: u32,
    },
    /// At even steps round a circle in the XZ plane, from +X towards +Z. Its normal points outwards.
    Dial {
        /// Its radius.
        #[serde(default = "one")]
        radius: Value,
        /// The first particle's angle.
        #[serde(default)]
        start: f32,
        /// From each particle to the next.
        step: f32,
    },
    /// At given points. Its normal is +Y.
    Points {
        /// At least one.
        points: Arc<[Vec3]>,
        /// Whether they are taken in turn, and not at random.
        #[serde(default)]
        in_order: bool,
    },
    /// At one of the points that the host [supplies](crate::Particles::set_points), chosen at random,
    /// with its normal or else +Y. While there are none, the emitter asks for nothing.
    Supplied,
    /// Particle Universe's sphere: a point of a cube, normalised, and so denser at the corners.
    RoundedCube {
        /// Its radius.
        #[serde(default = "one")]
        radius: Value,
    },
    /// The inside of a cylinder about Z that spans −1 to 1, for [`Emitter::axes`] to size.
    Cylinder,
    /// Ogre's ring: a tube about Z that spans −1 to 1, at a uniform angle. Each axis draws its own
    /// radius from `inner` to 1.
    Tube {
        /// The hole's size along X and Y.
        inner: Vec2,
    },
    /// Ogre's hollow ellipsoid, which spans −1 to 1: at uniform longitude and latitude, and so
    /// denser at ±Z. Each axis draws its own radius from `inner` to 1.
    Shell {
        /// The hollow's size.
        inner: Vec3,
    },
}

fn once() -> u32 {
    1
}

/// The axis of an emitter's cone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Aim {
    /// The same for every particle.
    Along {
        /// Normalised before use. Zero means no motion.
        direction: Vec3,
        /// Particles tilt about this vector, turned at random about `direction`. One that is not
        /// perpendicular narrows the cone. `None` picks a perpendicular.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        up: Option<Vec3>,
    },
    /// +Y, turned about X by this angle, and then about Y by a random one within ±90°. A range
    /// from `−a` to `a` gives a whole cone, and one from 0 to `a` the half towards +Z.
    Scatter(Value),
    /// The shape's normal where the particle appears.
    Normal,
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
