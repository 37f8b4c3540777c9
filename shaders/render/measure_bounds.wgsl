// Widens each instance's bounds by what one renderer draws.

import package::abi::PAGE;
import package::abi::bindings::bounds;
import package::abi::current::{current_frame, current_instance, shown_frame};
import package::abi::dispatch::THREADS_PER_PAGE;
import package::abi::pages::is_set;
import package::render::bounds::ascending;
import package::render::shown::{NOWHERE, apply_tint, instance_tint, joined};
import package::sim::slices::enter_slice;
@if(BILLBOARD) import package::render::records::billboard::billboard_extent as extent_of;
@if(TRAIL) import package::render::records::trail::trail_extent as extent_of;
@if(BEAM) import package::render::records::beam::beam_extent as extent_of;
@if(MODEL) import package::render::records::model::model_extent as extent_of;

@compute @workgroup_size(64)
fn measure_bounds(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slice = enter_slice(group, lane);
    current_frame = shown_frame();
    let tint = instance_tint();
    var extent = NOWHERE;
    for (var bit = slice.first; bit < PAGE; bit += THREADS_PER_PAGE) {
        if is_set(slice.alive, bit) {
            apply_tint(slice.base + bit, tint);
            extent = joined(extent, extent_of(slice.base + bit));
        }
    }
    for (var side = 0u; side < 6u && extent[0].x <= extent[1].x; side++) {
        let reach = ascending(select(extent[1], -extent[0], side >= 3u)[side % 3u]);
        // Most threads need not wait their turn.
        if reach > atomicLoad(&bounds[current_instance][side]) {
            atomicMax(&bounds[current_instance][side], reach);
        }
    }
}
