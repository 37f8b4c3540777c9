// Sorts one segment's particles by bucket, with a counting sort. `write_neighbours` has counted each bucket's particles.
// Twin: src/ops/neighbours.rs.

import package::abi::{SortedParticle, CROWD, PAGE};
import package::abi::bindings::{grid_pages, neighbour_pages};
import package::ops::neighbours::{neighbour_entry, segment_neighbours};

// A slot's bucket plus 1, or 0 if it has no particle.
fn bucket_link(slot: u32) -> u32 {
    return grid_pages[slot / PAGE].buckets[slot % PAGE];
}

// The numbers of a bucket's sampled particles and of its others.
fn bucket_counts(bucket: u32) -> vec2u {
    let counts = &grid_pages[bucket / PAGE].counts[bucket % PAGE];
    return vec2u(atomicLoad(&counts[0]), atomicLoad(&counts[1]));
}

// The same numbers for all earlier buckets.
fn bucket_starts(bucket: u32) -> vec2u {
    return grid_pages[bucket / PAGE].before + grid_pages[bucket / PAGE].starts[bucket % PAGE];
}

// Gives each particle its weight, with a thread for each slot. A bucket with more than CROWD particles has a random sample
// of about CROWD.
@compute @workgroup_size(64)
fn grid_sample(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if bucket_link(slot) == 0u {
        return;
    }
    let bucket = bucket_link(slot) - 1u;
    let crowd = f32(atomicLoad(&grid_pages[bucket / PAGE].crowds[bucket % PAGE]));
    let is_sampled = grid_pages[slot / PAGE].priorities[slot % PAGE] * crowd < f32(CROWD);
    let weight = select(0.0, max(crowd / f32(CROWD), 1.0), is_sampled);
    neighbour_pages[(segment_neighbours() + slot) / PAGE].slots[slot % PAGE].entry.weight = weight;
    grid_pages[slot / PAGE].arrivals[slot % PAGE] = atomicAdd(&grid_pages[bucket / PAGE].counts[bucket % PAGE][u32(!is_sampled)], 1u);
}

// Adds up the counts within each page, with a thread for each.
@compute @workgroup_size(64)
fn grid_scan_buckets(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= arrayLength(&grid_pages) {
        return;
    }
    var sum = vec2u(0u);
    for (var nth = 0u; nth < PAGE; nth++) {
        grid_pages[thread.x].starts[nth] = sum;
        sum += bucket_counts(thread.x * PAGE + nth);
    }
    // `grid_scan_pages` turns these totals into sums of the earlier pages.
    grid_pages[thread.x].before = sum;
}

var<workgroup> grid_totals: array<vec2u, 64>;

// This kernel runs as one workgroup, in which each thread takes a run of pages.
@compute @workgroup_size(64)
fn grid_scan_pages(@builtin(local_invocation_index) lane: u32) {
    let run = (arrayLength(&grid_pages) + 63u) / 64u;
    let end = min((lane + 1u) * run, arrayLength(&grid_pages));
    var total = vec2u(0u);
    for (var page = lane * run; page < end; page++) {
        total += grid_pages[page].before;
    }
    grid_totals[lane] = total;
    workgroupBarrier();

    // The particles that are not sampled come after all those that are.
    var sum = vec2u(0u);
    for (var other = 0u; other < 64u; other++) {
        sum += select(vec2u(0u), grid_totals[other], other < lane) + vec2u(0u, grid_totals[other].x);
    }
    for (var page = lane * run; page < end; page++) {
        let own = grid_pages[page].before;
        grid_pages[page].before = sum;
        sum += own;
    }
}

// Thread n writes the end of the n-th bucket, and lists the n-th slot in its own bucket.
@compute @workgroup_size(64)
fn grid_scatter(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    let page = (segment_neighbours() + slot) / PAGE;
    neighbour_pages[page].bucket_ends[slot % PAGE] = bucket_starts(slot).x + bucket_counts(slot).x;
    if neighbour_pages[page].slots[slot % PAGE].entry.weight > 0.0 {
        let place = bucket_starts(bucket_link(slot) - 1u).x + grid_pages[slot / PAGE].arrivals[slot % PAGE];
        grid_pages[place / PAGE].arrived[place % PAGE] = slot;
    }
}

// Copies each particle to its sorted place. A bucket's sample is put in slot order, so that sums over it repeat bit for bit.
@compute @workgroup_size(64)
fn grid_order(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if bucket_link(slot) == 0u {
        return;
    }
    let bucket = bucket_link(slot) - 1u;
    let starts = bucket_starts(bucket);
    let entry = neighbour_entry(segment_neighbours() + slot);
    var place = starts.y + grid_pages[slot / PAGE].arrivals[slot % PAGE];
    if entry.weight > 0.0 {
        place = starts.x;
        let end = starts.x + bucket_counts(bucket).x;
        for (var other = starts.x; other < end; other++) {
            place += u32(grid_pages[other / PAGE].arrived[other % PAGE] < slot);
        }
    }
    let sorted_page = &neighbour_pages[(segment_neighbours() + place) / PAGE];
    sorted_page.sorted[place % PAGE] = SortedParticle(entry.position, segment_neighbours() + slot + 1u);
    grid_pages[place / PAGE].velocities[place % PAGE] = vec4f(entry.velocity, entry.weight);
}
