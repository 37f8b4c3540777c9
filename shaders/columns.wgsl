// Where particles are stored: COLUMNS runs of vec4s, each as long as the segment, so that a column that
// a kernel leaves alone is never fetched. A template has only those that src/compile/layout.rs gives it.
// Loads that no stage uses are optimised away.

@group(0) @binding(7) var<uniform> pool: PoolRow;
@group(0) @binding(8) var<uniform> constants: array<vec4f, CONSTANTS>;
@group(0) @binding(9) var<storage, read_write> columns: array<vec4u>;
// Two rows for each slot: the drift and the shake from the host's fields. It has its full size only
// once there have been any.
@group(0) @binding(10) var<storage, read_write> world_motion: array<vec4f>;
// The vectors of fields' grids, and emitters' points.
@group(0) @binding(16) var<storage> grids: array<vec4f>;

const POSITION = 0u;
const VELOCITY = 1u;
// The emitter with the high bits of the spawn tint above it, the birth number, the rest of the spawn tint, and the rank.
const IDENTITY = 2u;
const EMITTERS = 64u;

// Of the unit that this thread works for. Particles' keys follow from it.
var<private> own_seed: u32;

// Times are never negative, which leaves their signs free to hold flags.
const SIGN = 0x80000000u;

fn constant(at: u32) -> vec4f {
    return constants[at];
}

fn address(slot: u32, column: u32) -> u32 {
    return column * (arrayLength(&columns) / COLUMNS) + slot - pool.segment_start * PAGE;
}

fn nudge_row(slot: u32) -> u32 {
    return (slot - pool.segment_start * PAGE) * 2u;
}

fn key_of(emitter: u32, number: u32) -> u32 {
    return child_key(child_key(own_seed, emitter), number);
}

fn load_spawn_tint(slot: u32) -> vec2u {
    let identity = columns[address(slot, IDENTITY)];
    return vec2u(identity.z, identity.x / EMITTERS);
}

fn load_words(slot: u32, column: u32) -> vec4u {
    if column == NONE {
        return vec4u(0u);
    }
    return columns[address(slot, column)];
}

fn store_words(slot: u32, column: u32, words: vec4u) {
    if column != NONE {
        columns[address(slot, column)] = words;
    }
}

fn load_column(slot: u32, column: u32) -> vec4f {
    return bitcast<vec4f>(load_words(slot, column));
}

fn store_column(slot: u32, column: u32, value: vec4f) {
    store_words(slot, column, bitcast<vec4u>(value));
}

// What only triggers, carriers, meshes and the like need.
fn load_extras(p: ptr<function, Particle>, slot: u32) {
    let finish = select(load_column(slot, FINISH), vec4f(1.0, 1.0, 1.0, 0.0), FINISH == NONE);
    let cell = load_words(slot, CELL);
    let link = load_words(slot, LINK);
    let state = load_words(slot, STATE);
    let normal = load_column(slot, NORMAL);
    (*p).size_factor = finish.xyz;
    (*p).spin_offset = finish.w;
    (*p).cell = cell.x;
    (*p).next_cell = cell.y;
    (*p).blend = bitcast<f32>(cell.z);
    (*p).ticks = cell.w;
    (*p).orientation = select(load_column(slot, ORIENTATION), UNTURNED, ORIENTATION == NONE);
    (*p).tumble = load_column(slot, TUMBLE);
    (*p).parent_population = link.x;
    (*p).parent_slot = link.y;
    (*p).parent_key = link.z;
    (*p).anchor = load_column(slot, ANCHOR).xyz;
    (*p).base = load_column(slot, BASE).xyz;
    (*p).flags = state.x;
    (*p).fired = state.y;
    (*p).contact = load_column(slot, CONTACT).xyz;
    (*p).normal = normal.xyz;
    (*p).last_speed = normal.w;
}

fn store_extras(slot: u32, p: Particle) {
    store_column(slot, DEPTH, vec4f(p.size.z));
    store_column(slot, FINISH, vec4f(p.size_factor, p.spin_offset));
    store_words(slot, CELL, vec4u(p.cell, p.next_cell, bitcast<u32>(p.blend), p.ticks));
    store_column(slot, ORIENTATION, p.orientation);
    store_column(slot, TUMBLE, p.tumble);
    store_column(slot, ANCHOR, vec4f(p.anchor, 0.0));
    store_column(slot, BASE, vec4f(p.base, 0.0));
    store_words(slot, STATE, vec4u(p.flags, p.fired, 0u, 0u));
    store_column(slot, CONTACT, vec4f(p.contact, 0.0));
    store_column(slot, NORMAL, vec4f(p.normal, p.last_speed));
}

fn load_particle(slot: u32) -> Particle {
    let position = columns[address(slot, POSITION)];
    let velocity = columns[address(slot, VELOCITY)];
    let identity = columns[address(slot, IDENTITY)];
    let shape = load_column(slot, SHAPE);
    var p = Particle();
    p.position = bitcast<vec3f>(position.xyz);
    p.timer = bitcast<f32>(position.w & ~SIGN);
    p.fresh = position.w >> 31u;
    p.velocity = bitcast<vec3f>(velocity.xyz);
    p.lifetime = bitcast<f32>(velocity.w & ~SIGN);
    p.unmoved = velocity.w >> 31u;
    p.emitter = identity.x % EMITTERS;
    p.number = identity.y;
    p.key = key_of(p.emitter, p.number);
    p.spawn_tint = load_spawn_tint(slot);
    p.rank = identity.w;
    p.colour = load_column(slot, COLOUR);
    p.birth_colour = load_column(slot, BIRTH_COLOUR);
    p.size = vec3f(shape.xy, select(load_column(slot, DEPTH).x, shape.x, DEPTH == NONE));
    p.spin = shape.z;
    p.spin_speed = shape.w;
    p.heading = load_column(slot, HEADING).xyz;
    p.mass = load_column(slot, HEADING).w;
    p.drift = load_column(slot, DRIFT).xyz;
    p.shake = load_column(slot, SHAKE).xyz;
    p.course = load_column(slot, COURSE).xyz;
    p.pace = load_column(slot, COURSE).w;
    load_extras(&p, slot);
    return p;
}

fn load_nudge(p: ptr<function, Particle>, slot: u32, frame: InstanceFrame) {
    // The rows of a newborn that has had no step are another particle's.
    let stepped = (*p).fresh == 0u && ((*p).unmoved == 0u || ORDER != ORDER_EMIT_LAST);
    if frame.world_fields != 0u && pool.channels != 0u && stepped {
        (*p).world_drift = world_motion[nudge_row(slot)].xyz;
        (*p).world_shake = world_motion[nudge_row(slot) + 1u].xyz;
    }
}

fn flagged(vector: vec3f, seconds: f32, flag: u32) -> vec4u {
    return vec4u(bitcast<vec3u>(vector), (bitcast<u32>(seconds) & ~SIGN) | (flag << 31u));
}

// Stores what a step can change.
fn store_state(slot: u32, p: Particle) {
    columns[address(slot, POSITION)] = flagged(p.position, p.timer, p.fresh);
    columns[address(slot, VELOCITY)] = flagged(p.velocity, p.lifetime, p.unmoved);
    store_column(slot, COLOUR, p.colour);
    store_column(slot, SHAPE, vec4f(p.size.xy, p.spin, p.spin_speed));
    store_column(slot, DRIFT, vec4f(p.drift, 0.0));
    store_column(slot, SHAKE, vec4f(p.shake, 0.0));
    store_column(slot, COURSE, vec4f(p.course, p.pace));
    store_extras(slot, p);
}

fn store_newborn(slot: u32, p: Particle) {
    store_state(slot, p);
    columns[address(slot, IDENTITY)] = vec4u(p.emitter + p.spawn_tint.y * EMITTERS, p.number, p.spawn_tint.x, p.rank);
    store_column(slot, BIRTH_COLOUR, p.birth_colour);
    store_column(slot, HEADING, vec4f(p.heading, p.mass));
    store_words(slot, LINK, vec4u(p.parent_population, p.parent_slot, p.parent_key, 0u));
}

// One thread's share of a page in use.
struct Stripe {
    // In the page table.
    page: u32,
    // The page's first slot in the pool, and the thread's first slot in the page.
    base: u32,
    first: u32,
    instance: u32,
    // False and all clear for a thread that is left over.
    listed: bool,
    alive: vec2u,
}

fn serve(page: u32, instance: u32) {
    current_instance = instance;
    own_seed = seed_of(pages[page].population, pool.config);
}

fn stripe_of(group: vec3u, lane: u32) -> Stripe {
    let thread = unfold(group) * 64u + lane;
    let listed = thread / STRIPES;
    let entry = in_use[pool.first_page + pool.segment_start + min(listed, pool.pages_in_use - 1u)];
    let page = pool.first_page + entry.x;
    serve(page, entry.y);
    let alive = select(vec2u(0u), alive_mask(page), listed < pool.pages_in_use);
    return Stripe(page, entry.x * PAGE, thread % STRIPES, entry.y, listed < pool.pages_in_use, alive);
}

// The frame of a stripe's unit in this round.
fn frame_for(stripe: Stripe) -> InstanceFrame {
    if STATEFUL {
        return stepping_frame(pages[stripe.page].population, pool.config);
    }
    return instances[stripe.instance].frame;
}

// The frame of a page's unit after the update.
fn shown_frame(page: u32, instance: u32) -> InstanceFrame {
    var frame = instances[instance].frame;
    if STATEFUL {
        frame = frame_of(frame, populations[pages[page].population].state, pool.config, max(frame.due, 1u) - 1u, frame.rewind);
    }
    return frame;
}

// The first page of the unit that has `page`. Ranks count from there.
fn population_page(page: u32) -> u32 {
    return pool.first_page + populations[pages[page].population].first_page;
}
