// What the kernels with one thread for each owner share.

@group(0) @binding(7) var<storage, read_write> pools: array<Pool>;
@group(0) @binding(8) var<storage, read_write> counters: array<Counters>;
@group(0) @binding(9) var<storage> schedules: array<Schedule>;
@group(0) @binding(10) var<storage> constants: array<vec4f>;

// The present owner's.
var<private> pool: Pool;

fn constant(at: u32) -> vec4f {
    return constants[pool.first_constant + at];
}

// Whether an owner has a tenant whose instance takes a step in this round. If so, sets `pool`.
fn is_due(owner: u32) -> bool {
    if owner >= this_round.owners || owners[owner].page_count == 0u {
        return false;
    }
    pool = pools[owners[owner].pool];
    let instance = owners[owner].instance;
    return this_round.index < frames[instance].due && this_round.extra <= frames[instance].extras * pool.regime.tempo.paced;
}

// The same, unless it is waiting for a step of its own.
fn is_stepping(owner: u32) -> bool {
    return is_due(owner) && owners[owner].state.clock.rests == 0u;
}

fn first_carrier(owner: u32) -> u32 {
    return owners[owner].first_source + pool.emitters + pool.inlets;
}

// A copy is not started again with its instance's timeline.
fn starts_lap(frame: Frame) -> bool {
    return pool.regime.carried == 0u && opens_lap(frame, this_round.index);
}
