// Writes what the view's order needs to know of each particle: its entry, and its share in its rank's range of depths.
// Twin: src/reference/order.rs.

import package::abi::bindings::{batch, order_atomics, view_uniform};
import package::abi::current::current_instance;
import package::generated::BY_DISTANCE;
import package::math::exact::{dot3, no_fma3};
import package::render::bounds::ordered_bits;

// The greatest depth and the greatest negated depth of the particles that this thread has shown, and then the same for
// their squared distances. Each is in `ordered_bits`, and 0 if there are none.
var<private> thread_range: vec4u;

// Maps a depth to an integer key, so that an ascending sort puts the furthest particle first.
fn far_to_near_key(depth: f32) -> u32 {
    return ~ordered_bits(select(depth, 0.0, depth == 0.0));
}

// Returns what a particle's own renderer sorts it by. Larger is further away.
fn measure_particle(centre: vec3f, shown: bool) -> f32 {
    let offset = no_fma3(centre - view_uniform.eye);
    let depth = dot3(offset, view_uniform.forward);
    let square = dot3(offset, offset);
    // A perspective camera sees nothing behind itself, so that part of an instance must not count.
    let seen = select(max(depth, 0.0), depth, view_uniform.orthographic != 0u);
    var range = vec4u(ordered_bits(seen), ~ordered_bits(seen), 0u, 0u);
    if BY_DISTANCE {
        range = vec4u(range.xy, ordered_bits(square), ~ordered_bits(square));
    }
    thread_range = max(thread_range, select(vec4u(0u), range, shown));
    return select(depth, square, BY_DISTANCE);
}

// `first_record` is that of the particle's population.
fn write_entry(record: u32, sort_distance: f32, first_record: u32) {
    let entry = batch.first_entry + record;
    atomicStore(&order_atomics[entry][0], far_to_near_key(sort_distance));
    atomicStore(&order_atomics[entry][1], entry);
    let group = select(current_instance, batch.first_entry + first_record, batch.by_population != 0u);
    atomicStore(&order_atomics[batch.first_owner + entry][0], group);
    atomicStore(&order_atomics[batch.first_owner + entry][1], batch.batch_row);
}

// Grows the ranges of the instance's rank to hold the particles that this thread has measured.
fn add_thread_range() {
    let row = batch.first_range + 2u * (current_instance * batch.most_ranks + batch.rank);
    if batch.ranks != 0u && thread_range.x != 0u {
        atomicMax(&order_atomics[row][0], thread_range.x);
        atomicMax(&order_atomics[row][1], thread_range.y);
        if BY_DISTANCE {
            atomicMax(&order_atomics[row + 1u][0], thread_range.z);
            atomicMax(&order_atomics[row + 1u][1], thread_range.w);
        }
    }
}
