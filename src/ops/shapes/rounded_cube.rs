//! For scripts: Particle Universe's sphere surface, which normalises a point of a cube.
//! Twin: `shaders/ops/shapes/rounded_cube.wgsl`.

use super::set_sample;
use crate::ops::Op;
use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, draw: u32, radius: &Value) -> Op {
    let radius = ops.scalar(radius);
    op!(sample_rounded_cube(draw, radius))
}

fn sample_rounded_cube(p: &mut Particle, cx: &Context, draw: u32, radius: f32) {
    let outwards = normalise(cube_point(cx.step_key, draw));
    set_sample(p, outwards * radius, outwards);
}
