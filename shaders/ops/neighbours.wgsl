// How particles see each other. Twin: src/ops/neighbours.rs.
//
// Each slot of a template that needs it has a `NeighbourSlot`, and all are zeroed before each round.
// Links between them count from 1, so that 0 is none.

import package::abi::{NeighbourEntry, CROWD, PAGE};
import package::abi::bindings::{neighbour_slots, pool, populations};
import package::abi::current::current_population;
import package::math::exact::{no_fma, no_fma3};
import package::math::random::hash;
import package::ops::origin::inverse_effect_scale;

fn grid_cell(position: vec3f) -> vec3i {
    let cells_per_unit = no_fma(pool.config.cells_per_unit * inverse_effect_scale());
    return vec3i(floor(clamp(no_fma3(position * cells_per_unit), vec3f(-1e9), vec3f(1e9))));
}

fn bucket_of(cell: vec3i) -> u32 {
    let id = bitcast<vec3u>(cell) * vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
    return hash(id.x + id.y + id.z) % pool.config.buckets;
}

// How many of the current population's particles carry something.
fn carrier_count() -> u32 {
    return populations[current_population].state.listed;
}

// Returns the `nth` oldest carrier of the current population.
fn nth_carrier(nth: u32) -> NeighbourEntry {
    let first = populations[current_population].state.first_neighbour;
    return neighbour_slots[first + neighbour_slots[first + nth].carrier].entry;
}

// A walk through the listed particles of the 27 cells around a point.
struct Search {
    first_neighbour: u32,
    middle: vec3i,
    // How many cells the search has entered, and the latest of them.
    begun: u32,
    cell: vec3i,
    link: u32,
    // How many particles each listed one stands for.
    weight: f32,
    found: NeighbourEntry,
}

fn search_around(position: vec3f) -> Search {
    var search = Search();
    search.first_neighbour = pool.first_neighbour + populations[current_population].first_page * PAGE;
    search.middle = grid_cell(position);
    return search;
}

// Takes one step of a search, and returns whether `found` is now a neighbour.
fn search_step(search: ptr<function, Search>) -> bool {
    if search.link == 0u {
        let nth = search.begun;
        search.cell = search.middle + vec3i(vec3u(nth % 3u, nth / 3u % 3u, nth / 9u)) - 1;
        let bucket = search.first_neighbour + bucket_of(search.cell);
        search.link = neighbour_slots[bucket].first;
        search.weight = max(f32(atomicLoad(&neighbour_slots[bucket].crowd)) / f32(CROWD), 1.0);
        search.begun++;
        return false;
    }
    search.found = neighbour_slots[search.link - 1u].entry;
    search.link = neighbour_slots[search.link - 1u].next;
    // Other cells share the bucket.
    return all(grid_cell(search.found.position) == search.cell);
}

fn search_is_over(search: ptr<function, Search>) -> bool {
    return search.begun == 27u && search.link == 0u;
}
