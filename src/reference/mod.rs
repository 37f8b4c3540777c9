//! The reference stepper. It mirrors the shaders function by function in plain Rust, but keeps
//! whole particles in a list, oldest first, with no pages, masks or derived attributes.

mod apply_triggers;
mod apply_world_fields;
mod beam;
mod billboard;
mod correct;
mod count_spawns;
mod count_triggers;
mod detect_finished;
mod emit;
mod expand;
mod facing;
mod inherit;
mod model;
mod order;
mod queue;
mod ribbon;
mod ring;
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
pub(crate) use order::{OrderEntry, far_to_near};
pub(crate) use simulation::CpuSimulation;
pub(crate) use step::Step;
pub(crate) use trail::Trails;

use crate::abi::{Attachments, HostEvent, ParticleEvent, PopulationState, TriggerCounters};
use crate::compile::{CompiledEffect, CompiledTemplate, compile};
use crate::effect::Effect;
use crate::instances::{BurstRequest, WorldForces};
use crate::math::child_key;
use crate::ops::affectors::chain::run_chains;
use crate::ops::{Inputs, Neighbours};
use queue::Queue;
use spawner::Spawner;

/// One running copy of one template of an instance.
#[derive(Clone, Default)]
pub(crate) struct Population {
    /// Its entry in [`CompiledEffect::population_keys`].
    key: u64,
    seed: u32,
    /// The most particles alive at once, not counting carriers.
    pub quota: u32,
    pub attachments: Attachments,
    pub state: PopulationState,
    /// For a carried copy: the attributes that its carrier passes on.
    from_carrier: ParticleEvent,
    /// One spawner for each emitter, and then one for each carrier, oldest first.
    spawners: Vec<Spawner>,
    /// The births that triggers have asked for, with their events.
    event_spawners: Vec<(Spawner, Vec<ParticleEvent>)>,
    /// For each of the template's triggers, its counters and its events from the last step.
    trigger_events: Vec<(TriggerCounters, Vec<ParticleEvent>)>,
    pub particles: Queue,
    pub trails: Trails,
    /// Whether the population took part in its instance's last step.
    pub stepped: bool,
    /// The number of births in the population's last step.
    births: u32,
    /// Whether the last step had no particles, not even one that died in it.
    empty: bool,
    /// Whether the host's fields acted in the last step.
    world_fields: bool,
}

/// What the steps report to the host.
#[derive(Clone, Default)]
pub(crate) struct RoundOutcome {
    /// The number of births that found no room.
    pub dropped: u64,
    pub lost_events: u64,
    /// Each event's `population` is an index within its instance.
    pub events: Vec<HostEvent>,
}

/// Takes the `round`-th step of an update for all the populations of an instance.
pub(crate) fn step(
    populations: &mut [Population],
    effect: &CompiledEffect,
    inputs: &Inputs,
    round: u32,
    world_fields: &WorldForces,
    outcome: &mut RoundOutcome,
) {
    let frame = &inputs.instance_data.frame;
    for extra in 0..=frame.substeps {
        let step_of = |template| Step { template, frame, round, inputs };
        let steps = || effect.population_templates().map(step_of).enumerate();
        let due =
            || steps().filter(|(_, step)| extra == 0 || step.template.config.timing.paced != 0);
        let mut neighbours: Vec<_> = steps().map(|_| Neighbours::default()).collect();
        for (index, step) in due() {
            let Population { state, particles, .. } = &populations[index];
            let frame = &state.frame_of(frame, &step.template.config, round, 0.0);
            neighbours[index] =
                write_neighbours::write_neighbours(particles, Step { frame, ..step });
        }
        for (index, step) in due() {
            let (earlier, later) = populations.split_at_mut(index + 1);
            let (parent, template) = (&mut earlier[index], step.template);
            update_children::update_children(parent, later, &neighbours[index], template);
            if template.passes_to_children() {
                update_children::pass_to_children(parent, later, &neighbours[index], template);
            }
        }
        for (index, step) in due() {
            let population = &mut populations[index];
            update_populations::update_populations(population, &neighbours[index], step, extra);
            population.step(index, step, &neighbours, world_fields, outcome);
        }
        for (index, step) in due() {
            if populations[index].state.clock.skips_round == 0 {
                count_triggers::apply_commands(populations, index, step.template);
            }
        }
    }
}

/// Does what comes before an update's steps for the populations of an instance: its correction, the births of its
/// `Distance` emitters along a stretch that the steps have passed, and the host's bursts.
pub(crate) fn before_steps(
    populations: &mut [Population],
    effect: &CompiledEffect,
    inputs: &Inputs,
    requests: &[BurstRequest],
    outcome: &mut RoundOutcome,
) {
    let (data, inputs) = (&inputs.instance_data, &Inputs { stepless: true, ..*inputs });
    let templates = effect.population_templates();
    for (index, (population, template)) in populations.iter_mut().zip(templates).enumerate() {
        if data.correction.kinds != 0 {
            correct::correct(population, template, data);
        }
        let travels = data.correction.travelled > 0.0
            && template.capacity.travels()
            && !population.spawners.is_empty();
        let bursts = requests
            .chunk_by(|a, b| a.population == b.population)
            .filter(|requests| requests[0].population == index);
        for requests in travels.then_some(&[][..]).into_iter().chain(bursts) {
            let frame = &population.state.frame_of(&data.frame, &template.config, 0, 0.0);
            let step = Step { template, frame, round: 0, inputs };
            let event_spawners =
                requests.iter().map(|request| (Spawner::burst(request), vec![request.event]));
            let waiting =
                std::mem::replace(&mut population.event_spawners, event_spawners.collect());
            outcome.dropped += u64::from(count_spawns::count_stepless(population, step));
            emit::emit(population, step, &step.globals(population, index, &[]));
            population.trails.update(&population.particles, step);
            population.event_spawners = waiting;
        }
    }
}

/// Whether an instance has yet to finish, after an update.
pub(crate) fn is_busy(
    populations: &[Population],
    effect: &CompiledEffect,
    inputs: &Inputs,
) -> bool {
    let frame = &inputs.instance_data.frame;
    populations.iter().zip(effect.population_templates()).any(|(population, template)| {
        detect_finished::is_busy(population, Step { template, frame, round: 0, inputs })
    })
}

impl Population {
    pub fn new(template: &CompiledTemplate, key: u64, seed: u32) -> Self {
        let trigger_events = vec![Default::default(); template.triggers.trigger_descs.len()];
        let quota = template.capacity.quota;
        Self { key, seed, quota, trigger_events, empty: true, ..Self::default() }
    }

    /// The population's seed. Each carried copy has random numbers of its own.
    fn seed(&self, template: &CompiledTemplate) -> u32 {
        if template.config.carried != 0 { child_key(self.seed, self.state.key) } else { self.seed }
    }

    /// How many of the particles have died and do not count as alive. A trail that lingers does.
    pub fn dead_count(&self, template: &CompiledTemplate) -> usize {
        let counts_the_dead = template.lingers_for_a_step();
        self.particles.iter().take_while(|_| counts_the_dead).filter(|p| p.lingering != 0).count()
    }

    /// Steps this population, which is the `index`-th of its instance. `instance` has the instance's frame.
    fn step(
        &mut self,
        index: usize,
        instance: Step,
        neighbours: &[Neighbours],
        world_fields: &WorldForces,
        outcome: &mut RoundOutcome,
    ) {
        let Step { template, round, .. } = instance;
        let frame_of = |population: &Self| {
            population.state.frame_of(instance.frame, &template.config, round, 0.0)
        };
        let frame = &frame_of(self);
        let step = Step { frame, ..instance };
        self.stepped = round < frame.due;
        if !self.stepped {
            if self.state.clock.skips_round == 0 {
                count_triggers::count_triggers(self, &[], step);
            }
            return;
        }
        if template.measures_carriers() {
            count_spawns::measure_carriers(self, template);
        }
        if !template.order.updates_newborns() {
            let globals = &step.globals(self, index, neighbours);
            apply_world_fields::apply_world_fields(self, step, globals, world_fields);
            update::update(self, step, globals);
        }
        outcome.dropped += u64::from(count_spawns::count_spawns(self, step));
        // `count_spawns` changes the state, from which the frame is derived.
        let frame = &frame_of(self);
        let step = Step { frame, ..instance };
        let globals = &step.globals(self, index, neighbours);
        emit::emit(self, step, globals);
        if template.order.updates_newborns() {
            apply_world_fields::apply_world_fields(self, step, globals, world_fields);
            let marked = update::update(self, step, globals);
            outcome.lost_events += u64::from(count_triggers::count_triggers(self, &marked, step));
            apply_triggers::apply_triggers(self, marked, step, globals);
            let events = count_triggers::collect_events(self, step, instance.frame);
            outcome
                .events
                .extend(events.map(|event| HostEvent { population: index as u32, ..event }));
        }
        run_chains(&template.ops.chains, &mut self.particles, globals);
        self.trails.update(&self.particles, step);
    }
}

impl Effect {
    /// Returns whether the reference interprets any WGSL to play the effect, which is many times slower. That is so for
    /// expressions, and for custom code with no Rust twin.
    pub fn is_interpreted(&self) -> bool {
        let has_expressions = |compiled: CompiledEffect| {
            compiled.templates.iter().any(|template| template.has_expressions)
        };
        self.clone().customs_mut().any(|custom| custom.twin.is_none())
            || compile(self).is_ok_and(has_expressions)
    }
}
