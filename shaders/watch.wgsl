// Triggers' conditions, which `update` tests, and the marks that it leaves where they hold.
// Twin: src/reference/watch.rs.

fn relates(value: f32, relation: u32, bound: f32) -> bool {
    return (relation == RELATION_BELOW && value < bound)
        || (relation == RELATION_ABOVE && value > bound)
        || (relation == RELATION_AT && value == bound);
}

// Particle Universe's observers see a particle as it dies, whatever their conditions.
fn is_watched(p: Particle) -> bool {
    return ORDER != ORDER_TIMED || !has(p, DIED);
}

// With RELATION_AT it holds from that age on, and `fired` tells the first step from the rest.
fn age_holds(p: Particle, post: Post, relation: u32, bound: f32) -> bool {
    let age = no_fma(age_of(p) - select(curve_lag(post.pose.length), 0.0, has(p, DIED)));
    let reached = mad(post.pose.length, SLACK, age) >= bound;
    return is_watched(p) && select(relates(age, relation, bound), reached, relation == RELATION_AT);
}

fn position_holds(p: Particle, relations: vec3u, bounds: vec3f) -> bool {
    let at = p.position;
    return is_watched(p)
        && (relates(at.x, relations.x, bounds.x) || relates(at.y, relations.y, bounds.y) || relates(at.z, relations.z, bounds.z));
}

fn speed_holds(p: Particle, relation: u32, bound: f32) -> bool {
    let speed = magnitude(p.velocity);
    let crossed = (p.last_speed < bound && speed >= bound) || (p.last_speed > bound && speed <= bound);
    return is_watched(p) && select(relates(speed, relation, bound), crossed && !has(p, DIED), relation == RELATION_AT);
}

fn is_crowded_out(p: Particle, post: Post) -> bool {
    return is_watched(p) && is_set(populations[post.population].state.full, p.emitter);
}

fn is_lucky(p: Particle, post: Post, chance: f32, draw: u32) -> bool {
    return random(step_key(p, post.pose, this_round.index), draw) < chance;
}

fn mark(p: Particle, post: Post) {
    var holding = conditions(p, post) & populations[post.population].state.awake;
    if holding != 0u {
        let page = pool.first_page + post.slot / PAGE;
        atomicOr(&pages[page].marked[post.slot % PAGE / 32u], 1u << (post.slot % 32u));
    }
    for (; holding != 0u; holding &= holding - 1u) {
        let row = marks_of(pool, post.population, firstTrailingBit(holding)) + p.rank / PAGE;
        atomicOr(&pages[row].alive[p.rank % PAGE / 32u], 1u << (p.rank % 32u));
    }
}
