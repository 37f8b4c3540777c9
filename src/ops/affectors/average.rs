//! For scripts: averages the velocity with another in each step, however long that is.
//! Twin: `shaders/ops/affectors/average.wgsl`.

use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, velocity: &Vector) -> Lowered {
    let velocity = ops.vector_aside(velocity);
    ops.each_step(op!(average(velocity)).writes(VELOCITY))
}

fn average(p: &mut Particle, cx: &Context, velocity: Vec3) {
    p.velocity = (p.velocity + cx.globals.effect_vector(velocity)) * 0.5;
}
