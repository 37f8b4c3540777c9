// Applies the host's fields before `update`. One kernel serves every template, so what is a
// constant in their own kernels is a variable here. Twin: src/reference/nudge.rs.

@group(0) @binding(12) var<uniform> world_fields: array<FieldState, WORLD_FIELDS>;

var<private> COLUMNS: u32;
var<private> SPACE: u32;
var<private> ORDER: u32;
var<private> STATEFUL: bool;

fn nudge_particle(slot: u32, frame: InstanceFrame) {
    var p = load_particle(slot);
    p.flags = load_words(slot, pool.state_column).x;
    // What is stored for a newborn's slot is another particle's.
    let newborn = p.fresh != 0u || (p.unmoved != 0u && ORDER != ORDER_TIMED);
    if !newborn && (frame.world_fields > 1u || this_round.index > 0u) {
        p.shake = world_motion[nudge_row(slot) + 1u].xyz;
    }
    let m = coming_moment(p, frame, this_round.index);
    let pose = pose_within(frame, this_round.index, frame.length - m.dt);
    var body = body_of(p, pose);
    for (var index = 0u; index < this_round.fields; index++) {
        if (world_fields[index].channels & pool.channels) != 0u {
            feel(&body, m, pose, world_fields[index]);
        }
    }
    settle(&p, m, pose, body);
    store_state(slot, p);
    world_motion[nudge_row(slot)] = vec4f(p.drift, 0.0);
    world_motion[nudge_row(slot) + 1u] = vec4f(p.shake, 0.0);
}

@compute @workgroup_size(64)
fn nudge(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    COLUMNS = pool.columns;
    SPACE = pool.space;
    ORDER = pool.order;
    STATEFUL = pool.config.stateful != 0u;
    let stripe = stripe_of(group, lane);
    let frame = frame_for(stripe);
    if this_round.index >= frame.due || frame.world_fields == 0u {
        return;
    }
    let moving = stripe.alive & ~remnant_mask(stripe.page);
    for (var bit = stripe.first; bit < PAGE; bit += STRIPES) {
        if is_set(moving, bit) {
            nudge_particle(stripe.base + bit, frame);
        }
    }
}
