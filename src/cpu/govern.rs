//! Twin of `shaders/govern.wgsl`.

use glam::Vec3;

use super::{Owner, State, Step, beacons::Beacons, random::random, watch::relates};
use crate::compile::Relation;
use crate::{effect::Space, host::Frame};

fn swing_on(state: &mut State, Step { program, frame, .. }: Step, key: u32) {
    for nth in 0..program.regime.swings as usize {
        if state.started == 1 || state.swings[nth].abs() > 1.0 {
            let range = program.constants[program.regime.first_swing as usize + nth];
            state.swings[nth] = 0.0;
            state.swing_speeds[nth] = range.y * random(key, !(nth as u32)) + range.x;
        }
        state.swings[nth] += state.swing_speeds[nth] * frame.length;
    }
}

fn wake(state: &mut State, Step { program, frame, round }: Step) {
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
    }
}

/// `step` has the instance's frame.
pub(super) fn govern(owner: &mut Owner, beacons: &Beacons, step: Step) {
    let (Step { program, frame, round }, key) = (step, owner.unit_key(step));
    let state = &mut owner.state;
    if state.started == 0 || step.starts_lap() {
        owner.mailboxes.iter_mut().for_each(|(tally, _)| tally.seen = 0);
    }
    if step.starts_lap() {
        (state.spent, state.flipped, state.flipped_triggers, state.flipped_affectors) =
            (0, 0, 0, 0);
    }
    state.awake = 0;
    let frame = &state.frame_of(frame, &program.regime, round, 0.0);
    if round >= frame.due {
        return;
    }
    state.started = (state.started + 1).min(2);
    if state.started == 1 {
        state.origin = frame.translation;
    }
    swing_on(state, Step { frame, ..step }, key);
    if frame.cleared != State::CLEARS_ALL {
        wake(state, Step { frame, ..step });
    }
    let own = if program.space == Space::Local { Vec3::ZERO } else { frame.translation };
    state.centre = beacons.centre.unwrap_or(own);
}
