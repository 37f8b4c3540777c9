// Ages, affects and moves the particles of each page in use. Twin: src/reference/update.rs.

// Leaves only the flags that last, and those that a step starts with.
fn reflag(p: ptr<function, Particle>, dies: bool) {
    (*p).flags = ((*p).flags & (FROZEN | DOOMED)) | select(0u, BORN, (*p).fresh != 0u) | select(0u, DIED, dies);
    (*p).last_speed = magnitude((*p).velocity);
}

fn advance(p: ptr<function, Particle>, frame: InstanceFrame, post: Post) {
    let m = coming_moment(*p, frame, this_round.index);
    (*p).timer = coming_timer(*p, frame);
    let before = *p;
    reflag(p, false);
    (*p).drift = vec3f(0.0);
    own_fields(p, m, frame);
    stored_step(p, m, post);

    (*p).position = mad3((*p).velocity, select(m.dt * velocity_scale(), 0.0, stays_put(*p)), (*p).position);
    if !stays_put(*p) {
        collide(p, m, post, before);
    }
    (*p).position = select((*p).position, before.position, has(*p, FROZEN));
    late_step(p, m, post);
    (*p).unmoved = (*p).fresh;
    (*p).fresh = 0u;
    if COURSE != NONE {
        follow_course(p, post.pose);
    }
}

// Whether it vanishes in this step, with no trail left and no trigger told.
fn is_cleared(p: Particle, frame: InstanceFrame) -> bool {
    let newborn = p.fresh != 0u || (p.unmoved != 0u && ORDER == ORDER_EMIT_LAST);
    let ended = CLEARS && mad(frame.length, SLACK, seconds_after(frame, this_round.index + 1u)) >= frame.period;
    return ended || (STATEFUL && frame.cleared >= select(CLEARS_ELDERS, CLEARS_ALL, newborn));
}

@compute @workgroup_size(64)
fn update(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let frame = frame_for(stripe);
    if this_round.index >= frame.due || all(stripe.alive == vec2u(0u)) {
        return;
    }
    let pose = pose_within(frame, this_round.index, frame.length);
    let lingering = select(vec2u(0u), remnant_mask(stripe.page), LINGERS);
    var deaths = vec2u(0u);
    var starts_lingering = vec2u(0u);
    for (var nth = 0u; nth < PAGE; nth += STRIPES) {
        // Most templates step vacant slots too. Nothing reads them, and it is cheaper than a branch.
        let bit = stripe.first + nth;
        let own = stripe.alive & mask_of(bit);
        if STATEFUL && all(own == vec2u(0u)) {
            continue;
        }
        let post = post_of(pose, pages[stripe.page].population, stripe.base + bit);
        var p = load_particle(post.slot);
        var cleared = is_cleared(p, frame);
        var dies = expires(p, frame);
        if LINGERS && is_set(lingering, bit) {
            dies = p.timer < frame.length;
            p.timer = no_fma(p.timer - frame.length);
        } else {
            if (LINGERS || WATCHES) && dies {
                reflag(&p, true);
            } else {
                if COURSE != NONE && frame.world_fields != 0u && pool.channels != 0u {
                    p.world_drift = world_motion[nudge_row(post.slot)].xyz;
                }
                advance(&p, frame, post);
                cleared |= has(p, BURIED);
            }
            if !cleared {
                watch(&p, post);
            }
            if LINGERS && dies && p.fresh == 0u {
                starts_lingering |= own;
                dies = false;
                p.timer = constant(TRAIL_AT).y;
                p.unmoved = 0u;
            }
        }
        store_state(post.slot, p);
        let death = select(vec2u(0u), own, dies || cleared);
        deaths |= death;
        if RANKED && any(death != vec2u(0u)) {
            let ranks = population_page(stripe.page) + p.rank / PAGE;
            atomicOr(&pages[ranks].gaps[p.rank % PAGE / 32u], 1u << (p.rank % 32u));
        }
    }
    if any(deaths != vec2u(0u)) {
        atomicAnd(&pages[stripe.page].alive[0], ~deaths.x);
        atomicAnd(&pages[stripe.page].alive[1], ~deaths.y);
    }
    if any(starts_lingering != vec2u(0u)) {
        atomicOr(&pages[stripe.page].lingering[0], starts_lingering.x);
        atomicOr(&pages[stripe.page].lingering[1], starts_lingering.y);
    }
}

// With one thread for each source, after a step: tells those on this pool's carriers how fast
// they are going. A row that is no longer in use comes to no harm.
@compute @workgroup_size(64)
fn measure_carriers(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= this_round.sources {
        return;
    }
    let population = populations[sources[thread.x].population];
    let ours = population.first_page < pool.page_count
        && pages[pool.first_page + population.first_page].population == sources[thread.x].population;
    if ours && population.page_count != 0u {
        let slot = population.first_page * PAGE + min(sources[thread.x].slot, population.page_count * PAGE - 1u);
        var p = load_particle(slot);
        load_nudge(&p, slot, instances[population.instance].frame);
        sources[thread.x].speed = magnitude(travel_of(p));
    }
}

// After a scan: each survivor moves up the birth order by the number of its elders that died.
@compute @workgroup_size(64)
fn compact_order(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let first = population_page(stripe.page);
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
