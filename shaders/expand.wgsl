// Turns the particles of each page in use into records for one view. `write_record` is that of
// sprite.wgsl, strip.wgsl, ray.wgsl, figure.wgsl or lamp.wgsl. Twin: src/cpu/expand.rs.

@group(0) @binding(15) var<storage, read_write> records: array<vec4u>;
// (key, record) for the sort.
@group(0) @binding(11) var<storage, read_write> order: array<vec2u>;

// The unit direction in which the camera sees a point.
fn gaze_at(point: vec3f) -> vec3f {
    return select(unit(point - viewpoint.eye), viewpoint.forward, viewpoint.orthographic != 0u);
}

// The particle at the frame's time: back along the last step's path, which a collider has approved.
fn rewound(slot: u32, frame: Frame) -> Particle {
    var p = whole_particle(slot, frame, frame.due, frame.rewind);
    p.position -= travel_of(p) * select(frame.rewind, 0.0, p.unmoved != 0u && ORDER != ORDER_TIMED);
    p.size *= p.size_factor;
    p.spin += p.spin_offset;
    return p;
}

// Whether it is an unseen carrier, has died, or is born only after the frame's time.
fn is_absent(p: Particle, frame: Frame) -> bool {
    let unborn = ORDER == ORDER_TIMED && p.unmoved != 0u && p.timer < frame.rewind;
    return unborn || p.remnant != 0u || is_set(UNSEEN, p.emitter) || (GOVERNED && frame.hidden != 0u);
}

// Larger is further away.
fn remoteness(centre: vec3f) -> f32 {
    let offset = lone3(centre - viewpoint.eye);
    return dot3(offset, select(viewpoint.forward, offset, BY_DISTANCE));
}

// Integers that ascend as the floats descend.
fn far_first(depth: f32) -> u32 {
    let bits = select(bitcast<u32>(depth), 0u, depth == 0.0);
    return select(bits ^ ~SIGN, bits, bits >= SIGN);
}

@compute @workgroup_size(64)
fn expand(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let stripe = stripe_of(group, lane);
    let frame = shown_frame(stripe.page, stripe.instance);
    // Records are packed unit by unit: in birth order if that is kept, else in slot order.
    var counted_from = stripe.page;
    if RANKED {
        counted_from = owner_page(stripe.page);
    }
    let first_record = count_before(counted_from).x - pool.live_before;

    for (var nth = 0u; nth < PAGE; nth += STRIPES) {
        let bit = stripe.first + nth;
        if !is_set(stripe.alive, bit) {
            continue;
        }
        let rank = columns[address(stripe.base + bit, IDENTITY)].w;
        let index = first_record + select(count_below(stripe.alive, bit), rank, RANKED);
        let centre = write_record(index, stripe.base + bit, frame);
        if SORTED {
            order[index] = vec2u(far_first(remoteness(centre)), index);
        }
    }
}
