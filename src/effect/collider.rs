//! Colliders, which particles bounce off.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::record::{one, record};
use super::{Value, Vector, Volume};

record! {
    /// A collider is a solid. An effect's collider moves, turns and grows with its instance, as the
    /// template's [`Space`](super::Space) says. Under an uneven scale, spheres and capsules stay round.
    pub struct Collider {
        /// The solid's shape. The default is the plane y = 0.
        shape: Solid = Solid::Plane { normal: Vec3::Y },
        /// The solid's centre, relative to the instance.
        position: Vec3 = Vec3::ZERO,
        /// Whether the solid is in the world, and ignores the instance. A template in `Local` space cannot use this.
        #[advanced]
        in_world: bool = false,
        /// Turns the solid about X, then Y, then Z, in degrees.
        #[advanced]
        rotation: Vec3 = Vec3::ZERO,
        /// The name of a `Point` or `Transform` parameter that `position` and `rotation` are measured
        /// from. The solid jumps to where the host sets it, so use a host's collider to push particles.
        #[advanced]
        parameter: Option<String> = None,
        /// Whether the solid is the outside of its shape. A plane ignores this.
        #[advanced]
        hollow: bool = false,
        /// The share of its speed into the surface that a particle bounces back with.
        restitution: f32 = 0.5,
        /// Coulomb's coefficient of friction: a particle rests on a slope whose tangent is below
        /// it. Each touch also takes this share off the speed of a `Tumble` that has `own_speed`.
        friction: f32 = 0.2,
        /// How far from the surface a particle's centre stays.
        #[advanced]
        radius: f32 = 0.0,
        /// Changes the collider over time or from particle to particle, by curves, random values,
        /// expressions or parameters. Only an effect's own `Collide` can have it.
        #[advanced]
        variation: Option<ColliderVariation> = None,
    }
}

record! {
    /// A variation changes a collider's numbers. A solid that it moves, turns or grows over time
    /// pushes particles. A random value is drawn once for each particle.
    pub struct ColliderVariation {
        /// This is added to the collider's `position`.
        offset: Vector = Vector::default(),
        /// Turns the solid further about X, then Y, then Z, in degrees.
        rotation: Vector = Vector::default(),
        /// Multiplies the solid's size along its own axes. A radius takes X, and a capsule's length Y.
        scale: Vector = Vec3::ONE.into(),
        /// Multiplies the collider's `restitution`.
        restitution: Value = 1.0.into(),
        /// Multiplies the collider's `friction`.
        friction: Value = 1.0.into(),
        /// This is added to the collider's `radius`. With `size.x / 2.0`, a particle rests on its edge.
        radius: Value = 0.0.into(),
    }
}

record! {
    /// A scene collider says which parts of the host's scene particles run into. A template in
    /// `Local` space cannot have one. A random value is drawn once for each particle.
    pub struct SceneCollider {
        /// Whether particles hit the up to [128](crate::limits::WORLD_COLLIDERS) colliders from
        /// [`Controls::add_collider`](crate::Controls::add_collider), which have their own
        /// restitution and friction.
        colliders: bool = true,
        /// Whether particles hit the surfaces in the depth texture from
        /// [`Particles::set_scene_depth`](crate::Particles::set_scene_depth). They miss surfaces
        /// that are off the screen or hidden.
        depth: bool = false,
        /// Whether particles hit the height map from
        /// [`Particles::set_height_map`](crate::Particles::set_height_map). A particle that is more
        /// than `thickness` under the map vanishes, and no trigger fires.
        heights: bool = false,
        /// How far behind a surface of the depth texture or the height map a particle still counts
        /// as inside, and is pushed out.
        #[advanced]
        thickness: f32 = 0.25,
        /// The [restitution](Collider::restitution) of the depth texture and the height map.
        #[advanced]
        restitution: Value = 0.5.into(),
        /// The [friction](Collider::friction) of the depth texture and the height map.
        #[advanced]
        friction: Value = 0.2.into(),
        /// How far from any surface a particle's centre stays.
        #[advanced]
        radius: Value = 0.0.into(),
    }
}

/// A solid is the shape of a collider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Solid {
    /// Everything behind a plane is solid.
    /// Example: `Plane(normal: (0, 1, 0))`
    Plane {
        /// The direction away from the solid, which is normalised before use.
        normal: Vec3,
    },
    /// The solid is a ball.
    /// Example: `Sphere(radius: 1)`
    Sphere {
        /// The ball's radius.
        radius: f32,
    },
    /// The solid is a box.
    /// Example: `Box(size: (1, 1, 1))`
    Box {
        /// The box's full extents.
        size: Vec3,
    },
    /// The solid is a cylinder along Y with round ends.
    /// Example: `Capsule(radius: 0.5, length: 1)`
    Capsule {
        /// The radius of the cylinder and its ends.
        radius: f32,
        /// The distance between the centres of the two ends.
        length: f32,
    },
    /// The solid is where a signed distance field is negative. Only an effect's own `Collide` can
    /// have it.
    /// Example: `Volume(distances: "motes:rock")`
    Volume {
        /// The distance field.
        distances: Volume,
        /// Multiplies the field's size.
        #[serde(default = "one")]
        scale: f32,
    },
}

record! {
    /// Particle Universe's collider tests only where a particle is and where its velocity would
    /// take it, so a fast particle can jump a thin box.
    pub struct Rebound {
        /// The solid's shape: a plane, a sphere or a box. It is never turned.
        shape: Solid = Solid::Plane { normal: Vec3::Y },
        /// The solid's centre, relative to the instance.
        position: Vec3 = Vec3::ZERO,
        /// Whether a sphere or a box is solid outside instead of inside.
        #[advanced]
        hollow: bool = false,
        /// Whether a particle is a box of its own size instead of a point. Carriers then pass
        /// through.
        #[advanced]
        sized: bool = false,
        /// What a collision does to the particle.
        response: Response = Response::Bounce,
        /// Multiplies the whole velocity at a bounce.
        bounce: Value = 1.0.into(),
        /// A collision multiplies the particle's own spin and tumble speeds by `±(1 − friction)`.
        #[advanced]
        friction: Value = 0.0.into(),
    }
}

/// The response is what a collision with a [`Rebound`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Response {
    /// The velocity is reflected.
    Bounce,
    /// The particle is pushed off a plane, is put on a sphere's surface, or slides along a box with
    /// friction.
    Flow,
    /// The velocity is left as it is.
    Pass,
}
