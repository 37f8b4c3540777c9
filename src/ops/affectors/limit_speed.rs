//! Keeps a particle's speed within a limit.
//! Twin: `shaders/ops/affectors/limit_speed.wgsl`.

use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, most: &Value) -> Lowered {
    let most = ops.scalar_aside(most).per_particle();
    ops.each_step(op!(limit_speed(most)).writes(VELOCITY))
}

fn limit_speed(p: &mut Particle, cx: &Context, limit: f32) {
    let most = limit * cx.globals.effect_scale();
    if p.velocity.length() > most && !p.stays_put(cx.globals.order) {
        p.velocity = normalise(p.velocity) * most;
    }
}
