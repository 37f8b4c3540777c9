// The shapes of dispatches.

// The number of threads that share a page, each taking every eighth slot. They fetch the page's common data an eighth
// as often as one thread for each slot would, and still touch whole cache lines.
const THREADS_PER_PAGE = 8u;

// Dispatches are folded into rows of this many workgroups, because an indirect dispatch that is too wide does nothing.
const ROW = 256u;

// A folded dispatch of enough workgroups for `items`.
fn fold(items: u32, per_group: u32) -> array<u32, 3> {
    let groups = (items + per_group - 1u) / per_group;
    return array(min(groups, ROW), (groups + ROW - 1u) / ROW, 1u);
}

// The linear index of a workgroup in a folded dispatch.
fn unfold(group: vec3u) -> u32 {
    return group.y * ROW + group.x;
}
