// What all force fields share: their transforms, their regions, and how their results add up.
// Twin: src/ops/fields.rs.

import package::abi::{
    FieldState, InstanceFrame, Particle, ANCHOR_INSTANCE, ANCHOR_SIMULATION, ANCHOR_WORLD, REGION_CYLINDER, REGION_NONE,
    REGION_SPHERE, SPACE_LOCAL,
};
import package::abi::bindings::this_round;
import package::abi::current::current_frame;
import package::abi::frame::{pose_within, seconds_after, vector_to_local, vector_to_world};
import package::generated::SPACE;
import package::math::exact::{mad, no_fma};
import package::math::vector::{conjugate, rotate};
import package::ops::attributes::{attribute_in, declared_row, store_attribute};
import package::ops::step_order::{is_unstepped, stays_put};
import package::ops::value::{EvalContext, linear_value};

// A particle as one force sees it, in the field's own space.
struct FieldSample {
    position: vec3f,
    velocity: vec3f,
    // The field's strength at the particle.
    strength: f32,
    // The step's seconds times that strength.
    dt: f32,
}

// What fields do to a particle in a step.
struct Change {
    // This is added to the particle's velocity.
    push: vec3f,
    // This is added to the particle's position.
    shift: vec3f,
    // The offset from that position at which the particle is drawn.
    shake: vec3f,
}

// A particle's state before the step, along the world's axes, and the sum of the changes of the fields so far.
struct FieldSum {
    pose: InstanceFrame,
    // The position is measured from here, so that it stays precise in a far-off instance.
    origin: vec3f,
    position: vec3f,
    velocity: vec3f,
    change: Change,
}

fn push_by(velocity: vec3f) -> Change {
    return Change(velocity, vec3f(0.0), vec3f(0.0));
}

fn shift_by(offset: vec3f) -> Change {
    return Change(vec3f(0.0), offset, vec3f(0.0));
}

fn begin_fields(p: ptr<function, Particle>, cx: EvalContext) -> FieldSum {
    let pose = pose_within(current_frame, this_round.index, current_frame.length - cx.dt);
    let position = p.position - p.shake;
    if SPACE == SPACE_LOCAL {
        let velocity = vector_to_world(pose, p.velocity);
        return FieldSum(pose, pose.translation, vector_to_world(pose, position), velocity, Change());
    }
    return FieldSum(pose, vec3f(0.0), position, p.velocity, Change());
}

// Applies the sum of the fields' changes to a particle.
fn end_fields(p: ptr<function, Particle>, cx: EvalContext, sum: ptr<function, FieldSum>) {
    var change = sum.change;
    if SPACE == SPACE_LOCAL {
        change.push = vector_to_local(sum.pose, change.push);
        change.shift = vector_to_local(sum.pose, change.shift);
        change.shake = vector_to_local(sum.pose, change.shake);
    }
    let moves = f32(!stays_put(p));
    let moved = (change.shift + change.shake - p.shake) * moves;
    p.velocity += change.push;
    p.position += moved;
    p.shake = change.shake * moves;
    p.drift = moved / max(cx.dt, 1e-9);
}

// Seconds from the instance's start to the end of this step. Unlike the system's clock, they never loop.
fn field_seconds() -> f32 {
    return seconds_after(current_frame, this_round.index + 1u);
}

// Returns the context on a field's own timeline. `timeline` holds its length, and its loops per second or 0.
fn on_timeline(cx: EvalContext, timeline: vec4f) -> EvalContext {
    var changed = cx;
    let seconds = field_seconds();
    changed.time = clamp(mad(floor(no_fma(seconds * timeline.y)), -timeline.x, seconds), 0.0, timeline.x);
    return changed;
}

// The integral of a rate up to the end of this step. `span` holds a span of seconds, its repeats per second
// or 0, the integral over it, and the rate after it. `header` is that of the integrals within the span.
fn integral(span: vec4f, header: vec4f) -> f32 {
    let seconds = field_seconds();
    let repeats = floor(no_fma(seconds * span.y));
    let within = mad(repeats, -span.x, seconds);
    let beyond = max(no_fma(within - span.x), 0.0);
    return mad(beyond, span.w, mad(repeats, span.z, linear_value(header, within)));
}

// The integral of a rate that is the particle's own. The particle keeps it at `place` among its attributes. A newborn
// starts as if its rate had always held, so a steady rate gives what it does for any other field.
fn particle_integral(p: ptr<function, Particle>, cx: EvalContext, rate: f32, place: u32) -> f32 {
    let kept = attribute_in(declared_row(p, place), place).x;
    let earlier = select(kept, no_fma(rate * no_fma(field_seconds() - cx.dt)), is_unstepped(p));
    let sum = mad(rate, cx.dt, earlier);
    store_attribute(p, place, 1u, vec4f(sum));
    return sum;
}

fn to_field(sum: ptr<function, FieldSum>, field: FieldState, v: vec3f) -> vec3f {
    var local = v;
    if field.anchor == ANCHOR_INSTANCE {
        local = vector_to_local(sum.pose, v);
    }
    return select(local, rotate(conjugate(field.rotation), local), field.turned != 0u);
}

fn from_field(sum: ptr<function, FieldSum>, field: FieldState, v: vec3f) -> vec3f {
    let turned = select(v, rotate(field.rotation, v), field.turned != 0u);
    if field.anchor == ANCHOR_INSTANCE {
        return vector_to_world(sum.pose, turned);
    }
    return turned;
}

// 1 inside a region, and 0 from `falloff` outside it. Even a hard edge has a slight width, or a
// rounding error could decide whether a particle feels the field.
fn region_weight(region: u32, extent: vec3f, falloff: f32, point: vec3f) -> f32 {
    var excess = abs(point) - abs(extent);
    if region == REGION_SPHERE {
        excess = vec3f(length(point) - abs(extent.x), 0.0, 0.0);
    } else if region == REGION_CYLINDER {
        excess = vec3f(length(point.xz) - abs(extent.x), excess.y, 0.0);
    }
    let width = max(falloff, max(length(extent) * 1e-3, 1e-9));
    return select(saturate(1.0 - length(max(excess, vec3f(0.0))) / width), 1.0, region == REGION_NONE);
}

fn sample_field(sum: ptr<function, FieldSum>, field: FieldState, cx: EvalContext) -> FieldSample {
    let anchor = select(sum.pose.translation, sum.pose.world_zero, field.anchor == ANCHOR_WORLD);
    let offset = sum.origin - select(anchor, vec3f(0.0), field.anchor == ANCHOR_SIMULATION);
    let centre = select(field.position, rotate(conjugate(field.rotation), field.position), field.turned != 0u);
    let position = to_field(sum, field, offset + sum.position + sum.change.shift) - centre;
    let strength = field.strength * region_weight(field.region, field.extent, field.falloff, position);
    return FieldSample(position, to_field(sum, field, sum.velocity + sum.change.push), strength, cx.dt * strength);
}

// Adds what one force has returned.
fn add_change(sum: ptr<function, FieldSum>, field: FieldState, change: Change) {
    let carries = field.carries != 0u;
    sum.change.push += from_field(sum, field, select(change.push, vec3f(0.0), carries));
    sum.change.shift += from_field(sum, field, select(change.shift, change.push, carries));
    sum.change.shake += from_field(sum, field, change.shake);
}
