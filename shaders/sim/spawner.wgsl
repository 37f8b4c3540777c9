// A spawner's timers, which say how many particles it asks for in a step. Twin: src/reference/spawner.rs.
//
// The functions take a row of `spawners` and a row of `emitter_descs`, and touch only the fields that they need,
// because a software driver spends most of its compile time on buffer accesses.

import package::abi::{
    ScalarDesc, BIRTHS_PER_STEP, CLOCK_RANDOM, CLOCK_SYSTEM, CURVE_ABSENT, CURVE_LINEAR, CURVE_SINE, CURVE_SPLINE,
    CURVE_SQUARE, EMISSION_BURST, EMISSION_DISTANCE, EMISSION_LAGGED_BURST, EMISSION_LAGGED_RATE, EMISSION_SINGLE_BURST,
    NONE, SLACK,
};
import package::abi::bindings::{emitter_descs, instances, spawners};
import package::abi::current::current_instance;
import package::generated::CURVES;
import package::math::exact::{mad, no_fma};
import package::math::random::{advance_walk, child_key};
import package::ops::value::{
    EvalContext, context_at, linear_value, parameter_value, particle_random, random_value, spline_value, wave_value,
};

// A wait, in seconds, that never runs out.
const FOR_EVER = 1e30;

// One kernel serves many effects, so the kind of a value is data. Without CURVES, all are fixed or random.
fn evaluate(scalar: ScalarDesc, cx: EvalContext) -> f32 {
    var value = random_value(scalar.numbers, cx.step_key, scalar.draw);
    if CURVES {
        let x = select(select(0.0, particle_random(cx), scalar.clock == CLOCK_RANDOM), cx.time, scalar.clock == CLOCK_SYSTEM);
        if scalar.kind == CURVE_LINEAR {
            value = linear_value(scalar.numbers, x);
        } else if scalar.kind == CURVE_SPLINE {
            value = spline_value(scalar.numbers, x);
        } else if scalar.kind >= CURVE_SINE {
            value = wave_value(scalar.numbers, x, scalar.kind == CURVE_SQUARE);
        }
        value = no_fma(value * select(1.0, parameter_value(scalar.parameter), scalar.parameter.w != 0.0));
    }
    return value;
}

// Whether an emitter has a `pause`, with `on` 0, or a `duration`, with `on` 1.
fn has_timer(desc: u32, on: u32) -> bool {
    return select(emitter_descs[desc].pause.kind, emitter_descs[desc].duration.kind, on != 0u) != CURVE_ABSENT;
}

// Seconds of an emitter's `pause`, with `on` 0, or of its `duration`, with `on` 1.
fn timer_length(desc: u32, on: u32, cx: EvalContext) -> f32 {
    var timer = emitter_descs[desc].pause;
    if on != 0u {
        timer = emitter_descs[desc].duration;
    }
    return evaluate(timer, cx);
}

// A count of particles at the host's quality. A count of 1 or more stays at least 1.
fn thinned(count: f32) -> f32 {
    return clamp(floor(mad(count, instances[current_instance].quality, 0.5)), min(count, 1.0), count);
}

// The number of births in a walk along a line, including the one that passes the end. NONE for any other shape.
fn walk_length(desc: u32, key: u32) -> u32 {
    let least = emitter_descs[desc].least_stride;
    let range = emitter_descs[desc].stride_range;
    if !CURVES || least + range <= 0.0 {
        return NONE;
    }
    var births = 1u;
    for (var along = 0.0; along < 1.0; births++) {
        along = advance_walk(along, key, births, least, range);
    }
    return births;
}

// Makes a row the spawner of an emitter. `rewind_counts` and `switch_spawner` must follow.
fn reset_spawner(row: u32, emitter: u32, key: u32) {
    let spawner = &spawners[row];
    spawner.emitter = emitter;
    spawner.key = key;
    spawner.carry = 0.0;
    spawner.births = 0u;
    spawner.per_event = 0u;
    spawner.first_carrier = 0u;
    spawner.switches_seen = 0u;
}

// Switches a spawner on or off. A burst that is switched on goes off again, unless it is a single one.
fn switch_spawner(row: u32, desc: u32, cx: EvalContext, on: u32) {
    spawners[row].on = on;
    spawners[row].timer = timer_length(desc, on, cx);
    spawners[row].wait = 0.0;
}

// Resets a spawner's counts for a new start, whose random key is `key`.
fn rewind_counts(row: u32, desc: u32, key: u32) {
    let spawner = &spawners[row];
    spawner.spent = 0u;
    spawner.made = 0u;
    spawner.run = key;
    spawner.limit = min(emitter_descs[desc].limit, walk_length(desc, key));
}

// Sets the wait before the first birth.
fn delay_start(row: u32, desc: u32, cx: EvalContext) {
    spawners[row].wait = max(evaluate(emitter_descs[desc].start, cx), 0.0);
}

fn births_left(row: u32) -> u32 {
    let limit = spawners[row].limit;
    return select(limit - min(spawners[row].made, limit), NONE, limit == NONE);
}

// The number of whole particles that a rate adds up to in `span` seconds. The remaining fraction is carried over.
fn accrue(row: u32, rate: f32, span: f32, mode: u32, lagged: bool) -> f32 {
    let spawner = &spawners[row];
    let accrued = min(no_fma(rate * span), 1e30);
    let owed = spawner.carry;
    let total = no_fma(owed + accrued);
    // Without the 0.001, rounding would often lose the last particle before the emitter switches off.
    let whole = max(floor(no_fma(total + select(0.001, 0.0, mode == EMISSION_LAGGED_RATE))), 0.0);
    // Particle Universe emits in each step what had accrued before that step.
    let asked = select(whole, floor(owed), lagged);
    spawner.accrued = accrued;
    spawner.owed = select(owed, 0.0, lagged);
    spawner.carry = select(no_fma(total - asked), no_fma(owed + no_fma(accrued - asked)), lagged);
    return asked;
}

// Advances a spawner by one step, and returns how many particles it asks for. The spawner may use only the first
// `allowed` seconds of the step. `factor` multiplies its amount. `travel` is its own speed, and the seconds of the
// step for which it is known to move.
fn request(row: u32, desc: u32, step: EvalContext, allowed: f32, factor: f32, travel: vec2f) -> u32 {
    let spawner = &spawners[row];
    let cx = context_at(step.time, child_key(spawner.key, step.step_key), spawner.key);
    let span_start = spawner.wait;
    spawner.wait = max(no_fma(span_start - step.dt), 0.0);
    let available = no_fma(allowed - span_start);
    if available <= step.dt * SLACK {
        return 0u;
    }
    let on = spawner.on;
    let timer = spawner.timer;
    let mode = emitter_descs[desc].mode;
    let has_pause = has_timer(desc, 0u);
    let has_duration = has_timer(desc, 1u);
    let timed = select(has_pause, has_duration, on != 0u);
    let whole_steps = mode == EMISSION_LAGGED_RATE;
    let lagged = whole_steps && !(has_duration && emitter_descs[desc].longest_duration <= step.dt);
    let by_distance = CURVES && mode == EMISSION_DISTANCE;
    var span = select(available, clamp(timer, 0.0, available), timed && !whole_steps);
    span = select(span, clamp(no_fma(travel.y - span_start), 0.0, span), by_distance);
    spawner.span_start = span_start;
    spawner.span = span;
    spawner.accrued = 0.0;

    var asked = 0.0;
    if on != 0u {
        let amount = max(no_fma(evaluate(emitter_descs[desc].amount, cx) * factor), 0.0);
        if mode == EMISSION_BURST || mode == EMISSION_LAGGED_BURST || mode == EMISSION_SINGLE_BURST {
            let spent = spawner.spent;
            asked = select(thinned(floor(amount)), 0.0, spent != 0u && mode == EMISSION_SINGLE_BURST);
            spawner.spent = spent | u32(mode == EMISSION_SINGLE_BURST);
        } else {
            let scaled = no_fma(amount * instances[current_instance].quality);
            asked = accrue(row, select(scaled, no_fma(scaled * travel.x), by_distance), span, mode, lagged);
        }
    }

    // The next timer is the pause if the spawner is on, and otherwise the duration.
    let next = timer_length(desc, on ^ 1u, cx);
    var left = no_fma(timer - available);
    if on != 0u && mode == EMISSION_BURST {
        // A burst stays on, and waits out its pause.
        let pause = max(next, step.dt);
        left = no_fma(timer - pause);
        let finished = !has_pause || (has_duration && left <= step.dt * SLACK);
        spawner.wait = select(max(no_fma(no_fma(span_start + pause) - step.dt), 0.0), FOR_EVER, finished);
    } else if (on != 0u && mode == EMISSION_LAGGED_BURST) || (timed && left <= 0.0) {
        left = next;
        spawner.on = on ^ 1u;
        if lagged {
            spawner.carry = 1.0;
        }
    }
    spawner.timer = left;
    return min(u32(min(asked, f32(BIRTHS_PER_STEP))), births_left(row));
}

// Returns how many particles a `Distance` emitter asks for along `distance`, outside any step. Its timers stand still.
fn request_along(row: u32, desc: u32, step: EvalContext, factor: f32, distance: f32) -> u32 {
    let spawner = &spawners[row];
    if spawner.on == 0u || spawner.wait > 0.0 {
        return 0u;
    }
    let cx = context_at(step.time, child_key(spawner.key, step.step_key), spawner.key);
    let amount = max(no_fma(evaluate(emitter_descs[desc].amount, cx) * factor), 0.0);
    spawner.span_start = 0.0;
    spawner.span = 1.0;
    let asked = accrue(row, no_fma(amount * instances[current_instance].quality), distance, EMISSION_DISTANCE, false);
    return min(u32(min(asked, f32(BIRTHS_PER_STEP))), births_left(row));
}
