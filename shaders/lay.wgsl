// Runs the `lay` of trail.wgsl or beam.wgsl, after a step's births and its update, and for the
// newborns of the host's bursts.

@compute @workgroup_size(64)
fn update_trails(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let frame = frame_for(stripe);
    let bursting = this_round.bursts != 0u;
    if this_round.index >= frame.due && !bursting {
        return;
    }
    for (var bit = stripe.first; bit < PAGE; bit += STRIPES) {
        if is_set(stripe.alive, bit) {
            let slot = stripe.base + bit;
            let p = whole_particle(slot, frame, this_round.index + 1u, 0.0);
            if !bursting || p.fresh != 0u {
                lay(slot, p, frame);
            }
        }
    }
}
