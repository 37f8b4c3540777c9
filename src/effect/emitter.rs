//! Emitters, which say when, where and how particles are born.

use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::record::{one, record, yes};
use super::{
    Cargo, Colour, Falloff, Mesh, MeshSurface, Numbers, Orientation, PointCloud, Sampling, Size,
    Texture, Value, Vector, Volume,
};

record! {
    /// An emitter is a source of particles. Its vectors are in the instance's space.
    pub struct Emitter {
        /// The name that `emits`, `except` and triggers use for the emitter. It may be empty.
        name: String = String::new(),
        /// The name of the particles' [`Template`](super::Template). It may be empty if the effect
        /// has only one.
        template: String = String::new(),
        /// How many particles the emitter asks for while it is on.
        emission: Emission = Emission::Rate(10.0.into()),
        /// Multiplies the emission by a factor that depends on the camera's distance.
        #[advanced]
        falloff: Option<Falloff> = None,
        /// The seconds before the emitter starts.
        #[advanced]
        start: Value = 0.0.into(),
        /// Whether the emitter starts switched on. Otherwise it begins with a `pause`.
        #[advanced]
        starts_on: bool = true,
        /// The seconds that the emitter stays on, read each time that it switches on. With `None`,
        /// it stays on for ever. For a rate, the duration ends on a whole step.
        #[advanced]
        duration: Option<Value> = None,
        /// The seconds that the emitter then stays off, read each time that it switches off. With
        /// `None`, it stays off for ever. For a rate, the pause ends on a whole step.
        #[advanced]
        pause: Option<Value> = None,
        /// Whether the emitter removes the template's particles and starts again whenever it would
        /// switch off.
        /// Script option.
        redraws: bool = false,
        /// The most particles that the emitter, or each carried copy of it, makes from one start.
        #[advanced]
        limit: Option<u32> = None,
        /// The centre of the shape. For a carried copy, the centre is the carrier.
        position: Vector = Vector::default(),
        /// Turns the shape and the directions about X, then Y, then Z, in degrees.
        #[advanced]
        rotation: Vector = Vector::default(),
        /// Where particles appear.
        shape: Shape = Shape::Point,
        /// A matrix, written column by column, that stretches or shears the shape but not the
        /// directions.
        #[advanced]
        axes: Mat3 = Mat3::IDENTITY,
        /// The axis of the cone that particles leave in.
        aim: Aim = Aim::along(Vec3::Y),
        /// The cone's half-angle, in degrees. With 180, particles leave in every direction.
        angle: Value = 0.0.into(),
        /// How directions fill the cone.
        #[advanced]
        spread: Spread = Spread::Cap,
        /// The share of the instance's velocity at the birthplace, or of the carrier's velocity,
        /// that a new particle takes on. A particle in `Local` space moves with the instance
        /// already.
        #[advanced]
        inherit_velocity: Value = 0.0.into(),
        /// Replaces the template's `life`.
        #[advanced]
        life: Option<Value> = None,
        /// Replaces the template's `speed`.
        #[advanced]
        speed: Option<Value> = None,
        /// Replaces the template's `size`.
        #[advanced]
        size: Option<Size> = None,
        /// Replaces the template's `colour`.
        #[advanced]
        colour: Option<Colour> = None,
        /// Replaces the template's `spin`.
        #[advanced]
        spin: Option<Value> = None,
        /// Replaces the template's `orientation`.
        #[advanced]
        orientation: Option<Orientation> = None,
        /// Replaces the template's `mass`.
        #[advanced]
        mass: Option<Value> = None,
        /// Replaces the template's `cell`.
        #[advanced]
        cell: Option<[u32; 2]> = None,
        /// `(name, value)` pairs that replace the `start` of the template's attributes.
        #[advanced]
        attributes: Vec<(String, Numbers)> = Vec::new(),
        /// What the emitter's particles keep up with, on top of their own motion.
        #[advanced]
        follows: Option<Follow> = None,
        /// The names of the effect's [fields](super::Field) that act on the emitter's particles.
        fields: Vec<String> = Vec::new(),
        /// The name of another emitter of the same template. Each particle born here is then a
        /// *carrier* of a fresh copy of that emitter. The copy starts in the next step, and the
        /// original no longer emits by itself.
        #[advanced]
        emits: Option<String> = None,
        /// An affector or templates that each particle born here carries a copy of.
        #[advanced]
        carries: Option<Cargo> = None,
    }
}

/// `Follow` names what particles in the world keep up with. Their velocities are not turned.
/// Example: `Instance`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Follow {
    /// Particles move as far as this point of the instance does.
    /// Example: `Point(0, 0, 0)`
    Point(Vector),
    /// Particles move and turn with the instance.
    Instance,
    /// Particles move as far as their parent does while it lives. The parent is the carrier of
    /// their emitter, or the particle that they were [spawned](super::Spawn) for.
    Parent,
    /// Each step starts from the parent's position and velocity, while the parent lives.
    /// Script option. Prefer [`Parent`](Self::Parent).
    Master,
}

/// The emission is how many particles an emitter asks for. Its value is read in every step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Emission {
    /// Emits this many particles per second. The total does not depend on the step's length.
    /// Example: `Rate(50)`
    Rate(Value),
    /// Emits this many particles at once, and again after each [`pause`](Emitter::pause) until the
    /// [`duration`](Emitter::duration) is over. The count is rounded down, and a step has at most
    /// one burst.
    /// Example: `Burst(50)`
    Burst(Value),
    /// Emits this many particles for each unit that the instance's origin, or the emitter's
    /// carrier, travels.
    /// Example: `Distance(10)`
    Distance(Value),
    /// Emits at a rate by Ogre 14's rule. Particles that accrue in one step are born in the next,
    /// so the last step of a duration is lost, and each restart opens with one particle. A duration
    /// that always fits in one step emits a whole step's worth instead.
    /// Script option. Prefer [`Rate`](Self::Rate).
    /// Example: `LaggedRate(50)`
    LaggedRate(Value),
    /// Emits a burst by Ogre's rule: the burst takes one step, and switches the emitter off.
    /// Script option. Prefer [`Burst`](Self::Burst).
    /// Example: `LaggedBurst(50)`
    LaggedBurst(Value),
    /// Emits Particle Universe's forced burst in the first step that the emitter is on, and not
    /// again until a timeline loops.
    /// Script option. Prefer [`Burst`](Self::Burst).
    /// Example: `SingleBurst(50)`
    SingleBurst(Value),
}

impl Emission {
    /// Returns the rate or the count.
    pub fn amount(&self) -> &Value {
        let (Self::Rate(amount)
        | Self::Burst(amount)
        | Self::Distance(amount)
        | Self::LaggedRate(amount)
        | Self::LaggedBurst(amount)
        | Self::SingleBurst(amount)) = self;
        amount
    }

    /// Returns the rate or the count, so that it can be changed.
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

/// The shape is where an emitter's particles appear. They are spread uniformly by area or by volume
/// unless the shape says otherwise. Each shape also gives a normal, which `aim: Normal` uses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Shape {
    /// Particles appear at the centre. The normal is +Y.
    #[default]
    Point,
    /// Particles appear on a rectangle in the XZ plane. The normal is +Y.
    Rectangle {
        /// The extent along X.
        #[serde(default = "one")]
        width: Value,
        /// The extent along Z.
        #[serde(default = "one")]
        depth: Value,
        /// The extent along Y. Above 0, it makes the shape a volume.
        #[serde(default)]
        thickness: Value,
    },
    /// Particles appear between two circles in the XZ plane. The normal points away from the Y
    /// axis.
    Ring {
        /// The outer circle's radius.
        #[serde(default = "one")]
        radius: Value,
        /// The hole's radius. With 0, the shape is a disc.
        #[serde(default)]
        inner_radius: Value,
        /// The extent along Y. Above 0, it makes the shape a volume.
        #[serde(default)]
        thickness: Value,
    },
    /// Particles appear on the side of a cone that opens along +Y from its tip at the centre. The
    /// normal is the side's.
    Cone {
        /// The radius at the open end.
        #[serde(default = "one")]
        radius: Value,
        /// The distance from the tip to the open end. With a negative height, the cone opens
        /// downwards.
        #[serde(default = "one")]
        height: Value,
        /// Whether particles fill the cone instead.
        #[serde(default)]
        volume: bool,
    },
    /// Particles appear on the surface of a sphere. The normal points outwards.
    Sphere {
        /// The sphere's radius.
        #[serde(default = "one")]
        radius: Value,
        /// Whether particles fill the sphere instead.
        #[serde(default)]
        volume: bool,
    },
    /// Particles appear on the half of a sphere that is above the XZ plane. The normal points
    /// outwards.
    Hemisphere {
        /// The sphere's radius.
        #[serde(default = "one")]
        radius: Value,
        /// Whether particles fill the hemisphere instead.
        #[serde(default)]
        volume: bool,
    },
    /// Particles appear inside a box. The normal is that of the nearest face.
    /// Example: `Box(size: (1, 1, 1))`
    Box {
        /// The box's full extents.
        size: Vector,
    },
    /// Particles appear along a line from the centre, or beside it. The normal points from the line
    /// towards the particle's side.
    /// Example: `Line(end: (1, 0, 0))`
    Line {
        /// The line's other end. It must be fixed if the line has a `walk`.
        end: Vector,
        /// The greatest distance to the side of the line. Unless this is 0, the first particle is
        /// at the centre.
        #[serde(default)]
        deviation: f32,
        /// The least and the greatest distance from each particle to the next. Particles then start
        /// at the centre, and the one that passes the end is the last.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        walk: Option<(f32, f32)>,
    },
    /// Particles appear on a mesh. The normal is the triangle's.
    /// Example: `Mesh(mesh: "motes:box")`
    Mesh {
        /// The mesh that particles appear on.
        mesh: Mesh,
        /// How places on the mesh are chosen.
        #[serde(default)]
        sampling: Sampling,
    },
    /// Particles appear on a mesh that may be skinned, with its colours. The normal is smooth.
    Surface(MeshSurface),
    /// Particles appear on an image in the XY plane, as densely as it is opaque. The normal is +Z.
    /// Example: `Image(texture: "motes:star")`
    Image {
        /// The image. One of more than [1,024](crate::limits::EMITTING_IMAGE_SIDE) pixels across
        /// is shrunk to that.
        texture: Texture,
        /// The image's extent along Y. Its width follows from its proportions.
        #[serde(default = "one")]
        height: Value,
        /// Whether the image's colour multiplies the particles' colour at birth.
        #[serde(default = "yes")]
        coloured: bool,
    },
    /// Particles appear at the points of a `.ply` file. The normal is the point's, or else +Y.
    /// Example: `Cloud(points: "cloud.ply")`
    Cloud {
        /// The points. Of more than [a million](crate::limits::CLOUD_POINTS), an even sample is used.
        points: PointCloud,
        /// Whether each point has one particle before any has two. Otherwise they are taken at random.
        #[serde(default = "yes")]
        in_order: bool,
        /// Whether the point's colour multiplies the particle's colour at birth.
        #[serde(default = "yes")]
        coloured: bool,
    },
    /// Particles appear on the surface of a signed distance field. The normal points outwards.
    /// Example: `Volume(distances: "motes:rock")`
    Volume {
        /// The distance field.
        distances: Volume,
        /// Multiplies the field's size.
        #[serde(default = "one")]
        scale: Value,
    },
    /// Particles appear in turn along straight hops between a mesh's vertices, until the last
    /// vertex. The normal is +Y.
    /// Example: `Vertices(mesh: "motes:box")`
    Vertices {
        /// The mesh whose vertices are visited.
        mesh: Mesh,
        /// The number of vertices that each hop advances by.
        #[serde(default = "once")]
        step: u32,
        /// Each hop is cut into this many equal pieces, with a particle at both ends of each piece.
        #[serde(default = "once")]
        segments: u32,
    },
    /// Particles appear at even steps round a circle in the XZ plane, from +X towards +Z. The
    /// normal points away from the Y axis.
    /// Example: `Dial(step: 30)`
    Dial {
        /// The circle's radius.
        #[serde(default = "one")]
        radius: Value,
        /// The first particle's angle, in degrees.
        #[serde(default)]
        start: f32,
        /// The angle from each particle to the next, in degrees.
        step: f32,
    },
    /// Particles appear at the given points. The normal is +Y.
    /// Example: `Points(points: [(0, 0, 0)])`
    Points {
        /// The points, of which there must be at least one.
        points: Arc<[Vec3]>,
        /// Whether the points are taken in turn instead of at random.
        #[serde(default)]
        in_order: bool,
    },
    /// Particles appear at random among the points that the host gives to
    /// [`Particles::set_points`](crate::Particles::set_points). The normal is the point's, or else
    /// +Y. While there are no points, the emitter asks for no particles.
    Supplied,
    /// Particles appear on Particle Universe's sphere. Each is a point of a cube, normalised, so
    /// they are denser towards the cube's corners. The normal points outwards.
    /// Script option. Prefer [`Sphere`](Self::Sphere).
    RoundedCube {
        /// The sphere's radius.
        #[serde(default = "one")]
        radius: Value,
    },
    /// Particles appear inside Ogre's cylinder, which lies about Z and spans −1 to 1. The emitter's
    /// [`axes`](Emitter::axes) size it. The normal points outwards.
    /// Script option. Prefer a [`Ring`](Self::Ring) with a thickness.
    Cylinder,
    /// Particles appear in Ogre's ring, a tube about Z that spans −1 to 1. The angle is uniform,
    /// and each axis draws its own radius from `inner` to 1, so the density is not uniform. The
    /// normal points outwards.
    /// Script option. Prefer [`Ring`](Self::Ring).
    /// Example: `Tube(inner: (0.5, 0.5))`
    Tube {
        /// The hole's size along X and Y.
        inner: Vec2,
    },
    /// Particles appear in Ogre's hollow ellipsoid, which spans −1 to 1. Longitude and latitude are
    /// uniform, so particles are denser at ±Z. Each axis draws its own radius from `inner` to 1.
    /// The normal points outwards.
    /// Script option. Prefer [`Sphere`](Self::Sphere).
    /// Example: `Shell(inner: (0.5, 0.5, 0.5))`
    Shell {
        /// The hollow's size along each axis.
        inner: Vec3,
    },
}

fn once() -> u32 {
    1
}

/// The aim is the axis of the cone that an emitter's particles leave in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Aim {
    /// The axis is a given direction.
    /// Example: `Along(direction: (0, 1, 0))`
    Along {
        /// The axis, which is normalised before use. With a zero vector, particles are born at
        /// rest.
        direction: Vector,
        /// Particles tilt about this vector, after it is turned at random about `direction`. A
        /// vector that is not perpendicular to `direction` narrows the cone. With `None`, a
        /// perpendicular is chosen.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        up: Option<Vector>,
    },
    /// The axis is +Y, turned about X by this many degrees, and then about Y by a random angle
    /// within ±90°. A range from `−a` to `a` gives a whole cone, and a range from 0 to `a` gives
    /// the half towards +Z.
    /// Example: `Scatter(min: -30, max: 30)`
    Scatter(Value),
    /// The axis is the shape's normal where the particle appears.
    Normal,
    /// The axis leads from this point to where the particle appears.
    /// Example: `AwayFrom(0, -1, 0)`
    AwayFrom(Vector),
}

impl Aim {
    /// Makes an aim whose axis is `direction`.
    pub fn along(direction: Vec3) -> Self {
        Self::Along { direction: direction.into(), up: None }
    }
}

/// The spread is how directions fill an emitter's cone. The azimuth is always uniform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Spread {
    /// Directions are uniform by solid angle.
    #[default]
    Cap,
    /// The angle from the axis is uniform, so directions are denser near the axis.
    Angle,
    /// Directions are exactly at the emitter's `angle`, which makes a hollow cone.
    Rim,
}
