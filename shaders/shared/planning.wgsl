// What the kernels with one thread for each population share.

@group(0) @binding(7) var<storage, read_write> pools: array<PoolRow>;
@group(0) @binding(8) var<storage, read_write> counters: array<Counters>;
@group(0) @binding(9) var<storage> emitter_descs: array<EmitterDesc>;
@group(0) @binding(10) var<storage> constants: array<vec4f>;

// The present population's.
var<private> pool: PoolRow;

fn constant(at: u32) -> vec4f {
    return constants[pool.first_constant + at];
}

// Whether an population has a tenant. If so, sets `pool` and `current_instance`.
fn is_taken(population: u32) -> bool {
    if population >= this_round.populations || populations[population].page_count == 0u {
        return false;
    }
    pool = pools[populations[population].pool];
    current_instance = populations[population].instance;
    return true;
}

// The same, if its instance takes a step in this round.
fn is_due(population: u32) -> bool {
    return is_taken(population)
        && this_round.index < instances[current_instance].frame.due
        && this_round.extra <= instances[current_instance].frame.substeps * pool.config.timing.paced;
}

// The same, unless it is waiting for a step of its own.
fn is_stepping(population: u32) -> bool {
    return is_due(population) && populations[population].state.clock.rests == 0u;
}

// Whether the host has stopped the instance by its step that follows `steps` of this update.
fn is_stopped(steps: u32) -> bool {
    return steps >= instances[current_instance].emits_for;
}

// Whether nothing at all is born in that step.
fn is_barren(frame: InstanceFrame, steps: u32) -> bool {
    return frame.retired != 0u || (is_stopped(steps) && instances[current_instance].stops_children != 0u);
}

fn live_in(population: u32) -> u32 {
    let first = pool.first_page + populations[population].first_page;
    return count_before(first + populations[population].page_count).x - count_before(first).x;
}

fn first_carrier(population: u32) -> u32 {
    return populations[population].first_source + pool.emitters + pool.event_spawners;
}

// A copy is not started again with its instance's timeline.
fn starts_lap(frame: InstanceFrame) -> bool {
    return pool.config.carried == 0u && starts_loop(frame, this_round.index);
}
