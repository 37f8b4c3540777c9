//! Twin of `shaders/govern.wgsl`.

use glam::Vec3;

use super::neighbour_slots::Neighbours;
use super::watch::relates;
use super::{Population, Step};
use crate::abi::{
    ChildClock, ChildTiming, CompareOp, InstanceFrame, PopulationState, TriggerScope,
};
use crate::effect::Space;
use crate::limits;
use crate::math::{random, ratio};

/// Returns the share of the way to its carrier that the step covers.
fn wind_clock(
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
    clock.rests = (length * InstanceFrame::SLACK + owed < length).into();
    if clock.rests == 0 {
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
        wind_clock(&mut state.clock, instance, timing, extra)
    } else {
        1.0
    };
    if state.clock.rests == 0 {
        (state.departure, state.arrival) =
            (state.arrival, (state.arrival - state.goal) * (1.0 - share) + state.goal);
    }
}

fn swing_on(state: &mut PopulationState, step: Step, seed: u32) {
    let (Step { template, frame, .. }, key) = (step, step.unit_key(seed));
    for nth in 0..template.config.swings as usize {
        if state.started == 1 || state.swings[nth].abs() > 1.0 {
            let range = template.constants[template.config.first_swing as usize + nth];
            state.swings[nth] = 0.0;
            state.swing_speeds[nth] = range.y * random(key, !(nth as u32)) + range.x;
        }
        state.swings[nth] += state.swing_speeds[nth] * frame.length;
    }
}

fn wake(state: &mut PopulationState, Step { template, frame, round, .. }: Step) {
    let now = frame.time_after(round + 1);
    for (trigger, rule) in template.triggers.rules.iter().enumerate() {
        let reached = rule.relation == CompareOp::At
            && frame.length * InstanceFrame::SLACK + now >= rule.time;
        let timely =
            rule.relation == CompareOp::Absent || reached || relates(now, rule.relation, rule.time);
        let checks = rule.rate == 0.0 || state.started == 1 || frame.ticks(round, rule.rate);
        let on = rule.enabled != state.flipped_triggers >> trigger & 1;
        state.awake |= u32::from(on && checks && timely) << trigger & !state.spent;
        state.spent |= u32::from(reached) << trigger;
        let ahead = now <= rule.stirs_until
            && now < frame.period
            && (rule.subject != TriggerScope::Emptiness || state.held != 0);
        state.expectant |= u32::from(on && ahead && state.spent >> trigger & 1 == 0);
    }
}

/// `step` has the instance's frame.
pub(super) fn govern(
    population: &mut Population,
    neighbour_slots: &Neighbours,
    step: Step,
    extra: u32,
) {
    let (Step { template, frame, round, .. }, seed) = (step, population.seed(step.template));
    let state = &mut population.state;
    if state.started == 0 || step.starts_lap() {
        population.mailboxes.iter_mut().for_each(|(tally, _)| tally.seen = 0);
    }
    if step.starts_lap() {
        state.stopped &= u32::from(frame.starts_loop != InstanceFrame::REPLAY || round != 0);
        (state.spent, state.flipped, state.flipped_triggers, state.flipped_affectors) =
            (0, 0, 0, 0);
    }
    if template.config.carried != 0 {
        follow_carrier(state, frame, &template.config.timing, extra);
    }
    (state.awake, state.expectant) = (0, 0);
    let frame = &state.frame_of(frame, &template.config, round, 0.0);
    if round >= frame.due {
        return;
    }
    state.started = (state.started + 1).min(2);
    if state.started == 1 {
        state.origin = frame.translation;
    }
    swing_on(state, Step { frame, ..step }, seed);
    if frame.cleared != PopulationState::CLEARS_ALL {
        wake(state, Step { frame, ..step });
    }
    let own = if template.space == Space::Local { Vec3::ZERO } else { frame.translation };
    state.centre = neighbour_slots.centre.unwrap_or(own);
}
