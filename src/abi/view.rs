//! What expansion and drawing read and write.

use bytemuck::{NoUninit, Pod, Zeroable};
use glam::{Mat4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};

use super::gpu_struct;
use crate::limits;

/// Quads in the index buffer.
pub(crate) const QUADS_PER_BLOCK: u32 = 1024;
/// Pixels along the side of a square tile in the accumulation buffer of splats.
pub(crate) const ACCUM_TILE: u32 = 4;
/// Keys that one workgroup sorts.
pub(crate) const SORT_TILE: u32 = 1024;
/// Values of one digit of a sort key.
pub(crate) const DIGITS: u32 = 256;
/// Pages in a block of the fallback mask, which marks the particles that `splat` leaves to be drawn as quads.
pub(crate) const FALLBACK_BLOCK: u32 = 16;
/// The vertices of a block of outlines are numbered from here on, after those of a block of quads.
pub(crate) const FIRST_OUTLINE_VERTEX: u32 = 4 * QUADS_PER_BLOCK;
/// The pixels along a side of a tile, by which a view at a reduced resolution finds the quads that it must draw again.
pub(crate) const REDRAWN_TILE: u32 = 32;

gpu_struct! {
    /// The host's lighting and fog, in linear light.
    #[derive(Pod, Zeroable)]
    struct Environment {
        ambient: Vec3,
        lit: u32,
        /// The unit direction to the light.
        sun: Vec3,
        /// 1 if 0 is nearest in the sun's shadow map, −1 if 1 is, and 0 if there is no map.
        shadow_sign: f32,
        /// The light's colour.
        sunlight: Vec3,
        /// How far a point is moved towards the sun before it is looked up in the shadow map.
        shadow_bias: f32,
        /// At a distance `d`, the share of a colour that remains is `saturate(x + y d) · exp(−z d − (w d)²)`.
        fog: Vec4,
        fog_colour: Vec4,
        /// From positions that are measured from the view's origin to the clip space of each of the shadow map's cascades.
        to_shadow: [Mat4; limits::CASCADES],
        /// How many times as wide each cascade's texels are as the first's, or 0 if there is no such cascade.
        cascade_scales: Vec4,
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self { fog: Vec4::X, ..Self::zeroed() }
    }
}

gpu_struct! {
    /// A [`Camera`](crate::Camera) and its target, as shaders read them.
    #[derive(Pod, Zeroable)]
    struct ViewUniform {
        to_clip: Mat4,
        /// The frustum's six sides, with unit normals that point inwards.
        planes: [Vec4; 6],
        /// A depth value `d` lies at the distance `(x d + y) / (z d + w)` along the view direction.
        depth_terms: Vec4,
        eye: Vec3,
        /// Whether the target blends in linear light.
        linear: u32,
        right: Vec3,
        /// The viewport's width, in pixels.
        width: f32,
        up: Vec3,
        /// The viewport's height, in pixels.
        height: f32,
        forward: Vec3,
        orthographic: u32,
        /// The point of the host's world, near the camera, that the rest and all records are measured from.
        origin: Vec3,
        /// 1 if `right`, `up` and the direction to the viewer are right-handed in the world, and otherwise −1.
        handedness: f32,
        /// A draw shows the particles from the first of these depths up to the second.
        depths: Vec2,
        /// As `handedness`, for the projection alone. A view matrix that mirrors, as for a reflection, does not change it.
        projection_handedness: f32,
        /// The number of pixels along one texel of the reduced resolution.
        reduction: u32,
        /// The viewport's top left corner in the target, in pixels.
        offset: UVec2,
        /// See [`InstanceData::view_mask`](super::InstanceData::view_mask).
        mask: u32,
        padding: u32,
        environment: Environment,
    }
}

gpu_struct! {
    /// A point or a spot light, with its position measured from the view's origin and its colour linear.
    #[derive(Pod, Zeroable)]
    struct SceneLight {
        position: Vec3,
        range: f32,
        direction: Vec3,
        /// This field and the next two are as in a [`ParticleLight`](crate::ParticleLight).
        inner_cosine: f32,
        colour: Vec3,
        outer_cosine: f32,
        attenuation: Vec3,
        spot_exponent: f32,
    }
}

gpu_struct! {
    /// The lights that fall on a view's lit particles.
    #[derive(Pod, Zeroable)]
    struct SceneLights {
        count: u32,
        /// How many of them are the host's. Those come first.
        host_count: u32,
        padding: [u32; 2],
        lights: [SceneLight; limits::VIEW_LIGHTS],
    }
}

gpu_struct! {
    /// A renderer's settings.
    #[derive(Pod, Zeroable)]
    struct RendererUniform {
        /// A billboard's common direction or, for a mesh, the direction of the light.
        direction: Vec3,
        /// The number of columns in the sheet.
        columns: u32,
        up: Vec3,
        rows: u32,
        origin: Vec2,
        /// Whether the effect's colours are linear.
        linear: u32,
        stretch: f32,
        /// The sheet's cells, if they are listed. `columns` is then their number.
        cells: [Vec4; limits::CELLS],
    }
}

gpu_struct! {
    /// One batch of a merged dispatch of `expand`.
    #[derive(Default, Pod, Zeroable)]
    struct MergedBatch {
        /// This field and the next three are all that `expand` reads of the batch's [`RendererUniform`].
        direction: Vec3,
        stretch: f32,
        up: Vec3,
        linear: u32,
        /// The batch's row in `merged_draws`.
        draw_row: u32,
        /// The batch's first row in `records`.
        first_record_row: u32,
        /// A uniform array's rows are a multiple of 16 bytes.
        padding_0: u32,
        padding_1: u32,
    }
}

gpu_struct! {
    /// The settings of one pass of a material.
    #[derive(Pod, Zeroable)]
    struct PassUniform {
        colour: Vec4,
        /// The border colour of each texture layer.
        borders: [Vec4; limits::TEXTURE_LAYERS],
        /// The numbers that custom code reads.
        numbers: [Vec4; limits::CUSTOM_NUMBERS / 4],
        /// For soft particles: the fade distance, the contrast or 0, and whether the distance is relative.
        soft: Vec4,
        /// For points: the constant, linear and quadratic terms by which the size falls with distance.
        attenuation: Vec3,
        alpha_reference: f32,
        point_size: f32,
        point_min: f32,
        point_max: f32,
        /// The greatest slope of the texture, in its whole range for each side of a quad.
        steepness: f32,
        /// The fixed values of the material's modifiers.
        modifiers: [Vec4; limits::MODIFIER_ROWS],
    }
}

gpu_struct! {
    /// One draw of a batch, which is a renderer's records in one segment. A view has a row for each batch, in draw order.
    /// Rows for single populations or for slices may follow. Each is 256 bytes long, so that it can be bound as a uniform.
    #[derive(Default, NoUninit)]
    struct DrawRow {
        /// This field and the next four are the arguments of an indexed draw.
        index_count: u32,
        instance_count: u32,
        first_index: u32,
        base_vertex: u32,
        first_instance: u32,
        /// With `fallback`, this field and the next two are the arguments of `expand`.
        groups_x: u32,
        groups_y: u32,
        groups_z: u32,
        /// In a slice's row: the arguments of the draw that adds the batch's splats.
        composite: UVec4,
        /// How many of the batch's records are drawn before this draw's.
        first: u32,
        /// The number of records.
        count: u32,
        /// The number of particles that the scan counts before the segment's.
        before: u32,
        /// The batch's first entry in the view's order.
        first_entry: u32,
        /// The draw's first row in the page table. The CPU writes this field and those after it.
        first_page: u32,
        end_page: u32,
        /// The number of indices in each strip or mesh, or 0 for billboards.
        indices: u32,
        /// Whether `indices` includes a mesh's reversed triangles.
        both_windings: u32,
        /// Whether instances that are out of view are left out.
        culled: u32,
        /// Whether the draw has only the particles that `splat` has left.
        fallback: u32,
        /// The first row of the fallback mask in `order`.
        first_mask: u32,
        /// The most light that one splat may add.
        brightest: f32,
        /// The row that draws the whole batch.
        batch_row: u32,
        listing: Listing,
        /// The instance whose depth a [`Listing::WholeBatch`] takes.
        instance: u32,
        placing: Placing,
        /// The renderer's [`Rank`](crate::compile::Rank). `ranks` is 0 unless the batch is ordered among other instances.
        rank: u32,
        ranks: u32,
        /// What the batch adds to the [`TurnRow::draw_index`] of each of its renderer's turns.
        draw_offset: u32,
        /// Whether the material has several passes whose order shows.
        has_ordered_passes: u32,
        /// This field and the next are also from the `Rank`.
        together_ranks: u64,
        anchor_rank: u32,
        /// This field and the next three are copies from the [`ViewOrder`].
        first_owner: u32,
        first_range: u32,
        most_ranks: u32,
        by_population: u32,
        /// The row of `order` that has the renderer's first [`TurnRow`], and the number of them.
        first_turn: u32,
        turns: u32,
        /// The number of indices for each billboard.
        quad_indices: u32,
        unused: u64,
        padding: [Vec4; 5],
    }
}

/// What entries a batch has in its view's order.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, NoUninit)]
pub(crate) enum Listing {
    /// It has none, and is drawn in the order of its records.
    #[default]
    Unlisted,
    /// It has one for all its records.
    WholeBatch,
    /// It has one for each record.
    EachRecord,
}

/// How a renderer's particles get their keys in the view's order.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, NoUninit)]
pub(crate) enum Placing {
    #[default]
    ByDepth,
    ByDistance,
    /// Those of an instance all have the same key, and so keep the order of their records.
    Together,
}

gpu_struct! {
    /// The sizes of one view's order.
    #[derive(Default, Pod, Zeroable)]
    struct ViewOrder {
        /// The arguments of a dispatch with a workgroup for each tile of entries. The GPU writes this field and the next.
        tiles: UVec3,
        /// The number of entries.
        count: u32,
        batches: u32,
        /// The number of draw rows for batches and for populations.
        rows: u32,
        /// The last batch that has entries, or [`NONE`](super::NONE).
        last_listed: u32,
        slices: u32,
        /// The rows of `order` at which the entries' owners and the instances' ranges start.
        first_owner: u32,
        first_range: u32,
        /// Whether the entries end up grouped by population, so that instances can be drawn alone.
        by_population: u32,
        /// The ranks for which each instance has ranges.
        most_ranks: u32,
        /// The rows that each batch has for its draws in all slices.
        draws_each: u32,
        spare: u32,
        padding: u64,
    }
}

/// One of a renderer's turns in a slice. It is a row of the view's order.
#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
pub(crate) struct TurnRow {
    /// The turn draws the particles from this depth forwards, up to the depth of the renderer's next turn.
    pub depth: f32,
    /// Its place among the draws of a slice. Turns whose order cannot show have the same.
    pub draw_index: u32,
}

gpu_struct! {
    /// A quad as the vertex stage would make it, read back for tools and tests.
    #[derive(Pod, Zeroable)]
    struct InspectedQuad {
        positions: [Vec4; 4],
        colours: [Vec4; 4],
        /// Each corner's texture coordinates in this cell (`xy`) and in the next (`zw`).
        uvs: [Vec4; 4],
        blend: f32,
        record: u32,
        /// Whether there is a quad at this place in the draw order.
        present: u32,
        hidden: u32,
        /// Whether the quad is a degenerate one that its trail does not need at present.
        spare: u32,
        padding: [u32; 3],
    }
}
