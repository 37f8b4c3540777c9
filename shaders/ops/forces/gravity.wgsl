// A constant acceleration.
// Twin: src/ops/forces/gravity.rs.

import package::abi::FieldState;
import package::ops::fields::{Change, FieldSample, push_by};
import package::ops::value::EvalContext;

fn gravity(field: FieldState, at: FieldSample, cx: EvalContext) -> Change {
    return push_by(field.vector * at.dt);
}
