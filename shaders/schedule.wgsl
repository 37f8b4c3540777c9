// An emitter's timers: how many particles it asks for in a step. One kernel serves every effect,
// so the forms of these values are data. Twin: src/reference/schedule.rs.

struct ScalarDesc {
    form: u32,
    at: u32,
    count: u32,
    clock: u32,
    draw: u32,
    dial: u32,
}

struct EmitterDesc {
    amount: ScalarDesc,
    duration: ScalarDesc,
    pause: ScalarDesc,
    start: ScalarDesc,
    longest_duration: f32,
    mode: u32,
    starts_on: u32,
    // Whether it runs only on carriers.
    emitted: u32,
    // The emitter that its particles carry, or NONE.
    emits: u32,
    // The most births from one start, or NONE.
    limit: u32,
    // src/compile/emitter.rs says what the rest mean.
    falloff: f32,
    least_stride: f32,
    stride_range: f32,
    redraws: u32,
    hold: u32,
    hold_quota: u32,
    first_copy: u32,
    copy_stride: u32,
    copy_units: u32,
    own_clock: u32,
    quiet_after: f32,
    supplied: u32,
}

// Seconds that no countdown gets through.
const FOR_EVER = 1e30;

fn undialled(number: ScalarDesc, m: Moment) -> f32 {
    let x = select(select(0.0, lot(m), number.clock == CLOCK_RANDOM), m.time, number.clock == CLOCK_SYSTEM);
    switch number.form {
        case FORM_FIXED: { return fixed_value(number.at); }
        case FORM_RANDOM: { return random_value(number.at, m.key, number.draw); }
        case FORM_LINEAR: { return linear_value(number.at, number.count, x); }
        case FORM_SPLINE: { return spline_value(number.at, number.count, x); }
        case FORM_SINE: { return sine_value(number.at, x); }
        case FORM_SQUARE: { return square_value(number.at, x); }
        default: { return 0.0; }
    }
}

fn evaluate(number: ScalarDesc, m: Moment) -> f32 {
    return no_fma(undialled(number, m) * select(parameter(number.dial), 1.0, number.dial == 0u));
}

// A count of particles at the host's quality. One that is any stays at least one.
fn thinned(count: f32) -> f32 {
    return clamp(floor(mad(count, instances[current_instance].quality, 0.5)), min(count, 1.0), count);
}

// What times the present state: the duration while on, the pause while off.
fn timer_of(schedule: EmitterDesc, on: u32) -> ScalarDesc {
    if on != 0u {
        return schedule.duration;
    }
    return schedule.pause;
}

// Births in a walk along a line, with the one that passes the end.
fn walk_length(schedule: EmitterDesc, run: u32) -> u32 {
    var births = 1u;
    for (var along = 0.0; along < 1.0; births++) {
        along = stride_on(along, run, births, schedule.least_stride, schedule.stride_range);
    }
    return births;
}

// Sets the switch and the timers as they are at the start.
fn wind_up(source: ptr<function, SpawnerRow>, schedule: EmitterDesc, m: Moment) {
    (*source).on = schedule.starts_on;
    (*source).spent = 0u;
    (*source).made = 0u;
    (*source).run = m.key;
    (*source).limit = schedule.limit;
    if schedule.least_stride + schedule.stride_range > 0.0 {
        (*source).limit = min(schedule.limit, walk_length(schedule, m.key));
    }
    (*source).timer = evaluate(timer_of(schedule, (*source).on), m);
    (*source).wait = max(evaluate(schedule.start, m), 0.0);
}

// A burst that is switched on goes off again, unless it is a single one.
fn switch_source(source: ptr<function, SpawnerRow>, schedule: EmitterDesc, m: Moment, on: u32) {
    (*source).on = on;
    (*source).timer = evaluate(timer_of(schedule, on), m);
    (*source).wait = 0.0;
}

fn redraw(source: ptr<function, SpawnerRow>, schedule: EmitterDesc, step: Moment) {
    let m = Moment(0.0, step.time, 0.0, 0.0, child_key((*source).run, ~step.key), (*source).key);
    wind_up(source, schedule, m);
    switch_source(source, schedule, m, 1u);
}

fn births_left(source: SpawnerRow) -> u32 {
    return select(source.limit - min(source.made, source.limit), NONE, source.limit == NONE);
}

fn start_source(schedule: EmitterDesc, emitter: u32, key: u32, time: f32) -> SpawnerRow {
    var source = SpawnerRow();
    source.emitter = emitter;
    source.key = key;
    wind_up(&source, schedule, Moment(0.0, time, 0.0, 0.0, key, key));
    return source;
}

// Takes the whole particles out of the carry, once `slack` is added.
fn take_whole(source: ptr<function, SpawnerRow>, slack: f32) -> f32 {
    let whole = max(floor(no_fma((*source).carry + slack)), 0.0);
    (*source).carry = no_fma((*source).carry - whole);
    return whole;
}

// Sets the wait for the burst after the one in this step.
fn await_burst(source: ptr<function, SpawnerRow>, schedule: EmitterDesc, m: Moment) {
    let pause = max(evaluate(schedule.pause, m), m.dt);
    (*source).timer = no_fma((*source).timer - pause);
    let over = schedule.duration.form != FORM_ABSENT && (*source).timer <= m.dt * SLACK;
    let wait = max(no_fma(no_fma((*source).opens + pause) - m.dt), 0.0);
    (*source).wait = select(wait, FOR_EVER, over || schedule.pause.form == FORM_ABSENT);
}

// How many particles a source that is on asks for in its `span`.
fn count(source: ptr<function, SpawnerRow>, schedule: EmitterDesc, m: Moment, lagged: bool, factor: f32) -> f32 {
    let amount = max(no_fma(evaluate(schedule.amount, m) * factor), 0.0);
    if schedule.mode == COUNTING_BURST || schedule.mode == COUNTING_LAGGED_BURST {
        return thinned(floor(amount));
    }
    if schedule.mode == COUNTING_SINGLE_BURST {
        let spent = (*source).spent != 0u;
        (*source).spent = 1u;
        return select(thinned(floor(amount)), 0.0, spent);
    }
    let kept = no_fma(amount * instances[current_instance].quality);
    let rate = select(kept, no_fma(kept * (*source).speed), schedule.mode == COUNTING_DISTANCE);
    (*source).accrued = min(no_fma(rate * (*source).span), 1e30);
    if lagged {
        let asked = floor((*source).carry);
        (*source).owed = 0.0;
        (*source).carry = no_fma((*source).carry + no_fma((*source).accrued - asked));
        return asked;
    }
    (*source).owed = (*source).carry;
    (*source).carry = no_fma((*source).carry + (*source).accrued);
    // Without slack, rounding would often lose a window's last particle.
    return take_whole(source, select(0.001, 0.0, schedule.mode == COUNTING_LAGGED_RATE));
}

// Advances a source by one step, of which it may use the first `allowed` seconds, and returns how
// many particles it asks for. `factor` multiplies its amount.
fn request(source: ptr<function, SpawnerRow>, schedule: EmitterDesc, step: Moment, allowed: f32, factor: f32) -> u32 {
    let m = Moment(step.dt, step.time, 0.0, 0.0, child_key((*source).key, step.key), (*source).key);
    let opens = (*source).wait;
    (*source).wait = max(no_fma(opens - m.dt), 0.0);
    if no_fma(allowed - opens) <= m.dt * SLACK {
        return 0u;
    }
    let timed = timer_of(schedule, (*source).on).form != FORM_ABSENT;
    let brief = schedule.duration.form != FORM_ABSENT && schedule.longest_duration <= m.dt;
    let whole_steps = schedule.mode == COUNTING_LAGGED_RATE;
    let span = no_fma(allowed - opens);
    (*source).opens = opens;
    (*source).span = select(span, clamp((*source).timer, 0.0, span), timed && !whole_steps);
    (*source).accrued = 0.0;

    var asked = 0.0;
    let on = (*source).on != 0u;
    if on {
        asked = count(source, schedule, m, whole_steps && !brief, factor);
    }
    if on && schedule.mode == COUNTING_BURST {
        await_burst(source, schedule, m);
    } else {
        (*source).timer = no_fma((*source).timer - span);
        if (on && schedule.mode == COUNTING_LAGGED_BURST) || (timed && (*source).timer <= 0.0) {
            (*source).on ^= 1u;
            (*source).timer = evaluate(timer_of(schedule, (*source).on), m);
            (*source).carry = select((*source).carry, 1.0, whole_steps && !brief);
        }
    }
    return min(u32(min(asked, f32(BIRTHS_PER_STEP))), births_left(*source));
}
