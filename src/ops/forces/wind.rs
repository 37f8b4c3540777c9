//! A constant acceleration with random gusts.
//! Twin: `shaders/ops/forces/wind.wgsl`.

use super::prelude::*;

pub(super) fn lower(acceleration: Vector, gust: Value) -> CompiledForce {
    force!(wind, vector: acceleration, numbers: numbers([gust]), is_uniform: true)
}

fn wind(field: &FieldState, at: &FieldSample, cx: &Context) -> Change {
    Change::push_by((field.vector + field.numbers.x * cube_point(cx.step_key, field.draw)) * at.dt)
}
