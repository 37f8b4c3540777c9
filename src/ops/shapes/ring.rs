//! A ring about Y, filled evenly by area.
//! Twin: `shaders/ops/shapes/ring.wgsl`.

use super::set_sample;
use crate::ops::Op;
use crate::ops::prelude::*;

pub(super) fn lower(
    ops: &mut Builder,
    draw: u32,
    radius: &Value,
    inner_radius: &Value,
    thickness: &Value,
) -> Op {
    let [radius, thickness, inner_radius] =
        [radius, thickness, inner_radius].map(|value| ops.scalar(value));
    op!(sample_ring(draw, radius, inner_radius, thickness))
}

fn sample_ring(p: &mut Particle, cx: &Context, draw: u32, outer: f32, inner: f32, thickness: f32) {
    let u = random3(cx.step_key, draw);
    let radius = (inner * inner * (1.0 - u.y) + outer * outer * u.y).sqrt();
    let outwards = in_xz_plane(circle_point(u.x));
    set_sample(p, outwards * radius + Vec3::Y * (u.z - 0.5) * thickness, outwards);
}
