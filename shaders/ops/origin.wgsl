// The place that an op acts from. Twin: src/ops/context.rs.

import package::abi::{NeighbourEntry, Particle, SPACE_LOCAL, SPACE_WORLD};
import package::abi::bindings::{populations, this_round};
import package::abi::current::{current_frame, current_population};
import package::abi::frame::pose_within;
import package::abi::pages::is_set;
import package::generated::SPACE;
import package::math::exact::{magnitude, no_fma, no_fma3};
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

// Puts the origin where the current population is as this step ends.
fn reset_origin() {
    let pose = pose_within(current_frame, this_round.index, current_frame.length);
    origin = Origin(pose.translation, pose.rotation, 1.0, 1.0);
}

// Moves the origin to where the host has attached an affector. Returns whether the particle is within `range`.
fn attach_origin(p: ptr<function, Particle>, index: u32, range: f32) -> bool {
    let place = populations[current_population].attachments[index];
    origin.translation = place.xyz;
    origin.nearness = no_fma(range - magnitude(no_fma3(p.position - place.xyz))) / range;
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
    let scaled = select(point, point * current_frame.scale, SPACE == SPACE_WORLD);
    return select(origin.translation + rotate(origin.rotation, scaled), point, SPACE == SPACE_LOCAL);
}

// A direction of the instance, in the space that particles move in.
fn instance_direction(direction: vec3f) -> vec3f {
    return select(rotate(origin.rotation, direction), direction, SPACE == SPACE_LOCAL);
}
