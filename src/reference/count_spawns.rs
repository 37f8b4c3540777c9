//! Decides each step's births. Twin: `shaders/sim/count_spawns.wgsl`.

use std::collections::{HashMap, HashSet};

use super::spawner::Spawner;
use super::{Population, Step};
use crate::abi::{EmissionMode, InstanceFrame};
use crate::abi::{NONE, Particle};
use crate::compile::CompiledTemplate;
use crate::effect::Sharing;
use crate::math::{child_key, magnitude};
use crate::ops::EvalContext;

/// Leaves this step's births in the spawners and the event spawners, and returns how many more were refused.
pub(super) fn count_spawns(population: &mut Population, step: Step) -> u32 {
    let Step { template, frame, round, .. } = step;
    let (number, time) = (frame.taken.wrapping_add(round), frame.time_after(round + 1));
    let cx = EvalContext { dt: frame.length, time, step_key: number, ..EvalContext::default() };
    let starts = population.state.started == 1;
    if starts {
        start_emitters(population, step, if number == 0 { 0.0 } else { time });
    }
    switch_emitters(population, step, &cx, !starts && step.restarts());
    retire_carriers(population, template);
    let spawned = admit_event_spawns(population, step);
    let asked = gather_requests(population, step, &cx, spawned);
    let births = grant(population, step, asked, time);
    population.births = births;
    population.empty = population.particles.len() == population.dead_count(template) && births == 0;
    asked - births
}

/// Replaces `count_spawns` in a round that only makes the host's bursts, which are in the event spawners.
pub(super) fn count_stepless(population: &mut Population, step: Step) -> u32 {
    if population.spawners.is_empty() {
        start_emitters(population, step, 0.0);
    }
    retire_carriers(population, step.template);
    population.spawners.iter_mut().for_each(|spawner| spawner.births = 0);
    let asked = if population.event_spawners.is_empty() {
        gather_travel(population, step)
    } else {
        event_births(population)
    };
    population.event_spawners.retain(|_| step.frame.retired == 0);
    asked - grant(population, step, asked, step.frame.time_after(1))
}

/// Sums of requests are clamped to this, so that they cannot overflow.
const MAX_REQUESTED: u32 = 1 << 30;

fn event_births(population: &Population) -> u32 {
    let births = population.event_spawners.iter().map(|(spawner, _)| spawner.births);
    births.fold(0, |total, births| (total + births).min(MAX_REQUESTED))
}

fn start_spawner(step: Step, emitter: u32, key: u32, time: f32) -> Spawner {
    let cx = EvalContext::at(time, key, key);
    Spawner::start(&step.template.emitter_descs[emitter as usize], step, emitter, &cx)
}

fn start_emitters(population: &mut Population, step: Step, time: f32) {
    let (emitters, seed) = (step.template.emitter_descs.len(), population.seed(step.template));
    population.spawners.resize(population.spawners.len().max(emitters), Spawner::default());
    for (spawner, emitter) in population.spawners.iter_mut().zip(0..emitters as u32) {
        // The host's bursts may have come before the first step, and their births stay counted.
        let born = if step.template.config.carried == 0 { spawner.born } else { 0 };
        *spawner = start_spawner(step, emitter, child_key(seed, emitter), time);
        spawner.born = born;
    }
}

fn switch_emitters(population: &mut Population, step: Step, now: &EvalContext, loops: bool) {
    let switched = std::mem::take(&mut population.state.switched);
    for (spawner, desc) in population.spawners.iter_mut().zip(&step.template.emitter_descs) {
        let time = if loops { 0.0 } else { now.time };
        let cx = EvalContext::at(time, child_key(spawner.key, !now.step_key), spawner.key);
        if loops {
            spawner.rewind(desc, step, &cx);
        } else if switched >> spawner.emitter & 1 != 0 {
            let on = population.state.switched_on >> spawner.emitter & 1 != 0;
            spawner.switch(desc, step, &cx, on);
        }
        let switches = step.overrides(spawner.emitter).switches;
        if switches != if loops { 0 } else { spawner.switches_seen } {
            spawner.rewind(desc, step, &cx);
            spawner.switch(desc, step, &cx, true);
        }
        spawner.switches_seen = switches;
    }
}

/// Before a step, writes each carrier's speed to its spawner, for emission by distance.
pub(super) fn measure_carriers(population: &mut Population, template: &CompiledTemplate) {
    let speeds = carriers(population, template)
        .map(|p| (p.identity(), magnitude(p.total_velocity(template.config.velocity_scale))));
    let speeds: HashMap<_, _> = speeds.collect();
    for spawner in &mut population.spawners {
        spawner.speed = spawner.carrier.and_then(|id| speeds.get(&id).copied()).unwrap_or_default();
    }
}

fn retire_carriers(population: &mut Population, template: &CompiledTemplate) {
    if population.spawners.len() > template.emitter_descs.len() {
        let alive: HashSet<_> = carriers(population, template).map(Particle::identity).collect();
        population.spawners.retain(|spawner| spawner.carrier.is_none_or(|id| alive.contains(&id)));
    }
}

/// The live particles that carry any cargo.
pub(super) fn carriers<'a>(
    population: &'a Population,
    template: &'a CompiledTemplate,
) -> impl Iterator<Item = &'a Particle> {
    let particles = if template.capacity.carriers > 0 { &population.particles[..] } else { &[] };
    particles.iter().filter(|p| p.lingering == 0 && template.carries(p.emitter))
}

/// Drops the births that triggers have asked for if their emitter is off, and scales the rest by the quality. Returns
/// their sum.
fn admit_event_spawns(population: &mut Population, step: Step) -> u32 {
    let data = &step.inputs.instance_data;
    let is_on = |emitter: u32| {
        population.spawners[emitter as usize].on && step.overrides(emitter).muted == 0
    };
    population.event_spawners.retain(|(spawner, _)| {
        !data.forbids_births(step.frame, step.round) && is_on(spawner.emitter)
    });
    for (spawner, _) in &mut population.event_spawners {
        let per_event = data.thinned(spawner.per_event as f32) as u32;
        (spawner.births, spawner.per_event) =
            (spawner.births / spawner.per_event.max(1) * per_event, per_event);
    }
    event_births(population)
}

/// Leaves each spawner's request in its `births`, and returns the sum of the requests and `spawned`.
fn gather_requests(population: &mut Population, step: Step, cx: &EvalContext, spawned: u32) -> u32 {
    let Step { template, frame, round, inputs } = step;
    let on_carriers = if inputs.instance_data.forbids_births(frame, round) { 0.0 } else { cx.dt };
    let (on_instance, mut total) = (emitting_seconds(step), spawned);
    population.state.clears_on_restart = 0;
    for spawner in &mut population.spawners {
        let desc = &template.emitter_descs[spawner.emitter as usize];
        let allowed = match spawner.carrier {
            Some(_) if template.emitter_descs[spawner.carrier_group as usize].emits == NONE => {
                continue;
            }
            Some(_) => on_carriers,
            None if desc.emitted != 0 => continue,
            None => {
                spawner.speed = frame.speed;
                on_instance
            }
        };
        let allowed = if step.overrides(spawner.emitter).muted != 0 { 0.0 } else { allowed };
        if desc.redraws != 0 && !spawner.on && allowed > 0.0 {
            spawner.redraw(desc, step, cx);
            population.state.clears_on_restart = 1;
        }
        spawner.births = spawner.request(desc, step, cx, allowed, amount_factor(spawner, step));
        total = (total + spawner.births).min(MAX_REQUESTED);
    }
    total
}

/// How many more particles can be born in this step.
struct Vacancies {
    /// The room for particles that carry nothing.
    plain: u32,
    /// The room for the carriers of each carrier group.
    carriers: Vec<u32>,
    /// The room for particles of all kinds together.
    slots: u32,
}

impl Vacancies {
    fn of(&mut self, carrier_group: u32) -> &mut u32 {
        self.carriers.get_mut(carrier_group as usize).unwrap_or(&mut self.plain)
    }
}

/// Cuts the requests to what the quotas allow, and returns the number of births.
fn grant(population: &mut Population, step: Step, asked: u32, time: f32) -> u32 {
    let template = step.template;
    let live = (population.particles.len() - population.dead_count(template)) as u32;
    let Population { spawners, event_spawners, state, quota, .. } = population;
    let emitters = template.emitter_descs.len();
    let vacant = (*quota + template.capacity.carriers).saturating_sub(live);
    let plain = quota.saturating_sub(live - (spawners.len() - emitters) as u32);
    let mut room = Vacancies {
        plain,
        carriers: template.emitter_descs.iter().map(|desc| desc.carrier_quota).collect(),
        slots: vacant,
    };
    for spawner in &spawners[emitters..] {
        let left = room.of(spawner.carrier_group);
        *left = left.saturating_sub(1);
    }
    let descs = template.emitter_descs.iter().enumerate();
    state.full = descs.map(|(bit, desc)| u64::from(*room.of(desc.carrier_group) == 0) << bit).sum();
    let short = template.sharing == Sharing::Proportional && asked > plain;
    let share = if short { (f64::from(plain) / f64::from(asked)) as f32 } else { 1.0 };

    // As on the GPU, the event spawners come between the emitters and the carriers.
    let event_rows = emitters..emitters + event_spawners.len();
    spawners.splice(emitters..emitters, event_spawners.iter().map(|(spawner, _)| *spawner));
    for row in 0..spawners.len() {
        let emitter = spawners[row].emitter;
        let (emitter_row, desc) = (emitter as usize, &template.emitter_descs[emitter as usize]);
        let counter = if event_rows.contains(&row) { emitter_row } else { row };
        let Spawner { born: first_number, key, .. } = spawners[emitter_row];
        let Spawner { made: first_serial, run, .. } = spawners[counter];
        let intended = (spawners[row].births as f32 * share) as u32;
        let births = intended
            .min(room.slots)
            .min(spawners[counter].births_left())
            .min(*room.of(desc.carrier_group));
        *room.of(desc.carrier_group) -= births;
        room.slots -= births;
        let new_carriers = if desc.carrier_group == NONE { 0 } else { births };
        for number in (0..new_carriers).map(|nth| first_number.wrapping_add(nth)) {
            let cargo_emitter = if desc.emits == NONE { emitter } else { desc.emits };
            let mut spawner = start_spawner(step, cargo_emitter, child_key(key, number), time);
            (spawner.carrier, spawner.carrier_group) =
                (Some((emitter, number)), desc.carrier_group);
            spawners.push(spawner);
        }
        let spawner = &mut spawners[row];
        (spawner.births, spawner.intended, spawner.run) = (births, intended, run);
        (spawner.first_number, spawner.first_serial) = (first_number, first_serial);
        spawners[counter].made = first_serial.wrapping_add(births);
        spawners[emitter_row].born = first_number.wrapping_add(births);
    }
    for ((spawner, _), granted) in event_spawners.iter_mut().zip(spawners.drain(event_rows)) {
        *spawner = granted;
    }
    vacant - room.slots
}

/// The seconds of a step in which the population's own emitters may emit. Those of an instance end when the host stops
/// it, or when a timeline that does not loop runs out.
fn emitting_seconds(Step { template, frame, round, inputs }: Step) -> f32 {
    let allowed =
        if inputs.instance_data.forbids_births(frame, round) { 0.0 } else { frame.length };
    match template.config.carried != 0 {
        true => allowed,
        false if inputs.instance_data.is_stopped(round) => 0.0,
        false if frame.phase_step != 0 => allowed,
        false => allowed.min(frame.period - frame.seconds_after(round)),
    }
}

/// What the camera's distance and the host's settings multiply a spawner's amount by.
fn amount_factor(spawner: &Spawner, step: Step) -> f32 {
    let (desc, data) =
        (&step.template.emitter_descs[spawner.emitter as usize], &step.inputs.instance_data);
    let rate = if spawner.carrier.is_some() || step.template.config.carried != 0 {
        1.0
    } else {
        data.rate
    };
    let factor = step.frame.falloff(desc.falloff) * rate * step.overrides(spawner.emitter).rate;
    if desc.supplied > data.points { 0.0 } else { factor }
}

/// Leaves each emitter's request for the instance's travelled stretch in its `births`, and returns their sum.
fn gather_travel(population: &mut Population, step: Step) -> u32 {
    let (mut total, emits) = (0, emitting_seconds(step) > step.frame.length * InstanceFrame::SLACK);
    for (spawner, desc) in population.spawners.iter_mut().zip(&step.template.emitter_descs) {
        let travels = desc.mode == EmissionMode::Distance && desc.emitted == 0;
        if travels && emits && step.overrides(spawner.emitter).muted == 0 {
            spawner.births = spawner.request_along(desc, step, amount_factor(spawner, step));
            total = (total + spawner.births).min(MAX_REQUESTED);
        }
    }
    total
}
