// An emitter's timers: how many particles it asks for in a step. One kernel serves every effect,
// so the forms of these values are data. Twin: src/cpu/schedule.rs.

struct Number {
    form: u32,
    at: u32,
    count: u32,
    clock: u32,
    draw: u32,
    dial: u32,
}

struct Schedule {
    amount: Number,
    duration: Number,
    pause: Number,
    start: Number,
    longest_duration: f32,
    counting: u32,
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

fn undialled(number: Number, m: Moment) -> f32 {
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

fn evaluate(number: Number, m: Moment) -> f32 {
    return lone(undialled(number, m) * select(parameter(number.dial), 1.0, number.dial == 0u));
}

// A count of particles at the host's quality. One that is any stays at least one.
fn thinned(count: f32) -> f32 {
    return clamp(floor(mad(count, seats[own_seat].quality, 0.5)), min(count, 1.0), count);
}

// What times the present state: the duration while on, the pause while off.
fn timer_of(schedule: Schedule, on: u32) -> Number {
    if on != 0u {
        return schedule.duration;
    }
    return schedule.pause;
}

// Births in a walk along a line, with the one that passes the end.
fn walk_length(schedule: Schedule, run: u32) -> u32 {
    var births = 1u;
    for (var along = 0.0; along < 1.0; births++) {
        along = stride_on(along, run, births, schedule.least_stride, schedule.stride_range);
    }
    return births;
}

// Sets the switch and the timers as they are at the start.
fn wind_up(source: ptr<function, Source>, schedule: Schedule, m: Moment) {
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
fn switch_source(source: ptr<function, Source>, schedule: Schedule, m: Moment, on: u32) {
    (*source).on = on;
    (*source).timer = evaluate(timer_of(schedule, on), m);
    (*source).wait = 0.0;
}

fn redraw(source: ptr<function, Source>, schedule: Schedule, step: Moment) {
    let m = Moment(0.0, step.time, 0.0, 0.0, child_key((*source).run, ~step.key), (*source).key);
    wind_up(source, schedule, m);
    switch_source(source, schedule, m, 1u);
}

fn births_left(source: Source) -> u32 {
    return select(source.limit - min(source.made, source.limit), NONE, source.limit == NONE);
}

fn start_source(schedule: Schedule, emitter: u32, key: u32, time: f32) -> Source {
    var source = Source();
    source.emitter = emitter;
    source.key = key;
    wind_up(&source, schedule, Moment(0.0, time, 0.0, 0.0, key, key));
    return source;
}

// Takes the whole particles out of the carry, once `slack` is added.
fn take_whole(source: ptr<function, Source>, slack: f32) -> f32 {
    let whole = max(floor(lone((*source).carry + slack)), 0.0);
    (*source).carry = lone((*source).carry - whole);
    return whole;
}

// Sets the wait for the burst after the one in this step.
fn await_burst(source: ptr<function, Source>, schedule: Schedule, m: Moment) {
    let pause = max(evaluate(schedule.pause, m), m.dt);
    (*source).timer = lone((*source).timer - pause);
    let over = schedule.duration.form != FORM_ABSENT && (*source).timer <= m.dt * SLACK;
    let wait = max(lone(lone((*source).opens + pause) - m.dt), 0.0);
    (*source).wait = select(wait, FOR_EVER, over || schedule.pause.form == FORM_ABSENT);
}

// How many particles a source that is on asks for in its `span`.
fn count(source: ptr<function, Source>, schedule: Schedule, m: Moment, lagged: bool, factor: f32) -> f32 {
    let amount = max(lone(evaluate(schedule.amount, m) * factor), 0.0);
    if schedule.counting == COUNTING_BURST || schedule.counting == COUNTING_LAGGED_BURST {
        return thinned(floor(amount));
    }
    if schedule.counting == COUNTING_SINGLE_BURST {
        let spent = (*source).spent != 0u;
        (*source).spent = 1u;
        return select(thinned(floor(amount)), 0.0, spent);
    }
    let kept = lone(amount * seats[own_seat].quality);
    let rate = select(kept, lone(kept * (*source).speed), schedule.counting == COUNTING_DISTANCE);
    (*source).accrued = min(lone(rate * (*source).span), 1e30);
    if lagged {
        let asked = floor((*source).carry);
        (*source).owed = 0.0;
        (*source).carry = lone((*source).carry + lone((*source).accrued - asked));
        return asked;
    }
    (*source).owed = (*source).carry;
    (*source).carry = lone((*source).carry + (*source).accrued);
    // Without slack, rounding would often lose a window's last particle.
    return take_whole(source, select(0.001, 0.0, schedule.counting == COUNTING_LAGGED_RATE));
}

// Advances a source by one step, of which it may use the first `allowed` seconds, and returns how
// many particles it asks for. `factor` multiplies its amount.
fn request(source: ptr<function, Source>, schedule: Schedule, step: Moment, allowed: f32, factor: f32) -> u32 {
    let m = Moment(step.dt, step.time, 0.0, 0.0, child_key((*source).key, step.key), (*source).key);
    let opens = (*source).wait;
    (*source).wait = max(lone(opens - m.dt), 0.0);
    if lone(allowed - opens) <= m.dt * SLACK {
        return 0u;
    }
    let timed = timer_of(schedule, (*source).on).form != FORM_ABSENT;
    let brief = schedule.duration.form != FORM_ABSENT && schedule.longest_duration <= m.dt;
    let whole_steps = schedule.counting == COUNTING_LAGGED_RATE;
    let span = lone(allowed - opens);
    (*source).opens = opens;
    (*source).span = select(span, clamp((*source).timer, 0.0, span), timed && !whole_steps);
    (*source).accrued = 0.0;

    var asked = 0.0;
    let on = (*source).on != 0u;
    if on {
        asked = count(source, schedule, m, whole_steps && !brief, factor);
    }
    if on && schedule.counting == COUNTING_BURST {
        await_burst(source, schedule, m);
    } else {
        (*source).timer = lone((*source).timer - span);
        if (on && schedule.counting == COUNTING_LAGGED_BURST) || (timed && (*source).timer <= 0.0) {
            (*source).on ^= 1u;
            (*source).timer = evaluate(timer_of(schedule, (*source).on), m);
            (*source).carry = select((*source).carry, 1.0, whole_steps && !brief);
        }
    }
    return min(u32(min(asked, f32(BIRTHS_PER_STEP))), births_left(*source));
}
