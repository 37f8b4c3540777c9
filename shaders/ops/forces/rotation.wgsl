// Carries particles about an axis through the field's centre.
// Twin: src/ops/forces/rotation.rs.

import package::abi::FieldState;
import package::math::exact::turns;
import package::math::vector::{axis_angle, normalise, rotation_delta};
import package::ops::fields::{Change, FieldSample, shift_by};
import package::ops::value::EvalContext;

fn rotation(field: FieldState, at: FieldSample, cx: EvalContext) -> Change {
    return shift_by(rotation_delta(axis_angle(normalise(field.vector), turns(field.numbers.x * at.dt)), at.position));
}
