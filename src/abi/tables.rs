//! The rows of the GPU's tables.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use super::{Atomic, EmitterOverrides, PopulationState, SpawnTint, TemplateConfig, gpu_struct};

/// Slots in a page.
pub(crate) const PAGE: u32 = 64;
/// Pages that one thread of the scan counts.
pub(crate) const BLOCK: u32 = 32;
/// Workgroups in each row of a folded dispatch. Dispatches are folded because an indirect one that is too wide does nothing.
pub(crate) const FOLDED_WIDTH: u32 = 256;
/// The most pools in a merged dispatch.
pub(crate) const MERGED_POOLS: u32 = 64;
/// Bytes between uniforms that share a buffer.
pub(crate) const UNIFORM_STRIDE: u64 = 256;

/// Bytes in `count` rows of `T`.
pub(crate) fn bytes<T>(count: impl Into<u64>) -> u64 {
    count.into() * size_of::<T>() as u64
}

gpu_struct! {
    /// The uniform for one round. An update runs rounds, and in each, every instance with a step still due takes one.
    #[derive(Pod, Zeroable)]
    struct Round {
        /// The number of this update's steps before this round.
        index: u32,
        /// This field and the next three are the numbers of rows in the tables of the same names.
        pools: u32,
        populations: u32,
        pages: u32,
        spawners: u32,
        /// The number of force fields that the host has added.
        fields: u32,
        /// The number of rows that the scan counts: the pages, and the mark rows that follow them.
        scanned: u32,
        neighbour_pages: u32,
        /// Above 0 in the rounds that follow a step, for carried systems with steps of their own.
        extra: u32,
        /// Whether the round takes no step. It then makes either the host's bursts or, with none of those, the births of
        /// `Distance` emitters along a stretch that the steps have already passed.
        stepless: u32,
        /// In a round that only makes the host's bursts: the row of their first spawner. The spawners are sorted by
        /// population.
        first_burst: u32,
        /// The number of those spawners.
        bursts: u32,
        /// The number of colliders that the host has added.
        colliders: u32,
        spare: u32,
        padding: glam::UVec2,
    }
}

gpu_struct! {
    /// One pool, which stores a template's particles for all instances. Padding lets each row be bound as a uniform.
    #[derive(Default, Pod, Zeroable)]
    struct PoolRow {
        /// The pool's first row in the page table, which also locates its parts of `in_use` and `free_slots`.
        first_page: u32,
        page_count: u32,
        /// The template's first row in `shared_constants`.
        first_constant: u32,
        /// The template's first row in `emitter_descs`.
        first_emitter: u32,
        emitters: u32,
        /// The number of spawners in each population that serve triggers' `Spawn` actions.
        event_spawners: u32,
        /// The most carriers in one population.
        carriers: u32,
        /// Whether spawners share a lack of room in proportion to their requests.
        proportional: u32,
        /// The number of columns. The kernel of the host's fields serves every template, so it reads this field and the
        /// next two as data.
        columns: u32,
        /// A [`Space`](crate::effect::Space).
        space: u32,
        /// A [`StepOrder`](crate::effect::StepOrder).
        order: u32,
        /// A bit for each channel of the host's fields that acts on the template.
        channels: u32,
        /// The column that holds the particles' flags, or [`NONE`](super::NONE).
        state_column: u32,
        triggers: u32,
        first_trigger: u32,
        first_action: u32,
        actions: u32,
        /// The pool's first mark row in the page table, or [`NONE`](super::NONE).
        first_mark: u32,
        /// The pool's first row in the neighbour table, or [`NONE`](super::NONE).
        first_neighbour: u32,
        /// Whether the mean position of each population's particles is needed.
        needs_centre: u32,
        config: TemplateConfig,
        /// The number of pages in a segment. A pool too large for one binding has a row for each segment.
        segment_pages: u32,
        /// The first page of this row's segment, within the pool.
        segment_start: u32,
        /// The row of the second segment. Later segments follow it.
        second_row: u32,
        /// The offset in `grids`, in words, at which the host's points follow the template's own data.
        first_point: u32,
        /// A bit for each emitter whose particles follow their instance.
        followers: u64,
        /// A bit for each column whose first three words are a point.
        point_columns: u32,
        /// The column of the first point of the particles' trails. Every second column has another.
        first_node: u32,
        /// The number of those points.
        nodes: u32,
        /// The number of births in this round. The GPU writes this field and those after it.
        births: u32,
        pages_in_use: u32,
        /// The bits that stand for the template in `busy`.
        busy_bits: u32,
        padding: [Vec4; 2],
    }
}

gpu_struct! {
    /// Where one pool of a merged dispatch has its parts of what the pools share.
    #[derive(Default, Pod, Zeroable)]
    struct MergedPool {
        /// The pool's first workgroup. A vacant row has [`NONE`](super::NONE).
        first_group: u32,
        /// The pool's row in `merged_pool_rows`.
        row: u32,
        /// Which of the kernels in a fused one is the pool's.
        fused_index: u32,
        /// The pool's first row in `shared_constants`.
        first_constant: u32,
        /// The pool's first row in `columns`.
        first_column: u32,
        /// The pool's first row in `world_motion`.
        first_world_motion: u32,
        /// A uniform array's rows are a multiple of 16 bytes.
        padding_0: u32,
        padding_1: u32,
    }
}

gpu_struct! {
    /// One population. An instance's populations have consecutive rows. Row 0 and other vacant rows are all zero.
    #[derive(Default, Pod, Zeroable)]
    struct PopulationRow {
        instance: u32,
        pool: u32,
        seed: u32,
        /// The most particles alive at once, not counting carriers.
        quota: u32,
        /// The population's first page, within the pool.
        first_page: u32,
        page_count: u32,
        /// The population's first spawner row. Its emitters come first, then its event spawners, and then one row for
        /// each carrier, oldest first.
        first_spawner: u32,
        /// The population's first row in `trigger_counters`.
        first_counter: u32,
        /// The population's first row in `events`.
        first_event: u32,
        /// The generation of the instance's handle.
        generation: u32,
        /// Whether the emitters' spawner rows hold [`EmitterOverrides`].
        overridden: u32,
        /// The number of rows that the population has in `events`.
        event_rows: u32,
        /// The number of spawner rows that it has for carriers.
        carrier_rows: u32,
        padding: [u32; 3],
        attachments: Attachments,
        /// The number of carriers that have a spawner row. The GPU writes this field and those after it.
        carriers: u32,
        /// Slots in use before this step's births.
        live: u32,
        /// The index of the population's first birth among the pool's births in this step.
        first_birth: u32,
        births: u32,
        /// The first of the spawner rows that this step's births come from.
        first_birth_spawner: u32,
        /// The number of those rows.
        birth_spawners: u32,
        /// Whether the emitters have ever been started.
        begun: u32,
        /// How many of the `live` slots hold particles that have died and do not count as alive.
        dead: u32,
        state: PopulationState,
        /// For a carried copy: what its carrier passes on, as in a [`ParticleEvent`](super::ParticleEvent).
        carrier_attributes: [Vec4; crate::limits::INHERITED_NUMBERS / 4],
        carrier_attribute_mask: u32,
        spare: [u32; 3],
    }
}

gpu_struct! {
    /// A spawner is a running emitter: a template's own, or the copy on a carrier. An *event spawner* makes an
    /// emitter's births for a trigger or for the host. A carrier of any other cargo has a row that never emits.
    #[derive(Pod, Zeroable)]
    struct SpawnerRow {
        emitter: u32,
        /// The key from which the spawner's random numbers come.
        key: u32,
        /// The population of the burst or the carrier.
        population: u32,
        /// For a carrier: its slot within the population.
        slot: u32,
        /// For a carrier: its speed, in units per second.
        speed: f32,
        on: u32,
        /// Whether a single burst has gone off.
        spent: u32,
        /// The fraction of a particle that has accrued but is not yet born.
        carry: f32,
        /// Seconds until the spawner next switches on or off.
        timer: f32,
        /// Seconds until the spawner starts, or until its next burst.
        wait: f32,
        /// The number of births from this spawner since it last started.
        made: u32,
        /// The number of births so far from the emitter and all its copies. Only the emitter's own row keeps it.
        born: u32,
        /// The index of the spawner's first birth among the population's births in this step.
        first_birth: u32,
        births: u32,
        /// How many births there would have been with room for all. The births are spaced as if there were that many.
        intended: u32,
        /// Seconds into the step at which the interval of this step's births starts.
        span_start: f32,
        /// The length of that interval, in seconds.
        span: f32,
        /// The value of `carry` at the start of the interval.
        owed: f32,
        /// How much `carry` rose in the interval.
        accrued: f32,
        /// The birth number of this step's first birth.
        first_number: u32,
        /// The value of `made` before this step's first birth.
        first_serial: u32,
        /// If the births are carriers, the spawner row of the first. Otherwise 0.
        first_carrier: u32,
        /// The most births from this start, or [`NONE`](super::NONE).
        limit: u32,
        /// The random key of this start, which decides the walk along a line.
        run: u32,
        /// For a carrier: the first emitter with the same cargo.
        carrier_group: u32,
        /// For a carrier: the index of the copy of the cargo that it runs, or [`NONE`](super::NONE).
        copy: u32,
        /// For an event spawner: the row of its first event, among those of `sender`, or for a burst in the whole table.
        first_event: u32,
        /// The number of births for each event, or 0 if this is not an event spawner.
        per_event: u32,
        /// For an event spawner: what the births inherit, as in [`GpuAction::inherits`](super::GpuAction::inherits).
        inherits: u32,
        /// The last value of [`EmitterOverrides::switches`] that the spawner has acted on.
        switches_seen: u32,
        /// For a carrier: its spawn tint.
        spawn_tint: SpawnTint,
        /// For an event spawner: the offset to the trigger's population. The addition wraps.
        sender: u32,
        padding: [u32; 3],
        /// The host's overrides. Only an emitter's own row has them.
        overrides: EmitterOverrides,
    }
}

gpu_struct! {
    /// The masks for 64 slots of one population. The same table also holds *mark rows*. Each covers one trigger and 64
    /// ranks in the birth order, and its `alive` has a bit for each rank for which the trigger's condition holds.
    #[derive(Default, Pod, Zeroable)]
    struct Page {
        /// A bit for each slot in use. The clear bits are the free list.
        alive: [Atomic; 2],
        /// A bit for each rank in the population's birth order that a death has left empty.
        gaps: [Atomic; 2],
        /// A bit for each slot whose particle has died, and stays only to be drawn.
        lingering: [Atomic; 2],
        /// A bit for each slot whose particle has met a trigger's condition in this step.
        marked: [Atomic; 2],
        /// The number of bits set in `alive`, in `gaps` and in `lingering` in earlier pages. Shaders read it through
        /// `count_before`.
        /// After a view has culled, the second number counts the particles that the view shows instead.
        before: glam::UVec3,
        population: u32,
    }
}

gpu_struct! {
    /// A pool's atomic counters. No result depends on the order in which threads add to them.
    #[derive(Pod, Zeroable)]
    struct Counters {
        births: Atomic,
        pages_in_use: Atomic,
        /// The numbers of births and of events that have found no room so far, each as a low word and a high word.
        lost: [[Atomic; 2]; 2],
        /// The number of live particles after the update.
        live: Atomic,
    }
}

gpu_struct! {
    /// The indirect dispatch arguments for one segment of a pool.
    #[derive(Pod, Zeroable)]
    struct DispatchArguments {
        per_page: [u32; 3],
        per_birth: [u32; 3],
    }
}

/// The byte offset of a field of a segment's [`DispatchArguments`].
macro_rules! arguments_of {
    ($pool:expr, $field:ident) => {
        $crate::abi::bytes::<$crate::abi::DispatchArguments>($pool)
            + std::mem::offset_of!($crate::abi::DispatchArguments, $field) as u64
    };
}
pub(crate) use arguments_of;

/// Where the host has attached a population's affectors. `w` is 1 for those that are attached.
pub(crate) type Attachments = [Vec4; crate::limits::STATEFUL_AFFECTORS];
