// Prepares the sums over other particles that flocking needs. The reference adds them up as each op runs, so this has no
// twin.

import package::abi::{FEWEST_SHARED_BUCKETS, PAGE, WIDEST_SHARED_SEARCH};
import package::abi::bindings::{grid_pages, neighbour_pages, pool, this_round};
import package::abi::dispatch::unfold;
import package::generated::THREADS_PER_PAGE;
import package::math::exact::{dot3, no_fma3};
import package::ops::neighbours::{
    Search, SEARCH_RUNS, search_from, search_run, segment_neighbours, sorted_index, sorted_particle,
};
import package::sim::neighbour_grid::bucket_link;

// The particle that a thread sums for, and its sums so far. In those, `w` is the sum of the weights.
struct NeighbourSums {
    // The particle's index among the sorted ones.
    index: u32,
    position: vec3f,
    velocity: vec3f,
    // For `Gather`, `Avoid` and `Match`.
    squared_radii: vec3f,
    gathered: vec4f,
    avoided: vec3f,
    matched: vec4f,
}

// The slot in its segment of the particle at a sorted index.
fn sorted_slot(index: u32) -> u32 {
    return sorted_particle(index).link - 1u - segment_neighbours();
}

fn search_around_slot(slot: u32) -> Search {
    let first_slot = grid_pages[slot / PAGE].first_slot;
    return search_from(segment_neighbours() + first_slot, bucket_link(slot) - 1u - first_slot);
}

// Adds the particle at `place`, if that is before the run's `end` and within a radius.
fn add_neighbour(sums: ptr<function, NeighbourSums>, search: Search, place: u32, end: u32) {
    let index = sorted_index(search, place);
    let offset = no_fma3(sorted_particle(index).position - sums.position);
    let within = vec3f(dot3(offset, offset)) < sums.squared_radii;
    if any(within) & (index != sums.index) & (place < end) {
        let other = grid_pages[index / PAGE].velocities[index % PAGE];
        let weights = select(vec3f(0.0), other.www, within);
        sums.gathered += vec4f(offset, 1.0) * weights.x;
        sums.avoided += offset * weights.y;
        sums.matched += vec4f(other.xyz - sums.velocity, 1.0) * weights.z;
    }
}

// One search serves a template's first `Gather`, `Avoid` and `Match`. Threads take the particles in sorted order. If a
// workgroup's particles lie in a few consecutive buckets, its threads share one wider search, so that each neighbour is
// loaded once for all of them. The radii leave out the further particles, so the sums are the same, apart from a
// neighbour whose distance is a radius to within rounding.
@compute @workgroup_size(THREADS_PER_PAGE)
fn sum_neighbours(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let first = unfold(group) * THREADS_PER_PAGE;
    let last = first + THREADS_PER_PAGE - 1u;
    let index = first + lane;
    if first >= arrayLength(&grid_pages) * PAGE || sorted_particle(index).link == 0u {
        return;
    }
    let slot = sorted_slot(index);
    let radii = no_fma3(pool.config.summed_radii * grid_pages[slot / PAGE].scale);
    var total = NeighbourSums();
    total.index = index;
    total.position = sorted_particle(index).position;
    total.velocity = grid_pages[index / PAGE].velocities[index % PAGE].xyz;
    total.squared_radii = no_fma3(radii * radii);

    var wide = search_around_slot(sorted_slot(first));
    // Only sampled particles are in a repeatable order.
    let can_share = last < wide.end && pool.config.buckets >= FEWEST_SHARED_BUCKETS;
    wide.further_buckets = search_around_slot(sorted_slot(select(first, last, can_share))).middle_bucket - wide.middle_bucket;
    if can_share && wide.further_buckets <= WIDEST_SHARED_SEARCH {
        for (var nth = 0u; nth < SEARCH_RUNS; nth++) {
            let run = search_run(wide, nth);
            // On lavapipe, a turn of the loop costs as much as a neighbour.
            for (var place = run.x; place < run.y; place += 4u) {
                add_neighbour(&total, wide, place, run.y);
                add_neighbour(&total, wide, place + 1u, run.y);
                add_neighbour(&total, wide, place + 2u, run.y);
                add_neighbour(&total, wide, place + 3u, run.y);
            }
        }
    } else {
        let search = search_around_slot(slot);
        for (var nth = 0u; nth < SEARCH_RUNS; nth++) {
            let run = search_run(search, nth);
            for (var place = run.x; place < run.y; place++) {
                add_neighbour(&total, search, place, run.y);
            }
        }
    }
    let row = segment_neighbours() + slot;
    let sums = &neighbour_pages[row / PAGE].slots[row % PAGE];
    sums.mean_offset = total.gathered.xyz / max(total.gathered.w, 1.0);
    sums.total_offset = total.avoided;
    sums.relative_velocity = total.matched.xyz / max(total.matched.w, 1.0);
    sums.has_velocity = min(total.matched.w, 1.0);
}

// Adds up the positions in each page of the shared neighbour table, with a thread for each.
@compute @workgroup_size(64)
fn sum_positions(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= this_round.neighbour_pages {
        return;
    }
    let page = &neighbour_pages[thread.x];
    var sum = vec4f(0.0);
    for (var nth = 0u; nth < PAGE; nth++) {
        sum += vec4f(page.slots[nth].entry.position, f32(page.slots[nth].entry.present));
    }
    page.position_sum = sum.xyz;
    page.count = sum.w;
}
