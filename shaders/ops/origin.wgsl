// The place that an op acts from. Twin: src/ops/context.rs.

import package::abi::{NeighbourEntry, Particle, SPACE_LOCAL, SPACE_WORLD, SPACE_WORLD_UNSCALED};
import package::abi::bindings::{populations, this_round};
import package::abi::current::{current_frame, current_population};
import package::abi::frame::{mirrored_axis, vector_to_local};
import package::abi::pages::is_set;
import package::generated::SPACE;
import package::math::exact::{blend_exactly, mad3, magnitude, no_fma, no_fma3, ratio, rotate_exactly};
import package::math::vector::rotate;

// The population's transform as the step ends, unless the op is carried or attached.
struct Origin {
    translation: vec3f,
    rotation: vec4f,
    // The carrier's mass, or 1.
    mass: f32,
    // Falls from 1 to 0 over the range of an attached affector.
    nearness: f32,
}

var<private> origin: Origin;

// Puts the origin where the current population is as this step ends. It places colliders, so it is exact.
fn reset_origin() {
    let frame = current_frame;
    let share = ratio(min(f32(this_round.index + 1u - frame.path_offset), frame.path_steps), frame.path_steps);
    let translation = mad3(no_fma3(frame.end - frame.start), share, frame.start);
    origin = Origin(translation, blend_exactly(frame.start_rotation, frame.end_rotation, share), 1.0, 1.0);
}

// Puts the origin where the current population is drawn.
fn put_origin_at_frame() {
    origin = Origin(current_frame.translation, current_frame.rotation, 1.0, 1.0);
}

// Moves the origin to where the host has attached an affector. Returns whether the particle is within `range`.
fn attach_origin(p: ptr<function, Particle>, index: u32, range: f32) -> bool {
    let place = populations[current_population].attachments[index] - vec4f(current_frame.origin, 0.0);
    origin.translation = place.xyz;
    let reach = no_fma(range * effect_scale());
    origin.nearness = no_fma(reach - magnitude(no_fma3(p.position - place.xyz))) / reach;
    return place.w != 0.0 && origin.nearness >= 0.0;
}

// Moves the origin to a carrier. Returns whether the carrier comes from one of the `emitters` and is not `p` itself.
fn carry_origin(p: ptr<function, Particle>, carrier: NeighbourEntry, emitters: vec2u) -> bool {
    origin.translation = carrier.position;
    origin.mass = carrier.mass;
    return is_set(emitters, carrier.emitter) && carrier.key != p.key;
}

// A point of the instance, in the space that particles move in.
fn instance_point(point: vec3f) -> vec3f {
    let scaled = select(no_fma3(point * current_frame.scale), point, SPACE == SPACE_WORLD_UNSCALED);
    return select(no_fma3(origin.translation + rotate_exactly(origin.rotation, scaled)), point, SPACE == SPACE_LOCAL);
}

// A direction of the instance, in the space that particles move in.
fn instance_direction(direction: vec3f) -> vec3f {
    return select(rotate_exactly(origin.rotation, direction), direction, SPACE == SPACE_LOCAL);
}

// The functions below convert what an effect's author has written to and from the space that particles move in. In
// `World` space the author's numbers are the instance's. In the other spaces they need no turning or scaling.

// The length of one of the effect's units.
fn effect_scale() -> f32 {
    return select(1.0, current_frame.mean_scale, SPACE == SPACE_WORLD);
}

fn inverse_effect_scale() -> f32 {
    return select(1.0, current_frame.inverse_scale, SPACE == SPACE_WORLD);
}

fn effect_vector(v: vec3f) -> vec3f {
    return select(v, rotate(origin.rotation, v * current_frame.scale), SPACE == SPACE_WORLD);
}

// An axis of rotation, mirrored with the instance but not yet turned with it.
fn mirrored_effect_axis(axis: vec3f) -> vec3f {
    return select(axis, mirrored_axis(current_frame, axis), SPACE == SPACE_WORLD);
}

fn in_effect_axes(v: vec3f) -> vec3f {
    var pose = current_frame;
    pose.rotation = origin.rotation;
    return select(v, vector_to_local(pose, v), SPACE == SPACE_WORLD);
}

// The point that the effect's coordinates are measured from.
fn effect_zero() -> vec3f {
    return select(select(current_frame.world_zero, origin.translation, SPACE == SPACE_WORLD), vec3f(0.0), SPACE == SPACE_LOCAL);
}

fn in_effect_space(position: vec3f) -> vec3f {
    return in_effect_axes(no_fma3(position - effect_zero()));
}
