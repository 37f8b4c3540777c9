// A constant acceleration.
// Twin: src/ops/affectors/accelerate.rs.

import package::abi::Particle;
import package::math::exact::{mad3, no_fma};
import package::ops::origin::effect_vector;
import package::ops::value::EvalContext;

fn accelerate(p: ptr<function, Particle>, cx: EvalContext, acceleration: vec3f, strength: f32) {
    p.velocity = mad3(effect_vector(acceleration), no_fma(strength * cx.dt), p.velocity);
}
