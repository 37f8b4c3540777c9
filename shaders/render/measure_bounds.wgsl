// Grows each instance's bounding box to contain what one renderer draws.

import package::abi::bindings::bounds;
import package::abi::current::{current_frame, current_instance, shown_frame};
import package::abi::pages::is_set;
import package::generated::THREADS_PER_PAGE;
import package::render::bounds::ordered_bits;
import package::render::shown::{EMPTY_EXTENT, apply_tint, extent_union, instance_tint};
import package::sim::slices::enter_slice;
@if(BILLBOARD) import package::render::records::billboard::billboard_extent as extent_of;
@if(TRAIL) import package::render::records::trail::trail_extent as extent_of;
@if(BEAM) import package::render::records::beam::beam_extent as extent_of;
@if(RIBBON) import package::render::records::ribbon::ribbon_extent as extent_of;
@if(RING) import package::render::records::ring::ring_extent as extent_of;
@if(DECAL) import package::render::records::decal::decal_extent as extent_of;
@if(MODEL) import package::render::records::model::model_extent as extent_of;

@compute @workgroup_size(THREADS_PER_PAGE)
fn measure_bounds(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slice = enter_slice(group, lane);
    current_frame = shown_frame();
    let tint = instance_tint();
    var extent = EMPTY_EXTENT;
    for (var bit = slice.first; bit < slice.end; bit += THREADS_PER_PAGE) {
        if is_set(slice.alive, bit) {
            apply_tint(slice.base + bit, tint);
            extent = extent_union(extent, extent_of(slice.base + bit));
        }
    }
    for (var side = 0u; side < 6u && extent[0].x <= extent[1].x; side++) {
        let reach = ordered_bits(select(extent[1], -extent[0], side >= 3u)[side % 3u]);
        // Testing first spares most threads a contended atomic write.
        if reach > atomicLoad(&bounds[current_instance][side]) {
            atomicMax(&bounds[current_instance][side], reach);
        }
    }
}
