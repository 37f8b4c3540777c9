//! Turns a particle's orientation about an axis.
//! Twin: `shaders/ops/affectors/tumble.wgsl`.

use crate::effect::Orientation;
use crate::ops::birth::orientation;
use crate::ops::prelude::*;

pub(super) fn lower(
    ops: &mut Builder,
    axis: Option<&Vector>,
    speed: &Value,
    own_speed: bool,
) -> Lowered {
    let (random_axis, axis, speed) =
        (axis.is_none(), ops.unit_vector(axis.unwrap_or(&Vector::default())), ops.angle(speed));
    if random_axis {
        orientation::lower(ops, &Orientation::Random);
    }
    let draw = ops.draws(3);
    ops.at_birth(op!(start_tumble(axis, random_axis, speed, draw)).writes(TUMBLE));
    ops.each_step(op!(tumble(speed, own_speed)).reads(TUMBLE).writes(ORIENTATION))
}

fn start_tumble(
    p: &mut Particle,
    cx: &Context,
    axis: Vec3,
    random_axis: bool,
    speed: f32,
    draw: u32,
) {
    p.tumble = normalise(if random_axis { random3(cx.step_key, draw) } else { axis }).extend(speed);
}

fn tumble(p: &mut Particle, cx: &Context, speed: f32, own_speed: bool) {
    let turn =
        axis_angle(p.tumble.truncate(), turns(if own_speed { p.tumble.w } else { speed } * cx.dt));
    p.orientation = normalise_quat((turn * p.orientation).into());
}
