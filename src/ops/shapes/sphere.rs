//! A sphere, or its upper half.
//! Twin: `shaders/ops/shapes/sphere.wgsl`.

use super::set_sample;
use crate::ops::Op;
use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, draw: u32, radius: &Value, volume: bool, half: bool) -> Op {
    let radius = ops.scalar(radius);
    op!(sample_sphere(draw, radius, volume, half))
}

fn sample_sphere(p: &mut Particle, cx: &Context, draw: u32, radius: f32, volume: bool, half: bool) {
    let outwards = sphere_point(cx.step_key, draw);
    let point =
        outwards * radius * if volume { cube_root_draw(cx.step_key, draw + 2) } else { 1.0 };
    let upper = |v: Vec3| if half { v.with_y(v.y.abs()) } else { v };
    set_sample(p, upper(point), upper(outwards));
}
