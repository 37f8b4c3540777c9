//! A circle about Y, on which each birth is a fixed angle on from the last.
//! Twin: `shaders/ops/shapes/dial.wgsl`.

use super::set_sample;
use crate::ops::Op;
use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, radius: &Value, start: f32, step: f32) -> Op {
    let radius = ops.scalar(radius);
    let [start, step] = [start, step].map(|degrees| (degrees / 360.0).rem_euclid(1.0));
    op!(sample_dial(radius, start, step))
}

fn sample_dial(p: &mut Particle, _: &Context, radius: f32, start: f32, step: f32) {
    let phase = ((step * 16_777_216.0) as u32).wrapping_mul(p.serial) & 0xff_ffff;
    let outwards = in_xz_plane(circle_point(phase as f32 / 16_777_216.0 + start));
    set_sample(p, outwards * radius, outwards);
}
