// Finds a workgroup's batch, and its place in `records`. With MERGED, one dispatch of `expand` covers several batches,
// whose records are packed into one buffer. The reference stepper has no dispatches, so this has no twin.

import package::abi::bindings::{batch, billboard, merged_batches, merged_draws};
import package::generated::RECORD_LENGTH;
import package::sim::merged::{enter_pool, find_member};

// Sets `pool`, `batch` and `billboard`.
@if(MERGED) fn enter_batch(group: vec3u) {
    enter_pool(group);
    billboard = merged_batches[find_member(group)];
    batch = merged_draws[billboard.draw_row];
}

@if(!MERGED) fn enter_batch(group: vec3u) {}

// The first row in `records` of the batch's record at `index`.
@if(MERGED) fn record_row(index: u32) -> u32 {
    return billboard.first_record_row + index * RECORD_LENGTH;
}

@if(!MERGED) fn record_row(index: u32) -> u32 {
    return index * RECORD_LENGTH;
}
