// Writes each carrier's speed to its spawner, for emission by distance. The kernel runs after a step, with one thread
// for each spawner. Twin: src/reference/count_spawns.rs.

import package::abi::PAGE;
import package::abi::bindings::{instances, pages, pool, populations, spawners, this_round};
import package::abi::current::current_frame;
import package::abi::dispatch::table_row;
import package::generated::ROWS_PER_GROUP;
import package::math::exact::magnitude;
import package::ops::particle::total_velocity;
import package::sim::columns::{load_particle, load_world_motion};

// Writing to a row that is no longer in use does no harm.
@compute @workgroup_size(ROWS_PER_GROUP)
fn measure_carriers(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let row = table_row(group, lane);
    if row >= this_round.spawners {
        return;
    }
    let population = populations[spawners[row].population];
    let is_in_pool = population.first_page < pool.page_count
        && pages[pool.first_page + population.first_page].population == spawners[row].population;
    let is_in_segment = population.first_page - pool.segment_start < pool.segment_pages;
    if is_in_pool && is_in_segment && population.page_count != 0u {
        let slot = population.first_page * PAGE + min(spawners[row].slot, population.page_count * PAGE - 1u);
        var p = load_particle(slot);
        current_frame = instances[population.instance].frame;
        load_world_motion(&p, slot);
        spawners[row].speed = magnitude(total_velocity(&p));
    }
}
