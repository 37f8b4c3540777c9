//! Holds every instance's populations, and steps them.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Inputs, Population, RoundOutcome};
use crate::compile::CompiledEffect;
use crate::effect::{Vertex, VolumeGrid};
use crate::error::Error;
use crate::instances::{BurstRequest, EffectId, InstanceState, Instances, Storage};
use crate::math::child_key;
use crate::ops::affectors::collide_scene::CollisionMapData;

#[derive(Clone, Default)]
pub(crate) struct CpuSimulation {
    /// Each instance's populations, by instance index.
    pub populations: Vec<Vec<Population>>,
    /// The host's points, by instance index.
    pub points: Vec<Vec<Vertex>>,
    pub outcome: RoundOutcome,
}

impl Storage for CpuSimulation {
    fn reserve(&mut self, state: &InstanceState) -> Result<(), Error> {
        let count = self.populations.len().max(state.handle.index() + 1);
        self.populations.resize(count, Vec::new());
        self.points.resize(count, Vec::new());
        if self.populations[state.handle.index()].is_empty() {
            self.clear(state);
        }
        Ok(())
    }

    fn apply_settings(&mut self, state: &InstanceState) {
        let populations = &mut self.populations[state.handle.index()];
        for (population, template) in
            populations.iter_mut().zip(state.effect.population_templates())
        {
            population.quota = state.quota(template);
            population.attachments = state.attachments(template);
        }
    }

    fn clear(&mut self, state: &InstanceState) {
        self.populations[state.handle.index()].clear();
        self.lay_out(state);
    }

    fn swap_effect(
        &mut self,
        _: EffectId,
        _: &CompiledEffect,
        states: &[InstanceState],
    ) -> Result<(), Error> {
        states.iter().for_each(|state| self.lay_out(state));
        Ok(())
    }

    fn free(&mut self, state: &InstanceState) {
        let index = state.handle.index();
        (self.populations[index], self.points[index]) = Default::default();
    }

    fn reserve_world_fields(&mut self) -> Result<(), Error> {
        Ok(())
    }
}

impl CpuSimulation {
    /// Gives an instance the populations that its effect has. It keeps those that it already has.
    fn lay_out(&mut self, state: &InstanceState) {
        let populations = &mut self.populations[state.handle.index()];
        let mut old: HashMap<_, _> =
            populations.drain(..).map(|population| (population.key, population)).collect();
        let wanted =
            state.effect.population_templates().zip(&state.effect.population_keys).zip(0..);
        populations.extend(wanted.map(|((template, key), nth)| {
            let mut population = old
                .remove(key)
                .unwrap_or_else(|| Population::new(template, *key, child_key(state.seed, nth)));
            population.trails.convert(template);
            population
        }));
        self.apply_settings(state);
    }

    /// Emits the host's `bursts`, and then takes each instance's due steps, of which there are at most `rounds`.
    pub fn step(
        &mut self,
        instances: &Instances,
        collision_maps: &[Option<CollisionMapData>; 2],
        volumes: &[(String, Arc<VolumeGrid>)],
        mut bursts: &[BurstRequest],
        rounds: u32,
    ) {
        let outcome = &mut self.outcome;
        let worlds: Vec<_> = (0..rounds).map(|round| instances.world.forces(round)).collect();
        for (state, &data) in instances.iter() {
            let (instance, effect, first_event) =
                (state.handle, &*state.effect, outcome.events.len());
            let populations = &mut self.populations[instance.index()];
            let pose = state.pose_rows();
            let inputs = Inputs {
                instance_data: data,
                overrides: &state.overrides,
                pose: &pose,
                volumes,
                points: &self.points[instance.index()],
                surfaces: collision_maps.each_ref().map(Option::as_ref),
                ..Inputs::default()
            };
            let requests;
            (requests, bursts) =
                bursts.split_at(bursts.partition_point(|request| request.instance == instance));
            super::before_steps(populations, effect, &inputs, requests, outcome);
            for (round, world) in (0..data.frame.due).zip(&worlds) {
                let mut inputs = Inputs { colliders: &world.colliders, ..inputs };
                if round > 0 {
                    state.work_out_step_values(&mut inputs.instance_data, round);
                }
                super::step(populations, effect, &inputs, round, world, outcome);
            }
            for event in &mut outcome.events[first_event..] {
                (event.instance, event.generation) =
                    (instance.index() as u32, instance.generation());
            }
        }
    }

    /// For each instance index, 1 if the instance has particles or can still emit, and otherwise 0.
    pub fn busy_flags(&self, instances: &Instances) -> Vec<u32> {
        let mut busy = vec![0; instances.data.len()];
        for (state, &data) in instances.iter() {
            let index = state.handle.index();
            let inputs =
                Inputs { instance_data: data, overrides: &state.overrides, ..Inputs::default() };
            busy[index] = super::is_busy(&self.populations[index], &state.effect, &inputs).into();
        }
        busy
    }
}
