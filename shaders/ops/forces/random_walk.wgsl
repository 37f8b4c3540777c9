// Brownian motion, in which each axis gains a variance of the squared amplitude in a second.
// Twin: src/ops/forces/random_walk.rs.

import package::abi::FieldState;
import package::abi::current::current_frame;
import package::math::random::cube_point;
import package::ops::fields::{Change, FieldSample, shift_by};
import package::ops::value::EvalContext;

// The velocity is worked out for a whole step even for a newborn. Over a very short time it would be unbounded.
fn random_walk(field: FieldState, at: FieldSample, cx: EvalContext) -> Change {
    let velocity = cube_point(cx.step_key, field.draw) * sqrt(3.0 / current_frame.length);
    return shift_by(velocity * field.numbers.x * at.dt);
}
