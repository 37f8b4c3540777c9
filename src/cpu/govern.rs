//! Twin of `shaders/govern.wgsl`.

use glam::Vec3;

use super::{
    OwnClock, Owner, State, Step, beacons::Beacons, exact::ratio, random::random, watch::relates,
};
use crate::compile::{Relation, Subject, Tempo};
use crate::{effect::Space, host::Frame, limits};

/// Returns the share of the way to its carrier that the step covers.
fn wind_clock(clock: &mut OwnClock, instance: &Frame, tempo: &Tempo, extra: u32) -> f32 {
    let passed = instance.length * tempo.scale;
    let (mut length, mut rate) = if tempo.step == 0.0 {
        (passed, instance.rate * tempo.inverse_scale)
    } else {
        (tempo.step, tempo.rate)
    };
    if clock.taken < tempo.warm_steps {
        (length, rate, clock.owed) = (tempo.warm_step, tempo.warm_rate, tempo.warm_step);
    } else if extra == 0 {
        clock.owed = (clock.owed + passed).min(length * limits::CARRIED_STEPS as f32);
    }
    let owed = clock.owed;
    clock.rests = (length * Frame::SLACK + owed < length).into();
    if clock.rests == 0 {
        if length != clock.length {
            (clock.epoch, clock.since_epoch) =
                (clock.since_epoch as f32 * clock.length + clock.epoch, 0);
        }
        let [taken, since_epoch] =
            [clock.taken, clock.since_epoch].map(|steps| steps.wrapping_add(1));
        *clock = OwnClock { owed: owed - length, taken, since_epoch, length, rate, ..*clock };
    }
    ratio(length, owed.max(length))
}

fn follow_carrier(state: &mut State, instance: &Frame, tempo: &Tempo, extra: u32) {
    let share = if state.clock.runs != 0 {
        wind_clock(&mut state.clock, instance, tempo, extra)
    } else {
        1.0
    };
    if state.clock.rests == 0 {
        (state.departure, state.arrival) =
            (state.arrival, (state.arrival - state.goal) * (1.0 - share) + state.goal);
    }
}

fn swing_on(state: &mut State, step: Step, seed: u32) {
    let (Step { program, frame, .. }, key) = (step, step.unit_key(seed));
    for nth in 0..program.regime.swings as usize {
        if state.started == 1 || state.swings[nth].abs() > 1.0 {
            let range = program.constants[program.regime.first_swing as usize + nth];
            state.swings[nth] = 0.0;
            state.swing_speeds[nth] = range.y * random(key, !(nth as u32)) + range.x;
        }
        state.swings[nth] += state.swing_speeds[nth] * frame.length;
    }
}

fn wake(state: &mut State, Step { program, frame, round, .. }: Step) {
    let now = frame.time_after(round + 1);
    for (trigger, rule) in program.triggers.rules.iter().enumerate() {
        let reached =
            rule.relation == Relation::At && frame.length * Frame::SLACK + now >= rule.time;
        let timely =
            rule.relation == Relation::Absent || reached || relates(now, rule.relation, rule.time);
        let looks = rule.rate == 0.0 || state.started == 1 || frame.ticks(round, rule.rate);
        let on = rule.enabled != state.flipped_triggers >> trigger & 1;
        state.awake |= u32::from(on && looks && timely) << trigger & !state.spent;
        state.spent |= u32::from(reached) << trigger;
        let ahead = now <= rule.stirs_until
            && now < frame.period
            && (rule.subject != Subject::Emptiness || state.held != 0);
        state.expectant |= u32::from(on && ahead && state.spent >> trigger & 1 == 0);
    }
}

/// `step` has the instance's frame.
pub(super) fn govern(owner: &mut Owner, beacons: &Beacons, step: Step, extra: u32) {
    let (Step { program, frame, round, .. }, seed) = (step, owner.seed(step.program));
    let state = &mut owner.state;
    if state.started == 0 || step.starts_lap() {
        owner.mailboxes.iter_mut().for_each(|(tally, _)| tally.seen = 0);
    }
    if step.starts_lap() {
        state.stopped &= u32::from(frame.opens_lap != Frame::REPLAY || round != 0);
        (state.spent, state.flipped, state.flipped_triggers, state.flipped_affectors) =
            (0, 0, 0, 0);
    }
    if program.regime.carried != 0 {
        follow_carrier(state, frame, &program.regime.tempo, extra);
    }
    (state.awake, state.expectant) = (0, 0);
    let frame = &state.frame_of(frame, &program.regime, round, 0.0);
    if round >= frame.due {
        return;
    }
    state.started = (state.started + 1).min(2);
    if state.started == 1 {
        state.origin = frame.translation;
    }
    swing_on(state, Step { frame, ..step }, seed);
    if frame.cleared != State::CLEARS_ALL {
        wake(state, Step { frame, ..step });
    }
    let own = if program.space == Space::Local { Vec3::ZERO } else { frame.translation };
    state.centre = beacons.centre.unwrap_or(own);
}
