// Keeps a particle's speed within a limit.
// Twin: src/ops/affectors/limit_speed.rs.

import package::abi::Particle;
import package::math::vector::normalise;
import package::ops::step_order::stays_put;
import package::ops::value::EvalContext;

fn limit_speed(p: ptr<function, Particle>, cx: EvalContext, most: f32) {
    if length(p.velocity) > most && !stays_put(p) {
        p.velocity = normalise(p.velocity) * most;
    }
}
