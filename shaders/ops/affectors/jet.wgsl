// For scripts: accelerates a particle in proportion to its velocity.
// Twin: src/ops/affectors/jet.rs.

import package::abi::Particle;
import package::math::exact::{mad3, no_fma};
import package::ops::value::EvalContext;

fn jet(p: ptr<function, Particle>, cx: EvalContext, acceleration: f32, from_rest: bool) {
    let along = select(p.velocity, p.heading, from_rest && all(p.velocity == vec3f(0.0)));
    p.velocity = mad3(along, no_fma(acceleration * cx.dt), p.velocity);
}
