// Prepares the sums over other particles that flocking needs. The reference adds them up as each op runs, so this has no
// twin.

import package::abi::PAGE;
import package::abi::bindings::{grid_pages, neighbour_pages, pool, this_round};
import package::math::exact::{dot3, no_fma3};
import package::ops::neighbours::{SEARCH_RUNS, search_from, search_run, segment_neighbours, sorted_index, sorted_particle};
import package::sim::neighbour_grid::bucket_link;

// One search serves a template's first `Gather`, `Avoid` and `Match`. Threads take the particles in sorted order, so those
// that run together read the same neighbours.
@compute @workgroup_size(64)
fn sum_neighbours(@builtin(global_invocation_id) thread: vec3u) {
    let me = sorted_particle(thread.x);
    if me.link == 0u {
        return;
    }
    let row = me.link - 1u;
    let slot = row - segment_neighbours();
    let first_slot = grid_pages[slot / PAGE].first_slot;
    let radii = no_fma3(pool.config.summed_radii * grid_pages[slot / PAGE].scale);
    let squared_radii = no_fma3(radii * radii);
    let velocity = grid_pages[thread.x / PAGE].velocities[thread.x % PAGE].xyz;

    // `w` is the sum of the weights.
    var gathered = vec4f(0.0);
    var avoided = vec3f(0.0);
    var matched = vec4f(0.0);
    let search = search_from(segment_neighbours() + first_slot, bucket_link(slot) - 1u - first_slot);
    for (var nth = 0u; nth < SEARCH_RUNS; nth++) {
        let run = search_run(search, nth);
        for (var place = run.x; place < run.y; place++) {
            let index = sorted_index(search, place);
            let offset = no_fma3(sorted_particle(index).position - me.position);
            let within = vec3f(dot3(offset, offset)) < squared_radii;
            if any(within) && index != thread.x {
                let other = grid_pages[index / PAGE].velocities[index % PAGE];
                let weights = select(vec3f(0.0), other.www, within);
                gathered += vec4f(offset, 1.0) * weights.x;
                avoided += offset * weights.y;
                matched += vec4f(other.xyz - velocity, 1.0) * weights.z;
            }
        }
    }
    let sums = &neighbour_pages[row / PAGE].slots[row % PAGE];
    sums.mean_offset = gathered.xyz / max(gathered.w, 1.0);
    sums.total_offset = avoided;
    sums.relative_velocity = matched.xyz / max(matched.w, 1.0);
    sums.has_velocity = min(matched.w, 1.0);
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
