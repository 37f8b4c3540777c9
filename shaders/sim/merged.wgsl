// Finds a workgroup's pool. With MERGED, one dispatch covers several pools, and each has a run of the workgroups.
// The reference stepper has no dispatches, so this has no twin.

import package::abi::{MergedPool, MERGED_POOLS};
import package::abi::bindings::{merged_pool_rows, merged_pools, pool};
import package::abi::dispatch::unfold;

// The current pool's row in `merged_pools`, and what that row holds.
var<private> merged_member: u32;
var<private> merged_pool: MergedPool;

// The row of `merged_pools` that has the workgroup's pool.
fn find_member(group: vec3u) -> u32 {
    var found = 0u;
    for (var span = MERGED_POOLS / 2u; span > 0u; span /= 2u) {
        found = select(found, found + span, merged_pools[found + span].first_group <= unfold(group));
    }
    return found;
}

// Which of the kernels in a fused one the workgroup runs. src/wgsl/fuse.rs writes the switch that calls this.
fn fused_index(group: vec3u) -> u32 {
    return merged_pools[find_member(group)].fused_index;
}

// Sets `pool`. A kernel that can be merged calls this first.
@if(MERGED) fn enter_pool(group: vec3u) {
    merged_member = find_member(group);
    merged_pool = merged_pools[merged_member];
    pool = merged_pool_rows[merged_pool.row];
    pool.first_constant = merged_pool.first_constant;
}

@if(!MERGED) fn enter_pool(group: vec3u) {}

// The workgroup's index among those of its pool.
@if(MERGED) fn group_in_pool(group: vec3u) -> u32 {
    return unfold(group) - merged_pool.first_group;
}

@if(!MERGED) fn group_in_pool(group: vec3u) -> u32 {
    return unfold(group);
}
