// The shapes of dispatches.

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
