//! Spins a particle at a speed.
//! Twin: `shaders/ops/affectors/rotate.wgsl`.

use crate::ops::Scalar;
use crate::ops::birth::appearance::lower_spin;
use crate::ops::prelude::*;

pub(super) fn lower(
    ops: &mut Builder,
    speed: &Value,
    own_speed: bool,
    angle: Option<&Value>,
) -> Lowered {
    let speed = ops.angle(speed);
    if let Some(angle) = angle {
        let angle = ops.angle(angle);
        lower_spin(ops, angle);
    }
    if own_speed {
        store_speed_at_birth(ops, speed);
        return ops.each_step(
            op!(spin_at_own_speed()).reads(SPIN_SPEED).writes(SPIN).replay(Replay::Linear),
        );
    }
    let replay = if speed.is_fixed() { Replay::Linear } else { Replay::Never };
    ops.each_step(op!(spin_at(speed)).writes(SPIN).replay(replay))
}

pub(super) fn store_speed_at_birth(ops: &mut Builder, speed: Scalar) {
    ops.at_birth(op!(start_spin_speed(speed)).writes(SPIN_SPEED).replay(Replay::Exact));
}

fn start_spin_speed(p: &mut Particle, _: &Context, speed: f32) {
    p.spin_speed = speed;
}

fn spin_at(p: &mut Particle, cx: &Context, speed: f32) {
    p.spin += speed * cx.dt;
}

fn spin_at_own_speed(p: &mut Particle, cx: &Context) {
    spin_at(p, cx, p.spin_speed);
}
