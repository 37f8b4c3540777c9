//! The reference stepper. It mirrors the shaders function by function in plain Rust, but keeps
//! whole particles in a list, oldest first, with no pages, masks or derived attributes.

mod apply_triggers;
mod apply_world_fields;
mod beam;
mod billboard;
mod count_spawns;
mod count_triggers;
mod detect_finished;
mod emit;
mod expand;
mod facing;
mod inherit;
mod model;
mod queue;
mod simulation;
mod spawner;
mod step;
mod test_triggers;
mod trail;
mod trail_record;
mod update;
mod update_children;
mod update_populations;
mod write_neighbours;

pub(crate) use expand::{Expander, Expansion};
pub(crate) use simulation::CpuSimulation;
pub(crate) use step::Step;
pub(crate) use trail::Trails;

use crate::abi::{Attachments, HostEvent, ParticleEvent, PopulationState, TriggerCounters};
use crate::compile::{CompiledEffect, CompiledTemplate};
use crate::instances::{BurstRequest, WorldForces};
use crate::math::child_key;
use crate::ops::affectors::chain::run_chains;
use crate::ops::{Inputs, Neighbours};
use queue::Queue;
use spawner::Spawner;

/// One unit: one copy of one template of an instance.
#[derive(Clone, Default)]
pub(crate) struct Population {
    seed: u32,
    /// Most particles at once, carriers aside.
    pub quota: u32,
    pub attachments: Attachments,
    pub state: PopulationState,
    /// One for each emitter, and then one for each carrier, oldest first.
    spawners: Vec<Spawner>,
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
    populations: &mut [Population],
    effect: &CompiledEffect,
    inputs: &Inputs,
    round: u32,
    world_fields: &WorldForces,
    outcome: &mut Outcome,
) {
    let frame = &inputs.instance_data.frame;
    for extra in 0..=frame.substeps {
        let steps = || {
            effect
                .population_templates()
                .map(|template| Step { template, frame, round, inputs })
                .enumerate()
        };
        let due =
            || steps().filter(|(_, step)| extra == 0 || step.template.config.timing.paced != 0);
        let mut neighbour_slots: Vec<_> = steps().map(|_| Neighbours::default()).collect();
        for (population, step) in due() {
            let frame =
                &populations[population].state.frame_of(frame, &step.template.config, round, 0.0);
            neighbour_slots[population] = write_neighbours::write_neighbours(
                &populations[population].particles,
                Step { frame, ..step },
            );
        }
        for (population, step) in due() {
            let (earlier, later) = populations.split_at_mut(population + 1);
            update_children::update_children(
                &mut earlier[population],
                later,
                &neighbour_slots[population],
                step.template,
            );
        }
        for (population, step) in due() {
            update_populations::update_populations(
                &mut populations[population],
                &neighbour_slots[population],
                step,
                extra,
            );
            populations[population].step(population, step, &neighbour_slots, world_fields, outcome);
        }
        for (population, step) in due() {
            if populations[population].state.clock.rests == 0 {
                count_triggers::apply_commands(populations, population, step.template);
            }
        }
    }
}

/// Makes the host's bursts for the units of an instance, before an update's steps.
pub(crate) fn burst(
    populations: &mut [Population],
    effect: &CompiledEffect,
    inputs: &Inputs,
    requests: &[BurstRequest],
    outcome: &mut Outcome,
) {
    let inputs = &Inputs { bursting: true, ..*inputs };
    for requests in requests.chunk_by(|a, b| a.population == b.population) {
        let (index, population) =
            (requests[0].population, &mut populations[requests[0].population]);
        let template = &*effect.templates[effect.populations[index]];
        let frame =
            population.state.frame_of(&inputs.instance_data.frame, &template.config, 0, 0.0);
        let frame = &crate::abi::InstanceFrame {
            start: frame.translation,
            start_rotation: frame.rotation,
            ..frame
        };
        let step = Step { template, frame, round: 0, inputs };
        let event_spawners =
            requests.iter().map(|request| (Spawner::burst(request), vec![request.event]));
        let waiting = std::mem::replace(&mut population.event_spawners, event_spawners.collect());
        outcome.dropped += u64::from(count_spawns::count_bursts(population, step));
        emit::emit(population, step, &step.globals(population, index, &[]));
        population.trails.lay(&population.particles, step);
        population.event_spawners = waiting;
    }
}

/// Whether an instance has yet to finish, after an update.
pub(crate) fn is_busy(
    populations: &[Population],
    effect: &CompiledEffect,
    inputs: &Inputs,
) -> bool {
    let steps = effect.population_templates().map(|template| Step {
        template,
        frame: &inputs.instance_data.frame,
        round: 0,
        inputs,
    });
    populations
        .iter()
        .zip(steps)
        .any(|(population, step)| detect_finished::is_busy(population, step))
}

impl Population {
    pub fn new(template: &CompiledTemplate, seed: u32) -> Self {
        let mailboxes = vec![Default::default(); template.triggers.trigger_descs.len()];
        Self { seed, quota: template.capacity.quota, mailboxes, empty: true, ..Self::default() }
    }

    /// Each copy has random numbers of its own.
    fn seed(&self, template: &CompiledTemplate) -> u32 {
        if template.config.carried != 0 { child_key(self.seed, self.state.key) } else { self.seed }
    }

    /// `instance` has the instance's frame.
    fn step(
        &mut self,
        population: usize,
        instance: Step,
        neighbour_slots: &[Neighbours],
        world_fields: &WorldForces,
        outcome: &mut Outcome,
    ) {
        let Step { template, round, .. } = instance;
        let frame_of = |population: &Self| {
            population.state.frame_of(instance.frame, &template.config, round, 0.0)
        };
        let frame = &frame_of(self);
        let step = Step { frame, ..instance };
        self.stepped = round < frame.due;
        if !self.stepped {
            if self.state.clock.rests == 0 {
                count_triggers::count_triggers(self, &[], step);
            }
            return;
        }
        if template.measures_carriers() {
            count_spawns::measure_carriers(self, template);
        }
        if !template.order.updates_newborns() {
            let globals = &step.globals(self, population, neighbour_slots);
            apply_world_fields::apply_world_fields(self, step, globals, world_fields);
            update::update(self, step, globals);
        }
        outcome.dropped += u64::from(count_spawns::count_spawns(self, step));
        // Counting changes the state, and the frame with it.
        let frame = &frame_of(self);
        let step = Step { frame, ..instance };
        let globals = &step.globals(self, population, neighbour_slots);
        emit::emit(self, step, globals);
        if template.order.updates_newborns() {
            apply_world_fields::apply_world_fields(self, step, globals, world_fields);
            let marked = update::update(self, step, globals);
            outcome.lost_events += u64::from(count_triggers::count_triggers(self, &marked, step));
            apply_triggers::apply_triggers(self, marked, step, globals);
            outcome.notices.extend(
                count_triggers::collect_events(self, step, instance.frame)
                    .map(|notice| HostEvent { population: population as u32, ..notice }),
            );
        }
        run_chains(&template.ops.chains, &mut self.particles, globals);
        self.trails.lay(&self.particles, step);
    }
}
