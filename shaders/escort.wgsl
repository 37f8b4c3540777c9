// Lists each unit's carriers, and takes the copies of templates along with them. A copy is written
// only by the thread of the unit that carries it. Twin: src/reference/escort.rs.

// The `nth` unit of one of the copies that a hold's carriers can have.
fn copy_unit(population: u32, hold: EmitterDesc, copy: u32, nth: u32) -> u32 {
    return population + hold.first_copy + copy * hold.copy_stride + nth;
}

// Every copy is taken to have lost its carrier, until that is found again.
fn dismount(population: u32, hold: EmitterDesc) {
    for (var nth = 0u; nth < hold.hold_quota * hold.copy_units; nth++) {
        let unit = copy_unit(population, hold, nth / hold.copy_units, nth % hold.copy_units);
        populations[unit].state.riding = max(populations[unit].state.riding, 1u) - 1u;
    }
}

// Starts the first free copy, and returns it. One whose carrier has just died is still to be
// emptied, so there may be none until the next step.
fn mount(population: u32, hold: EmitterDesc, carrier: NeighbourEntry, spawn_tint: vec2u) -> u32 {
    var state = PopulationState();
    state.spawn_tint = spawn_tint;
    state.key = carrier.key;
    state.arrival = carrier.position;
    if hold.own_clock == 0u {
        state.clock = populations[population].state.clock;
    }
    state.clock.runs |= hold.own_clock;
    for (var copy = 0u; copy < hold.hold_quota; copy++) {
        if populations[copy_unit(population, hold, copy, 0u)].state.riding == 0u {
            for (var nth = 0u; nth < hold.copy_units; nth++) {
                populations[copy_unit(population, hold, copy, nth)].state = state;
            }
            return copy;
        }
    }
    return NONE;
}

@compute @workgroup_size(64)
fn escort(@builtin(global_invocation_id) thread: vec3u) {
    let population = thread.x;
    if !is_due(population) || pool.first_neighbour == NONE || pool.carriers == 0u {
        return;
    }
    for (var emitter = 0u; emitter < pool.emitters; emitter++) {
        dismount(population, emitter_descs[pool.first_emitter + emitter]);
    }
    let first = pool.first_neighbour + populations[population].first_page * PAGE;
    var listed = 0u;
    for (var row = first_carrier(population); row < first_carrier(population) + populations[population].carriers; row++) {
        let carrier = neighbour_slots[first + sources[row].slot].entry;
        if carrier.present == 0u {
            continue;
        }
        neighbour_slots[first + listed].carrier = sources[row].slot;
        listed++;
        let hold = emitter_descs[pool.first_emitter + sources[row].hold];
        if hold.copy_units != 0u && sources[row].copy == NONE {
            sources[row].copy = mount(population, hold, carrier, sources[row].spawn_tint);
        }
        for (var nth = 0u; nth < hold.copy_units && sources[row].copy != NONE; nth++) {
            let unit = copy_unit(population, hold, sources[row].copy, nth);
            populations[unit].state.riding = RIDING;
            populations[unit].state.goal = carrier.ahead;
        }
    }
    // If it is being started itself, it has no carriers, and both threads write 0.
    populations[population].state.listed = listed;
}
