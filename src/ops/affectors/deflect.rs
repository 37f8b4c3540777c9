//! For scripts: Ogre's deflector plane.
//! Twin: `shaders/ops/affectors/deflect.wgsl`.

use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, point: &Vector, normal: &Vector, bounce: &Value) -> Lowered {
    let (point, normal) = (ops.vector_aside(point), ops.unit_vector(normal));
    let bounce = ops.scalar_aside(bounce);
    ops.each_step(op!(deflect(point, normal, bounce)).writes(POSITION | VELOCITY).chaotic(true))
}

fn deflect(p: &mut Particle, cx: &Context, point: Vec3, normal: Vec3, bounce: f32) {
    let height = dot3(normal, cx.globals.in_effect_space(p.position)) - dot3(normal, point);
    let travel = p.velocity * cx.dt;
    let approach = dot3(normal, cx.globals.in_effect_axes(travel));
    if height > 0.0 && height <= -approach {
        let reached = height / -approach;
        p.position += travel * (reached - bounce * (1.0 - reached));
        p.velocity = bounce
            * cx.globals.effect_vector(cx.globals.in_effect_axes(p.velocity).reflect(normal));
    }
}
