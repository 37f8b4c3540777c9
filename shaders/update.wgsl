// Ages, affects and moves the particles of each page in use. Twin: src/cpu/update.rs.

fn advance(p: ptr<function, Particle>, frame: Frame) {
    (*p).ttl = lone((*p).ttl - frame.length);
    let time = time_after(frame, this_round.index + 1u);
    let key = child_key((*p).key, ~(frame.taken + this_round.index));
    stored_step(p, moment_of(*p, frame.length, time, curve_lag(frame.length), key));

    let moving = select(frame.length, 0.0, (*p).fresh != 0u);
    (*p).position = mad3((*p).velocity, moving, (*p).position);
    (*p).unmoved = (*p).fresh;
    (*p).fresh = 0u;
}

@compute @workgroup_size(64)
fn update(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let frame = frames[stripe.instance];
    if this_round.index >= frame.due || all(stripe.alive == vec2u(0u)) {
        return;
    }
    var deaths = vec2u(0u);
    for (var nth = 0u; nth < PAGE; nth += STRIPES) {
        // Vacant slots are stepped too. Nothing reads them, and it is cheaper than a branch.
        let bit = stripe.first + nth;
        var p = load_particle(stripe.base + bit);
        let death = select(vec2u(0u), stripe.alive & mask_of(bit), p.ttl < frame.length);
        deaths |= death;
        if RANKED && any(death != vec2u(0u)) {
            let ranks = owner_page(stripe.page) + p.rank / PAGE;
            atomicOr(&pages[ranks].gaps[p.rank % PAGE / 32u], 1u << (p.rank % 32u));
        }
        advance(&p, frame);
        store_state(stripe.base + bit, p);
    }
    if any(deaths != vec2u(0u)) {
        atomicAnd(&pages[stripe.page].alive[0], ~deaths.x);
        atomicAnd(&pages[stripe.page].alive[1], ~deaths.y);
    }
}

// After a scan: each survivor moves up the birth order by the number of its elders that died.
@compute @workgroup_size(64)
fn close_ranks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let first = owner_page(stripe.page);
    let others = count_before(first).y;
    for (var nth = 0u; nth < PAGE; nth += STRIPES) {
        if is_set(stripe.alive, stripe.first + nth) {
            let identity = address(stripe.base + stripe.first + nth, IDENTITY);
            let rank = columns[identity].w;
            let ranks = first + rank / PAGE;
            let gaps = count_before(ranks).y - others + count_below(gap_mask(ranks), rank % PAGE);
            columns[identity].w = rank - gaps;
        }
    }
}
