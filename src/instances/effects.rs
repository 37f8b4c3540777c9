//! Adding, replacing and removing effects.

use std::sync::Arc;

use super::capacity::{CapacityDemand, Leftovers};
use super::{EffectId, Instance, InstanceState, Instances, Storage};
use crate::abi::InstanceData;
use crate::compile::{CompiledEffect, CompiledTemplate};
use crate::error::Error;

impl Instances {
    /// A new handle, to be given its effect with [`Instances::set_effect`].
    pub fn new_effect_id(&mut self) -> EffectId {
        EffectId { engine: self.engine, serial: self.next_serial() }
    }

    pub fn effect(&self, id: EffectId) -> Result<&Arc<CompiledEffect>, Error> {
        self.effects.get(&id).ok_or(Error::StaleHandle)
    }

    /// Every effect, in the order of adding.
    pub fn effects(&self) -> impl Iterator<Item = (EffectId, &CompiledEffect)> {
        self.effects.iter().map(|(id, effect)| (*id, &**effect))
    }

    pub fn of_effect(&self, id: EffectId) -> impl Iterator<Item = (&InstanceState, &InstanceData)> {
        self.iter().filter(move |(state, _)| state.effect_id == id)
    }

    pub fn handles_of(&self, id: EffectId) -> Vec<Instance> {
        self.of_effect(id).map(|(state, _)| state.handle).collect()
    }

    /// Whether the instances of `id` can keep their particles if `effect` replaced it.
    pub fn keeps_particles(&self, id: EffectId, effect: &CompiledEffect) -> bool {
        self.effect(id).is_ok_and(|old| old.is_compatible(effect))
    }

    /// Makes `effect` the effect of `id` and of its instances. Unless it `keeps`
    /// [their particles](Instances::keeps_particles), `storage` must have freed them first.
    /// A failure leaves the registry unchanged, but the caller must undo that freeing.
    pub fn set_effect(
        &mut self,
        storage: &mut dyn Storage,
        id: EffectId,
        effect: CompiledEffect,
        keeps: bool,
    ) -> Result<(), Error> {
        let leftovers = if keeps { self.leftovers(id, &effect) } else { Vec::new() };
        self.migrate_all(storage, id, Arc::new(effect), keeps)?;
        self.at_copy_limit.remove(&id);
        // The edit stands even if there is no more room. Births are then dropped and counted.
        for (instance, leftovers) in leftovers {
            let mut state = self.get(instance)?.clone();
            state.demand.add_leftovers(leftovers);
            if storage.reserve(&state).is_ok() {
                self.states[instance.index()] = Some(state);
            }
        }
        self.add_all_copies(storage, id);
        Ok(())
    }

    /// What each instance of `id` brings into `new`, unless the edit leaves the numbers of particles as they are.
    fn leftovers(&self, id: EffectId, new: &CompiledEffect) -> Vec<(Instance, Leftovers)> {
        let Some((first, _)) = self.of_effect(id).next() else { return Vec::new() };
        let [before, after] = [&*first.effect, new].map(CompiledEffect::descendants_by_template);
        let mut pairs = first.effect.templates.iter().zip(&new.templates);
        if before == after && pairs.all(|(old, new)| old.capacity == new.capacity) {
            return Vec::new();
        }
        self.of_effect(id).map(|(state, _)| (state.handle, Leftovers::new(state, &after))).collect()
    }

    /// Calls [`Instances::add_copies`] for each instance of an effect. If there is no room, births are dropped and counted.
    fn add_all_copies(&mut self, storage: &mut dyn Storage, id: EffectId) {
        self.handles_of(id)
            .into_iter()
            .for_each(|instance| drop(self.add_copies(storage, instance)));
    }

    /// Gives an instance's effect more copies of its cargo, if the host's calls have made it need them.
    pub(super) fn add_copies(
        &mut self,
        storage: &mut dyn Storage,
        instance: Instance,
    ) -> Result<(), Error> {
        let state = self.get(instance)?;
        let (id, effect) = (state.effect_id, &state.effect);
        // The counts of copies, if each group that is short of them gets `share` of what it lacks.
        let counts = |share: f64| -> Vec<Vec<u32>> {
            let of_template = |template: &Arc<CompiledTemplate>| {
                let (carriers, capacity) = (state.room(template).carriers, &template.capacity);
                let grown = |(&copies, &quota): (&u32, &u32)| {
                    let lacking =
                        if copies == 0 { 0 } else { carriers.min(quota).saturating_sub(copies) };
                    (copies + (f64::from(lacking) * share) as u32).min(quota.max(copies))
                };
                capacity.copies.iter().zip(&capacity.carrier_quotas).map(grown).collect()
            };
            effect.templates.iter().map(of_template).collect()
        };
        let carries = effect.templates.iter().any(|template| template.config.carried != 0);
        if !carries || self.at_copy_limit.contains(&id) || counts(1.0) == effect.copy_counts() {
            return Ok(());
        }
        // Taking more than is needed keeps this rare. Past the limit, births are dropped and counted.
        let shares = [4.0, 1.0, 0.5, 0.25, 0.125, 0.0625, 0.03125];
        let grown =
            shares.into_iter().find_map(|share| Some((share, effect.with_copies(&counts(share))?)));
        if grown.as_ref().is_none_or(|(share, _)| *share < 1.0) {
            self.at_copy_limit.insert(id);
        }
        grown.map_or(Ok(()), |(_, grown)| self.migrate_all(storage, id, Arc::new(grown), true))
    }

    /// After a restore, moves the instances on to the present versions of their effects. Those of an effect that there is
    /// no room for are removed.
    pub fn adopt_effects(&mut self, storage: &mut dyn Storage) {
        for (id, effect) in self.effects.clone() {
            let is_outdated =
                self.of_effect(id).any(|(state, _)| !Arc::ptr_eq(&state.effect, &effect));
            if is_outdated && self.migrate_all(storage, id, effect, true).is_err() {
                self.handles_of(id)
                    .into_iter()
                    .for_each(|instance| drop(self.remove(storage, instance)));
            }
            self.add_all_copies(storage, id);
        }
    }

    fn migrate_all(
        &mut self,
        storage: &mut dyn Storage,
        id: EffectId,
        mut effect: Arc<CompiledEffect>,
        keeps: bool,
    ) -> Result<(), Error> {
        self.wake_all();
        // Copies that are playing must not be lost, so their number never falls.
        let playing = self
            .of_effect(id)
            .next()
            .filter(|_| keeps)
            .map(|(state, _)| state.effect.copy_counts());
        if let Some(least) = playing.filter(|least| {
            least.concat().iter().zip(effect.copy_counts().concat()).any(|(old, new)| *old > new)
        }) {
            let reason =
                "with the copies of cargo that are playing, it is beyond `limits::COPIES`".into();
            let label =
                effect.templates.first().map(|template| template.label.clone()).unwrap_or_default();
            effect = effect
                .with_copies(&least)
                .ok_or(Error::InvalidEffect { effect: label, reason })?
                .into();
        }
        let (states, data): (Vec<_>, Vec<_>) =
            self.of_effect(id).map(|(state, data)| migrate(state, data, &effect, keeps)).unzip();
        if keeps {
            storage.swap_effect(id, &effect, &states)?;
        } else {
            states.iter().try_for_each(|state| storage.reserve(state))?;
        }
        if !keeps {
            let mut bursts = std::mem::take(&mut self.bursts);
            bursts
                .retain(|burst| self.get(burst.instance).is_ok_and(|state| state.effect_id != id));
            self.bursts = bursts;
        }
        for (state, data) in states.into_iter().zip(data) {
            storage.apply_settings(&state);
            let index = state.handle.index();
            (self.states[index], self.data[index]) = (Some(state), data);
        }
        self.descendants.retain(|(effect_id, _), _| *effect_id != id);
        self.effects.insert(id, effect);
        Ok(())
    }

    pub fn remove_effect(&mut self, storage: &mut dyn Storage, id: EffectId) -> Result<(), Error> {
        self.effects.remove(&id).ok_or(Error::StaleHandle)?;
        self.at_copy_limit.remove(&id);
        self.descendants.retain(|(effect_id, _), _| *effect_id != id);
        self.handles_of(id).into_iter().try_for_each(|instance| self.remove(storage, instance))
    }
}

/// Converts an instance to another effect. The host's settings are matched by name.
fn migrate(
    old: &InstanceState,
    data: &InstanceData,
    effect: &Arc<CompiledEffect>,
    keeps_particles: bool,
) -> (InstanceState, InstanceData) {
    let mut new = old.clone();
    new.effect = effect.clone();
    let parameters = effect.parameters.carried_over(&old.effect.parameters, &data.parameters);
    if !old.overrides.is_empty() {
        let old_names = &old.effect.emitter_names;
        let old_overrides = |(index, name): (usize, &String)| {
            let index = if old_names.get(index) == Some(name) {
                Some(index)
            } else {
                old_names.iter().position(|old_name| old_name == name && !name.is_empty())
            };
            index.map(|index| old.overrides[index]).unwrap_or_default()
        };
        new.overrides = effect.emitter_names.iter().enumerate().map(old_overrides).collect();
    }
    new.attachments.clear();
    for (template, places) in old.effect.templates.iter().zip(&old.attachments) {
        template.attached.iter().zip(places).for_each(|(name, place)| new.attach(name, *place));
    }
    if keeps_particles {
        new.clock.retime(&old.effect, effect);
        // A quota that the host has not changed follows the new effect.
        let templates = old.effect.templates.iter().zip(&effect.templates);
        for (quota, (before, after)) in new.quotas.iter_mut().zip(templates) {
            if *quota == before.capacity.quota {
                *quota = after.capacity.quota;
            }
        }
    } else {
        new.quotas.clear();
        new.lose_particles();
        new.demand = CapacityDemand::default();
        new.demand.add_rate(data.rate);
    }
    new.demand.add_overrides(effect, &new.overrides);
    // A finished instance stays finished, unless the next report finds it busy.
    (new.first_valid_report, new.busy) = (None, u32::MAX);
    (new, InstanceData { parameters, ..*data })
}
