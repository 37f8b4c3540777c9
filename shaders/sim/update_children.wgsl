// Lists each population's carriers, and moves the carried copies of templates along with them. A copy is written only
// by the thread of the population that carries it. Twin: src/reference/update_children.rs.

import package::abi::{EmitterDesc, NeighbourEntry, PopulationState, FOLLOWS_NOTHING, NONE, ON_CARRIER, PAGE};
import package::abi::bindings::{emitter_descs, neighbour_pages, pool, populations, spawners};
import package::abi::dispatch::table_row;
import package::generated::ROWS_PER_GROUP;
import package::ops::neighbours::neighbour_entry;
import package::sim::populations::{enter_population, first_carrier_row, is_due};

// The `nth` population of one of a carrier group's copies. `group` describes the group's first emitter.
fn copy_population(population: u32, group: EmitterDesc, copy: u32, nth: u32) -> u32 {
    return population + group.first_copy + copy * group.copy_stride + nth;
}

// Counts down the `carrier_state` of every copy in a group. `update_children` sets it again if the carrier is alive.
fn detach_children(population: u32, group: EmitterDesc) {
    for (var nth = 0u; nth < group.copies * group.copy_populations; nth++) {
        let child = copy_population(population, group, nth / group.copy_populations, nth % group.copy_populations);
        populations[child].state.carrier_state = max(populations[child].state.carrier_state, 1u) - 1u;
    }
}

// Starts the first free copy and returns its index, or NONE. A copy whose carrier has just died must still be emptied,
// so there may be no free copy until the next step.
fn attach_child(population: u32, group: EmitterDesc, carrier: NeighbourEntry, spawn_tint: vec2u) -> u32 {
    var state = PopulationState();
    state.spawn_tint = spawn_tint;
    state.key = carrier.key;
    state.arrival = carrier.position;
    if group.own_clock == 0u {
        state.clock = populations[population].state.clock;
    }
    state.clock.runs |= group.own_clock;
    for (var copy = 0u; copy < group.copies; copy++) {
        if populations[copy_population(population, group, copy, 0u)].state.carrier_state == 0u {
            for (var nth = 0u; nth < group.copy_populations; nth++) {
                populations[copy_population(population, group, copy, nth)].state = state;
            }
            return copy;
        }
    }
    return NONE;
}

@compute @workgroup_size(ROWS_PER_GROUP)
fn update_children(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let population = table_row(group, lane);
    if !enter_population(population) || !is_due() || pool.first_neighbour == NONE || pool.carriers == 0u {
        return;
    }
    for (var emitter = 0u; emitter < pool.emitters; emitter++) {
        detach_children(population, emitter_descs[pool.first_emitter + emitter]);
    }
    let first = pool.first_neighbour + populations[population].first_page * PAGE;
    var listed = 0u;
    for (var row = first_carrier_row(); row < first_carrier_row() + populations[population].carriers; row++) {
        let carrier = neighbour_entry(first + spawners[row].slot);
        if carrier.present == 0u {
            continue;
        }
        neighbour_pages[(first + listed) / PAGE].slots[listed % PAGE].carrier = spawners[row].slot;
        listed++;
        let group = emitter_descs[pool.first_emitter + spawners[row].carrier_group];
        let follows = emitter_descs[pool.first_emitter + carrier.emitter].follows != FOLLOWS_NOTHING;
        let jumped = follows && populations[population].state.followers_jumped != 0u;
        if group.copy_populations != 0u && spawners[row].copy == NONE {
            spawners[row].copy = attach_child(population, group, carrier, spawners[row].spawn_tint);
        }
        for (var nth = 0u; nth < group.copy_populations && spawners[row].copy != NONE; nth++) {
            let child = copy_population(population, group, spawners[row].copy, nth);
            let state = &populations[child].state;
            if jumped {
                state.arrival = carrier.position;
            }
            state.carrier_state = ON_CARRIER;
            state.destination = carrier.ahead;
        }
    }
    // Another thread may be starting this population as a copy, but only if it has no living carrier.
    if listed != 0u {
        populations[population].state.newly_listed = listed;
    }
}
