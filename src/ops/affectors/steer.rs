//! Turns the velocity about an axis.
//! Twin: `shaders/ops/affectors/steer.wgsl`.

use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, axis: &Vector, speed: &Value, random_sign: bool) -> Lowered {
    let (axis, speed, draw) =
        (ops.unit_vector(axis).per_particle(), ops.angle(speed), ops.draws(1));
    ops.each_step(op!(steer(axis, speed, random_sign, draw)).writes(VELOCITY))
}

fn steer(p: &mut Particle, cx: &Context, axis: Vec3, speed: f32, random_sign: bool, draw: u32) {
    let sign = if random_sign && random(cx.particle_key, draw) < 0.5 { -1.0 } else { 1.0 };
    let axis = if cx.globals.space == crate::effect::Space::World {
        cx.globals.instance_direction(cx.globals.mirrored_effect_axis(axis))
    } else {
        axis
    };
    p.velocity += rotation_delta(axis_angle(axis, turns(speed * cx.dt) * sign), p.velocity);
}
