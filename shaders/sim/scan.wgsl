// Counts the particles before each page. Scanning masks is 64 times less work than scanning particles. Triggers' mark
// rows are counted in the same scan. The reference stepper has no pages, so this has no twin.

import package::abi::BLOCK;
import package::abi::bindings::{pages, this_round};
import package::abi::pages::{alive_mask, count_bits, gap_mask, lingering_mask};
@if(CULLING) import package::generated::culled_count as second_count;

// A page's second count is the number of its gaps in the birth order. A view that culls counts visible particles
// instead.
@if(!CULLING) fn second_count(page: u32) -> u32 {
    return count_bits(gap_mask(page));
}

@compute @workgroup_size(64)
fn scan_blocks(@builtin(global_invocation_id) thread: vec3u) {
    let first = thread.x * BLOCK;
    if first >= this_round.scanned {
        return;
    }
    var sum = vec3u(0u);
    for (var page = first; page < first + BLOCK; page++) {
        pages[page].before = sum;
        let alive = alive_mask(page);
        sum += vec3u(count_bits(alive), second_count(page), count_bits(alive & lingering_mask(page)));
    }
    // `scan_table` turns these totals into sums of the earlier blocks.
    pages[first].before = sum;
}

var<workgroup> totals: array<vec3u, 64>;

// This kernel runs as one workgroup, in which each thread takes a run of blocks.
@compute @workgroup_size(64)
fn scan_table(@builtin(local_invocation_index) lane: u32) {
    let run = (this_round.scanned / BLOCK + 63u) / 64u * BLOCK;
    let end = min((lane + 1u) * run, this_round.scanned);
    var total = vec3u(0u);
    for (var page = lane * run; page < end; page += BLOCK) {
        total += pages[page].before;
    }
    totals[lane] = total;
    workgroupBarrier();

    var sum = vec3u(0u);
    for (var earlier = 0u; earlier < lane; earlier++) {
        sum += totals[earlier];
    }
    for (var page = lane * run; page < end; page += BLOCK) {
        let block = pages[page].before;
        pages[page].before = sum;
        sum += block;
    }
}
