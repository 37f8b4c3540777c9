// Makes the neighbour grid's lists, with one thread for each beacon. Twin: src/reference/beacons.rs.

import package::abi::{CROWD, NONE, PAGE};
import package::abi::bindings::{neighbour_slots, this_round};

// Of a bucket that has more than CROWD particles, about that many are listed.
@compute @workgroup_size(64)
fn grid_insert(@builtin(global_invocation_id) thread: vec3u) {
    let own = thread.x;
    if own >= this_round.neighbour_slots {
        return;
    }
    let bucket = neighbour_slots[own].bucket;
    if bucket != 0u && neighbour_slots[own].entry.priority * f32(atomicLoad(&neighbour_slots[bucket - 1u].crowd)) < f32(CROWD) {
        neighbour_slots[own].earlier = atomicExchange(&neighbour_slots[bucket - 1u].latest, own + 1u);
    } else {
        neighbour_slots[own].bucket = 0u;
    }
    if own % PAGE == 0u {
        var sum = vec4f(0.0);
        for (var other = own; other < own + PAGE; other++) {
            sum += vec4f(neighbour_slots[other].entry.position, f32(neighbour_slots[other].entry.present));
        }
        neighbour_slots[own].sum = sum;
    }
}

// Links them again in the order of their slots, so that sums over neighbours repeat bit for bit.
@compute @workgroup_size(64)
fn grid_sort(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= this_round.neighbour_slots || neighbour_slots[thread.x].bucket == 0u {
        return;
    }
    let own = thread.x + 1u;
    let bucket = neighbour_slots[thread.x].bucket - 1u;
    var least = own;
    var next = NONE;
    for (var link = atomicLoad(&neighbour_slots[bucket].latest); link != 0u; link = neighbour_slots[link - 1u].earlier) {
        least = min(least, link);
        next = select(next, min(next, link), link > own);
    }
    neighbour_slots[thread.x].next = select(next, 0u, next == NONE);
    if least == own {
        neighbour_slots[bucket].first = own;
    }
}
