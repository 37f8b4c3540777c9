//! A cone with its tip at the origin, which opens along Y.
//! Twin: `shaders/ops/shapes/cone.wgsl`.

use super::set_sample;
use crate::ops::Op;
use crate::ops::prelude::*;

pub(super) fn lower(
    ops: &mut Builder,
    draw: u32,
    radius: &Value,
    height: &Value,
    volume: bool,
) -> Op {
    let (radius, height) = (ops.scalar(radius), ops.scalar(height));
    op!(sample_cone(draw, radius, height, volume))
}

fn sample_cone(p: &mut Particle, cx: &Context, draw: u32, radius: f32, height: f32, volume: bool) {
    let outwards = in_xz_plane(circle_point(random(cx.step_key, draw)));
    let root = random(cx.step_key, draw + 1).sqrt();
    let (along, across) =
        if volume { (cube_root_draw(cx.step_key, draw + 2), root) } else { (root, 1.0) };
    let opening = if height < 0.0 { -1.0 } else { 1.0 };
    let point = (outwards * radius * across + Vec3::Y * height) * along;
    set_sample(p, point, outwards * height.abs() - Vec3::Y * radius * opening);
}
