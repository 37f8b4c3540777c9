//! The points that the host supplies for an instance.
//! Twin: `shaders/ops/shapes/supplied.wgsl`.

use super::set_sample;
use crate::ops::Op;
use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, draw: u32) -> Op {
    ops.needs.supplied_points = true;
    op!(sample_supplied(draw))
}

fn sample_supplied(p: &mut Particle, cx: &Context, draw: u32) {
    let points = cx.globals.inputs.points;
    match (child_key(cx.step_key, draw) as usize).checked_rem(points.len()) {
        Some(index) => set_sample(p, points[index].position, points[index].normal),
        None => set_sample(p, Vec3::ZERO, Vec3::Y),
    }
}
