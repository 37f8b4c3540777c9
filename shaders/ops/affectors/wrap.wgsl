// Keeps particles in a box about the camera, for weather.
// Twin: src/ops/affectors/wrap.rs.

import package::abi::Particle;
import package::abi::bindings::instances;
import package::abi::current::current_instance;
import package::math::exact::no_fma3;
import package::ops::value::EvalContext;

// `inverse` is 0 along an axis that does not wrap.
fn wrap(p: ptr<function, Particle>, cx: EvalContext, size: vec3f, inverse: vec3f, offset: vec3f) {
    let away = no_fma3(p.position - no_fma3(instances[current_instance].camera + offset));
    let shift = no_fma3(round(no_fma3(away * inverse)) * size);
    p.position -= shift;
    p.birth_position -= shift;
}
