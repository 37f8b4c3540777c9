// Counts the particles before each page. Scanning masks, and not particles, is 64 times less
// work. Triggers' marks are counted with them. The reference stepper has no pages,
// so this has no twin. `second_count` is that of list.wgsl or cull.wgsl.

@compute @workgroup_size(64)
fn scan_blocks(@builtin(global_invocation_id) thread: vec3u) {
    let first = thread.x * BLOCK;
    if first >= this_round.scanned {
        return;
    }
    var sum = vec2u(0u);
    for (var page = first; page < first + BLOCK; page++) {
        pages[page].before = sum;
        sum += vec2u(count_bits(alive_mask(page)), second_count(page));
    }
    // `scan_table` turns these totals into sums of the earlier blocks.
    pages[first].before = sum;
}

var<workgroup> totals: array<vec2u, 64>;

// One workgroup, in which each thread takes a run of blocks.
@compute @workgroup_size(64)
fn scan_table(@builtin(local_invocation_index) lane: u32) {
    let run = (this_round.scanned / BLOCK + 63u) / 64u * BLOCK;
    let end = min((lane + 1u) * run, this_round.scanned);
    var total = vec2u(0u);
    for (var page = lane * run; page < end; page += BLOCK) {
        total += pages[page].before;
    }
    totals[lane] = total;
    workgroupBarrier();

    var sum = vec2u(0u);
    for (var earlier = 0u; earlier < lane; earlier++) {
        sum += totals[earlier];
    }
    for (var page = lane * run; page < end; page += BLOCK) {
        let block = pages[page].before;
        pages[page].before = sum;
        sum += block;
    }
}
