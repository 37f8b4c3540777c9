// Brings each stateful unit's state up to this step. Twin: src/reference/govern.rs.

// When a trigger checks, and where its events go.
struct TriggerDesc {
    subject: u32,
    enabled: u32,
    once: u32,
    // Looks per second, or 0 for one in every step.
    rate: f32,
    // For the unit as a whole. Particles draw their own.
    chance: f32,
    // With `time`, what the system's clock must be.
    relation: u32,
    time: f32,
    // It fires for those that it has counted from `least` up to `most`, starting at 0.
    least: u32,
    most: u32,
    // Among its unit's events.
    mailbox: u32,
    capacity: u32,
    notifies: u32,
    // Until when it can bring anything about with no particle alive.
    stirs_until: f32,
}

@group(0) @binding(20) var<storage> rules: array<TriggerDesc>;

// For the draws that a unit makes in this step.
fn unit_key(population: u32, frame: InstanceFrame) -> u32 {
    return child_key(~seed_of(population, pool.config), frame.taken + this_round.index);
}

// Decides whether a carried system steps in this round. Returns the share of the way to its carrier
// that the step covers.
fn wind_clock(clock: ptr<function, ChildClock>, instance: InstanceFrame) -> f32 {
    let timing = pool.config.timing;
    let passed = no_fma(instance.length * timing.scale);
    var step = select(vec2f(timing.step, timing.rate), vec2f(passed, instance.rate * timing.inverse_scale), timing.step == 0.0);
    if (*clock).taken < timing.warm_steps {
        step = vec2f(timing.warm_step, timing.warm_rate);
        (*clock).owed = step.x;
    } else if this_round.extra == 0u {
        (*clock).owed = min(no_fma((*clock).owed + passed), step.x * f32(CARRIED_STEPS));
    }
    let owed = (*clock).owed;
    (*clock).rests = u32(mad(step.x, SLACK, owed) < step.x);
    if (*clock).rests == 0u {
        if step.x != (*clock).length {
            (*clock).epoch = mad(f32((*clock).since_epoch), (*clock).length, (*clock).epoch);
            (*clock).since_epoch = 0u;
        }
        *clock = ChildClock(1u, 0u, owed - step.x, (*clock).taken + 1u, (*clock).since_epoch + 1u, (*clock).epoch, step.x, step.y);
    }
    return ratio(step.x, max(owed, step.x));
}

fn follow_carrier(state: ptr<function, PopulationState>, instance: InstanceFrame) {
    var share = 1.0;
    var clock = (*state).clock;
    if clock.runs != 0u {
        share = wind_clock(&clock, instance);
        (*state).clock = clock;
    }
    if clock.rests == 0u {
        (*state).departure = (*state).arrival;
        (*state).arrival = mad3(no_fma3((*state).arrival - (*state).goal), 1.0 - share, (*state).goal);
    }
}

fn swing_on(state: ptr<function, PopulationState>, frame: InstanceFrame, key: u32) {
    for (var nth = 0u; nth < pool.config.swings; nth++) {
        if (*state).started == 1u || abs((*state).swings[nth]) > 1.0 {
            (*state).swings[nth] = 0.0;
            (*state).swing_speeds[nth] = random_value(pool.config.first_swing + nth, key, ~nth);
        }
        (*state).swings[nth] = mad((*state).swing_speeds[nth], frame.length, (*state).swings[nth]);
    }
}

fn wake(state: ptr<function, PopulationState>, frame: InstanceFrame) {
    let now = time_after(frame, this_round.index + 1u);
    for (var trigger = 0u; trigger < pool.triggers; trigger++) {
        let rule = rules[pool.first_trigger + trigger];
        let bit = 1u << trigger;
        let reached = rule.relation == RELATION_AT && mad(frame.length, SLACK, now) >= rule.time;
        let timely = rule.relation == RELATION_ABSENT
            || reached
            || (rule.relation == RELATION_BELOW && now < rule.time)
            || (rule.relation == RELATION_ABOVE && now > rule.time);
        let checks = rule.rate == 0.0 || (*state).started == 1u || ticks(frame, this_round.index, rule.rate);
        let on = (rule.enabled != 0u) != (((*state).flipped_triggers & bit) != 0u);
        (*state).awake |= select(0u, bit & ~(*state).spent, on && checks && timely);
        (*state).spent |= select(0u, bit, reached);
        let ahead = now <= rule.stirs_until && now < frame.period && (rule.subject != SUBJECT_EMPTINESS || (*state).held != 0u);
        (*state).expectant |= u32(on && ahead && ((*state).spent & bit) == 0u);
    }
}

fn mean_position(population: u32, first_neighbour: u32, otherwise: vec3f) -> vec3f {
    var sum = vec4f(0.0);
    for (var page = 0u; page < populations[population].page_count; page++) {
        sum += neighbour_slots[first_neighbour + page * PAGE].sum;
    }
    return select(otherwise, sum.xyz / max(sum.w, 1.0), sum.w > 0.0);
}

@compute @workgroup_size(64)
fn govern(@builtin(global_invocation_id) thread: vec3u) {
    let population = thread.x;
    if !is_due(population) || pool.config.stateful == 0u {
        return;
    }
    var state = populations[population].state;
    let instance = instances[populations[population].instance].frame;
    if state.started == 0u || starts_lap(instance) {
        for (var trigger = 0u; trigger < pool.triggers; trigger++) {
            trigger_counters[populations[population].first_counter + trigger].seen = 0u;
        }
    }
    if starts_lap(instance) {
        state.stopped &= u32(instance.starts_loop != REPLAY || this_round.index != 0u);
        state.spent = 0u;
        state.flipped = 0u;
        state.flipped_triggers = 0u;
        state.flipped_affectors = vec2u(0u);
    }
    if pool.config.carried != 0u {
        follow_carrier(&state, instance);
    }
    state.awake = 0u;
    state.expectant = 0u;
    state.first_neighbour = pool.first_neighbour + populations[population].first_page * PAGE;
    let frame = frame_of(instance, state, pool.config, this_round.index, 0.0);
    if this_round.index < frame.due {
        state.started = min(state.started + 1u, 2u);
        state.origin = select(state.origin, frame.translation, state.started == 1u);
        swing_on(&state, frame, unit_key(population, frame));
        if frame.cleared != CLEARS_ALL {
            wake(&state, frame);
        }
        if pool.centred != 0u {
            let own = select(frame.translation, vec3f(0.0), pool.space == SPACE_LOCAL);
            state.centre = mean_position(population, state.first_neighbour, own);
        }
    }
    populations[population].state = state;
}
