// The names that expressions and custom code can read. Twin: src/ops/inputs.rs, whose table says which call gives each.
//
// The `authored_` functions convert to the space that the author's numbers are in. At birth that is the emitter's instance
// or parent, and the particle has not left it yet.

import package::abi::{InstanceFrame, Particle, LAST_PARAMETER, MAGNITUDE, SPACE_LOCAL, SPACE_WORLD};
import package::abi::bindings::instances;
import package::abi::current::{current_frame, current_instance};
import package::abi::frame::{point_to_local, vector_to_local};
import package::generated::{AT_BIRTH, SPACE};
import package::math::random::{child_key, random4};
import package::math::vector::rotate;
import package::ops::origin::{in_effect_axes, in_effect_space, instance_direction, instance_point};

// The transform that will take a newborn to the space that it moves in.
var<private> birth_pose: InstanceFrame;

// Converts a position of the particle's own.
fn authored_position(position: vec3f) -> vec3f {
    return select(in_effect_space(position), position, AT_BIRTH);
}

// Converts a vector of the particle's own.
fn authored_motion(v: vec3f) -> vec3f {
    return select(in_effect_axes(v), v, AT_BIRTH);
}

fn authored_birth_position(p: ptr<function, Particle>) -> vec3f {
    return select(in_effect_space(p.birth_position), p.position, AT_BIRTH);
}

fn keeps_instance_axes() -> bool {
    return AT_BIRTH || SPACE == SPACE_WORLD || SPACE == SPACE_LOCAL;
}

fn authored_instance_point(point: vec3f) -> vec3f {
    return select(in_effect_space(instance_point(point)), point, keeps_instance_axes());
}

fn authored_instance_vector(v: vec3f) -> vec3f {
    return select(instance_direction(v), v, keeps_instance_axes());
}

// Converts a point of simulation space.
fn authored_point(simulated: vec3f) -> vec3f {
    let point = select(simulated, point_to_local(current_frame, simulated), SPACE == SPACE_LOCAL);
    return select(in_effect_space(point), point_to_local(birth_pose, point), AT_BIRTH);
}

// Converts a vector of the world.
fn authored_vector(in_world: vec3f) -> vec3f {
    let v = select(in_world, vector_to_local(current_frame, in_world), SPACE == SPACE_LOCAL);
    return select(in_effect_axes(v), vector_to_local(birth_pose, v), AT_BIRTH);
}

fn authored_world_point(point: vec3f) -> vec3f {
    return authored_point(point - current_frame.origin);
}

fn authored_camera() -> vec3f {
    return authored_point(instances[current_instance].camera);
}

fn random_row(key: u32, draw: u32) -> vec4f {
    return random4(child_key(key, draw), 0u);
}

// Four of the instance's parameter numbers, from `first` on.
fn parameter_row(first: u32) -> vec4f {
    let numbers = &instances[current_instance].parameters;
    let at = min(first + vec4u(0u, 1u, 2u, 3u), vec4u(LAST_PARAMETER));
    return vec4f(numbers[at.x], numbers[at.y], numbers[at.z], numbers[at.w]);
}

// A transform has an origin, a quaternion and a scale.
fn transform_parameter(first: u32, in_world: bool) -> mat4x4f {
    let rotation = parameter_row(first + 3u);
    let scale = parameter_row(first + 7u);
    var x = rotate(rotation, vec3f(scale.x, 0.0, 0.0));
    var y = rotate(rotation, vec3f(0.0, scale.y, 0.0));
    var z = rotate(rotation, vec3f(0.0, 0.0, scale.z));
    var centre = parameter_row(first).xyz;
    if in_world {
        x = authored_vector(x);
        y = authored_vector(y);
        z = authored_vector(z);
        centre = authored_world_point(centre);
    }
    return mat4x4f(vec4f(x, 0.0), vec4f(y, 0.0), vec4f(z, 0.0), vec4f(centre, 1.0));
}

// Makes an expression's result safe for the simulation: NaN becomes 0, and the rest is clamped. A driver may assume
// that no float is NaN, so the test is on the bits.
fn usable_result(result: vec4f) -> vec4f {
    let is_nan = (bitcast<vec4u>(result) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
    return clamp(select(result, vec4f(0.0), is_nan), vec4f(-MAGNITUDE), vec4f(MAGNITUDE));
}
