// What a trigger can do to a particle, beside applying an affector. Twin: src/ops/actions.rs.

import package::abi::Particle;
import package::math::exact::{no_fma, no_fma3};
import package::ops::step_order::{life_left, set_life_left};
import package::ops::value::EvalContext;

fn set_flags(p: ptr<function, Particle>, cx: EvalContext, bits: u32) {
    p.flags |= bits;
}

fn scale_life(p: ptr<function, Particle>, cx: EvalContext, factor: f32) {
    set_life_left(p, no_fma(life_left(p) * max(factor, 0.0)));
}

fn scale_speed(p: ptr<function, Particle>, cx: EvalContext, factor: f32) {
    p.velocity = no_fma3(p.velocity * factor);
}
