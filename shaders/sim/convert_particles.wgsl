// Copies a pool's particles to another layout, when an edit has changed what its template stores. The reference stepper
// stores everything, so it has no twin of this. A pool that is converted has only one segment.

import package::abi::bindings::{columns, converted};
import package::abi::current::{current_frame, shown_frame};
import package::abi::pages::is_set;
import package::generated::{
    NEW_COLUMNS, NEW_NODES, NEW_STRIP_COLUMN, NODES, STRIP_COLUMN, THREADS_PER_PAGE, column_count,
    store_converted_attributes,
};
import package::sim::columns::{IDENTITY_COLUMN, address};
import package::sim::derive::derive_particle;
import package::sim::slices::enter_slice;
import package::sim::trail::{HEAD, load_node};

fn store_converted(slot: u32, column: u32, words: vec4u) {
    converted[column * (arrayLength(&converted) / NEW_COLUMNS) + slot] = words;
}

fn copy_column(slot: u32, old_column: u32, new_column: u32) {
    store_converted(slot, new_column, columns[address(slot, old_column)]);
}

// Keeps the newest nodes, and numbers them from 0 again so that they suit a ring of another length.
@if(TRAIL) fn convert_strip(slot: u32) {
    var header = columns[address(slot, STRIP_COLUMN)];
    let kept = min(header.x, min(NODES, NEW_NODES));
    let widths = NEW_STRIP_COLUMN + 1u + 2u * (NEW_NODES + 1u);
    var four_widths = vec4u(0u);
    for (var index = 0u; index <= NEW_NODES; index++) {
        let old_index = select((header.x - kept + index) % NODES, HEAD, index == NEW_NODES);
        copy_column(slot, STRIP_COLUMN + 1u + 2u * old_index, NEW_STRIP_COLUMN + 1u + 2u * index);
        copy_column(slot, STRIP_COLUMN + 2u + 2u * old_index, NEW_STRIP_COLUMN + 2u + 2u * index);
        let width = bitcast<u32>(load_node(slot, old_index).width);
        four_widths = select(four_widths, vec4u(width), vec4u(0u, 1u, 2u, 3u) == vec4u(index % 4u));
        store_converted(slot, widths + index / 4u, four_widths);
    }
    header.x = kept;
    store_converted(slot, NEW_STRIP_COLUMN, header);
}

@if(!TRAIL) fn convert_strip(slot: u32) {
    for (var nth = 0u; nth < min(column_count() - STRIP_COLUMN, NEW_COLUMNS - NEW_STRIP_COLUMN); nth++) {
        copy_column(slot, STRIP_COLUMN + nth, NEW_STRIP_COLUMN + nth);
    }
}

@compute @workgroup_size(THREADS_PER_PAGE)
fn convert_particles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slice = enter_slice(group, lane);
    current_frame = shown_frame();
    for (var bit = slice.first; bit < slice.end; bit += THREADS_PER_PAGE) {
        if is_set(slice.alive, bit) {
            let slot = slice.base + bit;
            var p = derive_particle(slot, current_frame.due, 0.0);
            for (var column = 0u; column <= IDENTITY_COLUMN; column++) {
                copy_column(slot, column, column);
            }
            store_converted_attributes(slot, &p);
            convert_strip(slot);
        }
    }
}
