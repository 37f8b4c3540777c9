// A constant acceleration with random gusts.
// Twin: src/ops/forces/wind.rs.

import package::abi::FieldState;
import package::math::random::cube_point;
import package::ops::fields::{Change, FieldSample, push_by};
import package::ops::value::EvalContext;

fn wind(field: FieldState, at: FieldSample, cx: EvalContext) -> Change {
    return push_by((field.vector + field.numbers.x * cube_point(cx.step_key, field.draw)) * at.dt);
}
