//! Twin of `shaders/plan.wgsl`.

use std::collections::{HashMap, HashSet};

use super::value::Moment;
use super::{Owner, Particle, Step, child_key, exact::magnitude, schedule::Source};
use crate::compile::{NONE, Program};
use crate::effect::Sharing;

/// Leaves this step's births in the sources and the inlets, and returns how many more were refused.
pub(super) fn plan(owner: &mut Owner, step: Step) -> u32 {
    let Step { program, frame, round, .. } = step;
    let (number, time) = (frame.taken.wrapping_add(round), frame.time_after(round + 1));
    let m = Moment { dt: frame.length, time, key: number, ..Moment::default() };
    let opens = owner.state.started == 1;
    if opens {
        start_emitters(owner, step, if number == 0 { 0.0 } else { time });
    }
    switch_emitters(owner, step, &m, !opens && step.starts_lap());
    retire_carriers(owner, program);
    let spawned = admit_spawns(owner, step);
    let asked = gather_requests(owner, step, &m, spawned);
    let births = grant(owner, step, asked, time);
    owner.births = births;
    owner.empty = owner.particles.is_empty() && births == 0;
    asked - births
}

/// Takes the place of `plan` in a round that only makes the host's bursts, which are in the inlets.
pub(super) fn plan_bursts(owner: &mut Owner, step: Step) -> u32 {
    if owner.sources.is_empty() {
        start_emitters(owner, step, 0.0);
    }
    let asked =
        owner.inlets.iter().fold(0, |total, (inlet, _)| (total + inlet.births).min(1 << 30));
    owner.inlets.retain(|_| step.frame.retired == 0);
    retire_carriers(owner, step.program);
    owner.sources.iter_mut().for_each(|source| source.births = 0);
    asked - grant(owner, step, asked, step.frame.time_after(1))
}

fn start_source(step: Step, emitter: u32, key: u32, time: f32) -> Source {
    let m = Moment { time, key, own: key, ..Moment::default() };
    Source::start(&step.program.schedules[emitter as usize], step.constants(), emitter, &m)
}

fn start_emitters(owner: &mut Owner, step: Step, time: f32) {
    let (emitters, seed) = (step.program.schedules.len(), owner.seed(step.program));
    owner.sources.resize(owner.sources.len().max(emitters), Source::default());
    for (source, emitter) in owner.sources.iter_mut().zip(0..emitters as u32) {
        // The host's bursts may have come first.
        let born = if step.program.regime.carried == 0 { source.born } else { 0 };
        *source = start_source(step, emitter, child_key(seed, emitter), time);
        source.born = born;
    }
}

fn switch_emitters(owner: &mut Owner, step: Step, now: &Moment, lap: bool) {
    let (constants, switched) = (step.constants(), std::mem::take(&mut owner.state.switched));
    for (source, schedule) in owner.sources.iter_mut().zip(&step.program.schedules) {
        let time = if lap { 0.0 } else { now.time };
        let m = Moment {
            time,
            key: child_key(source.key, !now.key),
            own: source.key,
            ..Moment::default()
        };
        if lap {
            source.wind_up(schedule, constants, &m);
        } else if switched >> source.emitter & 1 != 0 {
            source.switch(
                schedule,
                constants,
                &m,
                owner.state.switched_on >> source.emitter & 1 != 0,
            );
        }
        let switches = step.tuning(source.emitter).switches;
        if switches != if lap { 0 } else { source.obeyed } {
            source.wind_up(schedule, constants, &m);
            source.switch(schedule, constants, &m, true);
        }
        source.obeyed = switches;
    }
}

/// Before a step: tells the sources on carriers how fast they are going.
pub(super) fn pace_carriers(owner: &mut Owner, program: &Program) {
    let speeds = carriers(owner, program).map(|p| (p.identity(), magnitude(p.travel(program))));
    let speeds: HashMap<_, _> = speeds.collect();
    for source in &mut owner.sources {
        source.speed = source.carrier.and_then(|id| speeds.get(&id).copied()).unwrap_or_default();
    }
}

fn retire_carriers(owner: &mut Owner, program: &Program) {
    if owner.sources.len() > program.schedules.len() {
        let alive: HashSet<_> = carriers(owner, program).map(Particle::identity).collect();
        owner.sources.retain(|source| source.carrier.is_none_or(|id| alive.contains(&id)));
    }
}

/// The particles that carry anything.
pub(super) fn carriers<'a>(
    owner: &'a Owner,
    program: &'a Program,
) -> impl Iterator<Item = &'a Particle> {
    let particles = if program.capacity.carriers > 0 { &owner.particles[..] } else { &[] };
    particles.iter().filter(|p| p.remnant == 0 && program.carries(p.emitter))
}

fn admit_spawns(owner: &mut Owner, step: Step) -> u32 {
    let seat = &step.inputs.seat;
    let open = |emitter: u32| owner.sources[emitter as usize].on && step.tuning(emitter).muted == 0;
    owner
        .inlets
        .retain(|(inlet, _)| !seat.is_barren(step.frame, step.round) && open(inlet.emitter));
    for (inlet, _) in &mut owner.inlets {
        let each = seat.thinned(inlet.per_event as f32) as u32;
        (inlet.births, inlet.per_event) = (inlet.births / inlet.per_event.max(1) * each, each);
    }
    owner.inlets.iter().fold(0, |total, (inlet, _)| (total + inlet.births).min(1 << 30))
}

fn gather_requests(owner: &mut Owner, step: Step, m: &Moment, spawned: u32) -> u32 {
    let (Step { program, frame, round, .. }, seat) = (step, &step.inputs.seat);
    let on_carriers = if seat.is_barren(frame, round) { 0.0 } else { m.dt };
    let own = match program.regime.carried != 0 {
        true => on_carriers,
        false if seat.is_stopped(round) => 0.0,
        false if frame.phase_step != 0 => on_carriers,
        false => on_carriers.min(frame.period - frame.seconds_after(round)),
    };
    let (constants, mut total) = (step.constants(), spawned);
    owner.state.wipes = 0;
    for source in &mut owner.sources {
        let schedule = &program.schedules[source.emitter as usize];
        let allowed = match source.carrier {
            Some(_) if program.schedules[source.hold as usize].emits == NONE => continue,
            Some(_) => on_carriers,
            None if schedule.emitted != 0 => continue,
            None => {
                source.speed = frame.speed;
                own
            }
        };
        let tuning = step.tuning(source.emitter);
        let allowed = if tuning.muted != 0 { 0.0 } else { allowed };
        let rate =
            if source.carrier.is_some() || program.regime.carried != 0 { 1.0 } else { seat.rate };
        let factor = if schedule.supplied > seat.points {
            0.0
        } else {
            frame.falloff(schedule.falloff) * rate * tuning.rate
        };
        if schedule.redraws != 0 && !source.on && allowed > 0.0 {
            source.redraw(schedule, constants, m);
            owner.state.wipes = 1;
        }
        source.births = source.request(schedule, constants, m, allowed, factor, seat);
        total = (total + source.births).min(1 << 30);
    }
    total
}

/// The room that is left in a step.
struct Room {
    /// For particles that carry nothing, for each hold's carriers, and for all.
    plain: u32,
    holds: Vec<u32>,
    slots: u32,
}

impl Room {
    fn of(&mut self, hold: u32) -> &mut u32 {
        self.holds.get_mut(hold as usize).unwrap_or(&mut self.plain)
    }
}

/// Cuts the requests to what the quotas allow, and returns the number of births.
fn grant(owner: &mut Owner, step: Step, asked: u32, time: f32) -> u32 {
    let program = step.program;
    let Owner { sources, inlets, state, quota, particles, .. } = owner;
    let (emitters, live) = (program.schedules.len(), particles.len() as u32);
    let vacant = (*quota + program.capacity.carriers).saturating_sub(live);
    let plain = quota.saturating_sub(live - (sources.len() - emitters) as u32);
    let mut room = Room { plain, holds: program.capacity.holds.clone(), slots: vacant };
    sources[emitters..].iter().for_each(|source| *room.of(source.hold) -= 1);
    let kinds = program.schedules.iter().enumerate();
    state.full = kinds.map(|(bit, schedule)| u64::from(*room.of(schedule.hold) == 0) << bit).sum();
    let short = program.sharing == Sharing::Proportional && asked > plain;
    let share = if short { (f64::from(plain) / f64::from(asked)) as f32 } else { 1.0 };

    // As on the GPU, the inlets come between the emitters and the carriers.
    let spawning = emitters..emitters + inlets.len();
    sources.splice(emitters..emitters, inlets.iter().map(|inlet| inlet.0));
    for row in 0..sources.len() {
        let emitter = sources[row].emitter;
        let (own, schedule) = (emitter as usize, &program.schedules[emitter as usize]);
        let counter = if spawning.contains(&row) { own } else { row };
        let Source { born: first_number, key, .. } = sources[own];
        let Source { made: first_serial, run, .. } = sources[counter];
        let intended = (sources[row].births as f32 * share) as u32;
        let births = intended
            .min(room.slots)
            .min(sources[counter].births_left())
            .min(*room.of(schedule.hold));
        *room.of(schedule.hold) -= births;
        room.slots -= births;
        for number in (0..if schedule.hold == NONE { 0 } else { births })
            .map(|nth| first_number.wrapping_add(nth))
        {
            let runs = if schedule.emits == NONE { emitter } else { schedule.emits };
            let mut source = start_source(step, runs, child_key(key, number), time);
            (source.carrier, source.hold) = (Some((emitter, number)), schedule.hold);
            sources.push(source);
        }
        let source = &mut sources[row];
        (source.births, source.intended, source.run) = (births, intended, run);
        (source.first_number, source.first_serial) = (first_number, first_serial);
        sources[counter].made = first_serial.wrapping_add(births);
        sources[own].born = first_number.wrapping_add(births);
    }
    inlets.iter_mut().zip(sources.drain(spawning)).for_each(|(inlet, granted)| inlet.0 = granted);
    vacant - room.slots
}
