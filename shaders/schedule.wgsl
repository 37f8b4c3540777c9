// An emitter's timers: how many particles it asks for in a step. One kernel serves every effect,
// so the forms of these values are data. Twin: src/cpu/schedule.rs.

struct Number {
    form: u32,
    at: u32,
    count: u32,
    on_system_clock: u32,
    draw: u32,
}

struct Schedule {
    rate: Number,
    duration: Number,
    delay: Number,
    longest_duration: f32,
    counting: u32,
    starts_on: u32,
    // Whether it runs only on carriers.
    emitted: u32,
    // The emitter that its particles carry, or NONE.
    emits: u32,
}

fn evaluate(number: Number, time: f32, key: u32) -> f32 {
    let x = select(0.0, time, number.on_system_clock != 0u);
    switch number.form {
        case FORM_FIXED: { return fixed_value(number.at); }
        case FORM_RANDOM: { return random_value(number.at, key, number.draw); }
        case FORM_LINEAR: { return linear_value(number.at, number.count, x); }
        case FORM_SPLINE: { return spline_value(number.at, number.count, x); }
        case FORM_SINE: { return sine_value(number.at, x); }
        case FORM_SQUARE: { return square_value(number.at, x); }
        default: { return 0.0; }
    }
}

// What times the present state: the duration while on, the delay while off.
fn timer_of(schedule: Schedule, on: u32) -> Number {
    if on != 0u {
        return schedule.duration;
    }
    return schedule.delay;
}

fn start_source(schedule: Schedule, emitter: u32, key: u32, time: f32) -> Source {
    var source = Source();
    source.emitter = emitter;
    source.key = key;
    source.on = schedule.starts_on;
    source.timer = evaluate(timer_of(schedule, source.on), time, key);
    return source;
}

// Takes the whole particles out of the carry, once `slack` is added.
fn take_whole(source: ptr<function, Source>, slack: f32) -> f32 {
    let whole = max(floor(lone((*source).carry + slack)), 0.0);
    (*source).carry = lone((*source).carry - whole);
    return whole;
}

// Advances a source by one step, and returns how many particles it asks for.
fn request(source: ptr<function, Source>, schedule: Schedule, step: Moment) -> u32 {
    let key = child_key((*source).key, step.key);
    let timed = timer_of(schedule, (*source).on).form != FORM_ABSENT;
    let brief = schedule.duration.form != FORM_ABSENT && schedule.longest_duration <= step.dt;
    let lagged = schedule.counting == COUNTING_LAGGED && !brief;

    var asked = 0.0;
    if (*source).on != 0u {
        let rate = max(evaluate(schedule.rate, step.time, key), 0.0);
        if lagged {
            asked = floor((*source).carry);
            (*source).carry = lone((*source).carry + mad(rate, step.dt, -asked));
        } else if schedule.counting == COUNTING_LAGGED {
            (*source).carry = mad(rate, step.dt, (*source).carry);
            asked = take_whole(source, 0.0);
        } else if schedule.counting == COUNTING_PRORATED {
            let time_on = select(step.dt, clamp((*source).timer, 0.0, step.dt), timed);
            (*source).carry = mad(rate, time_on, (*source).carry);
            // Without slack, rounding would often lose a window's last particle.
            asked = take_whole(source, 0.001);
        } else if (*source).spent == 0u {
            asked = floor(rate);
            (*source).spent = u32(schedule.counting == COUNTING_SINGLE_BURST);
        }
    }

    (*source).timer = lone((*source).timer - step.dt);
    let burst = (*source).on != 0u && schedule.counting == COUNTING_BURST;
    if burst || (timed && (*source).timer <= 0.0) {
        (*source).on ^= 1u;
        (*source).timer = evaluate(timer_of(schedule, (*source).on), step.time, key);
        (*source).carry = select((*source).carry, 1.0, lagged);
    }
    return u32(min(asked, f32(BIRTHS_PER_STEP)));
}
