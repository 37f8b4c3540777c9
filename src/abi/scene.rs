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
        /// For one of the host's fields: where it was in the update before, as `position` and `rotation`.
        last_rotation: Quat,
        last_position: Vec3,
        /// Whether that differs from where it is now.
        moved: u32,
    }
}

gpu_struct! {
    /// One of the host's colliders, where it is at the frame's time.
    #[derive(Pod, Zeroable)]
    struct GpuCollider {
        /// The shape and the surface, as `src/ops/colliders.rs` packs them.
        rows: [Vec4; 4],
        /// The velocity of its latest movement, in units per host's second.
        velocity: Vec3,
        /// The length of the host's tick in seconds, if it moves the collider less often than it updates, or else 0.
        tick: f32,
        /// The angular velocity, in radians per host's second.
        turning: Vec3,
        /// How long that movement has lasted, in the host's seconds.
        moved_for: f32,
        /// How long ago it ended, or 0 while it goes on. A slow instance may not have had a step since.
        stopped_for: f32,
        /// How long ago the host last moved it.
        unchanged_for: f32,
        padding: glam::UVec2,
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
        /// The point of the host's world that the matrices and `eye` are measured from.
        origin: Vec3,
        padding: u32,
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
    Capsule,
    Volume,
}

impl FieldState {
    /// The `anchor` of a field whose position has been converted to simulation space.
    pub const ANCHOR_SIMULATION: u32 = u32::MAX;
}

impl CollisionMap {
    /// The indices of the depth texture and the height map in the array of maps.
    pub const DEPTHS: usize = 0;
    pub const HEIGHTS: usize = 1;
}
