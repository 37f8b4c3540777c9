// Reads values from the rows that their twin lays out. Twin: src/ops/value.rs.

import package::abi::bindings::{constant, instances};
import package::abi::current::current_instance;
import package::math::exact::{mad, no_fma, sine};
import package::math::random::random;

// The clocks and the random keys that a value is read with.
struct EvalContext {
    // Seconds to advance by.
    dt: f32,
    // Seconds on the system's clock.
    time: f32,
    // The particle's age as curves see it, in seconds and as a fraction of its life.
    age: f32,
    life: f32,
    // The key for random numbers that are drawn anew in each step.
    step_key: u32,
    // The key for random numbers that are drawn once for each particle.
    particle_key: u32,
}

// The context of a birth or of a spawner's start, in which no time passes.
fn context_at(time: f32, step_key: u32, particle_key: u32) -> EvalContext {
    return EvalContext(0.0, time, 0.0, 0.0, step_key, particle_key);
}

// The input of curves on the Random clock.
fn particle_random(cx: EvalContext) -> f32 {
    return random(cx.particle_key, 0x7fffffffu);
}

// `parameter` holds the least and the greatest value, and the index among the instance's parameters.
fn parameter_value(parameter: vec4f) -> f32 {
    return clamp(instances[current_instance].parameters[u32(parameter.z)], parameter.x, parameter.y);
}

// `range` holds the least value and the span.
fn random_value(range: vec4f, key: u32, draw: u32) -> f32 {
    return mad(range.y, random(key, draw), range.x);
}

// Each particle has its own share of the way from `a` to `b`.
fn blend_value(a: f32, b: f32, cx: EvalContext, draw: u32) -> f32 {
    return mad(no_fma(b - a), random(cx.particle_key, draw), a);
}

// The row of the last segment that starts at or before `x`, or else of the first. A curve's `header`
// holds the row of its first segment and their number, and each segment takes `stride` rows.
fn find_segment(header: vec4f, stride: u32, x: f32) -> u32 {
    var found = u32(header.x);
    for (var span = u32(header.y); span > 1u; span -= span / 2u) {
        let middle = found + span / 2u * stride;
        found = select(found, middle, constant(middle).x <= x);
    }
    return found;
}

fn linear_value(header: vec4f, x: f32) -> f32 {
    let segment = constant(find_segment(header, 1u, x));
    return mad(segment.w, no_fma(clamp(x, segment.x, segment.y) - segment.x), segment.z);
}

fn spline_value(header: vec4f, x: f32) -> f32 {
    let segment = find_segment(header, 2u, x);
    let span = constant(segment);
    let t = saturate(no_fma(no_fma(x - span.x) * span.y));
    let cubic = constant(segment + 1u);
    return mad(mad(mad(cubic.w, t, cubic.z), t, cubic.y), t, cubic.x);
}

// `wave` holds the frequency, the phase in turns, the base and the amplitude.
fn wave_value(wave: vec4f, x: f32, square: bool) -> f32 {
    let level = sine(mad(wave.x, x, wave.y));
    return mad(wave.w, select(level, sign(level), square), wave.z);
}
