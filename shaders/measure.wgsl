// Widens each instance's bounds by what one renderer draws. `extent_of` is beside its `write_record`.

@compute @workgroup_size(64)
fn measure(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let frame = shown_frame(stripe.page, stripe.instance);
    let livery = own_livery();
    var extent = NOWHERE;
    for (var bit = stripe.first; bit < PAGE; bit += STRIPES) {
        if is_set(stripe.alive, bit) {
            dress(stripe.base + bit, livery);
            extent = joined(extent, extent_of(stripe.base + bit, frame));
        }
    }
    for (var side = 0u; side < 6u && extent[0].x <= extent[1].x; side++) {
        let reach = ascending(select(extent[1], -extent[0], side >= 3u)[side % 3u]);
        // Most threads need not wait their turn.
        if reach > atomicLoad(&bounds[stripe.instance][side]) {
            atomicMax(&bounds[stripe.instance][side], reach);
        }
    }
}
