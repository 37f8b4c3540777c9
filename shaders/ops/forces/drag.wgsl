// Slows particles exponentially.
// Twin: src/ops/forces/drag.rs.

import package::abi::FieldState;
import package::ops::fields::{Change, FieldSample, push_by};
import package::ops::value::EvalContext;

fn drag(field: FieldState, at: FieldSample, cx: EvalContext) -> Change {
    return push_by(at.velocity * (exp(min(-field.numbers.x * at.dt, 1.0)) - 1.0));
}
