// Builds the neighbour grid's lists, with one thread for each neighbour slot. A link is a slot's index plus 1, or 0 for
// none. Twin: src/ops/neighbours.rs.

import package::abi::{CROWD, NONE, PAGE};
import package::abi::bindings::neighbour_slots;

// Adds each particle to its bucket's list. A bucket with more than CROWD particles lists a random sample of about
// CROWD.
@compute @workgroup_size(64)
fn grid_insert(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot >= arrayLength(&neighbour_slots) {
        return;
    }
    let bucket = neighbour_slots[slot].bucket;
    if bucket != 0u && neighbour_slots[slot].entry.priority * f32(atomicLoad(&neighbour_slots[bucket - 1u].crowd)) < f32(CROWD) {
        neighbour_slots[slot].earlier = atomicExchange(&neighbour_slots[bucket - 1u].latest, slot + 1u);
    } else {
        neighbour_slots[slot].bucket = 0u;
    }
    if slot % PAGE == 0u {
        var sum = vec4f(0.0);
        for (var other = slot; other < slot + PAGE; other++) {
            sum += vec4f(neighbour_slots[other].entry.position, f32(neighbour_slots[other].entry.present));
        }
        neighbour_slots[slot].sum = sum;
    }
}

// Links each bucket's list again in slot order, so that sums over neighbours repeat bit for bit.
@compute @workgroup_size(64)
fn grid_sort(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= arrayLength(&neighbour_slots) || neighbour_slots[thread.x].bucket == 0u {
        return;
    }
    let this_link = thread.x + 1u;
    let bucket = neighbour_slots[thread.x].bucket - 1u;
    var least = this_link;
    var next = NONE;
    for (var link = atomicLoad(&neighbour_slots[bucket].latest); link != 0u; link = neighbour_slots[link - 1u].earlier) {
        least = min(least, link);
        next = select(next, min(next, link), link > this_link);
    }
    neighbour_slots[thread.x].next = select(next, 0u, next == NONE);
    if least == this_link {
        neighbour_slots[bucket].first = this_link;
    }
}
