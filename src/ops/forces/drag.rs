//! Slows particles exponentially.
//! Twin: `shaders/ops/forces/drag.wgsl`.

use super::prelude::*;

pub(super) fn lower(rate: Value) -> CompiledForce {
    force!(drag, numbers: numbers([rate]), is_uniform: true)
}

fn drag(field: &FieldState, at: &FieldSample, _: &Context) -> Change {
    Change::push_by(at.velocity * ((-field.numbers.x * at.dt).min(1.0).exp() - 1.0))
}
