// After a scan, moves each survivor up the birth order by the number of older particles that died.
// The reference stepper keeps its particles in order, so this has no twin.

import package::abi::PAGE;
import package::abi::bindings::columns;
import package::abi::pages::{count_before, count_below, gap_mask, is_set};
import package::generated::THREADS_PER_PAGE;
import package::sim::columns::{IDENTITY_COLUMN, address, load_rank};
import package::sim::merged::enter_pool;
import package::sim::slices::{enter_slice, population_page};

@compute @workgroup_size(THREADS_PER_PAGE)
fn compact_order(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    enter_pool(group);
    let slice = enter_slice(group, lane);
    let first = population_page();
    let earlier_gaps = count_before(first).y;
    for (var bit = slice.first; bit < slice.end; bit += THREADS_PER_PAGE) {
        if is_set(slice.alive, bit) {
            let slot = slice.base + bit;
            let rank = load_rank(slot);
            let row = first + rank / PAGE;
            let gaps = count_before(row).y - earlier_gaps + count_below(gap_mask(row), rank % PAGE);
            columns[address(slot, IDENTITY_COLUMN)].w -= gaps;
        }
    }
}
