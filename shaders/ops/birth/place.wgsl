// Takes a shape's sample from the emitter's space to the instance's.
// Twin: src/ops/birth/place.rs.

import package::abi::Particle;
import package::math::exact::{mad3, no_fma3};
import package::math::vector::normalise;
import package::ops::value::EvalContext;

// Stores a shape's sample. Until the launch, the velocity holds the normal, which may have any length.
fn set_sample(p: ptr<function, Particle>, point: vec3f, normal: vec3f) {
    p.position = point;
    p.velocity = normal;
}

// `x`, `y` and `z` are the emitter's axes. `handedness` is −1 if they mirror, and otherwise 1.
fn place_sample(
    p: ptr<function, Particle>, cx: EvalContext, centre: vec3f, x: vec3f, y: vec3f, z: vec3f, handedness: f32,
) {
    p.position = no_fma3(centre + mad3(z, p.position.z, mad3(y, p.position.y, no_fma3(x * p.position.x))));
    p.rest_position = p.position;
    p.velocity = normalise(mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * p.velocity) * handedness;
    p.birth_normal = p.velocity;
}

// `along` is the unit direction of the emitter's line.
fn project_rest_position(p: ptr<function, Particle>, cx: EvalContext, centre: vec3f, along: vec3f) {
    p.rest_position = centre + along * dot(p.position - centre, along);
}
