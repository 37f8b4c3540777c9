//! Force fields, colliders and collision maps.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, UVec3, Vec2, Vec3, Vec4};

use super::gpu_struct;

gpu_struct! {
    /// A force field's values at one moment.
    #[derive(Pod, Zeroable)]
    struct FieldState {
        rotation: Quat,
        position: Vec3,
        strength: f32,
        /// With `numbers`, the force's own settings. Its file in `src/ops/forces` decides what they hold.
        vector: Vec3,
        /// The force's index among the files of `shaders/ops/forces`.
        force: u32,
        numbers: Vec3,
        /// Whether the field's vectors are velocities that move a particle directly.
        carries: u32,
        /// Half the size of the field's region.
        extent: Vec3,
        /// A [`RegionKind`].
        region: u32,
        /// The number of points along each axis of the field's grid.
        points: UVec3,
        /// The row of the grid's first vector in `grids`.
        first_vector: u32,
        falloff: f32,
        /// An [`Anchor`](crate::effect::Anchor).
        anchor: u32,
        /// Whether `rotation` needs to be applied.
        turned: u32,
        /// A bit mask. One of the host's fields acts only on templates that share a channel with it.
        channels: u32,
        /// The index of the field's first random draw.
        draw: u32,
        spare: u32,
        padding: glam::UVec2,
    }
}

gpu_struct! {
    /// One of the host's colliders in one round.
    #[derive(Pod, Zeroable)]
    struct GpuCollider {
        /// The shape and the surface, as `src/ops/colliders.rs` packs them.
        rows: [Vec4; 4],
        /// Units per second.
        velocity: Vec4,
        /// The angular velocity, in radians per second.
        turning: Vec4,
    }
}

gpu_struct! {
    /// How the texels of a depth texture or a height map correspond to points in the world.
    #[derive(Pod, Zeroable)]
    struct CollisionMap {
        to_clip: Mat4,
        from_clip: Mat4,
        /// The point from which the map is seen or, if `w` is 0, the direction to the viewer.
        eye: Vec4,
        /// The size in texels, or 0 if there is no map.
        size: Vec2,
        /// The two texel values that mean that there is no surface.
        blank: Vec2,
    }
}

/// A [`Region`](crate::effect::Region) without its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RegionKind {
    None,
    Sphere,
    Box,
    Cylinder,
}

/// A [`Solid`](crate::effect::Solid) without its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ColliderKind {
    Plane,
    Sphere,
    Box,
}

impl CollisionMap {
    /// The indices of the depth texture and the height map in the array of maps.
    pub const DEPTHS: usize = 0;
    pub const HEIGHTS: usize = 1;
}
