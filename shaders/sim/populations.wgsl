// Helpers for the kernels that have one thread for each population.

import package::abi::{InstanceFrame, NONE};
import package::abi::bindings::{counters, instances, pool, pools, populations, this_round};
import package::abi::current::{current_frame, current_instance, current_population, enter_rows, first_spawner};
import package::abi::frame::starts_loop;
import package::abi::pages::count_before;
import package::generated::STATEFUL;

// Whether a row of `populations` is in use. If it is, that population and its pool become the current ones.
fn enter_population(population: u32) -> bool {
    if population >= this_round.populations || populations[population].page_count == 0u {
        return false;
    }
    pool = pools[populations[population].pool];
    // The driver can then drop the code and the reads that depend on these.
    if !STATEFUL {
        pool.config.carried = 0u;
        pool.config.timing.paced = 0u;
        pool.event_spawners = 0u;
        pool.carriers = 0u;
    }
    current_instance = populations[population].instance;
    enter_rows(population);
    return true;
}

// Whether the current population's instance takes a step in this round.
fn is_due() -> bool {
    let frame = &instances[current_instance].frame;
    return this_round.index < frame.due && this_round.extra <= frame.substeps * pool.config.timing.paced;
}

// Whether the current population steps in this round. One with a clock of its own may sit the round out.
fn is_stepping() -> bool {
    return is_due() && populations[current_population].state.clock.skips_round == 0u;
}

// Whether the host has stopped the instance by the step that follows `steps` of this update.
fn is_stopped(steps: u32) -> bool {
    return steps >= instances[current_instance].emits_for;
}

// Whether the step that follows `steps` of this update has no births at all, not even from carriers or events.
fn forbids_births(steps: u32) -> bool {
    return current_frame.retired != 0u || (is_stopped(steps) && instances[current_instance].stops_children != 0u);
}

// The number of particles in the current population, as of the last scan.
fn slot_counts() -> vec3u {
    let first = pool.first_page + populations[current_population].first_page;
    return count_before(first + populations[current_population].page_count) - count_before(first);
}

// The row of the spawner on the current population's oldest carrier.
fn first_carrier_row() -> u32 {
    return first_spawner + pool.emitters + pool.event_spawners;
}

// Whether the emitters start again in this step. A carried copy does not loop with its instance's timeline.
fn restarts(frame: InstanceFrame) -> bool {
    return pool.config.carried == 0u && starts_loop(frame, this_round.index);
}

// Adds to the pool's 64-bit count of lost births, if `which` is 0, or of lost events, if it is 1.
fn count_lost(which: u32, count: u32) {
    let words = &counters[populations[current_population].pool].lost[which];
    if count != 0u && atomicAdd(&words[0], count) > NONE - count {
        atomicAdd(&words[1], 1u);
    }
}
