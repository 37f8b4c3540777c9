//! For scripts: Ogre's deflector plane.
//! Twin: `shaders/ops/affectors/deflect.wgsl`.

use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, point: Vec3, normal: Vec3, bounce: f32) -> Lowered {
    let normal = ops.direction(normal);
    let offset = normal.dot(point);
    ops.each_step(op!(deflect(normal, offset, bounce)).writes(POSITION | VELOCITY).chaotic(true))
}

fn deflect(p: &mut Particle, cx: &Context, normal: Vec3, offset: f32, bounce: f32) {
    let height = dot3(normal, cx.globals.in_effect_space(p.position)) - offset;
    let travel = p.velocity * cx.dt;
    let approach = dot3(normal, cx.globals.in_effect_axes(travel));
    if height > 0.0 && height <= -approach {
        let reached = height / -approach;
        p.position += travel * (reached - bounce * (1.0 - reached));
        p.velocity = bounce
            * cx.globals.effect_vector(cx.globals.in_effect_axes(p.velocity).reflect(normal));
    }
}
