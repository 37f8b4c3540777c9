// The state that all effects share. A kernel binds only the tables that it uses.
// Twin: src/sim/rows.rs.

// An update runs rounds. In each, every instance with a step still due takes one.
struct Round {
    index: u32,
    pools: u32,
    populations: u32,
    pages: u32,
    sources: u32,
    // How many the host has added.
    fields: u32,
    // Rows of the page table, with the marks that follow its pages.
    scanned: u32,
    neighbour_slots: u32,
    // Above 0 in the rounds that follow a step, for carried systems with steps of their own.
    extra: u32,
    // In a round that takes no step and only makes the host's bursts: their sources, by population.
    first_burst: u32,
    bursts: u32,
    // The host's colliders.
    colliders: u32,
}

// One unit. Those of an instance follow each other. Row 0 and other vacant rows are all zero.
struct PopulationRow {
    instance: u32,
    pool: u32,
    seed: u32,
    // Most particles at once, carriers aside.
    quota: u32,
    // Its run of pages, within the pool's.
    first_page: u32,
    page_count: u32,
    // Its sources: its emitters, its event spawners, and then one for each carrier, oldest first.
    first_source: u32,
    first_counter: u32,
    first_event: u32,
    // Of its instance's handle.
    generation: u32,
    // Whether its emitters' rows have tunings.
    overridden: u32,
    padding: u32,
    // Where the host has attached affectors, with a `w` of 1 if it has.
    attachments: array<vec4f, 4>,
    // From here on, written by the GPU.
    carriers: u32,
    // Particles alive before this step's births.
    live: u32,
    // This step's births, within the pool's.
    first_birth: u32,
    births: u32,
    // The sources that those come from.
    first_asking: u32,
    asking: u32,
    // Whether its emitters have ever been started.
    begun: u32,
    spare: u32,
    state: PopulationState,
}

// A running emitter: a template's own, or the copy on a carrier. An event spawner has an emitter's births
// for a trigger or for the host, and a carrier of anything else has a row that never emits.
struct SpawnerRow {
    emitter: u32,
    key: u32,
    // The trigger's population; or the carrier's, its slot among the population's, and its units per second.
    population: u32,
    slot: u32,
    speed: f32,
    on: u32,
    // Whether a single burst has gone off.
    spent: u32,
    // The fraction of a particle that is owed.
    carry: f32,
    // Seconds to the next switch.
    timer: f32,
    // Seconds before it starts, or before its next burst.
    wait: f32,
    // Its own births since it last started.
    made: u32,
    // Births so far from the emitter and all its copies. Kept in the emitter's own row.
    born: u32,
    // This step's births, within the population's.
    first_birth: u32,
    births: u32,
    // How many there would have been with room for all. They are spaced as for that many.
    intended: u32,
    // They fall in `span` seconds from `opens` seconds into the step, in which the carry went up
    // from `owed` by `accrued`.
    opens: f32,
    span: f32,
    owed: f32,
    accrued: f32,
    // The first one's birth number, its count among those `made` and, if they are carriers, its row.
    first_number: u32,
    first_serial: u32,
    first_carrier: u32,
    // The most births from this start, and the key of its walk.
    limit: u32,
    run: u32,
    // For a carrier: the first emitter that carries the same, and which copy of that it has.
    hold: u32,
    copy: u32,
    // For an event spawner: its first event, births for each, and what they inherit.
    mailbox: u32,
    per_event: u32,
    inherits: u32,
    // Of the host's switches.
    obeyed: u32,
    // A carrier's.
    spawn_tint: vec2u,
    // The host's, in an emitter's own row.
    overrides: EmitterOverrides,
}

// 64 slots of one population. A *mark* is a row of the same table, for one trigger and 64 ranks in the
// birth order, whose `alive` has those that the trigger's condition holds for.
struct Page {
    // A bit for each slot. The clear bits are the free list.
    alive: array<atomic<u32>, 2>,
    // A bit for each rank in the population's birth order that a death has left empty.
    gaps: array<atomic<u32>, 2>,
    // A bit for each slot whose particle has died and left its trail.
    lingering: array<atomic<u32>, 2>,
    // A bit for each slot whose particle has been marked in this step.
    marked: array<atomic<u32>, 2>,
    // Set bits of the first two masks in earlier pages. Read it with `count_before`. After a view has
    // culled, the second counts the particles that it shows instead.
    before: vec2u,
    population: u32,
    padding: u32,
}

// Sums that many threads add to. No result depends on the order in which they do.
struct Counters {
    births: atomic<u32>,
    pages_in_use: atomic<u32>,
    // Births refused so far: the low word, then the high.
    dropped: array<atomic<u32>, 2>,
    // Events that found no room.
    lost: array<atomic<u32>, 2>,
}

@group(0) @binding(0) var<uniform> this_round: Round;
@group(0) @binding(1) var<storage> instances: array<InstanceData>;
@group(0) @binding(2) var<storage, read_write> populations: array<PopulationRow>;
@group(0) @binding(3) var<storage, read_write> sources: array<SpawnerRow>;
@group(0) @binding(4) var<storage, read_write> pages: array<Page>;
// For each pool, its pages with any particle: (page within the pool, instance).
@group(0) @binding(5) var<storage, read_write> in_use: array<vec2u>;
// For each pool, the slots that this step's births take.
@group(0) @binding(6) var<storage, read_write> free_slots: array<u32>;

// The instance that this thread works for.
var<private> current_instance: u32;

const NONE = 0xffffffffu;

// Pages that one thread of the scan counts.
const BLOCK = 32u;

// Live particles and gaps in all earlier pages, as of the last scan. A block's first page counts
// from the start of the table, and its other pages from the start of the block.
fn count_before(page: u32) -> vec2u {
    let first = page / BLOCK * BLOCK;
    return pages[first].before + select(pages[page].before, vec2u(0u), page == first);
}

fn alive_mask(page: u32) -> vec2u {
    return vec2u(atomicLoad(&pages[page].alive[0]), atomicLoad(&pages[page].alive[1]));
}

fn gap_mask(page: u32) -> vec2u {
    return vec2u(atomicLoad(&pages[page].gaps[0]), atomicLoad(&pages[page].gaps[1]));
}

fn remnant_mask(page: u32) -> vec2u {
    return vec2u(atomicLoad(&pages[page].lingering[0]), atomicLoad(&pages[page].lingering[1]));
}

fn mask_of(bit: u32) -> vec2u {
    return select(vec2u(1u, 0u), vec2u(0u, 1u), bit >= 32u) << vec2u(bit % 32u);
}

fn is_set(mask: vec2u, bit: u32) -> bool {
    return any((mask & mask_of(bit)) != vec2u(0u));
}

fn count_bits(mask: vec2u) -> u32 {
    return countOneBits(mask.x) + countOneBits(mask.y);
}

fn count_below(mask: vec2u, bit: u32) -> u32 {
    let below = (1u << (bit % 32u)) - 1u;
    return count_bits(mask & select(vec2u(below, 0u), vec2u(NONE, below), bit >= 32u));
}

// The first of a unit's marks for a trigger.
fn marks_of(row: PoolRow, population: u32, trigger: u32) -> u32 {
    return row.first_mark + trigger * row.page_count + populations[population].first_page;
}

// A unit's frame in this round.
fn stepping_frame(population: u32, config: TemplateConfig) -> InstanceFrame {
    var frame = instances[populations[population].instance].frame;
    if config.stateful == 0u {
        return frame;
    }
    frame.due = select(frame.due, 0u, this_round.extra > frame.substeps);
    return frame_of(frame, populations[population].state, config, this_round.index, 0.0);
}

// `at` is the constant with its range and its index.
fn parameter(at: u32) -> f32 {
    let dial = constant(at);
    return clamp(instances[current_instance].parameters[u32(dial.z) / 4u][u32(dial.z) % 4u], dial.x, dial.y);
}

fn overrides_of(population: u32, emitter: u32) -> EmitterOverrides {
    if populations[population].overridden == 0u {
        return EmitterOverrides(UNTURNED, vec3f(0.0), 1.0, vec2u(0u), 1.0, 1.0, 0u, 0u, vec2u(0u));
    }
    return sources[populations[population].first_source + emitter].overrides;
}

// Each copy has random numbers of its own.
fn seed_of(population: u32, config: TemplateConfig) -> u32 {
    return select(populations[population].seed, child_key(populations[population].seed, populations[population].state.key), config.carried != 0u);
}
