// Shows a template's particles in their beacons as a round starts. Twin: src/reference/beacons.rs.

fn radius_of(p: Particle) -> f32 {
    let size = abs(no_fma3(p.size * p.size_factor));
    return max(size.x, max(size.y, size.z)) * 0.5;
}

@compute @workgroup_size(64)
fn publish(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let frame = frame_for(stripe);
    if this_round.index >= instances[stripe.instance].frame.due {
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
        let own = pool.first_neighbour + stripe.base + bit;
        neighbour_slots[own].entry = NeighbourEntry(p.position, p.mass, p.velocity, radius_of(p), ahead, p.key, p.emitter, p.rank, lot, 1u);
        if GRID_AT != 0u {
            let grid = constant(GRID_AT);
            let first = pool.first_neighbour + populations[pages[stripe.page].population].first_page * PAGE;
            let bucket = first + bucket_of(cell_of(p.position, grid), grid);
            neighbour_slots[own].bucket = bucket + 1u;
            atomicAdd(&neighbour_slots[bucket].crowd, 1u);
        }
    }
}
