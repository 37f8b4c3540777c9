// Shakes each particle about its path, easing from one random point of a ball to the next.
// Twin: src/ops/forces/shake.rs.

import package::abi::FieldState;
import package::math::exact::no_fma;
import package::math::random::{ball_point, child_key, random};
import package::ops::fields::{Change, FieldSample};
import package::ops::value::EvalContext;

// The numbers are the amplitude and the frequency, and the vector's `x` is how many points have gone by.
fn shake(field: FieldState, at: FieldSample, cx: EvalContext) -> Change {
    let key = child_key(cx.particle_key, field.draw);
    let along = min(no_fma(abs(field.vector.x) + random(cx.particle_key, field.draw + 1u)), 1e9);
    let knot = u32(along);
    let last = ball_point(child_key(key, knot), 0u);
    let next = ball_point(child_key(key, knot + 1u), 0u);
    let point = last + (next - last) * smoothstep(0.0, 1.0, along - f32(knot));
    // A newborn starts at the centre.
    let eased = point * saturate(cx.age * max(abs(field.numbers.y), 1.0));
    return Change(vec3f(0.0), vec3f(0.0), eased * field.numbers.x * at.strength);
}
