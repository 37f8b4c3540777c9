//! A box, whose normal is that of the nearest face, and a rectangle, whose normal is up.
//! Twin: `shaders/ops/shapes/cuboid.wgsl`.

use super::set_sample;
use crate::effect::Vector;
use crate::ops::prelude::*;
use crate::ops::{Op, Scalars};

pub(super) fn lower_box(ops: &mut Builder, draw: u32, size: &Vector) -> Op {
    let size = ops.vector(size);
    op!(sample_box(draw, size))
}

/// `sides` are along X, Y and Z.
pub(super) fn lower_rectangle(ops: &mut Builder, draw: u32, sides: [&Value; 3]) -> Op {
    let size = Scalars::Triple(sides.map(|side| ops.scalar(side)));
    op!(sample_rectangle(draw, size))
}

fn sample_box(p: &mut Particle, cx: &Context, draw: u32, size: Vec3) {
    let point = cube_point(cx.step_key, draw);
    let depth = (1.0 - point.abs()) * size.abs();
    let nearest = depth.cmpeq(Vec3::splat(depth.min_element()));
    set_sample(p, point * size * 0.5, Vec3::select(nearest, (point * size).map(sign), Vec3::ZERO));
}

fn sample_rectangle(p: &mut Particle, cx: &Context, draw: u32, size: Vec3) {
    set_sample(p, cube_point(cx.step_key, draw) * size * 0.5, Vec3::Y);
}
