// Lists each unit's carriers, and takes the copies of templates along with them. A copy is written
// only by the thread of the unit that carries it. Twin: src/cpu/escort.rs.

// The `nth` unit of one of the copies that a hold's carriers can have.
fn copy_unit(owner: u32, hold: Schedule, copy: u32, nth: u32) -> u32 {
    return owner + hold.first_copy + copy * hold.copy_stride + nth;
}

// Every copy is taken to have lost its carrier, until that is found again.
fn dismount(owner: u32, hold: Schedule) {
    for (var nth = 0u; nth < hold.hold_quota * hold.copy_units; nth++) {
        let unit = copy_unit(owner, hold, nth / hold.copy_units, nth % hold.copy_units);
        owners[unit].state.riding = max(owners[unit].state.riding, 1u) - 1u;
    }
}

// Starts the first free copy, and returns it. One whose carrier has just died is still to be
// emptied, so there may be none until the next step.
fn mount(owner: u32, hold: Schedule, carrier: Sight, dye: vec2u) -> u32 {
    var state = State();
    state.dye = dye;
    state.key = carrier.key;
    state.arrival = carrier.position;
    if hold.own_clock == 0u {
        state.clock = owners[owner].state.clock;
    }
    state.clock.runs |= hold.own_clock;
    for (var copy = 0u; copy < hold.hold_quota; copy++) {
        if owners[copy_unit(owner, hold, copy, 0u)].state.riding == 0u {
            for (var nth = 0u; nth < hold.copy_units; nth++) {
                owners[copy_unit(owner, hold, copy, nth)].state = state;
            }
            return copy;
        }
    }
    return NONE;
}

@compute @workgroup_size(64)
fn escort(@builtin(global_invocation_id) thread: vec3u) {
    let owner = thread.x;
    if !is_due(owner) || pool.first_beacon == NONE || pool.carriers == 0u {
        return;
    }
    for (var emitter = 0u; emitter < pool.emitters; emitter++) {
        dismount(owner, schedules[pool.first_schedule + emitter]);
    }
    let first = pool.first_beacon + owners[owner].first_page * PAGE;
    var listed = 0u;
    for (var row = first_carrier(owner); row < first_carrier(owner) + owners[owner].carriers; row++) {
        let carrier = beacons[first + sources[row].slot].sight;
        if carrier.present == 0u {
            continue;
        }
        beacons[first + listed].carrier = sources[row].slot;
        listed++;
        let hold = schedules[pool.first_schedule + sources[row].hold];
        if hold.copy_units != 0u && sources[row].copy == NONE {
            sources[row].copy = mount(owner, hold, carrier, sources[row].dye);
        }
        for (var nth = 0u; nth < hold.copy_units && sources[row].copy != NONE; nth++) {
            let unit = copy_unit(owner, hold, sources[row].copy, nth);
            owners[unit].state.riding = RIDING;
            owners[unit].state.goal = carrier.ahead;
        }
    }
    // If it is being started itself, it has no carriers, and both threads write 0.
    owners[owner].state.listed = listed;
}
