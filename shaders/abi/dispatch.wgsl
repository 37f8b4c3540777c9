// The shapes of dispatches.

// Threads that share a page, each taking every eighth slot. They then fetch what is common to the
// page an eighth as often as a thread for each slot would, and still touch whole cache lines.
const THREADS_PER_PAGE = 8u;

// Dispatches are folded into rows of this many workgroups: one too wide would do nothing.
const ROW = 256u;

// A folded dispatch of enough workgroups for `items`.
fn fold(items: u32, per_group: u32) -> array<u32, 3> {
    let groups = (items + per_group - 1u) / per_group;
    return array(min(groups, ROW), (groups + ROW - 1u) / ROW, 1u);
}

fn unfold(group: vec3u) -> u32 {
    return group.y * ROW + group.x;
}
