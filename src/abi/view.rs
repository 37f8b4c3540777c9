//! What expansion and drawing read and write.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4};

use super::gpu_struct;
use crate::limits;

gpu_struct! {
    /// The host's lighting and fog, in linear light.
    #[derive(Pod, Zeroable)]
    struct Environment {
        ambient: Vec3,
        lit: u32,
        /// The unit direction to the light, and its colour.
        sun: Vec3,
        /// Of all the engine's updates.
        seconds: f32,
        sunlight: Vec3,
        padding: f32,
        /// At a distance `d`, what is left of a colour is `saturate(x + y d) · exp(−z d − (w d)²)`.
        fog: Vec4,
        fog_colour: Vec4,
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self { fog: Vec4::X, ..Self::zeroed() }
    }
}

gpu_struct! {
    /// A [`Camera`] as the shaders want it.
    #[derive(Pod, Zeroable)]
    struct ViewUniform {
        to_clip: Mat4,
        /// The frustum's six sides, with unit normals that point inwards.
        planes: [Vec4; 6],
        /// A depth `d` is `(x d + y) / (z d + w)` along the view direction.
        depth_terms: Vec4,
        eye: Vec3,
        /// Whether the target blends in linear light.
        linear: u32,
        right: Vec3,
        /// The viewport, in pixels.
        width: f32,
        up: Vec3,
        height: f32,
        forward: Vec3,
        orthographic: u32,
        environment: Environment,
    }
}

gpu_struct! {
    /// A renderer's numbers.
    #[derive(Pod, Zeroable)]
    struct RendererUniform {
        /// For a mesh, the light.
direction: Vec3,
        columns: u32,
        up: Vec3,
        rows: u32,
        origin: Vec2,
        /// Whether the effect's colours are linear.
        linear: u32,
        stretch: f32,
        /// Cells that are listed, if any are. `columns` is then their number.
        cells: [Vec4; limits::CELLS],
    }
}

gpu_struct! {
    /// A pass's numbers.
    #[derive(Pod, Zeroable)]
    struct PassUniform {
        colour: Vec4,
        borders: [Vec4; limits::TEXTURE_LAYERS],
        /// For custom code.
        numbers: [Vec4; limits::CUSTOM_NUMBERS / 4],
        /// The distance, the contrast or 0, and whether the distance is relative.
        soft: Vec4,
        /// For points: the constant, linear and quadratic terms.
        attenuation: Vec3,
        alpha_reference: f32,
        point_size: f32,
        point_min: f32,
        point_max: f32,
        padding: f32,
    }
}

gpu_struct! {
    /// `shaders/shared/draw.wgsl` has this one.
    #[derive(Default, Pod, Zeroable)]
    struct DrawRow {
        index_count: u32,
        instance_count: u32,
        first_index: u32,
        base_vertex: u32,
        first_instance: u32,
        tiles_x: u32,
        tiles_y: u32,
        tiles_z: u32,
        first: u32,
        count: u32,
        before: u32,
        first_page: u32,
        end_page: u32,
        indices: u32,
        culled: u32,
        rows: u32,
        first_group: u32,
        fallback: u32,
 brightest: f32,
 spare: u32,
        padding: [Vec4; 11],
    }
}

gpu_struct! {
    #[derive(Pod, Zeroable)]
    struct InspectedQuad {
        positions: [Vec4; 4],
        colours: [Vec4; 4],
        /// In this cell, and in the next.
        uvs: [Vec4; 4],
        blend: f32,
        record: u32,
        /// Whether there is a quad at this place in the order.
        present: u32,
        hidden: u32,
        /// Whether it is one of those that a trail has no use for at present.
        spare: u32,
        padding: [u32; 3],
    }
}
