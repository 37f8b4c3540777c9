//! The registry of an engine's effects and instances.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::clock::StepClock;
use super::resting::RestingInstance;
use super::state::FrameGlobals;
use super::world::World;
use super::{BurstRequest, Detail, EffectId, Instance, InstanceState, Storage, Transform};
use crate::abi::{InstanceData, InstanceTiming};
use crate::compile::{CompiledEffect, Descendants};
use crate::error::Error;
use crate::limits;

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
    pub(super) last_globals: Option<FrameGlobals>,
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
