// Reads the masks and the counts of the page table.

import package::abi::{TemplateConfig, BLOCK, NONE};
import package::abi::bindings::{pages, pool, populations};

// The numbers of live particles and of gaps in all earlier pages, as of the last scan. A block's first page counts from
// the start of the table, and its other pages count from the start of the block.
fn count_before(page: u32) -> vec3u {
    let first = page / BLOCK * BLOCK;
    return pages[first].before + select(pages[page].before, vec3u(0u), page == first);
}

fn alive_mask(page: u32) -> vec2u {
    return vec2u(atomicLoad(&pages[page].alive[0]), atomicLoad(&pages[page].alive[1]));
}

fn gap_mask(page: u32) -> vec2u {
    return vec2u(atomicLoad(&pages[page].gaps[0]), atomicLoad(&pages[page].gaps[1]));
}

fn lingering_mask(page: u32) -> vec2u {
    return vec2u(atomicLoad(&pages[page].lingering[0]), atomicLoad(&pages[page].lingering[1]));
}

fn mask_of(bit: u32) -> vec2u {
    return select(vec2u(1u, 0u), vec2u(0u, 1u), bit >= 32u) << vec2u(bit % 32u);
}

fn is_set(mask: vec2u, bit: u32) -> bool {
    return any((mask & mask_of(bit)) != vec2u(0u));
}

fn count_bits(mask: vec2u) -> u32 {
    return countOneBits(mask.x) + countOneBits(mask.y);
}

fn count_below(mask: vec2u, bit: u32) -> u32 {
    let below = (1u << (bit % 32u)) - 1u;
    return count_bits(mask & select(vec2u(below, 0u), vec2u(NONE, below), bit >= 32u));
}

// The first of a population's mark rows for a trigger.
fn marks_of(population: u32, trigger: u32) -> u32 {
    return pool.first_mark + trigger * pool.page_count + populations[population].first_page;
}

// Of some rows' `counts`, the slots whose particles have died and do not count as alive. A trail that lingers does.
fn dead_count(counts: vec3u, config: TemplateConfig) -> u32 {
    return select(0u, counts.z, config.linger_seconds == 0.0);
}
