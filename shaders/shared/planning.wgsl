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

// Whether an owner has a tenant. If so, sets `pool` and `own_seat`.
fn is_taken(owner: u32) -> bool {
    if owner >= this_round.owners || owners[owner].page_count == 0u {
        return false;
    }
    pool = pools[owners[owner].pool];
    own_seat = owners[owner].instance;
    return true;
}

// The same, if its instance takes a step in this round.
fn is_due(owner: u32) -> bool {
    return is_taken(owner)
        && this_round.index < seats[own_seat].frame.due
        && this_round.extra <= seats[own_seat].frame.extras * pool.regime.tempo.paced;
}

// The same, unless it is waiting for a step of its own.
fn is_stepping(owner: u32) -> bool {
    return is_due(owner) && owners[owner].state.clock.rests == 0u;
}

// Whether the host has stopped the instance by its step that follows `steps` of this update.
fn is_stopped(steps: u32) -> bool {
    return steps >= seats[own_seat].emits_for;
}

// Whether nothing at all is born in that step.
fn is_barren(frame: Frame, steps: u32) -> bool {
    return frame.retired != 0u || (is_stopped(steps) && seats[own_seat].smothers != 0u);
}

fn live_in(owner: u32) -> u32 {
    let first = pool.first_page + owners[owner].first_page;
    return count_before(first + owners[owner].page_count).x - count_before(first).x;
}

fn first_carrier(owner: u32) -> u32 {
    return owners[owner].first_source + pool.emitters + pool.inlets;
}

// A copy is not started again with its instance's timeline.
fn starts_lap(frame: Frame) -> bool {
    return pool.regime.carried == 0u && opens_lap(frame, this_round.index);
}
