// Shows a technique's particles in their beacons as a round starts. Twin: src/cpu/beacons.rs.

fn radius_of(p: Particle) -> f32 {
    let size = abs(lone3(p.size * p.size_factor));
    return max(size.x, max(size.y, size.z)) * 0.5;
}

@compute @workgroup_size(64)
fn publish(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let frame = frame_for(stripe);
    if this_round.index >= seats[stripe.instance].frame.due {
        return;
    }
    let living = stripe.alive & ~remnant_mask(stripe.page);
    for (var bit = stripe.first; bit < PAGE; bit += STRIPES) {
        if !is_set(living, bit) {
            continue;
        }
        var p = load_particle(stripe.base + bit);
        load_nudge(&p, stripe.base + bit, frame);
        let ahead = mad3(travel_of(p), select(0.0, frame.length, ORDER == ORDER_TIMED), p.position);
        let lot = random(p.key, ~(frame.taken + this_round.index));
        let own = pool.first_beacon + stripe.base + bit;
        beacons[own].sight = Sight(p.position, p.mass, p.velocity, radius_of(p), ahead, p.key, p.emitter, p.rank, lot, 1u);
        if GRID_AT != 0u {
            let grid = constant(GRID_AT);
            let first = pool.first_beacon + owners[pages[stripe.page].owner].first_page * PAGE;
            let bucket = first + bucket_of(cell_of(p.position, grid), grid);
            beacons[own].bucket = bucket + 1u;
            atomicAdd(&beacons[bucket].crowd, 1u);
        }
    }
}
