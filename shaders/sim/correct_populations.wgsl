// Moves the points in each population's state and in its waiting events, when the origin of simulation space has moved.
// It also notes a jump of the instance, for `update_children`. Twin: src/reference/correct.rs.

import package::abi::JUMPED;
import package::abi::bindings::{events, instances, pool, populations, trigger_counters};
import package::abi::current::current_instance;
import package::sim::populations::enter_population;

@compute @workgroup_size(64)
fn correct_populations(@builtin(global_invocation_id) thread: vec3u) {
    if !enter_population(thread.x) {
        return;
    }
    let shift = instances[current_instance].correction.shift;
    let state = &populations[thread.x].state;
    state.departure += shift;
    state.arrival += shift;
    state.destination += shift;
    state.origin += shift;
    state.followers_jumped |= instances[current_instance].correction.kinds & JUMPED;
    // Before the first step, the counters still hold another instance's data.
    for (var trigger = 0u; trigger < pool.triggers && state.started != 0u; trigger++) {
        let counts = trigger_counters[populations[thread.x].first_counter + trigger];
        for (var nth = 0u; nth < counts.queued && any(shift != vec3f(0.0)); nth++) {
            events[populations[thread.x].first_event + counts.first_event + nth].position += shift;
        }
    }
}
