// After an update, counts each pool's particles and tells the host which templates of each instance have not
// finished. Twin: src/reference/detect_finished.rs.

import package::abi::EMISSION_DISTANCE;
import package::abi::bindings::{
    busy, counters, emitter_descs, instances, pool, pools, populations, spawners, this_round,
};
import package::abi::current::{current_frame, current_instance, first_spawner, overrides_of, shown_frame};
import package::abi::dispatch::table_row;
import package::abi::frame::seconds_after;
import package::abi::pages::{count_before, dead_count, is_set};
import package::generated::{CURVES, ROWS_PER_GROUP, STATEFUL};
import package::sim::populations::{enter_population, first_carrier_row, forbids_births, is_stopped, slot_counts};
import package::sim::spawner::{FOR_EVER, births_left, has_timer};

// Whether an emitter can still ask for a particle after `now`, in seconds.
fn may_emit(population: u32, emitter: u32, now: f32) -> bool {
    let row = first_spawner + emitter;
    let spawner = spawners[row];
    let desc = emitter_descs[pool.first_emitter + emitter];
    let state = &populations[population].state;
    let switched_on = STATEFUL && is_set(state.switched & state.switched_on, emitter);
    let will_be_on = switched_on || (spawner.wait < FOR_EVER && (spawner.on != 0u || has_timer(pool.first_emitter + emitter, 0u)));
    let has_more = births_left(row) != 0u && spawner.spent == 0u;
    let settled = CURVES && desc.mode == EMISSION_DISTANCE && instances[current_instance].has_settled != 0u;
    let silent = settled || desc.emitted != 0u || now >= desc.quiet_after || overrides_of(emitter).muted != 0u;
    return !silent && ((STATEFUL && desc.redraws != 0u) || (will_be_on && has_more));
}

// Whether a population keeps its instance from finishing.
fn is_busy(population: u32) -> bool {
    let steps = instances[current_instance].frame.due;
    let instance = instances[current_instance].frame;
    current_frame = shown_frame();
    let counts = slot_counts();
    let unseen = select(dead_count(counts, pool.config), 0u, current_frame.rewind > 0.0);
    if current_frame.hidden == 0u && counts.x != unseen {
        return true;
    }
    let state = &populations[population].state;
    // A level of detail that is off only because of the camera's distance has not finished while it could still emit.
    let out_of_range = STATEFUL && current_frame.retired != 0u && pool.config.carried == 0u
        && pool.config.starts_off == state.flipped && state.stopped == 0u;
    if current_frame.hidden != 0u && !out_of_range {
        return false;
    }
    if !is_stopped(steps) && instance.phase_step != 0u && !(STATEFUL && state.stopped != 0u) {
        return true;
    }
    if forbids_births(steps) && !out_of_range {
        return false;
    }
    var pending = populations[population].births != 0u;
    if STATEFUL {
        for (var row = first_spawner + pool.emitters; row < first_carrier_row(); row++) {
            pending |= spawners[row].births != 0u;
        }
    }
    if is_stopped(steps) {
        return pending && !out_of_range;
    }
    let now = seconds_after(instance, steps);
    pending |= populations[population].begun == 0u || (STATEFUL && state.may_trigger != 0u);
    pending &= !out_of_range;
    for (var emitter = 0u; emitter < pool.emitters && now < instance.period; emitter++) {
        pending |= may_emit(population, emitter, now);
    }
    return pending;
}

// Thread n serves both the n-th pool and the n-th population.
@compute @workgroup_size(ROWS_PER_GROUP)
fn detect_finished(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let row = table_row(group, lane);
    if row < this_round.pools {
        let first = pools[row].first_page;
        let counts = count_before(first + pools[row].page_count) - count_before(first);
        atomicStore(&counters[row].live, counts.x - dead_count(counts, pools[row].config));
    }
    if enter_population(row) && is_busy(row) {
        atomicOr(&busy[current_instance], pool.busy_bits);
    }
}
