// Copies a template's particles into their neighbour slots as a round starts, so that ops read the last
// step's state and never race. Twin: src/reference/write_neighbours.rs.

import package::abi::{NeighbourEntry, Particle, PAGE};
import package::abi::bindings::{grid_pages, instances, neighbour_pages, pool, this_round};
import package::abi::current::{current_frame, current_instance, stepping_frame};
import package::abi::pages::{is_set, lingering_mask};
import package::generated::{HAS_GRID, THREADS_PER_PAGE};
import package::math::exact::{mad3, no_fma, no_fma3};
import package::math::random::random;
import package::ops::neighbours::{bucket_of, grid_cell};
import package::ops::origin::effect_scale;
import package::ops::particle::total_velocity;
import package::ops::step_order::is_timed;
import package::sim::columns::{load_particle, load_world_motion};
import package::sim::slices::{enter_slice, population_slot};

fn radius_of(p: ptr<function, Particle>) -> f32 {
    let size = abs(no_fma3(p.size * p.size_factor));
    return no_fma(max(size.x, max(size.y, size.z)) * 0.5 * effect_scale());
}

@compute @workgroup_size(THREADS_PER_PAGE)
fn write_neighbours(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slice = enter_slice(group, lane);
    current_frame = stepping_frame();
    if this_round.index >= instances[current_instance].frame.due {
        return;
    }
    let living = slice.alive & ~lingering_mask(slice.page);
    let grid_page = slice.base / PAGE - pool.segment_start;
    let first_slot = population_slot() - pool.segment_start * PAGE;
    if HAS_GRID && slice.first == 0u && any(living != vec2u(0u)) {
        grid_pages[grid_page].first_slot = first_slot;
        grid_pages[grid_page].scale = effect_scale();
    }
    for (var bit = slice.first; bit < slice.end; bit += THREADS_PER_PAGE) {
        if !is_set(living, bit) {
            continue;
        }
        var p = load_particle(slice.base + bit);
        load_world_motion(&p, slice.base + bit);
        let ahead = mad3(total_velocity(&p), select(0.0, current_frame.length, is_timed()), p.position);
        let entry = NeighbourEntry(p.position, p.mass, p.velocity, radius_of(&p), ahead, p.key, p.emitter, p.rank, 0.0, 1u);
        neighbour_pages[(pool.first_neighbour + slice.base) / PAGE].slots[bit].entry = entry;
        if HAS_GRID {
            let bucket = first_slot + bucket_of(grid_cell(p.position));
            grid_pages[grid_page].buckets[bit] = bucket + 1u;
            grid_pages[grid_page].priorities[bit] = random(p.key, ~(current_frame.taken + this_round.index));
            atomicAdd(&grid_pages[bucket / PAGE].crowds[bucket % PAGE], 1u);
        }
    }
}
