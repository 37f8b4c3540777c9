// Lists each unit's carriers, and takes the copies of templates along with them. A copy is written
// only by the thread of the unit that carries it. Twin: src/reference/escort.rs.

import package::abi::{EmitterDesc, NeighbourEntry, PopulationState, NONE, ON_CARRIER, PAGE};
import package::abi::bindings::{emitter_descs, neighbour_slots, pool, populations, spawners};
import package::sim::populations::{enter_population, first_carrier_row, is_due};

// The `nth` unit of one of the copies that a hold's carriers can have.
fn copy_population(population: u32, carrier_group: EmitterDesc, copy: u32, nth: u32) -> u32 {
    return population + carrier_group.first_copy + copy * carrier_group.copy_stride + nth;
}

// Every copy is taken to have lost its carrier, until that is found again.
fn detach_child(population: u32, carrier_group: EmitterDesc) {
    for (var nth = 0u; nth < carrier_group.carrier_quota * carrier_group.copy_populations; nth++) {
        let population = copy_population(population, carrier_group, nth / carrier_group.copy_populations, nth % carrier_group.copy_populations);
        populations[population].state.carrier_state = max(populations[population].state.carrier_state, 1u) - 1u;
    }
}

// Starts the first free copy, and returns it. One whose carrier has just died is still to be
// emptied, so there may be none until the next step.
fn attach_child(population: u32, carrier_group: EmitterDesc, carrier: NeighbourEntry, spawn_tint: vec2u) -> u32 {
    var state = PopulationState();
    state.spawn_tint = spawn_tint;
    state.key = carrier.key;
    state.arrival = carrier.position;
    if carrier_group.own_clock == 0u {
        state.clock = populations[population].state.clock;
    }
    state.clock.runs |= carrier_group.own_clock;
    for (var copy = 0u; copy < carrier_group.carrier_quota; copy++) {
        if populations[copy_population(population, carrier_group, copy, 0u)].state.carrier_state == 0u {
            for (var nth = 0u; nth < carrier_group.copy_populations; nth++) {
                populations[copy_population(population, carrier_group, copy, nth)].state = state;
            }
            return copy;
        }
    }
    return NONE;
}

@compute @workgroup_size(64)
fn update_children(@builtin(global_invocation_id) thread: vec3u) {
    let population = thread.x;
    if !enter_population(population) || !is_due() || pool.first_neighbour == NONE || pool.carriers == 0u {
        return;
    }
    for (var emitter = 0u; emitter < pool.emitters; emitter++) {
        detach_child(population, emitter_descs[pool.first_emitter + emitter]);
    }
    let first = pool.first_neighbour + populations[population].first_page * PAGE;
    var listed = 0u;
    for (var row = first_carrier_row(); row < first_carrier_row() + populations[population].carriers; row++) {
        let carrier = neighbour_slots[first + spawners[row].slot].entry;
        if carrier.present == 0u {
            continue;
        }
        neighbour_slots[first + listed].carrier = spawners[row].slot;
        listed++;
        let carrier_group = emitter_descs[pool.first_emitter + spawners[row].carrier_group];
        if carrier_group.copy_populations != 0u && spawners[row].copy == NONE {
            spawners[row].copy = attach_child(population, carrier_group, carrier, spawners[row].spawn_tint);
        }
        for (var nth = 0u; nth < carrier_group.copy_populations && spawners[row].copy != NONE; nth++) {
            let population = copy_population(population, carrier_group, spawners[row].copy, nth);
            populations[population].state.carrier_state = ON_CARRIER;
            populations[population].state.goal = carrier.ahead;
        }
    }
    // If it is being started itself, it has no carriers, and both threads write 0.
    populations[population].state.listed = listed;
}
