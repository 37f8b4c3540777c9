//! Adds a value to the spin that is drawn.
//! Twin: `shaders/ops/affectors/spin.wgsl`.

use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, angle: &Value) -> Lowered {
    ops.start_afresh(|ops| lower(ops, &0.0.into()))?;
    let (angle, first) = (ops.angle(angle).per_particle(), !ops.step_writes(SPIN_OFFSET));
    let op = op!(offset_spin(angle, first)).reads(SPIN_OFFSET.only_if(!first));
    ops.at_birth_and_each_step(op.writes(SPIN_OFFSET).replay(Replay::Exact))
}

fn offset_spin(p: &mut Particle, _: &Context, angle: f32, first: bool) {
    p.spin_offset = if first { angle } else { p.spin_offset + angle };
}
