//! A sphere, its upper half, or its centre.
//! Twin: `shaders/ops/shapes/sphere.wgsl`.

use super::set_sample;
use crate::ops::Op;
use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, draw: u32, radius: &Value, volume: bool, half: bool) -> Op {
    let (radius, is_point) = (ops.scalar(radius), false);
    op!(sample_sphere(draw, radius, volume, half, is_point))
}

/// Points and spheres are the commonest shapes, so they share a function, and their templates can share a kernel.
pub(super) fn lower_point(ops: &mut Builder, draw: u32) -> Op {
    let (radius, volume, half, is_point) = (ops.scalar(&0.0.into()), false, false, true);
    op!(sample_sphere(draw, radius, volume, half, is_point))
}

fn sample_sphere(
    p: &mut Particle,
    cx: &Context,
    draw: u32,
    radius: f32,
    volume: bool,
    half: bool,
    is_point: bool,
) {
    if is_point {
        return set_sample(p, Vec3::ZERO, Vec3::Y);
    }
    let outwards = sphere_point(cx.step_key, draw);
    let point =
        outwards * radius * if volume { cube_root_draw(cx.step_key, draw + 2) } else { 1.0 };
    let upper = |v: Vec3| if half { v.with_y(v.y.abs()) } else { v };
    set_sample(p, upper(point), upper(outwards));
}
