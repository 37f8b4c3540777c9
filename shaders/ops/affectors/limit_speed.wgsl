// Keeps a particle's speed within a limit.
// Twin: src/ops/affectors/limit_speed.rs.

import package::abi::Particle;
import package::math::vector::normalise;
import package::ops::origin::effect_scale;
import package::ops::step_order::stays_put;
import package::ops::value::EvalContext;

fn limit_speed(p: ptr<function, Particle>, cx: EvalContext, limit: f32) {
    let most = limit * effect_scale();
    if length(p.velocity) > most && !stays_put(p) {
        p.velocity = normalise(p.velocity) * most;
    }
}
