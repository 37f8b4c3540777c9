//! Adds a rate to a particle's size.
//! Twin: `shaders/ops/affectors/grow.wgsl`.

use crate::effect::{Shrink, Size};
use crate::ops::prelude::*;

pub(super) fn lower(
    ops: &mut Builder,
    rate: &Size,
    strength: &Value,
    birth_factor: &Value,
    shrink: Shrink,
) -> Lowered {
    let replay = if is_linear(ops, rate, strength, birth_factor, shrink) {
        Replay::Linear
    } else {
        Replay::Never
    };
    let factor = ops.scalar(birth_factor);
    ops.at_birth(op!(resize(factor)).reads(SIZE).writes(SIZE).replay(Replay::Exact));
    let (rate, strength, to_zero) =
        (ops.size(rate), ops.scalar(strength), shrink == Shrink::ToZero);
    ops.each_step(op!(grow(rate, strength, to_zero)).writes(SIZE).replay(replay))
}

fn is_linear(
    ops: &Builder,
    rate: &Size,
    strength: &Value,
    birth_factor: &Value,
    shrink: Shrink,
) -> bool {
    let ([Value::Fixed(a), Value::Fixed(b), Value::Fixed(c)], Value::Fixed(k)) =
        (rate.values(), strength)
    else {
        return false;
    };
    let births = ops.template.sizes.iter().flat_map(|size| size.values());
    let (least, factor) =
        (births.map(|size| size.bounds().0).fold(f32::MAX, f32::min), birth_factor.bounds().0);
    // The value at which a shrinking size stops short of zero depends on the lengths of the steps.
    let loss = -(a * k).min(b * k).min(c * k).min(0.0) * ops.template.longest_life;
    least >= 0.0 && factor >= 0.0 && (shrink == Shrink::ToZero || loss <= 0.999 * least * factor)
}

fn resize(p: &mut Particle, _: &Context, factor: f32) {
    p.size *= factor;
}

#[inline(always)]
fn grow(p: &mut Particle, cx: &Context, rate: Vec3, strength: f32, to_zero: bool) {
    let size = p.size + rate * (strength * cx.dt);
    p.size = Vec3::select(size.cmpgt(Vec3::ZERO), size, if to_zero { Vec3::ZERO } else { p.size });
}
