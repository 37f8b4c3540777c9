// For scripts: averages the velocity with another in each step, however long that is.
// Twin: src/ops/affectors/average.rs.

import package::abi::Particle;
import package::math::exact::no_fma3;
import package::ops::origin::effect_vector;
import package::ops::value::EvalContext;

fn average(p: ptr<function, Particle>, cx: EvalContext, velocity: vec3f) {
    p.velocity = no_fma3((p.velocity + effect_vector(velocity)) * 0.5);
}
