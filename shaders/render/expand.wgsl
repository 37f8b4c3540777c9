// Turns the particles of each page in use into records for one view. Twin: src/reference/expand.rs.

import package::abi::LISTING_EACH_RECORD;
import package::abi::bindings::{batch, order_atomics, populations, records};
import package::abi::current::{current_frame, current_population};
import package::abi::frame::seconds_after;
import package::abi::pages::{count_before, count_below, count_bits, is_set};
import package::generated::{
    HAS_INPUTS, HAS_TIME, IN_ORDER, MAY_SPLAT, RANKED, READS_POPULATION, THREADS_PER_PAGE, VIEW_CULLS,
};
import package::render::fallback_mask::fallback_rows;
import package::render::fragment_inputs::write_fragment_inputs;
import package::render::merged_batch::{enter_batch, record_row};
import package::render::order::entries::{add_thread_range, measure_particle, write_entry};
import package::render::shown::{apply_tint, frame_in_view, instance_tint};
import package::sim::columns::load_rank;
import package::sim::slices::{enter_slice, population_page};
@if(BILLBOARD) import package::render::records::billboard::write_billboard as write_record;
@if(TRAIL) import package::render::records::trail::write_trail as write_record;
@if(BEAM) import package::render::records::beam::write_beam as write_record;
@if(RIBBON) import package::render::records::ribbon::write_ribbon as write_record;
@if(RING) import package::render::records::ring::write_ring as write_record;
@if(DECAL) import package::render::records::decal::write_decal as write_record;
@if(MODEL) import package::render::records::model::write_model as write_record;
@if(LIGHT) import package::render::records::light::write_light as write_record;

fn is_culled(page: u32) -> bool {
    return batch.culled != 0u && count_before(page + 1u).y == count_before(page).y;
}

fn load_mask_row(row: u32) -> vec2u {
    return vec2u(atomicLoad(&order_atomics[row][0]), atomicLoad(&order_atomics[row][1]));
}

@compute @workgroup_size(THREADS_PER_PAGE)
fn expand(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    enter_batch(group);
    let slice = enter_slice(group, lane);
    if VIEW_CULLS && is_culled(slice.page) {
        return;
    }
    current_frame = frame_in_view();
    let tint = instance_tint();
    // Records are packed population by population: in birth order if the template keeps ranks, or else in slot order.
    var counted_from = slice.page;
    if RANKED {
        counted_from = population_page();
    }
    var first_record = count_before(counted_from)[select(0u, batch.culled, VIEW_CULLS)] - batch.before;
    // The first record of the population, and their number.
    var population_records = vec2u(first_record, 0u);
    if READS_POPULATION {
        let end_page = counted_from + populations[current_population].page_count;
        population_records.y = count_before(end_page).x - count_before(counted_from).x;
    }
    var wanted = slice.alive;
    if MAY_SPLAT && batch.fallback != 0u {
        let rows = fallback_rows(batch.first_mask, slice.page - batch.first_page);
        wanted &= load_mask_row(rows.y);
        first_record = atomicLoad(&order_atomics[rows.x][1]);
        for (var row = rows.x + 1u; row < rows.y; row++) {
            first_record += count_bits(load_mask_row(row));
        }
    }

    for (var nth = 0u; nth < slice.end; nth += THREADS_PER_PAGE) {
        let bit = slice.first + nth;
        if !is_set(wanted, bit) {
            continue;
        }
        let rank = load_rank(slice.base + bit);
        let index = first_record + select(count_below(wanted, bit), rank, RANKED && !(MAY_SPLAT && batch.fallback != 0u));
        apply_tint(slice.base + bit, tint);
        let centre = write_record(index, slice.base + bit);
        if HAS_INPUTS {
            write_fragment_inputs(index, slice.base + bit);
        }
        if HAS_TIME {
            let seconds = seconds_after(current_frame, current_frame.due) - current_frame.rewind;
            records[record_row(index + 1u) - 1u] = vec4u(bitcast<u32>(seconds), population_records, 0u);
        }
        if IN_ORDER {
            let sort_distance = measure_particle(centre.xyz, centre.w != 0.0);
            if batch.listing == LISTING_EACH_RECORD {
                write_entry(index, sort_distance, first_record);
            }
        }
    }
    if IN_ORDER {
        add_thread_range();
    }
}
