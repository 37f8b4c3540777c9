// How particles see each other. Twin: src/ops/neighbours.rs.
//
// Each slot of a template that needs it has a row in the neighbour table, and all are zeroed before each round.

import package::abi::{NeighbourEntry, SortedParticle, PAGE};
import package::abi::bindings::{neighbour_pages, pool, populations};
import package::abi::current::current_population;
import package::math::exact::{no_fma, no_fma3};
import package::ops::origin::inverse_effect_scale;

fn neighbour_entry(row: u32) -> NeighbourEntry {
    return neighbour_pages[row / PAGE].slots[row % PAGE].entry;
}

// The row of the first slot of the pool's current segment.
fn segment_neighbours() -> u32 {
    return pool.first_neighbour + pool.segment_start * PAGE;
}

fn grid_cell(position: vec3f) -> vec3i {
    let cells_per_unit = no_fma(pool.config.cells_per_unit * inverse_effect_scale());
    return vec3i(floor(clamp(no_fma3(position * cells_per_unit), vec3f(-1e9), vec3f(1e9))));
}

// The hash is linear, so cells that touch along x have consecutive buckets, and the 27 cells around a point never share
// one. The strides along y and z are the number of buckets over the plastic number and over its square, which spreads
// the rows of any shape evenly (Roberts, "The Unreasonable Effectiveness of Quasirandom Sequences", 2018).
fn bucket_of(cell: vec3i) -> u32 {
    let strides = (vec2u(0xc13fa9a9u, 0x91e10da5u) >> vec2u(countLeadingZeros(pool.config.buckets) + 1u)) | vec2u(1u);
    let terms = bitcast<vec3u>(cell) * vec3u(1u, strides);
    return (terms.x + terms.y + terms.z) & (pool.config.buckets - 1u);
}

// How many of the current population's particles carry something.
fn carrier_count() -> u32 {
    return populations[current_population].state.listed;
}

// Returns the `nth` oldest carrier of the current population.
fn nth_carrier(nth: u32) -> NeighbourEntry {
    let first = populations[current_population].state.first_neighbour;
    return neighbour_entry(first + neighbour_pages[(first + nth) / PAGE].slots[nth % PAGE].carrier);
}

// A search reads this many runs of sorted particles. Each has three cells along x, and any far ones that share their buckets.
const SEARCH_RUNS = 9u;

struct Search {
    // The row of the population's first bucket.
    first_row: u32,
    middle_bucket: u32,
    // A search for several particles also goes round this many buckets after the middle one.
    further_buckets: u32,
    // The population's sampled particles among the segment's sorted ones.
    start: u32,
    end: u32,
}

fn bucket_end(row: u32) -> u32 {
    return neighbour_pages[row / PAGE].bucket_ends[row % PAGE];
}

fn search_from(first_row: u32, middle_bucket: u32) -> Search {
    let is_first = first_row == segment_neighbours();
    let start = select(bucket_end(first_row - u32(!is_first)), 0u, is_first);
    return Search(first_row, middle_bucket, 0u, start, bucket_end(first_row + pool.config.buckets - 1u));
}

// Starts a search of the current population.
fn search_around(position: vec3f) -> Search {
    return search_from(pool.first_neighbour + populations[current_population].first_page * PAGE, bucket_of(grid_cell(position)));
}

// The start and the end of a run. One that wraps round to the first bucket goes on beyond `search.end`.
fn search_run(search: Search, nth: u32) -> vec2u {
    let middle = search.middle_bucket + bucket_of(vec3i(0, i32(nth % 3u) - 1, i32(nth / 3u) - 1));
    let before = (middle - 2u) & (pool.config.buckets - 1u);
    let last = (middle + search.further_buckets + 1u) & (pool.config.buckets - 1u);
    let wrap = select(0u, search.end - search.start, last < before);
    return vec2u(bucket_end(search.first_row + before), bucket_end(search.first_row + last) + wrap);
}

// Converts a place in a run to an index among the segment's sorted particles.
fn sorted_index(search: Search, place: u32) -> u32 {
    return place - select(0u, search.end - search.start, place >= search.end);
}

fn sorted_particle(index: u32) -> SortedParticle {
    return neighbour_pages[(segment_neighbours() + index) / PAGE].sorted[index % PAGE];
}
