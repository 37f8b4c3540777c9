// Gives each page in use to one workgroup of THREADS_PER_PAGE threads. A driver can then tell that the page's population and
// instance are the same for all of them, so it loads their data once, and compiles far less code.

import package::abi::PAGE;
import package::abi::bindings::{in_use, pages, pool, populations};
import package::abi::current::{current_instance, current_population, current_seed, enter_rows, seed_of};
import package::abi::pages::alive_mask;
import package::generated::THREADS_PER_PAGE;
import package::math::exact::opaque_zero;
import package::sim::merged::group_in_pool;

// One thread's share of a page: every THREADS_PER_PAGE-th slot.
struct ThreadSlice {
    // The page's row in the page table.
    page: u32,
    // The page's first slot in the pool.
    base: u32,
    // The thread's first slot in the page.
    first: u32,
    // PAGE, as a number that the driver cannot know. Lavapipe would unroll a short loop over the slots, and take five times as
    // long to compile it.
    end: u32,
    // A bit for each slot in use. All are clear for a surplus workgroup at the end of the dispatch.
    alive: vec2u,
}

// Makes the population that owns `page` the current one.
fn enter_page(page: u32, instance: u32) {
    current_instance = instance;
    enter_rows(pages[page].population);
    current_seed = seed_of(current_population);
}

// Finds this thread's slice, and makes its population the current one.
fn enter_slice(group: vec3u, lane: u32) -> ThreadSlice {
    let listed = group_in_pool(group);
    let row = pool.first_page + pool.segment_start + min(listed, max(pool.pages_in_use, 1u) - 1u);
    // A small pool is dispatched even if its list is empty.
    let entry = select(in_use[row], vec2u(pool.segment_start, 0u), pool.pages_in_use == 0u);
    let page = pool.first_page + entry.x;
    enter_page(page, entry.y);
    let alive = select(vec2u(0u), alive_mask(page), listed < pool.pages_in_use);
    // The remainder changes nothing, but tells the driver the range of the slots.
    return ThreadSlice(page, entry.x * PAGE, lane % THREADS_PER_PAGE, PAGE ^ opaque_zero.x, alive);
}

// The current population's first row in the page table. Ranks count from there.
fn population_page() -> u32 {
    return pool.first_page + populations[current_population].first_page;
}

// The current population's first slot in its pool.
fn population_slot() -> u32 {
    return populations[current_population].first_page * PAGE;
}
