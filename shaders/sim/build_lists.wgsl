// Turns masks and counts into work lists and indirect arguments. The reference stepper has no
// slots, so this has no twin.

import package::abi::{DispatchArguments, NONE, PAGE};
import package::abi::bindings::{arguments, counters, free_slots, in_use, pages, pools, populations, this_round};
import package::abi::dispatch::fold;
import package::abi::pages::count_before;

// The row in `pools` of one segment of the pool whose first row is `first`.
fn segment_row(first: u32, segment: u32) -> u32 {
    return select(pools[first].second_row + segment - 1u, first, segment == 0u);
}

// Each thread takes one page. It gives the page's free slots to this step's births, lowest slot first, and lists the
// page if it then holds any particle. Threads beyond the pages clear the mark rows.
@compute @workgroup_size(64)
fn build_lists(@builtin(global_invocation_id) thread: vec3u) {
    let page = thread.x;
    if page >= this_round.pages {
        if page < this_round.scanned {
            atomicStore(&pages[page].alive[0], 0u);
            atomicStore(&pages[page].alive[1], 0u);
        }
        return;
    }
    let population = populations[pages[page].population];
    let pool_page = pools[population.pool].first_page;
    let first = pool_page + population.first_page;
    var birth = (page - first) * PAGE - (count_before(page).x - count_before(first).x);
    var used = 0u;
    for (var word = 0u; word < 2u; word++) {
        var alive = atomicLoad(&pages[page].alive[word]);
        atomicAnd(&pages[page].lingering[word], alive);
        while alive != NONE && birth < population.births {
            let bit = firstTrailingBit(~alive);
            let slot = (page - pool_page) * PAGE + word * 32u + bit;
            free_slots[pool_page * PAGE + population.first_birth + birth] = slot;
            alive |= 1u << bit;
            birth++;
        }
        atomicStore(&pages[page].alive[word], alive);
        atomicStore(&pages[page].gaps[word], 0u);
        atomicStore(&pages[page].marked[word], 0u);
        used |= alive;
    }
    if used != 0u {
        let segment_pages = pools[population.pool].segment_pages;
        let segment = (page - pool_page) / segment_pages;
        let entry = atomicAdd(&counters[segment_row(population.pool, segment)].pages_in_use, 1u);
        in_use[pool_page + segment * segment_pages + entry] = vec2u(page - pool_page, population.instance);
    }
}

// Writes the indirect arguments, with one thread for each pool. It runs after `build_lists`.
@compute @workgroup_size(64)
fn size_dispatches(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if index >= this_round.pools {
        return;
    }
    let births = atomicExchange(&counters[index].births, 0u);
    for (var segment = 0u; segment * pools[index].segment_pages < pools[index].page_count; segment++) {
        let row = segment_row(index, segment);
        pools[row].births = births;
        pools[row].pages_in_use = atomicExchange(&counters[row].pages_in_use, 0u);
        arguments[row] = DispatchArguments(fold(pools[row].pages_in_use, 1u), fold(births, 64u));
    }
}
