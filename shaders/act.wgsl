// Carries out triggers' actions on the particles that `judge` has let fire, and posts their events.
// Twin: src/reference/act.rs.

fn flag(p: ptr<function, Particle>, bits: u32) {
    (*p).flags |= bits;
}

fn scale_life(p: ptr<function, Particle>, factor: f32) {
    let left = no_fma(life_left(*p) * max(factor, 0.0));
    (*p).lifetime = select((*p).lifetime, no_fma((*p).timer + left), ORDER == ORDER_TIMED);
    (*p).timer = select(left, (*p).timer, ORDER == ORDER_TIMED);
}

fn scale_speed(p: ptr<function, Particle>, factor: f32) {
    (*p).velocity = no_fma3((*p).velocity * factor);
}

// How many older particles a trigger has fired for in this step, or NONE if not for this one.
fn turn_of(p: Particle, post: Post, trigger: u32) -> u32 {
    let first = marks_of(pool, post.population, trigger);
    let row = first + p.rank / PAGE;
    let tally = trigger_counters[populations[post.population].first_counter + trigger];
    let elders = count_before(row).x - count_before(first).x + count_below(alive_mask(row), p.rank % PAGE);
    return select(NONE, elders - tally.first, is_set(alive_mask(row), p.rank % PAGE) && elders - tally.first < tally.fired);
}

fn post_event(p: Particle, post: Post, trigger: u32, turn: u32, at_contact: bool) {
    let tally = trigger_counters[populations[post.population].first_counter + trigger];
    if turn >= tally.posted {
        return;
    }
    var event = ParticleEvent(
        select(p.position, p.contact, at_contact),
        p.mass,
        p.velocity,
        select(life_left(p), 0.0, has(p, DIED)),
        select(vec3f(0.0), p.normal, at_contact),
        p.lifetime,
        p.colour,
        p.orientation,
        p.size * p.size_factor,
        p.cell,
        p.emitter,
        p.number,
        p.key,
        post.slot - populations[post.population].first_page * PAGE,
        p.spawn_tint, vec2u(0u),
    );
    if SPACE == SPACE_LOCAL {
        event.position = point_to_world(post.pose, event.position);
        event.velocity = vector_to_world(post.pose, event.velocity);
        event.normal = rotate(post.pose.rotation, event.normal);
    }
    events[tally.mailbox + turn] = event;
}

@compute @workgroup_size(64)
fn act(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let marked = vec2u(atomicLoad(&pages[stripe.page].marked[0]), atomicLoad(&pages[stripe.page].marked[1]));
    if !stripe.listed || all(marked == vec2u(0u)) {
        return;
    }
    let frame = frame_for(stripe);
    let pose = pose_within(frame, this_round.index, frame.length);
    let time = time_after(frame, this_round.index + 1u);
    for (var bit = stripe.first; bit < PAGE; bit += STRIPES) {
        if is_set(marked, bit) {
            var p = load_particle(stripe.base + bit);
            let m = moment_of(p, frame.length, time, curve_lag(frame.length), step_key(p, frame, this_round.index));
            reactions(&p, m, post_of(pose, pages[stripe.page].population, stripe.base + bit));
            // One that has died may have left a trail, which has a timer of its own.
            if !has(p, DIED) {
                store_state(stripe.base + bit, p);
            }
        }
    }
}
