//! How a newborn's mesh is turned.
//! Twin: `shaders/ops/birth/orientation.wgsl`.

use crate::effect::Orientation;
use crate::ops::prelude::*;

pub(in crate::ops) fn lower(ops: &mut Builder, orientation: &Orientation) {
    let op = match *orientation {
        Orientation::Angles(ref angles) => {
            let angles = ops.angles(angles);
            op!(orient_by(angles))
        }
        Orientation::Between(start, end) => {
            let [start, end] =
                [start, if start.dot(end) < 0.0 { -end } else { end }].map(Vec4::from);
            let draw = ops.draws(1);
            op!(orient_between(start, end, draw))
        }
        Orientation::Random => {
            let draw = ops.draws(4);
            op!(orient_randomly(draw))
        }
    };
    ops.at_birth(op.writes(ORIENTATION));
}

fn orient_by(p: &mut Particle, _: &Context, angles: Vec3) {
    p.orientation = from_euler(angles);
}

fn orient_between(p: &mut Particle, cx: &Context, start: Vec4, end: Vec4, draw: u32) {
    p.orientation = normalise_quat(start + (end - start) * random(cx.step_key, draw));
}

fn orient_randomly(p: &mut Particle, cx: &Context, draw: u32) {
    p.orientation = normalise_quat(random4(cx.step_key, draw) * 2.0 - 1.0);
}
