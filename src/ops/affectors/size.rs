//! Multiplies a particle's size, by a value or by the camera's distance.
//! Twin: `shaders/ops/affectors/size.wgsl`.

use crate::effect::{Falloff, Size};
use crate::ops::Op;
use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, factor: &Size) -> Lowered {
    add(ops, |ops, first| {
        let factor = ops.size(factor).per_particle();
        op!(scale_size(factor, first))
    })
}

pub(super) fn lower_recede(ops: &mut Builder, sides: [Option<Falloff>; 3]) -> Lowered {
    let falloffs = Vec3::from(sides.map(falloff_setting));
    add(ops, |_, first| op!(recede(falloffs, first)))
}

/// Returns the argument of [`InstanceFrame::falloff`](crate::abi::InstanceFrame::falloff). It is the distance, negated
/// if the factor rises, or 0 if there is no falloff.
pub(crate) fn falloff_setting(falloff: Option<Falloff>) -> f32 {
    falloff.map_or(0.0, |falloff| {
        falloff.distance.abs().max(1e-9) * if falloff.rises { -1.0 } else { 1.0 }
    })
}

/// `op` is told whether it is the first factor of the step's product.
fn add(ops: &mut Builder, op: impl FnOnce(&mut Builder, bool) -> Op) -> Lowered {
    ops.start_afresh(|ops| lower(ops, &1.0.into()))?;
    let first = !ops.step_writes(SIZE_FACTOR);
    let op = op(ops, first).reads(SIZE_FACTOR.only_if(!first));
    ops.at_birth_and_each_step(op.writes(SIZE_FACTOR).replay(Replay::Exact))
}

fn scale_size(p: &mut Particle, _: &Context, factor: Vec3, first: bool) {
    p.size_factor = if first { factor } else { p.size_factor * factor };
}

fn recede(p: &mut Particle, cx: &Context, falloffs: Vec3, first: bool) {
    scale_size(p, cx, falloffs.map(|setting| cx.globals.frame.falloff(setting)), first);
}
