// Copies each carrier's attributes to the populations that it carries, whose newborns inherit them. The kernel runs after
// `update_children`, with one thread for each population. Twin: src/reference/update_children.rs.

import package::abi::{ParticleEvent, NONE};
import package::abi::bindings::{emitter_descs, instances, pages, pool, populations, spawners, this_round};
import package::abi::current::{current_frame, stepping_frame};
import package::generated::pass_on;
import package::ops::neighbours::neighbour_entry;
import package::sim::columns::load_particle;
import package::sim::slices::{enter_page, population_slot};

@compute @workgroup_size(64)
fn pass_to_children(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= this_round.populations {
        return;
    }
    let parent = &populations[thread.x];
    let page = pool.first_page + parent.first_page;
    let is_in_pool = parent.first_page < pool.page_count && pages[page].population == thread.x;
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
        let first_child = thread.x + group.first_copy + spawners[row].copy * group.copy_stride;
        for (var child = first_child; child < first_child + group.copy_populations; child++) {
            populations[child].carrier_attributes = event.attributes;
            populations[child].carrier_attribute_mask = event.attribute_mask;
        }
    }
}
