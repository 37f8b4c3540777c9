// Sizes a batch's draw again after `splat`. It sums the fallback mask's counts, which gives each particle that is left
// to be drawn as a quad the index of its record. `draws` is bound from the batch's row on.

import package::abi::FALLBACK_BLOCK;
import package::abi::bindings::{draws, order, pool};
import package::abi::dispatch::fold;
import package::render::fallback_mask::fallback_rows;
import package::render::size_draws::set_count;
import package::sim::scan::totals;

// This runs as one workgroup, in which each thread takes a run of the fallback mask's blocks.
@compute @workgroup_size(64)
fn size_fallback(@builtin(local_invocation_index) lane: u32) {
    let pages = draws[0].end_page - draws[0].first_page;
    let run = (pages + 64u * FALLBACK_BLOCK - 1u) / (64u * FALLBACK_BLOCK) * FALLBACK_BLOCK;
    let end = min((lane + 1u) * run, pages);
    var total = 0u;
    for (var page = lane * run; page < end; page += FALLBACK_BLOCK) {
        total += order[fallback_rows(draws[0].first_mask, page).x].x;
    }
    totals[lane].x = total;
    workgroupBarrier();

    var count = 0u;
    for (var earlier = 0u; earlier < lane; earlier++) {
        count += totals[earlier].x;
    }
    for (var page = lane * run; page < end; page += FALLBACK_BLOCK) {
        order[fallback_rows(draws[0].first_mask, page).x].y = count;
        count += order[fallback_rows(draws[0].first_mask, page).x].x;
    }
    if lane == 63u {
        let groups = fold(select(pool.pages_in_use, 0u, count == 0u), 1u);
        draws[0].groups_x = groups[0];
        draws[0].groups_y = groups[1];
        draws[0].groups_z = 1u;
        set_count(0u, count);
    }
}
