//! What particles run into.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::record;

record! {
    /// A solid that stays still within a step. Its axes are those of the template's space.
    pub struct Collider {
        /// Its shape.
        shape: Solid = Solid::Plane { normal: Vec3::Y },
        /// Its centre, in the instance.
        position: Vec3 = Vec3::ZERO,
        /// Whether `position` is in the world instead. Not for particles that move locally.
        in_world: bool = false,
        /// Turns it about X, then Y, then Z.
        rotation: Vec3 = Vec3::ZERO,
        /// Whether the outside of a sphere or a box is what is solid.
        hollow: bool = false,
        /// The share of its speed into the surface that a particle leaves it with.
        restitution: f32 = 0.5,
        /// Coulomb's coefficient: a particle rests on slopes whose tangent is below it.
        friction: f32 = 0.2,
        /// How far from the surface a particle's centre stays.
        radius: f32 = 0.0,
    }
}

record! {
    /// Which parts of the host's scene particles run into. Not for those that move locally.
    #[derive(Copy)]
    pub struct SceneCollider {
        /// Its [colliders](crate::Particles::add_collider), which have their own restitution and friction.
        colliders: bool = true,
        /// What its [depth texture](crate::Particles::set_scene_depth) shows.
        depth: bool = false,
        /// Its [height map](crate::Particles::set_height_map). A particle that is under that by more
        /// than `thickness` vanishes, and no trigger is told.
        heights: bool = false,
        /// How far behind a surface of those two a particle is still in it, and is pushed out.
        thickness: f32 = 0.25,
        /// As [`Collider::restitution`], for those two.
        restitution: f32 = 0.5,
        /// As [`Collider::friction`], for those two.
        friction: f32 = 0.2,
        /// How far from any surface a particle's centre stays.
        radius: f32 = 0.0,
    }
}

/// The shape of a collider.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Solid {
    /// All that is behind a plane.
    Plane {
        /// Points away from the solid. Normalised before use.
        normal: Vec3,
    },
    /// A ball.
    Sphere {
        /// Its radius.
        radius: f32,
    },
    /// A box.
    Box {
        /// Its full extents.
        size: Vec3,
    },
}

record! {
    /// Particle Universe's collider. It tests where a particle is and where its velocity would take
    /// it, so a fast one can jump a thin box.
    pub struct Rebound {
        /// Its shape, which is never turned.
        shape: Solid = Solid::Plane { normal: Vec3::Y },
        /// Its centre, in the instance.
        position: Vec3 = Vec3::ZERO,
        /// Whether the outside of a sphere or a box is what is solid.
        hollow: bool = false,
        /// Whether a particle is a box of its own size, and not a point. Carriers then pass.
        sized: bool = false,
        /// What a collision does.
        response: Response = Response::Bounce,
        /// Multiplies the whole velocity at a bounce.
        bounce: f32 = 1.0,
        /// A collision multiplies the particle's own spin speed by `±(1 − friction)`.
        friction: f32 = 0.0,
    }
}

/// What a collision with a [`Rebound`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Response {
    /// The velocity is reflected.
    Bounce,
    /// The particle is pushed off a plane, put on a sphere, or slides along a box with friction.
    Flow,
    /// The velocity is left as it is.
    Pass,
}
