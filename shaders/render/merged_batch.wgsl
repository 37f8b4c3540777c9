// Finds a workgroup's batch, and its place in `records`. With MERGED, one dispatch of `expand` covers several batches,
// whose records are packed into one buffer. The reference stepper has no dispatches, so this has no twin.

import package::abi::MergedBatch;
import package::abi::bindings::{batch, billboard, merged_batches, merged_draws};
import package::generated::RECORD_LENGTH;
import package::sim::merged::{enter_pool, merged_member};

var<private> merged_batch: MergedBatch;

// Sets `pool`, `batch` and `billboard`.
@if(MERGED) fn enter_batch(group: vec3u) {
    enter_pool(group);
    merged_batch = merged_batches[merged_member];
    batch = merged_draws[merged_batch.draw_row];
    billboard = merged_batch;
}

@if(!MERGED) fn enter_batch(group: vec3u) {}

// The first row in `records` of the batch's record at `index`. Whatever `expand` writes must be placed with this.
@if(MERGED) fn record_row(index: u32) -> u32 {
    return merged_batch.first_record_row + index * RECORD_LENGTH;
}

@if(!MERGED) fn record_row(index: u32) -> u32 {
    return index * RECORD_LENGTH;
}
