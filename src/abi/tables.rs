//! The rows of the GPU's tables. `shaders/shared/tables.wgsl` says what their fields mean.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use super::{Atomic, EmitterOverrides, PopulationState, SpawnTint, TemplateConfig, gpu_struct};

/// Slots in a page.
pub(crate) const PAGE: u32 = 64;
/// Pages that one thread of the scan counts.
pub(crate) const BLOCK: u32 = 32;
/// Quads in the index buffer.
pub(crate) const QUADS_PER_BLOCK: u32 = 1024;
/// Pixels along the side of a square in the sums of splats.
pub(crate) const ACCUM_TILE: u32 = 4;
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

gpu_struct! {
    /// An update runs rounds. In each, every instance with a step still due takes one.
    #[derive(Pod, Zeroable)]
    struct Round {
        index: u32,
        pools: u32,
        populations: u32,
        pages: u32,
        spawners: u32,
        /// How many the host has added.
        fields: u32,
        /// Rows of the page table, with the marks that follow its pages.
        scanned: u32,
        neighbour_slots: u32,
        /// Above 0 in the rounds that follow a step, for carried systems with steps of their own.
        extra: u32,
        /// In a round that takes no step and only makes the host's bursts: their sources, by population.
        first_burst: u32,
        bursts: u32,
        /// The host's colliders.
        colliders: u32,
    }
}

gpu_struct! {
    /// Padded so that each row can be bound as a uniform.
    #[derive(Default, Pod, Zeroable)]
    struct PoolRow {
        /// Its run of the page table, which also places its parts of `in_use` and `free_slots`.
        first_page: u32,
        page_count: u32,
        first_constant: u32,
        first_emitter: u32,
        emitters: u32,
        /// Sources that triggers spawn through.
        event_spawners: u32,
        /// Most carriers in one unit.
        carriers: u32,
        proportional: u32,
        /// For the kernel of the host's fields.
        columns: u32,
        space: u32,
        order: u32,
        channels: u32,
        state_column: u32,
        triggers: u32,
        first_trigger: u32,
        first_action: u32,
        actions: u32,
        /// Its marks in the page table, and its beacons. Either may be NONE.
        first_mark: u32,
        first_neighbour: u32,
        /// Whether the mean position of a unit's particles is needed.
        centred: u32,
        config: TemplateConfig,
        /// A pool beyond one binding has a row for each segment, of so many pages. This is the first page
        /// of this row's, and the row of the second.
        segment_pages: u32,
        segment_start: u32,
        second_row: u32,
        /// In words, where the host's points follow its own grids.
        first_point: u32,
        /// From here on, written by the GPU.
        births: u32,
        pages_in_use: u32,
        live: u32,
        spare: u32,
        padding: [Vec4; 4],
    }
}

gpu_struct! {
    /// One unit. Those of an instance follow each other. Row 0 and other vacant rows are all zero.
    #[derive(Default, Pod, Zeroable)]
    struct PopulationRow {
        instance: u32,
        pool: u32,
        seed: u32,
        /// Most particles at once, carriers aside.
        quota: u32,
        /// Its run of pages, within the pool's.
        first_page: u32,
        page_count: u32,
        /// Its sources: its emitters, its event spawners, and then one for each carrier, oldest first.
        first_spawner: u32,
        first_counter: u32,
        first_event: u32,
        /// Of its instance's handle.
        generation: u32,
        /// Whether its emitters' rows have tunings.
        overridden: u32,
        padding: u32,
        /// Where the host has attached affectors, with a `w` of 1 if it has.
        attachments: Attachments,
        /// From here on, written by the GPU.
        carriers: u32,
        /// Particles alive before this step's births.
        live: u32,
        /// This step's births, within the pool's.
        first_birth: u32,
        births: u32,
        /// The sources that those come from.
        first_asking: u32,
        asking: u32,
        /// Whether its emitters have ever been started.
        begun: u32,
        spare: u32,
        state: PopulationState,
    }
}

gpu_struct! {
    /// A running emitter: a template's own, or the copy on a carrier. An event spawner has an emitter's births
    /// for a trigger or for the host, and a carrier of anything else has a row that never emits.
    #[derive(Pod, Zeroable)]
    struct SpawnerRow {
        emitter: u32,
        key: u32,
        /// The trigger's population; or the carrier's, its slot among the population's, and its units per second.
        population: u32,
        slot: u32,
        speed: f32,
        on: u32,
        /// Whether a single burst has gone off.
        spent: u32,
        /// The fraction of a particle that is owed.
        carry: f32,
        /// Seconds to the next switch.
        timer: f32,
        /// Seconds before it starts, or before its next burst.
        wait: f32,
        /// Its own births since it last started.
        made: u32,
        /// Births so far from the emitter and all its copies. Kept in the emitter's own row.
        born: u32,
        /// This step's births, within the population's.
        first_birth: u32,
        births: u32,
        /// How many there would have been with room for all. They are spaced as for that many.
        intended: u32,
        /// They fall in `span` seconds from `opens` seconds into the step, in which the carry went up
        /// from `owed` by `accrued`.
        opens: f32,
        span: f32,
        owed: f32,
        accrued: f32,
        /// The first one's birth number, its count among those `made` and, if they are carriers, its row.
        first_number: u32,
        first_serial: u32,
        first_carrier: u32,
        /// The most births from this start, and the key of its walk.
        limit: u32,
        run: u32,
        /// For a carrier: the first emitter that carries the same, and which copy of that it has.
        carrier_group: u32,
        copy: u32,
        /// For an event spawner: its first event, births for each, and what they inherit.
        first_event: u32,
        per_event: u32,
        inherits: u32,
        /// Of the host's switches.
        switches_seen: u32,
        /// A carrier's.
        spawn_tint: SpawnTint,
        /// The host's, in an emitter's own row.
        overrides: EmitterOverrides,
    }
}

gpu_struct! {
    /// 64 slots of one population. A *mark* is a row of the same table, for one trigger and 64 ranks in the
    /// birth order, whose `alive` has those that the trigger's condition holds for.
    #[derive(Default, Pod, Zeroable)]
    struct Page {
        /// A bit for each slot. The clear bits are the free list.
        alive: [Atomic; 2],
        /// A bit for each rank in the population's birth order that a death has left empty.
        gaps: [Atomic; 2],
        /// A bit for each slot whose particle has died and left its trail.
        lingering: [Atomic; 2],
        /// A bit for each slot whose particle has been marked in this step.
        marked: [Atomic; 2],
        /// Set bits of the first two masks in earlier pages. Read it with `count_before`. After a view has
        /// culled, the second counts the particles that it shows instead.
        before: glam::UVec2,
        population: u32,
        padding: u32,
    }
}

gpu_struct! {
    /// Sums that many threads add to. No result depends on the order in which they do.
    #[derive(Pod, Zeroable)]
    struct Counters {
        births: Atomic,
        pages_in_use: Atomic,
        /// Births and then events that have found no room so far, each as a low word and a high one.
        lost: [[Atomic; 2]; 2],
    }
}

gpu_struct! {
    /// A segment's indirect arguments.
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

/// Pages in a block of the sieve.
pub(crate) const FALLBACK_BLOCK: u32 = 16;

/// Where the host has attached a population's affectors. `w` is 1 for those that are attached.
pub(crate) type Attachments = [Vec4; crate::limits::STATEFUL_AFFECTORS];
