//! Carries particles about an axis through the field's centre.
//! Twin: `shaders/ops/forces/rotation.wgsl`.

use super::prelude::*;

pub(super) fn lower(axis: Vector, speed: Value) -> CompiledForce {
    force!(rotation, vector: axis, numbers: numbers([speed.scaled(1f32.to_radians())]), writes: POSITION | DRIFT)
}

fn rotation(field: &FieldState, at: &FieldSample, _: &Context) -> Change {
    Change::shift_by(rotation_delta(
        axis_angle(normalise(field.vector), turns(field.numbers.x * at.dt)),
        at.position,
    ))
}
