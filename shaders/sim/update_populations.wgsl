// Advances the state of each stateful population to this step. Twin: src/reference/update_populations.rs.

import package::abi::{
    ChildClock, InstanceFrame, PopulationState, CARRIED_STEPS, CLEARS_ALL, COMPARE_ABOVE, COMPARE_ABSENT, COMPARE_AT,
    COMPARE_BELOW, PAGE, REPLAY, SCOPE_EMPTINESS, SLACK, SPACE_LOCAL,
};
import package::abi::bindings::{
    constant, instances, neighbour_pages, pool, populations, this_round, trigger_counters, trigger_descs,
};
import package::abi::current::{current_population, seed_of};
import package::abi::dispatch::table_row;
import package::abi::frame::{ticks, time_after};
import package::abi::population::frame_of;
import package::generated::ROWS_PER_GROUP;
import package::math::exact::{mad, mad3, no_fma, no_fma3, ratio};
import package::math::random::child_key;
import package::ops::value::random_value;
import package::sim::populations::{enter_population, is_due, restarts};

// The key for the random numbers that the current population draws in this step.
fn population_key(frame: InstanceFrame) -> u32 {
    return child_key(~seed_of(current_population), frame.taken + this_round.index);
}

// Decides whether a carried system steps in this round. Returns the share of the distance to its carrier that the step
// covers.
fn advance_clock(clock: ptr<function, ChildClock>, instance: InstanceFrame) -> f32 {
    let timing = pool.config.timing;
    let passed = no_fma(instance.length * timing.scale);
    var step = select(vec2f(timing.step, timing.rate), vec2f(passed, no_fma(instance.rate * timing.inverse_scale)), timing.step == 0.0);
    if clock.taken < timing.warm_steps {
        step = vec2f(timing.warm_step, timing.warm_rate);
        clock.owed = step.x;
    } else if this_round.extra == 0u {
        clock.owed = min(no_fma(clock.owed + passed), no_fma(step.x * f32(CARRIED_STEPS)));
    }
    let owed = clock.owed;
    clock.skips_round = u32(mad(step.x, SLACK, owed) < step.x);
    if clock.skips_round == 0u {
        if step.x != clock.length {
            clock.epoch = mad(f32(clock.since_epoch), clock.length, clock.epoch);
            clock.since_epoch = 0u;
        }
        *clock = ChildClock(1u, 0u, no_fma(owed - step.x), clock.taken + 1u, clock.since_epoch + 1u, clock.epoch, step.x, step.y);
    }
    return ratio(step.x, max(owed, step.x));
}

fn follow_carrier(state: ptr<function, PopulationState>, instance: InstanceFrame) {
    var share = 1.0;
    var clock = state.clock;
    if clock.runs != 0u {
        share = advance_clock(&clock, instance);
        state.clock = clock;
    }
    if clock.skips_round == 0u {
        state.departure = state.arrival;
        state.arrival = mad3(no_fma3(state.arrival - state.destination), no_fma(1.0 - share), state.destination);
    }
}

fn advance_oscillators(state: ptr<function, PopulationState>, frame: InstanceFrame, key: u32) {
    for (var nth = 0u; nth < pool.config.oscillators; nth++) {
        // FXC refuses a write to a vector's component at a run-time index, so whole vectors are written.
        let is_nth = vec4u(0u, 1u, 2u, 3u) == vec4u(nth);
        var phase = state.oscillators[nth];
        var speed = state.oscillator_speeds[nth];
        if state.started == 1u || abs(phase) > 1.0 {
            phase = 0.0;
            speed = random_value(constant(pool.config.first_oscillator + nth), key, ~nth);
        }
        state.oscillators = select(state.oscillators, vec4f(mad(speed, frame.length, phase)), is_nth);
        state.oscillator_speeds = select(state.oscillator_speeds, vec4f(speed), is_nth);
    }
}

// Decides which triggers check their conditions in this step, and whether any can still fire with no particle alive.
fn arm_triggers(state: ptr<function, PopulationState>, frame: InstanceFrame) {
    let now = time_after(frame, this_round.index + 1u);
    for (var trigger = 0u; trigger < pool.triggers; trigger++) {
        let desc = trigger_descs[pool.first_trigger + trigger];
        let bit = 1u << trigger;
        let reached = desc.comparison == COMPARE_AT && mad(frame.length, SLACK, now) >= desc.time;
        let in_time = desc.comparison == COMPARE_ABSENT
            || reached
            || (desc.comparison == COMPARE_BELOW && now < desc.time)
            || (desc.comparison == COMPARE_ABOVE && now > desc.time);
        let checks = desc.rate == 0.0 || state.started == 1u || ticks(frame, this_round.index, desc.rate);
        let on = (desc.enabled != 0u) != ((state.flipped_triggers & bit) != 0u);
        state.awake |= select(0u, bit & ~state.spent, on && checks && in_time);
        state.spent |= select(0u, bit, reached);
        let can_fire = now <= desc.active_until && now < frame.period && (desc.scope != SCOPE_EMPTINESS || state.had_particles != 0u);
        state.may_trigger |= u32(on && can_fire && (state.spent & bit) == 0u);
    }
}

fn mean_position(population: u32, first_neighbour: u32, otherwise: vec3f) -> vec3f {
    var sum = vec4f(0.0);
    for (var page = 0u; page < populations[population].page_count; page++) {
        let summed = &neighbour_pages[first_neighbour / PAGE + page];
        sum += vec4f(summed.position_sum, summed.count);
    }
    return select(otherwise, sum.xyz / max(sum.w, 1.0), sum.w > 0.0);
}

@compute @workgroup_size(ROWS_PER_GROUP)
fn update_populations(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let population = table_row(group, lane);
    if !enter_population(population) || !is_due() || pool.config.stateful == 0u {
        return;
    }
    var state = populations[population].state;
    let instance = instances[populations[population].instance].frame;
    if state.started == 0u || restarts(instance) {
        for (var trigger = 0u; trigger < pool.triggers; trigger++) {
            trigger_counters[populations[population].first_counter + trigger].seen = 0u;
        }
    }
    if restarts(instance) {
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
    state.may_trigger = 0u;
    state.followers_jumped = 0u;
    state.listed = state.newly_listed;
    state.newly_listed = 0u;
    state.first_neighbour = pool.first_neighbour + populations[population].first_page * PAGE;
    let frame = frame_of(instance, state, pool.config, this_round.index, 0.0);
    if this_round.index < frame.due {
        state.started = min(state.started + 1u, 2u);
        state.origin = select(state.origin, frame.translation, state.started == 1u);
        advance_oscillators(&state, frame, population_key(frame));
        if frame.cleared != CLEARS_ALL {
            arm_triggers(&state, frame);
        }
        if pool.needs_centre != 0u {
            let position = select(frame.translation, vec3f(0.0), pool.space == SPACE_LOCAL);
            state.centre = mean_position(population, state.first_neighbour, position);
        }
    }
    populations[population].state = state;
}
