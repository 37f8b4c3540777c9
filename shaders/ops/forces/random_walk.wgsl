// Brownian motion, in which each axis gains a variance of the squared amplitude in a second.
// Twin: src/ops/forces/random_walk.rs.

import package::abi::FieldState;
import package::abi::current::current_frame;
import package::math::random::cube_point;
import package::ops::fields::{Change, FieldSample, shift_by};
import package::ops::value::EvalContext;

// The velocity is that of a whole step even in a newborn's first moment, where it would have no bound.
fn random_walk(field: FieldState, at: FieldSample, cx: EvalContext) -> Change {
    let velocity = cube_point(cx.step_key, field.draw) * sqrt(3.0 / current_frame.length);
    return shift_by(velocity * field.numbers.x * at.dt);
}
