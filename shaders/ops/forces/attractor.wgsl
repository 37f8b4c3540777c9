// Pulls particles to the field's centre, by a power of their distance.
// Twin: src/ops/forces/attractor.rs.

import package::abi::FieldState;
import package::ops::fields::{Change, FieldSample, push_by};
import package::ops::value::EvalContext;

// The numbers are the acceleration, the exponent and the radius.
fn attractor(field: FieldState, at: FieldSample, cx: EvalContext) -> Change {
    let square = max(dot(at.position, at.position) + field.numbers.z * field.numbers.z, 1e-8);
    let pull = -at.position * exp2(min(log2(square) * -0.5 * (1.0 + field.numbers.y), 40.0));
    return push_by(pull * field.numbers.x * at.dt);
}
