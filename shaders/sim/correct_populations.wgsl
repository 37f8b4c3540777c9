// Moves the points in each population's state and in its waiting events, when the origin of simulation space has moved.
// It also notes a jump of the instance, for `update_children`. Twin: src/reference/correct.rs.

import package::abi::JUMPED;
import package::abi::bindings::{events, instances, pool, populations, trigger_counters};
import package::abi::current::current_instance;
import package::abi::dispatch::table_row;
import package::generated::ROWS_PER_GROUP;
import package::sim::populations::enter_population;

@compute @workgroup_size(ROWS_PER_GROUP)
fn correct_populations(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let population = table_row(group, lane);
    if !enter_population(population) {
        return;
    }
    let shift = instances[current_instance].correction.shift;
    let state = &populations[population].state;
    state.departure += shift;
    state.arrival += shift;
    state.destination += shift;
    state.origin += shift;
    state.followers_jumped |= instances[current_instance].correction.kinds & JUMPED;
    // Before the first step, the counters still hold another instance's data.
    for (var trigger = 0u; trigger < pool.triggers && state.started != 0u; trigger++) {
        let counts = trigger_counters[populations[population].first_counter + trigger];
        for (var nth = 0u; nth < counts.queued && any(shift != vec3f(0.0)); nth++) {
            events[populations[population].first_event + counts.first_event + nth].position += shift;
        }
    }
}
