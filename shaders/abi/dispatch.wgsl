// The shapes of dispatches.

import package::abi::FOLDED_WIDTH;
import package::generated::ROWS_PER_GROUP;

// A folded dispatch of enough workgroups for `items`.
fn fold(items: u32, per_group: u32) -> array<u32, 3> {
    let groups = (items + per_group - 1u) / per_group;
    return array(min(groups, FOLDED_WIDTH), (groups + FOLDED_WIDTH - 1u) / FOLDED_WIDTH, 1u);
}

// The linear index of a workgroup in a folded dispatch.
fn unfold(group: vec3u) -> u32 {
    return group.y * FOLDED_WIDTH + group.x;
}

// The row of a table that this thread works on, in a folded dispatch whose workgroups have ROWS_PER_GROUP threads.
fn table_row(group: vec3u, lane: u32) -> u32 {
    // The remainder changes nothing, but shows lavapipe that a lone thread's row is the workgroup's.
    return unfold(group) * ROWS_PER_GROUP + lane % ROWS_PER_GROUP;
}
