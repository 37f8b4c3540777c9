//! Twin of `shaders/plan.wgsl`.

use std::collections::{HashMap, HashSet};

use super::schedule::Spawner;
use super::value::Moment;
use super::{Population, Step};
use crate::abi::{NONE, Particle};
use crate::compile::CompiledTemplate;
use crate::effect::Sharing;
use crate::math::{child_key, magnitude};

/// Leaves this step's births in the sources and the event spawners, and returns how many more were refused.
pub(super) fn plan(population: &mut Population, step: Step) -> u32 {
    let Step { template, frame, round, .. } = step;
    let (number, time) = (frame.taken.wrapping_add(round), frame.time_after(round + 1));
    let m = Moment { dt: frame.length, time, key: number, ..Moment::default() };
    let opens = population.state.started == 1;
    if opens {
        start_emitters(population, step, if number == 0 { 0.0 } else { time });
    }
    switch_emitters(population, step, &m, !opens && step.starts_lap());
    retire_carriers(population, template);
    let spawned = admit_spawns(population, step);
    let asked = gather_requests(population, step, &m, spawned);
    let births = grant(population, step, asked, time);
    population.births = births;
    population.empty = population.particles.is_empty() && births == 0;
    asked - births
}

/// Takes the place of `plan` in a round that only makes the host's bursts, which are in the event spawners.
pub(super) fn plan_bursts(population: &mut Population, step: Step) -> u32 {
    if population.sources.is_empty() {
        start_emitters(population, step, 0.0);
    }
    let asked = population
        .event_spawners
        .iter()
        .fold(0, |total, (inlet, _)| (total + inlet.births).min(1 << 30));
    population.event_spawners.retain(|_| step.frame.retired == 0);
    retire_carriers(population, step.template);
    population.sources.iter_mut().for_each(|source| source.births = 0);
    asked - grant(population, step, asked, step.frame.time_after(1))
}

fn start_source(step: Step, emitter: u32, key: u32, time: f32) -> Spawner {
    let m = Moment { time, key, own: key, ..Moment::default() };
    Spawner::start(&step.template.emitter_descs[emitter as usize], step.constants(), emitter, &m)
}

fn start_emitters(population: &mut Population, step: Step, time: f32) {
    let (emitters, seed) = (step.template.emitter_descs.len(), population.seed(step.template));
    population.sources.resize(population.sources.len().max(emitters), Spawner::default());
    for (source, emitter) in population.sources.iter_mut().zip(0..emitters as u32) {
        // The host's bursts may have come first.
        let born = if step.template.config.carried == 0 { source.born } else { 0 };
        *source = start_source(step, emitter, child_key(seed, emitter), time);
        source.born = born;
    }
}

fn switch_emitters(population: &mut Population, step: Step, now: &Moment, lap: bool) {
    let (constants, switched) = (step.constants(), std::mem::take(&mut population.state.switched));
    for (source, schedule) in population.sources.iter_mut().zip(&step.template.emitter_descs) {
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
                population.state.switched_on >> source.emitter & 1 != 0,
            );
        }
        let switches = step.overrides(source.emitter).switches;
        if switches != if lap { 0 } else { source.obeyed } {
            source.wind_up(schedule, constants, &m);
            source.switch(schedule, constants, &m, true);
        }
        source.obeyed = switches;
    }
}

/// Before a step: tells the sources on carriers how fast they are going.
pub(super) fn measure_carriers(population: &mut Population, template: &CompiledTemplate) {
    let speeds =
        carriers(population, template).map(|p| (p.identity(), magnitude(p.travel(template))));
    let speeds: HashMap<_, _> = speeds.collect();
    for source in &mut population.sources {
        source.speed = source.carrier.and_then(|id| speeds.get(&id).copied()).unwrap_or_default();
    }
}

fn retire_carriers(population: &mut Population, template: &CompiledTemplate) {
    if population.sources.len() > template.emitter_descs.len() {
        let alive: HashSet<_> = carriers(population, template).map(Particle::identity).collect();
        population.sources.retain(|source| source.carrier.is_none_or(|id| alive.contains(&id)));
    }
}

/// The particles that carry anything.
pub(super) fn carriers<'a>(
    population: &'a Population,
    template: &'a CompiledTemplate,
) -> impl Iterator<Item = &'a Particle> {
    let particles = if template.capacity.carriers > 0 { &population.particles[..] } else { &[] };
    particles.iter().filter(|p| p.lingering == 0 && template.carries(p.emitter))
}

fn admit_spawns(population: &mut Population, step: Step) -> u32 {
    let seat = &step.inputs.seat;
    let open = |emitter: u32| {
        population.sources[emitter as usize].on && step.overrides(emitter).muted == 0
    };
    population
        .event_spawners
        .retain(|(inlet, _)| !seat.is_barren(step.frame, step.round) && open(inlet.emitter));
    for (inlet, _) in &mut population.event_spawners {
        let each = seat.thinned(inlet.per_event as f32) as u32;
        (inlet.births, inlet.per_event) = (inlet.births / inlet.per_event.max(1) * each, each);
    }
    population
        .event_spawners
        .iter()
        .fold(0, |total, (inlet, _)| (total + inlet.births).min(1 << 30))
}

fn gather_requests(population: &mut Population, step: Step, m: &Moment, spawned: u32) -> u32 {
    let (Step { template, frame, round, .. }, seat) = (step, &step.inputs.seat);
    let on_carriers = if seat.is_barren(frame, round) { 0.0 } else { m.dt };
    let own = match template.config.carried != 0 {
        true => on_carriers,
        false if seat.is_stopped(round) => 0.0,
        false if frame.phase_step != 0 => on_carriers,
        false => on_carriers.min(frame.period - frame.seconds_after(round)),
    };
    let (constants, mut total) = (step.constants(), spawned);
    population.state.wipes = 0;
    for source in &mut population.sources {
        let schedule = &template.emitter_descs[source.emitter as usize];
        let allowed = match source.carrier {
            Some(_) if template.emitter_descs[source.hold as usize].emits == NONE => continue,
            Some(_) => on_carriers,
            None if schedule.emitted != 0 => continue,
            None => {
                source.speed = frame.speed;
                own
            }
        };
        let overrides = step.overrides(source.emitter);
        let allowed = if overrides.muted != 0 { 0.0 } else { allowed };
        let rate =
            if source.carrier.is_some() || template.config.carried != 0 { 1.0 } else { seat.rate };
        let factor = if schedule.supplied > seat.points {
            0.0
        } else {
            frame.falloff(schedule.falloff) * rate * overrides.rate
        };
        if schedule.redraws != 0 && !source.on && allowed > 0.0 {
            source.redraw(schedule, constants, m);
            population.state.wipes = 1;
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
fn grant(population: &mut Population, step: Step, asked: u32, time: f32) -> u32 {
    let template = step.template;
    let Population { sources, event_spawners, state, quota, particles, .. } = population;
    let (emitters, live) = (template.emitter_descs.len(), particles.len() as u32);
    let vacant = (*quota + template.capacity.carriers).saturating_sub(live);
    let plain = quota.saturating_sub(live - (sources.len() - emitters) as u32);
    let mut room = Room { plain, holds: template.capacity.holds.clone(), slots: vacant };
    sources[emitters..].iter().for_each(|source| *room.of(source.hold) -= 1);
    let kinds = template.emitter_descs.iter().enumerate();
    state.full = kinds.map(|(bit, schedule)| u64::from(*room.of(schedule.hold) == 0) << bit).sum();
    let short = template.sharing == Sharing::Proportional && asked > plain;
    let share = if short { (f64::from(plain) / f64::from(asked)) as f32 } else { 1.0 };

    // As on the GPU, the event spawners come between the emitters and the carriers.
    let spawning = emitters..emitters + event_spawners.len();
    sources.splice(emitters..emitters, event_spawners.iter().map(|inlet| inlet.0));
    for row in 0..sources.len() {
        let emitter = sources[row].emitter;
        let (own, schedule) = (emitter as usize, &template.emitter_descs[emitter as usize]);
        let counter = if spawning.contains(&row) { own } else { row };
        let Spawner { born: first_number, key, .. } = sources[own];
        let Spawner { made: first_serial, run, .. } = sources[counter];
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
    event_spawners
        .iter_mut()
        .zip(sources.drain(spawning))
        .for_each(|(inlet, granted)| inlet.0 = granted);
    vacant - room.slots
}
