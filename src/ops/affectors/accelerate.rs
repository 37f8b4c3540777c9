//! A constant acceleration.
//! Twin: `shaders/ops/affectors/accelerate.wgsl`.

use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, acceleration: Vec3, strength: &Value) -> Lowered {
    let strength = ops.scalar(strength);
    ops.each_step(op!(accelerate(acceleration, strength)).writes(VELOCITY))
}

pub(super) fn accelerate(p: &mut Particle, cx: &Context, acceleration: Vec3, strength: f32) {
    p.velocity += cx.globals.effect_vector(acceleration) * (strength * cx.dt);
}
