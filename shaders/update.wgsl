// Ages, affects and moves particles, with one workgroup for each page in use.
// Twin: src/cpu/update.rs.

fn expire(page: u32, lane: u32, rank: u32) {
    atomicAnd(&pages[page].alive[lane / 32u], ~(1u << (lane % 32u)));
    if RANKED {
        let first = pool.first_page + owners[pages[page].owner].first_page;
        atomicOr(&pages[first + rank / PAGE].gaps[rank % PAGE / 32u], 1u << (rank % 32u));
    }
}

@compute @workgroup_size(64)
fn update(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if unfold(group) >= pool.pages_in_use {
        return;
    }
    let entry = in_use[pool.first_page + unfold(group)];
    let page = pool.first_page + entry.x;
    let frame = frames[entry.y];
    if this_round.index >= frame.due || !is_set(alive_mask(page), lane) {
        return;
    }
    let slot = entry.x * PAGE + lane;
    var p = load_particle(slot);
    if p.ttl < frame.length {
        expire(page, lane, p.rank);
        return;
    }
    p.ttl = lone(p.ttl - frame.length);
    let time = time_after(frame, this_round.index + 1u);
    let key = child_key(p.key, ~(frame.taken + this_round.index));
    stored_step(&p, moment_of(p, frame.length, time, curve_lag(frame.length), key));

    p.position = mad3(p.velocity, select(frame.length, 0.0, p.fresh != 0u), p.position);
    p.unmoved = p.fresh;
    p.fresh = 0u;
    store_state(slot, p);
}

// After a scan: each survivor moves up the birth order by the number of its elders that died.
@compute @workgroup_size(64)
fn close_ranks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if unfold(group) >= pool.pages_in_use {
        return;
    }
    let entry = in_use[pool.first_page + unfold(group)];
    let page = pool.first_page + entry.x;
    if !is_set(alive_mask(page), lane) {
        return;
    }
    let identity = address(entry.x * PAGE + lane, IDENTITY);
    let rank = columns[identity].w;
    let first = pool.first_page + owners[pages[page].owner].first_page;
    let ranks = first + rank / PAGE;
    let earlier = count_before(ranks).y - count_before(first).y;
    columns[identity].w = rank - earlier - count_below(gap_mask(ranks), rank % PAGE);
}
