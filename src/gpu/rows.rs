//! The rows of the GPU's tables. `shaders/shared/tables.wgsl` says what their fields mean.

use bytemuck::{Pod, Zeroable};
use glam::{Vec4, Vec4Swizzles};

use crate::cpu::{Attachments, Sight, State};
use crate::host::{Dye, Tuning};
use crate::{Quad, compile::Regime, twin::twin};

/// Slots in a page.
pub(crate) const PAGE: u32 = 64;
/// Pages that one thread of the scan counts.
pub(crate) const BLOCK: u32 = 32;
/// Quads in the index buffer.
pub(crate) const QUADS_PER_BLOCK: u32 = 1024;
/// Pixels along the side of a square in the sums of splats.
pub(crate) const SUMS_SQUARE: u32 = 4;
/// Keys that one workgroup sorts.
pub(crate) const SORT_TILE: u32 = 1024;
/// Values of one digit of a sort key.
pub(crate) const DIGITS: u32 = 256;
/// Bytes between uniforms that share a buffer.
pub(crate) const UNIFORM_STRIDE: u64 = 256;

/// Bytes in `count` rows of `T`.
pub(crate) fn bytes<T>(count: impl Into<u64>) -> u64 {
    count.into() * size_of::<T>() as u64
}

twin! {
    #[derive(Pod, Zeroable)]
    struct Round {
        index: u32,
        pools: u32,
        owners: u32,
        pages: u32,
        sources: u32,
        fields: u32,
        scanned: u32,
        beacons: u32,
        extra: u32,
        first_burst: u32,
        bursts: u32,
        obstacles: u32,
    }
}

twin! {
    /// Padded so that each row can be bound as a uniform.
    #[derive(Default, Pod, Zeroable)]
    struct Pool {
        first_page: u32,
        page_count: u32,
        first_constant: u32,
        first_schedule: u32,
        emitters: u32,
        inlets: u32,
        carriers: u32,
        proportional: u32,
        columns: u32,
        space: u32,
        order: u32,
        channels: u32,
        state_column: u32,
        triggers: u32,
        first_rule: u32,
        first_order: u32,
        orders: u32,
        first_mark: u32,
        first_beacon: u32,
        centred: u32,
        regime: Regime,
        segment_pages: u32,
        first_held: u32,
        second_row: u32,
        first_point: u32,
        births: u32,
        pages_in_use: u32,
        live: u32,
        spare: u32,
        padding: [Vec4; 5],
    }
}

twin! {
    #[derive(Default, Pod, Zeroable)]
    struct Owner {
        instance: u32,
        pool: u32,
        seed: u32,
        quota: u32,
        first_page: u32,
        page_count: u32,
        first_source: u32,
        first_tally: u32,
        first_event: u32,
        generation: u32,
        tuned: u32,
        padding: u32,
        attachments: Attachments,
        carriers: u32,
        live: u32,
        first_birth: u32,
        births: u32,
        first_asking: u32,
        asking: u32,
        begun: u32,
        spare: u32,
        state: State,
    }
}

twin! {
    #[derive(Pod, Zeroable)]
    struct Source {
        emitter: u32,
        key: u32,
        owner: u32,
        slot: u32,
        speed: f32,
        on: u32,
        spent: u32,
        carry: f32,
        timer: f32,
        wait: f32,
        made: u32,
        born: u32,
        first_birth: u32,
        births: u32,
        intended: u32,
        opens: f32,
        span: f32,
        owed: f32,
        accrued: f32,
        first_number: u32,
        first_serial: u32,
        first_carrier: u32,
        limit: u32,
        run: u32,
        hold: u32,
        copy: u32,
        mailbox: u32,
        per_event: u32,
        inherits: u32,
        obeyed: u32,
        dye: Dye,
        tuning: Tuning,
    }
}

twin! {
    #[derive(Default, Pod, Zeroable)]
    struct Page {
        alive: [u32; 2],
        gaps: [u32; 2],
        remnants: [u32; 2],
        marked: [u32; 2],
        before: [u32; 2],
        owner: u32,
        padding: u32,
    }
}

twin! {
    #[derive(Pod, Zeroable)]
    struct Counters {
        births: u32,
        pages_in_use: u32,
        dropped: [u32; 2],
        lost: [u32; 2],
    }
}

twin! {
    #[derive(Pod, Zeroable)]
    struct Beacon {
        sight: Sight,
        sum: Vec4,
        crowd: u32,
        latest: u32,
        first: u32,
        bucket: u32,
        earlier: u32,
        next: u32,
        ranked: u32,
        carrier: u32,
    }
}

twin! {
    #[derive(Pod, Zeroable)]
    struct Arguments {
        per_page: [u32; 3],
        per_birth: [u32; 3],
    }
}

twin! {
    /// `shaders/shared/draw.wgsl` has this one.
    #[derive(Default, Pod, Zeroable)]
    struct Draw {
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
        sifted: u32,
 brightest: f32,
 spare: u32,
        padding: [Vec4; 11],
    }
}

twin! {
    #[derive(Pod, Zeroable)]
    struct Corners {
        positions: [Vec4; 4],
        colours: [Vec4; 4],
        uvs: [Vec4; 4],
        blend: f32,
        record: u32,
        present: u32,
        hidden: u32,
        spare: u32,
        padding: [u32; 3],
    }
}

impl Corners {
    pub fn quad(&self) -> Quad {
        Quad {
            corners: self.positions.map(Vec4::truncate),
            uvs: self.uvs.map(|uv| uv.xy()),
            next_uvs: self.uvs.map(|uv| uv.zw()),
            blend: self.blend,
            colours: self.colours,
        }
    }
}

/// The byte offset of a field of a segment's [`Arguments`].
macro_rules! arguments_of {
    ($pool:expr, $field:ident) => {
        $crate::gpu::rows::bytes::<$crate::gpu::rows::Arguments>($pool)
            + std::mem::offset_of!($crate::gpu::rows::Arguments, $field) as u64
    };
}
pub(crate) use arguments_of;

/// Pages in a block of the sieve.
pub(crate) const SIEVE_BLOCK: u32 = 16;
