// Force fields. A template's own are read for each particle by generated calls, in which all but
// the numbers is constant. The host's are read on the CPU. Twin: src/reference/fields.rs.

// A field at one moment. src/compile/field.rs says what is in `vector` and `numbers`.
struct FieldState {
    rotation: vec4f,
    position: vec3f,
    strength: f32,
    vector: vec3f,
    law: u32,
    numbers: vec3f,
    // Whether its vectors are velocities.
    carries: u32,
    // Half the size of its region.
    extent: vec3f,
    bound: u32,
    // Of its grid.
    points: vec3u,
    first_vector: u32,
    falloff: f32,
    anchor: u32,
    turned: u32,
    channels: u32,
    draw: u32,
    spare: u32,
    padding: vec2u,
}

// What fields do to a particle in a step.
struct Change {
    // Added to its velocity.
    push: vec3f,
    // Added to its position.
    shift: vec3f,
    // How far it is shown from that position.
    shake: vec3f,
}

// A particle in the world's axes, before the step.
struct Body {
    // The position is measured from here, so that it is precise in a far-off instance.
    origin: vec3f,
    position: vec3f,
    velocity: vec3f,
    change: Change,
}

fn body_of(p: Particle, pose: InstanceFrame) -> Body {
    let position = p.position - p.shake;
    if SPACE == SPACE_LOCAL {
        let velocity = vector_to_world(pose, p.velocity);
        return Body(pose.translation, vector_to_world(pose, position), velocity, Change());
    }
    return Body(vec3f(0.0), position, p.velocity, Change());
}

// Gives a particle what its fields have done.
fn settle(p: ptr<function, Particle>, m: Moment, pose: InstanceFrame, body: Body) {
    var change = body.change;
    if SPACE == SPACE_LOCAL {
        change.push = vector_to_local(pose, change.push);
        change.shift = vector_to_local(pose, change.shift);
        change.shake = vector_to_local(pose, change.shake);
    }
    let moves = f32(!stays_put(*p));
    let moved = (change.shift + change.shake - (*p).shake) * moves;
    (*p).velocity += change.push;
    (*p).position += moved;
    (*p).shake = change.shake * moves;
    (*p).drift = moved / max(m.dt, 1e-9);
}

// `timeline` holds its length, and laps per second if it loops.
fn on_timeline(m: Moment, timeline: vec4f, seconds: f32) -> Moment {
    var own = m;
    own.time = clamp(mad(floor(no_fma(seconds * timeline.y)), -timeline.x, seconds), 0.0, timeline.x);
    return own;
}

// The sum of a rate from 0 to `seconds`. The constant at `at` has a span of time, laps of it per
// second if it repeats, the sum over it, and the rate after it. The sums within it follow.
fn integral(at: u32, seconds: f32) -> f32 {
    let span = constant(at);
    let laps = floor(no_fma(seconds * span.y));
    let within = mad(laps, -span.x, seconds);
    let beyond = max(no_fma(within - span.x), 0.0);
    return mad(beyond, span.w, mad(laps, span.z, linear_value(at + 1u, INTEGRAL_PIECES, within)));
}

fn to_field(field: FieldState, pose: InstanceFrame, v: vec3f) -> vec3f {
    let anchored = select(v, vector_to_local(pose, v), field.anchor == ANCHOR_INSTANCE);
    return select(anchored, rotate(conjugate(field.rotation), anchored), field.turned != 0u);
}

fn from_field(field: FieldState, pose: InstanceFrame, v: vec3f) -> vec3f {
    let anchored = select(v, rotate(field.rotation, v), field.turned != 0u);
    return select(anchored, vector_to_world(pose, anchored), field.anchor == ANCHOR_INSTANCE);
}

// 1 inside a region, and 0 from `falloff` outside it. Even a hard edge has a slight width, or a
// rounding error could decide whether a particle feels the field.
fn weight(bound: u32, extent: vec3f, falloff: f32, p: vec3f) -> f32 {
    var excess = abs(p) - abs(extent);
    if bound == BOUND_SPHERE {
        excess = vec3f(length(p) - abs(extent.x), 0.0, 0.0);
    } else if bound == BOUND_CYLINDER {
        excess = vec3f(length(p.xz) - abs(extent.x), excess.y, 0.0);
    }
    let width = max(falloff, max(length(extent) * 1e-3, 1e-9));
    return select(saturate(1.0 - length(max(excess, vec3f(0.0))) / width), 1.0, bound == BOUND_NONE);
}

fn feel(body: ptr<function, Body>, m: Moment, pose: InstanceFrame, field: FieldState) {
    let origin = (*body).origin - select(pose.translation, vec3f(0.0), field.anchor == ANCHOR_WORLD);
    let centre = select(field.position, rotate(conjugate(field.rotation), field.position), field.turned != 0u);
    let p = to_field(field, pose, origin + (*body).position + (*body).change.shift) - centre;
    let v = to_field(field, pose, (*body).velocity + (*body).change.push);
    let strength = field.strength * weight(field.bound, field.extent, field.falloff, p);
    let change = exert(field, m, pose.length, p, v, strength);
    (*body).change.push += from_field(field, pose, change.push);
    (*body).change.shift += from_field(field, pose, change.shift);
    (*body).change.shake += from_field(field, pose, change.shake);
}
