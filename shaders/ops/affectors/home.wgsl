// Steers a particle so that it reaches a target at a given age.
// Twin: src/ops/affectors/home.rs.

import package::abi::{Particle, ARRIVED, SLACK};
import package::abi::bindings::pool;
import package::abi::current::current_frame;
import package::math::exact::no_fma;
import package::ops::origin::{effect_vector, effect_zero};
import package::ops::step_order::stays_put;
import package::ops::value::EvalContext;

// `ages` are those at which the particle starts, arrives and is let go. `bit` notes its arrival, and may be 0.
fn home(p: ptr<function, Particle>, cx: EvalContext, goal: vec3f, ages: vec3f, settles: bool, bit: u32) {
    let step = current_frame.length;
    if cx.age < ages.x || no_fma(cx.age - cx.dt) >= ages.z || stays_put(p) {
        return;
    }
    // A particle does not move in the step in which it dies, so it must arrive in the one before.
    let left = no_fma(min(ages.y, no_fma(p.lifetime - step)) - cx.age);
    let way = effect_zero() + effect_vector(goal) - p.position;
    let scaled = way / max(pool.config.velocity_scale, 1e-9);
    if left <= no_fma(step * SLACK) {
        // The move takes the particle to the target. A newborn moves for only a part of the step, and jumps the rest.
        p.velocity = scaled * current_frame.rate;
        p.position += way * (1.0 - cx.dt * current_frame.rate);
        p.flags |= select(0u, ARRIVED, (~p.arrivals & bit) != 0u);
        p.arrivals |= bit;
        return;
    }
    // These are the accelerations of a cubic that ends at rest and of a parabola, corrected for steps of this length.
    let seconds = left + cx.dt;
    let settling = (6.0 * scaled - p.velocity * (4.0 * seconds + 2.0 * step)) / ((seconds + step) * (seconds + 2.0 * step));
    let steady = 2.0 * (scaled - p.velocity * seconds) / (seconds * (seconds + step));
    p.velocity += select(steady, settling, settles) * cx.dt;
}
