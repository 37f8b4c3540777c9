//! The reference stepper. It mirrors the shaders function by function in plain Rust, but keeps
//! whole particles in a list, oldest first, with no pages, masks or derived attributes.

mod act;
mod appearance;
mod beam;
mod bequest;
mod chain;
mod colliders;
mod crowd;
mod custom;
mod emit;
mod escort;
mod expand;
mod facing;
mod fields;
mod figure;
mod forces;
mod govern;
mod judge;
mod launch;
mod motion;
mod neighbour_slots;
mod noise;
mod nudge;
mod particle;
mod plan;
mod queue;
mod scene;
mod schedule;
mod shapes;
mod simulation;
mod sprite;
mod stages;
mod steering;
mod step;
mod strip;
mod survey;
mod trail;
mod turning;
mod update;
mod value;
mod watch;

use crate::abi::{
    Attachments, HostEvent, Particle, ParticleEvent, PopulationState, TriggerCounters,
};
use crate::compile::{CompiledEffect, CompiledTemplate, Gate};
use crate::effect::StepOrder;
use crate::instances::{BurstRequest, WorldForces};
use crate::math::child_key;
use neighbour_slots::Neighbours;
use queue::Queue;
use schedule::Spawner;

pub(crate) use expand::{Expander, Record};
pub(crate) use particle::Identity;
pub(crate) use scene::CollisionMapData;
pub(crate) use simulation::CpuSimulation;
pub(crate) use step::{Inputs, Step};
pub(crate) use trail::Trails;
pub(crate) use value::number_at;

/// One unit: one copy of one template of an instance.
#[derive(Clone, Default)]
pub(crate) struct Population {
    seed: u32,
    /// Most particles at once, carriers aside.
    pub quota: u32,
    pub attachments: Attachments,
    pub state: PopulationState,
    /// One for each emitter, and then one for each carrier, oldest first.
    sources: Vec<Spawner>,
    /// The births that triggers have asked for, with their events.
    event_spawners: Vec<(Spawner, Vec<ParticleEvent>)>,
    /// What each of its own triggers did in the last step.
    mailboxes: Vec<(TriggerCounters, Vec<ParticleEvent>)>,
    pub particles: Queue,
    pub trails: Trails,
    /// Whether it took the last step that its instance did.
    pub stepped: bool,
    /// In its last step.
    births: u32,
    /// Whether its last step had no particle, not even one that died in it.
    empty: bool,
    /// Whether the host's fields acted in the last step.
    world_fields: bool,
}

/// What a unit's stages can see beside their particle.
struct Scene<'a> {
    unit: usize,
    state: PopulationState,
    attachments: Attachments,
    /// Those of each of its instance's units.
    neighbour_slots: &'a [Neighbours],
}

impl Scene<'_> {
    fn own(&self) -> &Neighbours {
        &self.neighbour_slots[self.unit]
    }

    fn admits(&self, gate: &Gate, p: &Particle) -> bool {
        let is_on = |(index, starts_on): (u32, bool)| {
            (self.state.flipped_affectors >> index & 1 != 0) != starts_on
        };
        gate.spared >> p.emitter & 1 == 0
            && p.flags & gate.flagged == gate.flagged
            && gate.switch.is_none_or(is_on)
    }
}

/// What steps leave for the host.
#[derive(Clone, Default)]
pub(crate) struct Outcome {
    pub dropped: u64,
    pub lost_events: u64,
    /// Each has its unit's index for an `population`.
    pub notices: Vec<HostEvent>,
}

/// Takes the `round`-th step of an update for all the units of an instance.
pub(crate) fn step(
    units: &mut [Population],
    effect: &CompiledEffect,
    inputs: &Inputs,
    round: u32,
    weather: &WorldForces,
    outcome: &mut Outcome,
) {
    let frame = &inputs.seat.frame;
    for extra in 0..=frame.substeps {
        let steps = || {
            effect
                .unit_templates()
                .map(|template| Step { template, frame, round, inputs })
                .enumerate()
        };
        let due =
            || steps().filter(|(_, step)| extra == 0 || step.template.config.timing.paced != 0);
        let mut neighbour_slots: Vec<_> = steps().map(|_| Neighbours::default()).collect();
        for (unit, step) in due() {
            let frame = &units[unit].state.frame_of(frame, &step.template.config, round, 0.0);
            neighbour_slots[unit] =
                Neighbours::publish(&units[unit].particles, Step { frame, ..step });
        }
        for (unit, step) in due() {
            let (earlier, later) = units.split_at_mut(unit + 1);
            escort::escort(&mut earlier[unit], later, &neighbour_slots[unit], step.template);
        }
        for (unit, step) in due() {
            govern::govern(&mut units[unit], &neighbour_slots[unit], step, extra);
            units[unit].step(unit, step, &neighbour_slots, weather, outcome);
        }
        for (unit, step) in due() {
            if units[unit].state.clock.rests == 0 {
                judge::obey(units, unit, step.template);
            }
        }
    }
}

/// Makes the host's bursts for the units of an instance, before an update's steps.
pub(crate) fn burst(
    units: &mut [Population],
    effect: &CompiledEffect,
    inputs: &Inputs,
    requests: &[BurstRequest],
    outcome: &mut Outcome,
) {
    let inputs = &Inputs { bursting: true, ..*inputs };
    for requests in requests.chunk_by(|a, b| a.population == b.population) {
        let (unit, population) = (requests[0].population, &mut units[requests[0].population]);
        let template = &*effect.templates[effect.units[unit]];
        let frame = population.state.frame_of(&inputs.seat.frame, &template.config, 0, 0.0);
        let frame = &crate::abi::InstanceFrame {
            start: frame.translation,
            start_rotation: frame.rotation,
            ..frame
        };
        let step = Step { template, frame, round: 0, inputs };
        let event_spawners =
            requests.iter().map(|request| (Spawner::burst(request), vec![request.event]));
        let waiting = std::mem::replace(&mut population.event_spawners, event_spawners.collect());
        outcome.dropped += u64::from(plan::plan_bursts(population, step));
        emit::emit(
            population,
            step,
            &Scene {
                unit,
                state: population.state,
                attachments: population.attachments,
                neighbour_slots: &[],
            },
        );
        population.trails.lay(&population.particles, step);
        population.event_spawners = waiting;
    }
}

/// Whether an instance has yet to finish, after an update.
pub(crate) fn is_busy(units: &[Population], effect: &CompiledEffect, inputs: &Inputs) -> bool {
    let steps = effect.unit_templates().map(|template| Step {
        template,
        frame: &inputs.seat.frame,
        round: 0,
        inputs,
    });
    units.iter().zip(steps).any(|(population, step)| survey::is_busy(population, step))
}

impl Population {
    pub fn new(template: &CompiledTemplate, seed: u32) -> Self {
        let mailboxes = vec![Default::default(); template.triggers.rules.len()];
        Self { seed, quota: template.capacity.quota, mailboxes, empty: true, ..Self::default() }
    }

    /// Each copy has random numbers of its own.
    fn seed(&self, template: &CompiledTemplate) -> u32 {
        if template.config.carried != 0 { child_key(self.seed, self.state.key) } else { self.seed }
    }

    /// `instance` has the instance's frame.
    fn step(
        &mut self,
        unit: usize,
        instance: Step,
        neighbour_slots: &[Neighbours],
        weather: &WorldForces,
        outcome: &mut Outcome,
    ) {
        let Step { template, round, .. } = instance;
        // Planning changes the state, and the frame with it.
        let current_state = |own: &Self| {
            let scene =
                Scene { unit, state: own.state, attachments: own.attachments, neighbour_slots };
            (own.state.frame_of(instance.frame, &template.config, round, 0.0), scene)
        };
        let (frame, scene) = &current_state(self);
        let step = Step { frame, ..instance };
        self.stepped = round < frame.due;
        if !self.stepped {
            if self.state.clock.rests == 0 {
                judge::judge(self, &[], step);
            }
            return;
        }
        if template.measures_carriers() {
            plan::measure_carriers(self, template);
        }
        if template.order == StepOrder::EmitLast {
            nudge::nudge(self, step, weather);
            update::update(self, step, scene);
        }
        outcome.dropped += u64::from(plan::plan(self, step));

        let (frame, scene) = &current_state(self);
        let step = Step { frame, ..instance };
        emit::emit(self, step, scene);
        if template.order != StepOrder::EmitLast {
            nudge::nudge(self, step, weather);
            let marked = update::update(self, step, scene);
            outcome.lost_events += u64::from(judge::judge(self, &marked, step));
            act::act(self, marked, step, scene);
            outcome.notices.extend(
                judge::collect(self, step, instance.frame)
                    .map(|notice| HostEvent { population: unit as u32, ..notice }),
            );
        }
        chain::run(&mut self.particles, step, scene);
        self.trails.lay(&self.particles, step);
    }
}
