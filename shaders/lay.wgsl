// Runs the `lay` of trail.wgsl or beam.wgsl, after a step's births and its update.

@compute @workgroup_size(64)
fn lay_trails(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let frame = frame_for(stripe);
    if this_round.index >= frame.due {
        return;
    }
    for (var bit = stripe.first; bit < PAGE; bit += STRIPES) {
        if is_set(stripe.alive, bit) {
            let slot = stripe.base + bit;
            lay(slot, whole_particle(slot, frame, this_round.index + 1u, 0.0), frame);
        }
    }
}
