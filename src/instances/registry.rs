//! The registry of an engine's effects and instances, and its part in each update.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::clock::StepClock;
use super::resting::RestingInstance;
use super::state::{FrameGlobals, Progress};
use super::world::World;
use super::{BurstRequest, Detail, EffectId, Instance, InstanceState, Transform};
use crate::abi::{InstanceData, InstanceTiming};
use crate::compile::{CompiledEffect, Descendants};
use crate::error::Error;
use crate::limits;

/// Keeps room for instances' particles. These calls never touch a GPU: buffers change in the next update.
///
/// This is `pub` only because [`Controls`](super::Controls) names it. The crate does not export it.
pub trait Storage: Send + Sync {
    /// Gives an instance the room that it now needs, or fails and changes nothing.
    fn reserve(&mut self, state: &InstanceState) -> Result<(), Error>;
    /// Hands an effect's particles to `effect`, which stores them in the same way, and gives its instances the room
    /// that they need as `states`. A failure changes nothing.
    #[expect(private_interfaces, reason = "the crate does not export this trait")]
    fn swap_effect(
        &mut self,
        id: EffectId,
        effect: &CompiledEffect,
        states: &[InstanceState],
    ) -> Result<(), Error>;
    /// Takes an instance's new quotas, attachments and emitter overrides.
    fn apply_settings(&mut self, state: &InstanceState);
    /// Returns an instance to how it was before its first step.
    fn clear(&mut self, state: &InstanceState);
    /// Frees all that an instance has.
    fn free(&mut self, state: &InstanceState);
    /// Makes room for the motion that world fields store with each particle.
    fn reserve_world_fields(&mut self) -> Result<(), Error>;
}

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

/// An engine's effects and instances.
#[derive(Clone)]
pub(crate) struct Instances {
    /// Tells this engine's handles and views from those of other engines.
    pub engine: u32,
    /// The serial number of the last handle given out.
    last_serial: u32,
    pub(super) effects: BTreeMap<EffectId, Arc<CompiledEffect>>,
    /// Caches [`CompiledEffect::descendants`] for each emitter that has burst.
    pub(super) descendants: HashMap<(EffectId, usize), Arc<[Descendants]>>,
    /// The effects that have as many copies of their cargo as the limits allow.
    pub(super) at_copy_limit: HashSet<EffectId>,
    /// Each instance's state, by [`Instance::index`].
    pub(super) states: Vec<Option<InstanceState>>,
    /// What each instance uploads in an update, by the same index. Those fields that are set in `timings` are out of date.
    pub data: Vec<InstanceData>,
    pub timings: Vec<InstanceTiming>,
    /// Present for the instances that get the short update. Changing a state or its data must [wake](Self::wake) it first.
    pub(super) resting: Vec<Option<RestingInstance>>,
    /// Whether any instance may get the short update. The reference gives none, so that conformance checks it.
    pub allows_rest: bool,
    /// The globals of the last update.
    last_globals: Option<FrameGlobals>,
    pub(super) free_indices: Vec<u32>,
    /// The bursts that wait for the next update.
    pub(super) bursts: Vec<BurstRequest>,
    /// The last seed given to an instance that was spawned without one.
    pub(super) last_seed: u32,
    pub(super) globals: FrameGlobals,
    pub world: World,
}

impl Instances {
    pub fn new() -> Self {
        static ENGINES: AtomicU32 = AtomicU32::new(0);
        let engine = ENGINES.fetch_add(1, Ordering::Relaxed);
        Self {
            engine,
            last_serial: 0,
            effects: BTreeMap::new(),
            descendants: HashMap::new(),
            at_copy_limit: HashSet::new(),
            states: Vec::new(),
            data: Vec::new(),
            timings: Vec::new(),
            resting: Vec::new(),
            allows_rest: false,
            last_globals: None,
            free_indices: Vec::new(),
            bursts: Vec::new(),
            last_seed: 0,
            globals: FrameGlobals {
                update: 0,
                interpolate: true,
                has_fields: false,
                camera: None,
                world_shift: glam::DVec3::ZERO,
                quality: 1.0,
                detail: Detail::FULL,
                catch_up_steps: limits::STEPS_PER_UPDATE,
            },
            world: World::new(engine),
        }
    }

    pub(super) fn next_serial(&mut self) -> u32 {
        self.last_serial = self.last_serial.wrapping_add(1);
        self.last_serial
    }

    /// The number of the latest update, counting from 1.
    pub fn update_number(&self) -> u64 {
        self.globals.update
    }

    pub fn detail(&self) -> Detail {
        self.globals.detail
    }

    pub fn handle(&self, index: u32, generation: u32) -> Instance {
        Instance { engine: self.engine, index, generation }
    }

    pub fn get(&self, instance: Instance) -> Result<&InstanceState, Error> {
        let state = self.states.get(instance.index()).and_then(Option::as_ref);
        state.filter(|state| state.handle == instance).ok_or(Error::StaleHandle)
    }

    pub(super) fn get_mut(&mut self, instance: Instance) -> Result<&mut InstanceState, Error> {
        self.wake(instance.index());
        let state = self.states.get_mut(instance.index()).and_then(Option::as_mut);
        state.filter(|state| state.handle == instance).ok_or(Error::StaleHandle)
    }

    pub fn data_mut(&mut self, instance: Instance) -> Result<&mut InstanceData, Error> {
        self.get_mut(instance)?;
        Ok(&mut self.data[instance.index()])
    }

    /// An instance's data as the GPU has it.
    pub fn current_data(&self, instance: Instance) -> InstanceData {
        let mut data = self.data[instance.index()];
        self.timings[instance.index()].copy_to(&mut data);
        data
    }

    pub(super) fn clock(&self, instance: Instance) -> Result<&StepClock, Error> {
        let resting = self.resting.get(instance.index()).and_then(Option::as_ref);
        self.get(instance).map(|state| resting.map_or(&state.clock, |resting| &resting.clock))
    }

    /// Whether an instance gets the short update, and has just this transform.
    pub(super) fn rests_at(&self, instance: Instance, transform: &Transform) -> bool {
        let resting = self.resting.get(instance.index()).and_then(Option::as_ref);
        resting.is_some_and(|resting| resting.handle == instance && resting.transform == *transform)
    }

    /// Brings the state and the data at an index up to date, and gives the instance a full update next.
    pub(super) fn wake(&mut self, index: usize) {
        let Some(resting) = self.resting.get_mut(index).and_then(Option::take) else { return };
        std::mem::take(&mut self.timings[index]).copy_to(&mut self.data[index]);
        if let Some(state) = &mut self.states[index] {
            resting.wake(state);
        }
    }

    pub(super) fn wake_all(&mut self) {
        (0..self.resting.len()).for_each(|index| self.wake(index));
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

    /// Every instance, in the order of their indices.
    pub fn iter(&self) -> impl Iterator<Item = (&InstanceState, &InstanceData)> {
        self.states.iter().zip(&self.data).filter_map(|(state, data)| Some((state.as_ref()?, data)))
    }

    pub(super) fn remove(
        &mut self,
        storage: &mut dyn Storage,
        instance: Instance,
    ) -> Result<(), Error> {
        storage.free(self.get_mut(instance)?);
        self.free_indices.push(instance.index);
        (self.states[instance.index()], self.data[instance.index()]) = Default::default();
        Ok(())
    }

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

    /// Restarts every instance's clock. An instance that has stopped or finished stays so.
    pub fn rewind_all(&mut self) {
        self.wake_all();
        self.states.iter_mut().flatten().for_each(InstanceState::lose_particles);
    }

    /// Takes the instances, settings and world of an `earlier` clone. Fails if an effect that was
    /// playing then has since been removed, or replaced by one that stores its particles differently. The caller must
    /// then restore its storage, and call [`Instances::adopt_effects`].
    pub fn restore(&mut self, earlier: &Self) -> Result<(), Error> {
        let has_effect = |(state, _): (&InstanceState, _)| {
            self.effect(state.effect_id).is_ok_and(|effect| {
                Arc::ptr_eq(effect, &state.effect) || effect.has_same_storage(&state.effect)
            })
        };
        if earlier.engine != self.engine || !earlier.iter().all(has_effect) {
            return Err(Error::StaleHandle);
        }
        self.states.clone_from(&earlier.states);
        self.data.clone_from(&earlier.data);
        self.timings.clone_from(&earlier.timings);
        self.resting.clone_from(&earlier.resting);
        self.wake_all();
        self.data.iter_mut().for_each(|data| data.correction = Default::default());
        self.free_indices.clone_from(&earlier.free_indices);
        self.bursts.clone_from(&earlier.bursts);
        self.last_seed = earlier.last_seed;
        self.globals = FrameGlobals { update: self.globals.update, ..earlier.globals };
        self.world.restore(&earlier.world);
        // Reports that are still on their way from the GPU describe the state that was just discarded.
        for state in self.states.iter_mut().flatten() {
            state.first_valid_report = state.first_valid_report.map(|_| self.globals.update + 1);
        }
        Ok(())
    }
}
