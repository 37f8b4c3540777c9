//! Turns a particle's orientation about an axis.
//! Twin: `shaders/ops/affectors/tumble.wgsl`.

use crate::effect::Orientation;
use crate::ops::Scalar;
use crate::ops::birth::orientation;
use crate::ops::prelude::*;

pub(super) fn lower(
    ops: &mut Builder,
    axis: Option<&Vector>,
    speed: &Value,
    own_speed: bool,
) -> Lowered {
    let speed = store_turn_at_birth(ops, axis, speed, true);
    ops.each_step(op!(tumble(speed, own_speed)).reads(TUMBLE).writes(ORIENTATION))
}

/// Gives each newborn its axis and speed, and returns the compiled speed. With `orients`, a random axis comes with a random
/// orientation.
pub(super) fn store_turn_at_birth(
    ops: &mut Builder,
    axis: Option<&Vector>,
    speed: &Value,
    orients: bool,
) -> Scalar {
    let (random_axis, axis, speed) =
        (axis.is_none(), ops.unit_vector(axis.unwrap_or(&Vector::default())), ops.angle(speed));
    if random_axis && orients {
        orientation::lower(ops, &Orientation::Random);
    }
    let (draw, positive, at_birth) =
        (ops.draws(3), ops.template.model.positive_tumble_axes, speed.clone());
    ops.at_birth(op!(start_tumble(axis, random_axis, positive, at_birth, draw)).writes(TUMBLE));
    speed
}

fn start_tumble(
    p: &mut Particle,
    cx: &Context,
    axis: Vec3,
    random_axis: bool,
    positive: bool,
    speed: f32,
    draw: u32,
) {
    let drawn = if positive { random3(cx.step_key, draw) } else { sphere_point(cx.step_key, draw) };
    p.tumble = normalise(if random_axis { drawn } else { axis }).extend(speed);
}

fn tumble(p: &mut Particle, cx: &Context, speed: f32, own_speed: bool) {
    let turn =
        axis_angle(p.tumble.truncate(), turns(if own_speed { p.tumble.w } else { speed } * cx.dt));
    p.orientation = normalise_quat((turn * p.orientation).into());
}
