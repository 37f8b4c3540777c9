// Adds a rate to a particle's size.
// Twin: src/ops/affectors/grow.rs.

import package::abi::Particle;
import package::generated::REPLAYS;
import package::math::exact::{mad3, no_fma, no_fma3};
import package::ops::value::EvalContext;

fn resize(p: ptr<function, Particle>, cx: EvalContext, factor: f32) {
    p.size = no_fma3(p.size * factor);
}

// A size that is replayed can reach zero only if the host has lengthened the life. Small steps would then have
// stopped just short of zero, and not at the size of the birth.
fn grow(p: ptr<function, Particle>, cx: EvalContext, rate: vec3f, strength: f32, to_zero: bool) {
    let size = mad3(rate, no_fma(strength * cx.dt), p.size);
    p.size = select(select(p.size, vec3f(0.0), to_zero || REPLAYS), size, size > vec3f(0.0));
}
