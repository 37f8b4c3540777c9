// The slots that all instances of one template share. Twin: src/sim/rows.rs.

// The timing of a carried system. src/compile/tempo.rs says what the fields mean.
struct ChildTiming {
    paced: u32,
    warm_steps: u32,
    scale: f32,
    inverse_scale: f32,
    step: f32,
    rate: f32,
    warm_step: f32,
    warm_rate: f32,
}

// How a unit's frame follows from its instance's.
struct TemplateConfig {
    stateful: u32,
    carried: u32,
    starts_off: u32,
    freezes: u32,
    // A level of detail's distances. `far` is negative if it is none.
    near: f32,
    far: f32,
    // The constants with the speeds of the affectors that sway.
    first_swing: u32,
    swings: u32,
    timing: ChildTiming,
}

// Rows are 256 bytes long, so that a template's own kernels can bind theirs as a uniform.
struct PoolRow {
    // Its run of the page table, which also places its parts of `in_use` and `free_slots`.
    first_page: u32,
    page_count: u32,
    first_constant: u32,
    first_emitter: u32,
    emitters: u32,
    // Sources that triggers spawn through.
    event_spawners: u32,
    // Most carriers in one unit.
    carriers: u32,
    proportional: u32,
    // For the kernel of the host's fields.
    columns: u32,
    space: u32,
    order: u32,
    channels: u32,
    state_column: u32,
    triggers: u32,
    first_trigger: u32,
    first_action: u32,
    orders: u32,
    // Its marks in the page table, and its beacons. Either may be NONE.
    first_mark: u32,
    first_neighbour: u32,
    // Whether the mean position of a unit's particles is needed.
    centred: u32,
    config: TemplateConfig,
    // A pool beyond one binding has a row for each segment, of so many pages. This is the first page
    // of this row's, and the row of the second.
    segment_pages: u32,
    segment_start: u32,
    second_row: u32,
    // In words, where the host's points follow its own grids.
    first_point: u32,
    // From here on, written by the GPU.
    births: u32,
    pages_in_use: u32,
    live: u32,
    spare: u32,
    padding: array<vec4f, 5>,
}

const PAGE = 64u;

// Threads that share a page, each taking every eighth slot. They then fetch what is common to the
// page an eighth as often as a thread for each slot would, and still touch whole cache lines.
const STRIPES = 8u;

// Dispatches are folded into rows of this many workgroups: one too wide would do nothing.
const ROW = 256u;

// Quads in the index buffer. A draw repeats it as instances.
const QUADS_PER_BLOCK = 1024u;

// Keys that one workgroup sorts.
const SORT_TILE = 1024u;

// A folded dispatch of enough workgroups for `items`.
fn fold(items: u32, per_group: u32) -> array<u32, 3> {
    let groups = (items + per_group - 1u) / per_group;
    return array(min(groups, ROW), (groups + ROW - 1u) / ROW, 1u);
}

fn unfold(group: vec3u) -> u32 {
    return group.y * ROW + group.x;
}
