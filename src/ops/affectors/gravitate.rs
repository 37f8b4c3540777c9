//! Pulls particles to a point of the instance, by their mass over their distance.
//! Twin: `shaders/ops/affectors/gravitate.wgsl`.

use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, position: &Vector, gravity: &Value) -> Lowered {
    let (position, gravity) = (ops.vector_aside(position), ops.scalar(gravity));
    ops.each_step(op!(gravitate(position, gravity)).reads(MASS).writes(VELOCITY).chaotic(true))
}

fn gravitate(p: &mut Particle, cx: &Context, centre: Vec3, pull: f32) {
    let towards = cx.globals.instance_point(centre) - p.position;
    let square = towards.length_squared();
    if square > 1e-12 {
        p.velocity += towards
            * (pull * cx.globals.effect_scale().powi(2) * cx.globals.origin.mass * p.mass * cx.dt
                / square);
    }
}
