// Turns the particles of each page in use into records for one view. Twin: src/reference/expand.rs.

import package::abi::PAGE;
import package::abi::bindings::{batch, order, records, view_uniform};
import package::abi::current::{current_frame, shown_frame};
import package::abi::dispatch::THREADS_PER_PAGE;
import package::abi::frame::seconds_after;
import package::abi::pages::{count_before, count_below, count_bits, is_set};
import package::generated::{BY_DISTANCE, HAS_TIME, MAY_SPLAT, RANKED, RECORD_LENGTH, SORTED, VIEW_CULLS};
import package::math::exact::{dot3, no_fma3};
import package::render::fallback_mask::fallback_rows;
import package::render::shown::{apply_tint, instance_tint};
import package::sim::columns::{SIGN, load_rank};
import package::sim::slices::{enter_slice, population_page};
@if(BILLBOARD) import package::render::records::billboard::write_billboard as write_record;
@if(TRAIL) import package::render::records::trail::write_trail as write_record;
@if(BEAM) import package::render::records::beam::write_beam as write_record;
@if(MODEL) import package::render::records::model::write_model as write_record;
@if(LIGHT) import package::render::records::light::write_light as write_record;

// Larger is further away.
fn sort_distance(centre: vec3f) -> f32 {
    let offset = no_fma3(centre - view_uniform.eye);
    return dot3(offset, select(view_uniform.forward, offset, BY_DISTANCE));
}

// Maps a depth to an integer key, so that an ascending sort puts the furthest particle first.
fn far_to_near_key(depth: f32) -> u32 {
    let bits = select(bitcast<u32>(depth), 0u, depth == 0.0);
    return select(bits ^ ~SIGN, bits, bits >= SIGN);
}

fn is_culled(page: u32) -> bool {
    return batch.culled != 0u && count_before(page + 1u).y == count_before(page).y;
}

@compute @workgroup_size(64)
fn expand(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slice = enter_slice(group, lane);
    if VIEW_CULLS && is_culled(slice.page) {
        return;
    }
    current_frame = shown_frame();
    let tint = instance_tint();
    // Records are packed population by population: in birth order if the template keeps ranks, or else in slot order.
    var counted_from = slice.page;
    if RANKED {
        counted_from = population_page();
    }
    var first_record = count_before(counted_from)[select(0u, batch.culled, VIEW_CULLS)] - batch.before;
    var wanted = slice.alive;
    if MAY_SPLAT && batch.fallback != 0u {
        let rows = fallback_rows(slice.page - batch.first_page);
        wanted &= order[rows.y];
        first_record = order[rows.x].y;
        for (var row = rows.x + 1u; row < rows.y; row++) {
            first_record += count_bits(order[row]);
        }
    }

    for (var nth = 0u; nth < PAGE; nth += THREADS_PER_PAGE) {
        let bit = slice.first + nth;
        if !is_set(wanted, bit) {
            continue;
        }
        let rank = load_rank(slice.base + bit);
        let index = first_record + select(count_below(wanted, bit), rank, RANKED && !(MAY_SPLAT && batch.fallback != 0u));
        apply_tint(slice.base + bit, tint);
        let centre = write_record(index, slice.base + bit);
        if HAS_TIME {
            let seconds = seconds_after(current_frame, current_frame.due) - current_frame.rewind;
            records[(index + 1u) * RECORD_LENGTH - 1u].x = bitcast<u32>(seconds);
        }
        if SORTED {
            order[index] = vec2u(far_to_near_key(sort_distance(centre)), index);
            if batch.rows > 1u {
                order[batch.first_group + index].x = first_record;
            }
        }
    }
}
