//! Force fields and colliders, which act on all effects.

use bevy::prelude::*;
use motes::effect as model;

use crate::convert::{to_vec3, variants_from};

/// A force on the particles of every effect. It moves and turns with its entity, whose scale stretches its region.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default)]
#[require(Transform)]
pub struct ForceField {
    /// What the field does, along the entity's axes.
    pub force: Force,
    /// Multiplies the force.
    pub strength: f32,
    /// Where the field has its full strength. With `None`, that is everywhere.
    pub region: Option<FieldRegion>,
    /// The distance outside the region over which the strength falls to 0.
    pub falloff: f32,
    /// A bit mask. The field acts on the templates whose `channels` share a bit with it. Those are 1 by default.
    pub channels: u32,
}

impl ForceField {
    /// Makes a field that acts everywhere.
    pub fn new(force: Force) -> Self {
        Self { force, strength: 1.0, region: None, falloff: 0.0, channels: 1 }
    }

    /// With this [`region`](Self::region), which a `Sphere`, a `Cuboid` or a `Cylinder` gives, and this
    /// [`falloff`](Self::falloff).
    #[must_use]
    pub fn within(self, region: impl Into<FieldRegion>, falloff: f32) -> Self {
        Self { region: Some(region.into()), falloff, ..self }
    }

    pub(crate) fn to_model(&self, scale: Vec3) -> model::Field {
        let mut field = model::Field::new("ForceField", self.force.to_model());
        field.region = self.region.map(|region| match region {
            FieldRegion::Sphere(sphere) => {
                model::Region::Sphere { radius: (sphere.radius * scale.max_element()).into() }
            }
            FieldRegion::Cuboid(cuboid) => {
                model::Region::Box { size: to_vec3(cuboid.size() * scale).into() }
            }
            FieldRegion::Cylinder(cylinder) => model::Region::Cylinder {
                radius: (cylinder.radius * scale.xz().max_element()).into(),
                height: (2.0 * cylinder.half_height * scale.y).into(),
            },
        });
        (field.strength, field.falloff, field.channels) =
            (self.strength.into(), self.falloff.into(), self.channels);
        field
    }
}

impl Default for ForceField {
    fn default() -> Self {
        Self::new(Force::Gravity(Vec3::NEG_Y * 9.81))
    }
}

/// What a field does. [`motes::effect::Force`] has the formulas.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Clone, Debug)]
pub enum Force {
    /// Accelerates every particle alike, in units per second squared.
    Gravity(Vec3),
    /// Accelerates particles with random gusts.
    Wind {
        /// The steady acceleration.
        acceleration: Vec3,
        /// The largest random acceleration along each axis.
        gust: f32,
    },
    /// Slows particles at this rate per second.
    Drag(f32),
    /// Pulls particles towards the entity.
    Attractor {
        /// The pull at a distance of 1. A negative value repels.
        acceleration: f32,
        /// How the pull weakens with distance. With 0 it is the same everywhere, and with 2 it is a planet's.
        exponent: f32,
    },
    /// Carries particles about the entity's Y axis. Speeds are in units per second.
    Cyclone {
        /// The speed towards the axis.
        speed: f32,
        /// The speed around the axis.
        swirl: f32,
        /// The speed up the axis.
        lift: f32,
    },
    /// Stirs particles with eddies.
    Curl {
        /// The usual acceleration.
        amplitude: f32,
        /// The rough width of an eddy.
        size: f32,
        /// The velocity at which the eddies drift.
        flow: Vec3,
    },
    /// Any other force that motes has.
    Custom(CustomForce),
}

/// One of motes' own forces, which reflection cannot look into.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(opaque, Clone, Debug)]
pub struct CustomForce(pub Box<model::Force>);

impl From<model::Force> for Force {
    fn from(force: model::Force) -> Self {
        Self::Custom(CustomForce(force.into()))
    }
}

impl Force {
    fn to_model(&self) -> model::Force {
        match *self {
            Self::Gravity(acceleration) => model::Force::gravity(to_vec3(acceleration)),
            Self::Wind { acceleration, gust } => {
                model::Force::Wind { acceleration: to_vec3(acceleration).into(), gust: gust.into() }
            }
            Self::Drag(rate) => model::Force::Drag { rate: rate.into() },
            Self::Attractor { acceleration, exponent } => model::Force::Attractor {
                acceleration: acceleration.into(),
                exponent: exponent.into(),
                radius: 0.1.into(),
            },
            Self::Cyclone { speed, swirl, lift } => model::Force::Cyclone {
                speed: speed.into(),
                swirl: swirl.into(),
                lift: lift.into(),
            },
            Self::Curl { amplitude, size, flow } => model::Force::Curl {
                amplitude: amplitude.into(),
                size: size.into(),
                flow: to_vec3(flow).into(),
                influence: model::Influence::Acceleration,
            },
            Self::Custom(CustomForce(ref force)) => (**force).clone(),
        }
    }
}

/// Where a field acts, about its entity.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug)]
pub enum FieldRegion {
    /// The region is a ball.
    Sphere(Sphere),
    /// The region is a box.
    Cuboid(Cuboid),
    /// The region is a cylinder about Y.
    Cylinder(Cylinder),
}

/// A solid that the particles of templates with a `CollideScene` affector bounce off. It follows its entity's transform, and
/// pushes what is in its way. There can be 128.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default)]
#[require(Transform)]
pub struct ParticleCollider {
    /// The solid's shape. Under an uneven scale, spheres and capsules stay round.
    pub shape: ColliderShape,
    /// Whether the solid is the outside of its shape.
    pub hollow: bool,
    /// The share of its speed into the surface that a particle bounces back with.
    pub restitution: f32,
    /// Coulomb's coefficient of friction.
    pub friction: f32,
}

impl ParticleCollider {
    /// Makes a collider of an `InfinitePlane3d`, a `Sphere`, a `Cuboid` or a `Capsule3d`.
    pub fn new(shape: impl Into<ColliderShape>) -> Self {
        Self { shape: shape.into(), hollow: false, restitution: 0.5, friction: 0.2 }
    }

    pub(crate) fn to_model(self, scale: Vec3) -> model::Collider {
        let mut collider = model::Collider::default();
        collider.shape = match self.shape {
            // A normal takes the inverse of the scale.
            ColliderShape::Plane(plane) => model::Solid::Plane {
                normal: to_vec3(*plane.normal / scale.max(Vec3::splat(1e-6))),
            },
            ColliderShape::Sphere(sphere) => {
                model::Solid::Sphere { radius: sphere.radius * scale.max_element() }
            }
            ColliderShape::Cuboid(cuboid) => {
                model::Solid::Box { size: to_vec3(cuboid.size() * scale) }
            }
            ColliderShape::Capsule(capsule) => model::Solid::Capsule {
                radius: capsule.radius * scale.xz().max_element(),
                length: 2.0 * capsule.half_length * scale.y,
            },
        };
        (collider.hollow, collider.restitution, collider.friction) =
            (self.hollow, self.restitution, self.friction);
        collider
    }
}

impl Default for ParticleCollider {
    fn default() -> Self {
        Self::new(InfinitePlane3d::default())
    }
}

/// The shape of a collider, about its entity.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug)]
pub enum ColliderShape {
    /// Everything behind the plane is solid.
    Plane(InfinitePlane3d),
    /// The solid is a ball.
    Sphere(Sphere),
    /// The solid is a box.
    Cuboid(Cuboid),
    /// The solid is a capsule along Y.
    Capsule(Capsule3d),
}

variants_from!(FieldRegion: Sphere => Sphere, Cuboid => Cuboid, Cylinder => Cylinder);
variants_from!(ColliderShape: InfinitePlane3d => Plane, Sphere => Sphere, Cuboid => Cuboid, Capsule3d => Capsule);
