//! Adding, replacing and removing effects.

use std::sync::Arc;

use super::capacity::CapacityRequest;
use super::{EffectId, Instance, InstanceState, Instances, Storage};
use crate::abi::InstanceData;
use crate::compile::CompiledEffect;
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

    /// Whether the instances of `id` would keep their particles if `effect` replaced it.
    pub fn keeps_particles(&self, id: EffectId, effect: &CompiledEffect) -> bool {
        self.effect(id).is_ok_and(|old| old.has_same_storage(effect))
    }

    /// Makes `effect` the effect of `id` and of its instances. Unless they
    /// [keep their particles](Instances::keeps_particles), `storage` must have freed them first.
    /// A failure leaves the registry unchanged, but the caller must roll `storage` back.
    pub fn set_effect(
        &mut self,
        storage: &mut dyn Storage,
        id: EffectId,
        effect: CompiledEffect,
    ) -> Result<(), Error> {
        let (keeps, effect) = (self.keeps_particles(id, &effect), Arc::new(effect));
        let migrated: Vec<_> =
            self.of_effect(id).map(|(state, data)| migrate(state, data, &effect, keeps)).collect();
        migrated.iter().try_for_each(|(state, _)| storage.reserve(state))?;
        if !keeps {
            let mut bursts = std::mem::take(&mut self.bursts);
            bursts
                .retain(|burst| self.get(burst.instance).is_ok_and(|state| state.effect_id != id));
            self.bursts = bursts;
        }
        for (state, data) in migrated {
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
    let mut parameters = data.parameters;
    for ((name, default), value) in effect.parameters.iter().zip(&mut parameters) {
        let set_by_host = (old.effect.parameters.iter().zip(data.parameters))
            .find(|((old_name, old_default), value)| old_name == name && old_default != value);
        *value = set_by_host.map_or(*default, |(_, value)| value);
    }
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
        // A quota that the host has not changed follows the new effect.
        let templates = old.effect.templates.iter().zip(&effect.templates);
        for (quota, (before, after)) in new.quotas.iter_mut().zip(templates) {
            if *quota == before.capacity.quota {
                *quota = after.capacity.quota;
            }
        }
    } else {
        new.quotas.clear();
        new.rewind();
        (new.stopped, new.request) = (old.stopped, CapacityRequest::default());
        new.request.add_rate(data.rate);
    }
    new.request.add_overrides(effect, &new.overrides);
    // A finished instance stays finished, unless the next report finds it busy.
    new.first_valid_report = None;
    (new, InstanceData { parameters, ..*data })
}
