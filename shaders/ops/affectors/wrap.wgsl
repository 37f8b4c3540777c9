// Keeps particles in a box about the camera, for weather.
// Twin: src/ops/affectors/wrap.rs.

import package::abi::Particle;
import package::abi::bindings::instances;
import package::abi::current::current_instance;
import package::math::exact::{mad3, no_fma3, reciprocal};
import package::ops::origin::{effect_scale, inverse_effect_scale};
import package::ops::value::EvalContext;

// An axis whose extent is 0 does not wrap.
fn wrap(p: ptr<function, Particle>, cx: EvalContext, extents: vec3f, offset: vec3f) {
    let size = abs(extents);
    let least = max(size, vec3f(1e-9));
    let inverse = select(vec3f(0.0), vec3f(reciprocal(least.x), reciprocal(least.y), reciprocal(least.z)), size > vec3f(1e-9));
    let centre = mad3(offset, effect_scale(), instances[current_instance].camera);
    let away = no_fma3(no_fma3(p.position - centre) * inverse_effect_scale());
    let shift = no_fma3(no_fma3(round(no_fma3(away * inverse)) * size) * effect_scale());
    p.position -= shift;
    p.rest_position -= shift;
}
