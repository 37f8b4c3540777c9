// Copies each carrier's attributes to the populations that it carries, whose newborns inherit them. The kernel runs after
// `update_children`, with one thread for each population. Twin: src/reference/update_children.rs.

import package::abi::{ParticleEvent, NONE};
import package::abi::bindings::{emitter_descs, instances, pages, pool, populations, spawners, this_round};
import package::abi::current::{current_frame, stepping_frame};
import package::abi::dispatch::table_row;
import package::generated::{ROWS_PER_GROUP, pass_on};
import package::ops::neighbours::neighbour_entry;
import package::sim::columns::load_particle;
import package::sim::slices::{enter_page, population_slot};

@compute @workgroup_size(ROWS_PER_GROUP)
fn pass_to_children(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own_row = table_row(workgroup, lane);
    if own_row >= this_round.populations {
        return;
    }
    let parent = &populations[own_row];
    let page = pool.first_page + parent.first_page;
    let is_in_pool = parent.first_page < pool.page_count && pages[page].population == own_row;
    let is_in_segment = parent.first_page - pool.segment_start < pool.segment_pages;
    if !is_in_pool || !is_in_segment || parent.page_count == 0u || this_round.index >= instances[parent.instance].frame.due {
        return;
    }
    enter_page(page, parent.instance);
    current_frame = stepping_frame();
    let first_row = parent.first_spawner + pool.emitters + pool.event_spawners;
    for (var row = first_row; row < first_row + parent.carriers; row++) {
        let slot = population_slot() + spawners[row].slot;
        if spawners[row].copy == NONE || neighbour_entry(pool.first_neighbour + slot).present == 0u {
            continue;
        }
        var carrier = load_particle(slot);
        var event = ParticleEvent();
        pass_on(&carrier, &event);
        let group = &emitter_descs[pool.first_emitter + spawners[row].carrier_group];
        let first_child = own_row + group.first_copy + spawners[row].copy * group.copy_stride;
        for (var child = first_child; child < first_child + group.copy_populations; child++) {
            populations[child].carrier_attributes = event.attributes;
            populations[child].carrier_attribute_mask = event.attribute_mask;
        }
    }
}
