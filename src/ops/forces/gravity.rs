//! A constant acceleration.
//! Twin: `shaders/ops/forces/gravity.wgsl`.

use super::prelude::*;

pub(super) fn lower(acceleration: Vector) -> CompiledForce {
    force!(gravity, vector: acceleration, is_uniform: true)
}

fn gravity(field: &FieldState, at: &FieldSample, _: &Context) -> Change {
    Change::push_by(field.vector * at.dt)
}
