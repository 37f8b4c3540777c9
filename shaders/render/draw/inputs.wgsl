// Reads the rows that a record has for its material, which follow those of its geometry.

import package::abi::bindings::records;
import package::generated::{INPUT_ROWS, RECORD_LENGTH};

// A record's last row, if it has one for its material: the instance's seconds, the population's first record, and the
// number of its records.
fn record_footer(record: u32) -> vec4u {
    return records[(record + 1u) * RECORD_LENGTH - 1u];
}

// One of the rows of inputs in a record. Those beyond the last are zero.
fn record_input(record: u32, nth: u32) -> vec4f {
    let end = (record + 1u) * RECORD_LENGTH - 1u;
    return select(vec4f(0.0), bitcast<vec4f>(records[end - INPUT_ROWS + min(nth, INPUT_ROWS)]), nth < INPUT_ROWS);
}
