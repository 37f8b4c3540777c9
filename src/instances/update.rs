//! The instances' part in an update: advancing their clocks, and taking the engine's reports.

use super::resting::RestingInstance;
use super::state::Progress;
use super::{BurstRequest, EffectId, InstanceState, Instances, Storage};

/// What one instance asks of the GPU in an update.
pub(crate) struct InstanceWork {
    pub index: u32,
    pub effect: EffectId,
    pub busy: u32,
    pub steps: u32,
    pub substeps: u32,
    pub has_world_fields: bool,
    /// The bits of [`Correction::kinds`](crate::abi::Correction::kinds).
    pub corrections: u32,
    pub has_travelled: bool,
    pub is_mirrored: bool,
}

impl Instances {
    fn copy_world_to_globals(&mut self) {
        self.globals.has_fields = !self.world.fields.is_empty();
        self.globals.world_shift = self.world.shift;
    }

    /// Starts an update by scheduling steps for the instances that are warming up or seeking. Returns
    /// the most steps that any has due. The engine must take those steps before [`Instances::advance`].
    pub fn catch_up(&mut self) -> u32 {
        self.globals.update += 1;
        self.copy_world_to_globals();
        let awake = self.resting.iter().zip(&self.states).filter(|(resting, _)| resting.is_none());
        let is_behind = |state: &InstanceState| state.clock.is_behind(state.effect.warm_up);
        if !awake.flat_map(|(_, state)| state).any(is_behind) {
            return 0;
        }
        self.wake_all();
        let mut rounds = 0;
        for (state, data) in self.states.iter_mut().zip(&mut self.data) {
            let Some(state) = state else { continue };
            state.catch_up(data, self.globals);
            state.add_up_rates(data);
            state.work_out_step_values(data, 0);
            rounds = rounds.max(data.frame.due);
        }
        rounds
    }

    /// Advances every clock by `dt` seconds, and returns the most steps that any instance has due.
    pub fn advance(&mut self, storage: &mut dyn Storage, dt: f32) -> u32 {
        self.world.advance(dt);
        self.copy_world_to_globals();
        let (globals, mut rounds) = (self.globals, 0);
        if self.last_globals.replace(globals).is_none_or(|last| !last.has_same_settings(&globals)) {
            self.wake_all();
        }
        for index in 0..self.states.len() {
            let timing =
                self.resting[index].as_mut().and_then(|resting| resting.advance(dt, &globals));
            rounds = rounds.max(match timing {
                Some(timing) => {
                    self.timings[index] = timing;
                    timing.due
                }
                None => self.advance_fully(storage, index, dt),
            });
        }
        rounds
    }

    /// Returns the steps that the instance at `index` then has due.
    fn advance_fully(&mut self, storage: &mut dyn Storage, index: usize, dt: f32) -> u32 {
        self.wake(index);
        let (Some(state), data) = (&mut self.states[index], &mut self.data[index]) else {
            return 0;
        };
        state.advance(data, dt, self.globals);
        state.advance_pose(data, dt);
        if data.frame.speed + data.correction.travelled > 0.0
            && state.effect.templates.iter().any(|template| template.capacity.travels())
        {
            // Emission by distance needs more room. If there is none, births are dropped and counted.
            let _ = storage.reserve(state);
        }
        state.add_up_rates(data);
        state.work_out_step_values(data, 0);
        if self.allows_rest
            && let Some(resting) = RestingInstance::new(state, data, self.globals)
        {
            self.resting[index] = Some(resting);
        }
        data.frame.due
    }

    /// Takes the waiting bursts, sorted by instance and population, and otherwise in the order asked for.
    /// Their positions are converted to simulation space.
    pub fn take_bursts(&mut self) -> Vec<BurstRequest> {
        let mut bursts = std::mem::take(&mut self.bursts);
        bursts.retain_mut(|BurstRequest { instance, event, .. }| {
            let state = self.get(*instance);
            state.map(|state| event.position = state.path.to_simulation(event.position)).is_ok()
        });
        bursts.sort_by_key(|request| (request.instance, request.population));
        bursts
    }

    /// Marks the instances that were not `busy` after an update as finished, or removes them if they
    /// were fired or retired. `busy` has bits for each instance index.
    pub fn mark_finished(&mut self, storage: &mut dyn Storage, update: u64, busy: &[u32]) {
        let mut finished = Vec::new();
        for ((state, resting), &busy) in self.states.iter_mut().zip(&mut self.resting).zip(busy) {
            if resting.as_ref().is_some_and(|resting| resting.busy == busy) {
                continue;
            }
            let is_current = |state: &&mut InstanceState| {
                state.first_valid_report.is_some_and(|first| first <= update)
            };
            let Some(state) = state.as_mut().filter(is_current) else { continue };
            state.busy = busy;
            resting.iter_mut().for_each(|resting| resting.busy = busy);
            match (busy, state.progress) {
                (1.., _) => state.progress = Progress::Running,
                _ if state.auto_remove => finished.push(state.handle),
                (_, Progress::Running) => state.progress = Progress::Finished,
                _ => {}
            }
        }
        finished.into_iter().for_each(|instance| drop(self.remove(storage, instance)));
    }

    /// What each instance asks of the GPU in the latest update.
    pub fn work(&self) -> impl Iterator<Item = InstanceWork> {
        let rows = self.resting.iter().zip(&self.timings).zip(self.states.iter().zip(&self.data));
        rows.zip(0..).filter_map(|(((resting, timing), (state, data)), index)| {
            Some(match resting.as_ref().filter(|_| timing.is_set != 0) {
                Some(resting) => InstanceWork {
                    index,
                    effect: resting.effect_id,
                    busy: resting.busy,
                    steps: timing.due,
                    substeps: timing.substeps,
                    has_world_fields: self.globals.has_fields,
                    corrections: 0,
                    has_travelled: false,
                    is_mirrored: resting.transform.scale.element_product() < 0.0,
                },
                None => InstanceWork {
                    index,
                    effect: state.as_ref()?.effect_id,
                    busy: state.as_ref()?.busy,
                    steps: data.frame.due,
                    substeps: data.frame.substeps,
                    has_world_fields: data.frame.world_fields != 0,
                    corrections: data.correction.kinds,
                    has_travelled: data.correction.travelled > 0.0,
                    is_mirrored: data.frame.scale.element_product() < 0.0,
                },
            })
        })
    }
}
