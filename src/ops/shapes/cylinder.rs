//! For scripts: Ogre's cylinder and ring, which lie along Z and fill the cube from -1 to 1.
//! Twin: `shaders/ops/shapes/cylinder.wgsl`.

use super::set_sample;
use crate::ops::prelude::*;
use glam::{Vec2, Vec3Swizzles};

use crate::ops::Op;

pub(super) fn lower(draw: u32) -> Op {
    op!(sample_cylinder(draw))
}

pub(super) fn lower_tube(draw: u32, inner: Vec2) -> Op {
    let inner = inner.extend(0.0);
    op!(sample_tube(draw, inner))
}

fn sample_cylinder(p: &mut Particle, cx: &Context, draw: u32) {
    let u = random3(cx.step_key, draw);
    let outwards = circle_point(u.x);
    set_sample(p, (outwards * u.y.sqrt()).extend(u.z * 2.0 - 1.0), outwards.extend(0.0));
}

fn sample_tube(p: &mut Particle, cx: &Context, draw: u32, inner: Vec3) {
    let u = random3(cx.step_key, draw);
    let outwards = circle_point(random(cx.step_key, draw + 3));
    let radii = (inner + (1.0 - inner) * u).xy();
    set_sample(p, (outwards * radii).extend(u.z * 2.0 - 1.0), outwards.extend(0.0));
}
