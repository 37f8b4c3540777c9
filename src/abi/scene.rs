//! Force fields, colliders and collision maps.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, UVec3, Vec2, Vec3, Vec4};

use super::gpu_struct;

gpu_struct! {
    /// A field at one moment.
    #[derive(Pod, Zeroable)]
    struct FieldState {
        rotation: Quat,
        position: Vec3,
        strength: f32,
        vector: Vec3,
        /// Its place among the files of `shaders/ops/forces`.
        force: u32,
        numbers: Vec3,
        /// Whether its vectors are velocities.
        carries: u32,
        /// Half the size of its region.
        extent: Vec3,
        /// A [`RegionKind`].
        region: u32,
        /// Of its grid.
        points: UVec3,
        first_vector: u32,
        falloff: f32,
        anchor: u32,
        turned: u32,
        channels: u32,
        draw: u32,
        spare: u32,
        padding: glam::UVec2,
    }
}

gpu_struct! {
    /// One of them in one round. Twin: `shaders/scene.wgsl`.
    #[derive(Pod, Zeroable)]
    struct GpuCollider {
        /// As src/compile/collider.rs lays them out.
        rows: [Vec4; 4],
        /// Units and radians per second.
        velocity: Vec4,
        turning: Vec4,
    }
}

gpu_struct! {
    /// What a texture of depths stands for.
    #[derive(Pod, Zeroable)]
    struct CollisionMap {
        to_clip: Mat4,
        from_clip: Mat4,
        /// Where it is seen from, or with a `w` of 0, the way there.
        eye: Vec4,
        /// In texels, and 0 if there is none.
        size: Vec2,
        /// The two values that stand for no surface.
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
    /// The places of the depth texture and the height map in the array of maps.
    pub const DEPTHS: usize = 0;
    pub const HEIGHTS: usize = 1;
}
