//! Speeds a particle up along its direction, or brakes it.
//! Twin: `shaders/ops/affectors/thrust.wgsl`.

use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, acceleration: &Value, stop_at_flip: bool) -> Lowered {
    let acceleration = ops.scalar(acceleration);
    ops.each_step(op!(thrust(acceleration, stop_at_flip)).writes(VELOCITY).chaotic(true))
}

fn thrust(p: &mut Particle, cx: &Context, acceleration: f32, stop_at_flip: bool) {
    let change = acceleration * cx.globals.effect_scale() * cx.dt;
    if !stop_at_flip || magnitude(p.velocity) >= -change {
        p.velocity += normalise(p.velocity) * change;
    }
}
