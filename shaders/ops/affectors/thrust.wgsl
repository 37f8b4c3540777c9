// Speeds a particle up along its direction, or brakes it.
// Twin: src/ops/affectors/thrust.rs.

import package::abi::Particle;
import package::math::exact::{magnitude, no_fma};
import package::math::vector::normalise;
import package::ops::origin::effect_scale;
import package::ops::value::EvalContext;

fn thrust(p: ptr<function, Particle>, cx: EvalContext, acceleration: f32, stop_at_flip: bool) {
    let change = no_fma(no_fma(acceleration * effect_scale()) * cx.dt);
    if !stop_at_flip || magnitude(p.velocity) >= -change {
        p.velocity += normalise(p.velocity) * change;
    }
}
