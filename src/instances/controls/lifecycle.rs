//! Starting and ending instances.

use super::Controls;
use crate::abi::InstanceData;
use crate::error::Error;
use crate::instances::check::check_time;
use crate::instances::state::Progress;
use crate::instances::{EffectId, Instance, InstanceState, Transform};

/// Starting and ending.
impl Controls {
    /// Starts an instance in the next update, with the next of the seeds 1, 2, 3 and so on. It exists
    /// until it is killed or retired, even when it has finished.
    ///
    /// # Errors
    /// As [`spawn_seeded`](Self::spawn_seeded).
    pub fn spawn(&mut self, effect: EffectId, transform: Transform) -> Result<Instance, Error> {
        let seed = self.instances.last_seed.wrapping_add(1);
        self.spawn_seeded(effect, transform, seed).inspect(|_| self.instances.last_seed = seed)
    }

    /// As [`spawn`](Self::spawn). All the instance's random numbers follow from `seed`.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::MemoryBudget`], [`Error::DeviceLimit`], or
    /// [`Error::InvalidArgument`] for a transform that is not finite.
    pub fn spawn_seeded(
        &mut self,
        effect: EffectId,
        transform: Transform,
        seed: u32,
    ) -> Result<Instance, Error> {
        let instances = &mut self.instances;
        let (compiled, transform) = (instances.effect(effect)?.clone(), transform.checked()?);
        let index = instances.free_indices.last().copied().unwrap_or(instances.states.len() as u32);
        let generation = instances.next_serial();
        let handle = instances.handle(index, generation);
        let state = InstanceState::new(handle, effect, compiled, transform, seed);
        self.storage.reserve(&state)?;
        if instances.free_indices.pop().is_none() {
            instances.states.push(None);
            instances.data.push(InstanceData::default());
            instances.timings.push(Default::default());
            instances.resting.push(None);
        }
        instances.data[handle.index()].parameters = state.effect.parameters.defaults();
        instances.states[handle.index()] = Some(state);
        Ok(handle)
    }

    /// Fire and forget: spawns an instance that is removed once it has finished. With `seconds`, it
    /// [stops](Self::stop) after that long, rounded up to a step. An effect that never ends needs that.
    ///
    /// # Errors
    /// As [`spawn_seeded`](Self::spawn_seeded), and [`Error::InvalidArgument`] for a time that is
    /// negative or beyond [`TIMELINE`](crate::limits::TIMELINE).
    pub fn fire(
        &mut self,
        effect: EffectId,
        transform: Transform,
        seconds: Option<f32>,
    ) -> Result<Instance, Error> {
        seconds.map_or(Ok(()), check_time)?;
        let instance = self.spawn(effect, transform)?;
        let state = self.instances.get_mut(instance)?;
        (state.auto_remove, state.emit_seconds) = (true, seconds.map_or(f64::INFINITY, f64::from));
        Ok(instance)
    }

    /// Stops an instance's own emitters. Its particles live on. What they carry and spawn also goes on
    /// emitting, unless that could keep the effect going for ever.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn stop(&mut self, instance: Instance) -> Result<(), Error> {
        self.instances.get_mut(instance).map(|state| state.stopped = true)
    }

    /// [Stops](Self::stop) an instance, and removes it once it has finished.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn retire(&mut self, instance: Instance) -> Result<(), Error> {
        let state = self.instances.get_mut(instance)?;
        (state.stopped, state.auto_remove) = (true, true);
        Ok(())
    }

    /// Removes an instance. Its particles are gone after the next update.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn kill(&mut self, instance: Instance) -> Result<(), Error> {
        self.instances.remove(&mut self.storage, instance)
    }

    /// Removes an instance's particles and starts it from the beginning. It keeps its seed and
    /// its settings.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn restart(&mut self, instance: Instance) -> Result<(), Error> {
        let state = self.instances.get_mut(instance)?;
        state.rewind();
        self.storage.clear(state);
        self.instances.bursts.retain(|request| request.instance != instance);
        Ok(())
    }

    /// Starts an instance's clock, emitters and triggers again, even if it was stopped, and keeps its
    /// particles. There is no second warm-up.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::MemoryBudget`] or [`Error::DeviceLimit`].
    pub fn replay(&mut self, instance: Instance) -> Result<(), Error> {
        self.try_change(instance, |state| {
            if state.clock.replay() {
                state.demand.add_replay();
            }
            (state.stopped, state.stays_finished) = (false, false);
            state.revive();
        })
    }

    /// Whether a handle still refers to an instance.
    pub fn is_playing(&self, instance: Instance) -> bool {
        self.instances.get(instance).is_ok()
    }

    /// Whether an instance is known to have no particles and to emit no more. The GPU reports that a
    /// frame or two late. A burst, a replay or switching an emitter on makes it unfinished at once.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn is_finished(&self, instance: Instance) -> Result<bool, Error> {
        Ok(self.instances.get(instance)?.progress != Progress::Running)
    }

    /// The instances that have [finished](Self::is_finished) since the last call, each once. Instances
    /// that were fired or retired are removed instead, and are not listed. This never blocks.
    pub fn take_finished(&mut self) -> Vec<Instance> {
        let mut finished = Vec::new();
        for state in self.instances.states.iter_mut().flatten() {
            if state.progress == Progress::Finished && !state.auto_remove {
                state.progress = Progress::Reported;
                finished.push(state.handle);
            }
        }
        finished
    }
}
