// Writes what a renderer's material reads of a particle, to the rows before the last of its record.
// src/ops/code/fragment.rs packs them.

import package::abi::bindings::records;
import package::generated::{INPUT_ROWS, fragment_inputs};
import package::render::merged_batch::record_row;
import package::render::shown::{rewind_particle, shown_context};

fn write_fragment_inputs(index: u32, slot: u32) {
    var p = rewind_particle(slot);
    let cx = shown_context(&p);
    var rows = fragment_inputs(&p, cx);
    for (var nth = 0u; nth < INPUT_ROWS; nth++) {
        records[record_row(index + 1u) - 1u - INPUT_ROWS + nth] = bitcast<vec4u>(rows[nth]);
    }
}
