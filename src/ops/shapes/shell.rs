//! For scripts: Ogre's hollow ellipsoid, which is denser at its poles.
//! Twin: `shaders/ops/shapes/shell.wgsl`.

use super::set_sample;
use crate::ops::Op;
use crate::ops::prelude::*;

pub(super) fn lower(draw: u32, inner: Vec3) -> Op {
    op!(sample_shell(draw, inner))
}

fn sample_shell(p: &mut Particle, cx: &Context, draw: u32, inner: Vec3) {
    let latitude = circle_point(random(cx.step_key, draw + 3) * 0.5);
    let outwards = (circle_point(random(cx.step_key, draw + 4)) * latitude.y).extend(latitude.x);
    set_sample(p, outwards * (inner + (1.0 - inner) * random3(cx.step_key, draw)), outwards);
}
