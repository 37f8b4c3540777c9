// Writes what a renderer's fragment functions read of a particle, to the rows before the last of its record.
// src/ops/code/fragment.rs packs them.

import package::abi::bindings::records;
import package::abi::current::current_frame;
import package::abi::frame::time_after;
import package::generated::{INPUT_ROWS, RECORD_LENGTH, fragment_inputs};
import package::ops::origin::put_origin_at_frame;
import package::ops::step_order::context_of;
import package::render::shown::rewind_particle;

fn write_fragment_inputs(index: u32, slot: u32) {
    var p = rewind_particle(slot);
    put_origin_at_frame();
    let time = time_after(current_frame, current_frame.due) - current_frame.rewind;
    var rows = fragment_inputs(&p, context_of(&p, current_frame.length, time, current_frame.rewind, p.key));
    for (var nth = 0u; nth < INPUT_ROWS; nth++) {
        records[(index + 1u) * RECORD_LENGTH - 1u - INPUT_ROWS + nth] = bitcast<vec4u>(rows[nth]);
    }
}
