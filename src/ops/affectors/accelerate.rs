//! An acceleration.
//! Twin: `shaders/ops/affectors/accelerate.wgsl`.

use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, acceleration: &Vector, strength: &Value) -> Lowered {
    let (acceleration, strength) = (ops.vector_aside(acceleration), ops.scalar(strength));
    ops.each_step(op!(accelerate(acceleration, strength)).writes(VELOCITY))
}

pub(super) fn accelerate(p: &mut Particle, cx: &Context, acceleration: Vec3, strength: f32) {
    p.velocity += cx.globals.effect_vector(acceleration) * (strength * cx.dt);
}
