//! Adding, replacing and removing effects.

use std::sync::Arc;

use super::demand::Demand;
use super::{Backend, EffectId, Host, Instance, Playing};
use crate::Error;
use crate::abi::InstanceData;
use crate::compile::CompiledEffect;

impl Host {
    /// A handle for an effect that is yet to be [set](Host::set_effect).
    pub fn new_effect(&mut self) -> EffectId {
        EffectId { engine: self.engine, serial: self.next_serial() }
    }

    pub fn effect(&self, id: EffectId) -> Result<&Arc<CompiledEffect>, Error> {
        self.effects.get(&id).ok_or(Error::StaleHandle)
    }

    /// In the order of adding.
    pub fn effects(&self) -> impl Iterator<Item = (EffectId, &CompiledEffect)> {
        self.effects.iter().map(|(id, effect)| (*id, &**effect))
    }

    pub fn instances_of(&self, id: EffectId) -> Vec<Instance> {
        self.playing()
            .filter(|(playing, _)| playing.id == id)
            .map(|(playing, _)| playing.handle)
            .collect()
    }

    /// Whether the instances of `id` can keep their particles as those of `effect`.
    pub fn carries_over(&self, id: EffectId, effect: &CompiledEffect) -> bool {
        self.effect(id).is_ok_and(|old| old.stores_as(effect))
    }

    /// Any instances of `id` become this effect's. Unless it [carries over](Host::carries_over), the back
    /// end must have let them go. If this fails, the host is as it was, and the back end is not.
    pub fn set_effect(
        &mut self,
        backend: &mut impl Backend,
        id: EffectId,
        effect: CompiledEffect,
    ) -> Result<(), Error> {
        let (keeps, effect) = (self.carries_over(id, &effect), Arc::new(effect));
        let own = self.playing().filter(|(playing, _)| playing.id == id);
        let heirs: Vec<_> =
            own.map(|(playing, seat)| heir(playing, seat, &effect, keeps)).collect();
        heirs.iter().try_for_each(|(playing, _)| backend.house(playing))?;
        if !keeps {
            let bursts = std::mem::take(&mut self.bursts).into_iter();
            self.bursts = bursts
                .filter(|request| self.get(request.instance).is_ok_and(|own| own.id != id))
                .collect();
        }
        for (playing, seat) in heirs {
            backend.retune(&playing);
            let index = playing.handle.index();
            (self.playing[index], self.seats[index]) = (Some(playing), seat);
        }
        self.offspring.retain(|(own, _), _| *own != id);
        self.effects.insert(id, effect);
        Ok(())
    }

    pub fn remove_effect(&mut self, backend: &mut impl Backend, id: EffectId) -> Result<(), Error> {
        self.effects.remove(&id).ok_or(Error::StaleHandle)?;
        self.offspring.retain(|(own, _), _| *own != id);
        self.instances_of(id).into_iter().try_for_each(|instance| self.kill(backend, instance))
    }
}

/// An instance as one of another effect. What the host has set goes by name.
fn heir(
    old: &Playing,
    seat: &InstanceData,
    effect: &Arc<CompiledEffect>,
    keeps: bool,
) -> (Playing, InstanceData) {
    let (mut new, mut parameters) = (Playing::clone(old), seat.parameters);
    new.effect = effect.clone();
    for ((name, default), value) in effect.parameters.iter().zip(&mut parameters) {
        let set = old
            .effect
            .parameters
            .iter()
            .zip(seat.parameters)
            .find(|(own, value)| own.0 == *name && own.1 != *value);
        *value = set.map_or(*default, |(_, value)| value);
    }
    if !old.overrides.is_empty() {
        let names = &old.effect.emitter_names;
        let namesake = |(index, name): (usize, &String)| {
            let index = if names.get(index) == Some(name) {
                Some(index)
            } else {
                names.iter().position(|own| own == name && !name.is_empty())
            };
            index.map(|index| old.overrides[index]).unwrap_or_default()
        };
        new.overrides = effect.emitter_names.iter().enumerate().map(namesake).collect();
    }
    new.attachments.clear();
    for (template, rows) in old.effect.templates.iter().zip(&old.attachments) {
        template.attached.iter().zip(rows).for_each(|(name, row)| new.attach(name, *row));
    }
    // A capacity that the host has not set is the new effect's.
    let quotas =
        old.quotas.iter().zip(&old.effect.templates).zip(&effect.templates).filter(|_| keeps);
    new.quotas = quotas
        .map(
            |((&quota, old), new)| {
                if quota == old.capacity.quota { new.capacity.quota } else { quota }
            },
        )
        .collect();
    if !keeps {
        new.rewind();
        (new.stopped, new.demand) = (old.stopped, Demand::default());
        new.demand.add_rate(seat.rate);
    }
    new.demand.add_overrides(effect, &new.overrides);
    // One that has finished stays so, unless the next report finds it busy.
    new.reported_from = None;
    (new, InstanceData { parameters, ..*seat })
}
