//! What a trigger can do to a particle, beside applying an affector. Twin: `shaders/ops/actions.wgsl`.

use super::prelude::*;
use crate::effect::Action;

/// Actions that do nothing to the particle add no op.
pub(crate) fn lower(ops: &mut Builder, action: &Action) -> Lowered {
    match action {
        Action::Expire => lower_flags(ops, flags::EXPIRING),
        Action::Freeze => lower_flags(ops, flags::FROZEN),
        Action::ScaleLife(factor) => {
            let factor = ops.scalar_aside(factor);
            ops.each_step(op!(scale_life(factor)).writes(LIFETIME | TIMER))
        }
        Action::ScaleSpeed(factor) => {
            let factor = ops.scalar_aside(factor);
            ops.each_step(op!(scale_speed(factor)).writes(VELOCITY))
        }
        _ => Ok(()),
    }
}

pub(crate) fn lower_flags(ops: &mut Builder, bits: u32) -> Lowered {
    ops.each_step(op!(set_flags(bits)).writes(FLAGS))
}

fn set_flags(p: &mut Particle, _: &Context, bits: u32) {
    p.flags |= bits;
}

fn scale_life(p: &mut Particle, cx: &Context, factor: f32) {
    p.set_life_left(cx.globals.order, p.life_left(cx.globals.order) * factor.max(0.0));
}

fn scale_speed(p: &mut Particle, _: &Context, factor: f32) {
    p.velocity *= factor;
}
