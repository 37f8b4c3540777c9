//! Advances a population's state to this step. Twin: `shaders/sim/update_populations.wgsl`.

use glam::Vec3;

use super::test_triggers::compares;
use super::{Neighbours, Population, Step};
use crate::abi::{
    ChildClock, ChildTiming, CompareOp, InstanceFrame, PopulationState, TriggerScope,
};
use crate::effect::Space;
use crate::limits;
use crate::math::{random, ratio};

/// Decides whether a carried system steps in this round. Returns the share of the distance to its carrier that the step
/// covers.
fn advance_clock(
    clock: &mut ChildClock,
    instance: &InstanceFrame,
    timing: &ChildTiming,
    extra: u32,
) -> f32 {
    let passed = instance.length * timing.scale;
    let (mut length, mut rate) = if timing.step == 0.0 {
        (passed, instance.rate * timing.inverse_scale)
    } else {
        (timing.step, timing.rate)
    };
    if clock.taken < timing.warm_steps {
        (length, rate, clock.owed) = (timing.warm_step, timing.warm_rate, timing.warm_step);
    } else if extra == 0 {
        clock.owed = (clock.owed + passed).min(length * limits::CARRIED_STEPS as f32);
    }
    let owed = clock.owed;
    clock.skips_round = (length * InstanceFrame::SLACK + owed < length).into();
    if clock.skips_round == 0 {
        if length != clock.length {
            (clock.epoch, clock.since_epoch) =
                (clock.since_epoch as f32 * clock.length + clock.epoch, 0);
        }
        let [taken, since_epoch] =
            [clock.taken, clock.since_epoch].map(|steps| steps.wrapping_add(1));
        *clock = ChildClock { owed: owed - length, taken, since_epoch, length, rate, ..*clock };
    }
    ratio(length, owed.max(length))
}

fn follow_carrier(
    state: &mut PopulationState,
    instance: &InstanceFrame,
    timing: &ChildTiming,
    extra: u32,
) {
    let share = if state.clock.runs != 0 {
        advance_clock(&mut state.clock, instance, timing, extra)
    } else {
        1.0
    };
    if state.clock.skips_round == 0 {
        (state.departure, state.arrival) = (
            state.arrival,
            (state.arrival - state.destination) * (1.0 - share) + state.destination,
        );
    }
}

fn advance_oscillators(state: &mut PopulationState, step: Step, seed: u32) {
    let (Step { template, frame, .. }, key) = (step, step.population_key(seed));
    for nth in 0..template.config.oscillators as usize {
        if state.started == 1 || state.oscillators[nth].abs() > 1.0 {
            let range = template.constants[template.config.first_oscillator as usize + nth];
            state.oscillators[nth] = 0.0;
            state.oscillator_speeds[nth] = range.y * random(key, !(nth as u32)) + range.x;
        }
        state.oscillators[nth] += state.oscillator_speeds[nth] * frame.length;
    }
}

/// Decides which triggers check their conditions in this step, and whether any can still fire with no particle alive.
fn arm_triggers(state: &mut PopulationState, Step { template, frame, round, .. }: Step) {
    let now = frame.time_after(round + 1);
    for (trigger, desc) in template.triggers.trigger_descs.iter().enumerate() {
        let reached = desc.comparison == CompareOp::At
            && frame.length * InstanceFrame::SLACK + now >= desc.time;
        let in_time = desc.comparison == CompareOp::Absent
            || reached
            || compares(now, desc.comparison, desc.time);
        let checks = desc.rate == 0.0 || state.started == 1 || frame.ticks(round, desc.rate);
        let on = desc.enabled != state.flipped_triggers >> trigger & 1;
        state.awake |= u32::from(on && checks && in_time) << trigger & !state.spent;
        state.spent |= u32::from(reached) << trigger;
        let can_fire = now <= desc.active_until
            && now < frame.period
            && (desc.scope != TriggerScope::Emptiness || state.had_particles != 0);
        state.may_trigger |= u32::from(on && can_fire && state.spent >> trigger & 1 == 0);
    }
}

/// Advances a population's state to this step. `step` has the instance's frame, not the population's.
pub(super) fn update_populations(
    population: &mut Population,
    neighbours: &Neighbours,
    step: Step,
    extra: u32,
) {
    let (Step { template, frame, round, .. }, seed) = (step, population.seed(step.template));
    let state = &mut population.state;
    if state.started == 0 || step.restarts() {
        population.trigger_events.iter_mut().for_each(|(counts, _)| counts.seen = 0);
    }
    if step.restarts() {
        state.stopped &= u32::from(frame.starts_loop != InstanceFrame::REPLAY || round != 0);
        (state.spent, state.flipped, state.flipped_triggers, state.flipped_affectors) =
            (0, 0, 0, 0);
    }
    if template.config.carried != 0 {
        follow_carrier(state, frame, &template.config.timing, extra);
    }
    (state.awake, state.may_trigger, state.followers_jumped) = (0, 0, 0);
    let frame = &state.frame_of(frame, &template.config, round, 0.0);
    if round >= frame.due {
        return;
    }
    state.started = (state.started + 1).min(2);
    if state.started == 1 {
        state.origin = frame.translation;
    }
    advance_oscillators(state, Step { frame, ..step }, seed);
    if frame.cleared != PopulationState::CLEARS_ALL {
        arm_triggers(state, Step { frame, ..step });
    }
    let position = if template.space == Space::Local { Vec3::ZERO } else { frame.translation };
    state.centre = neighbours.centre.unwrap_or(position);
}
