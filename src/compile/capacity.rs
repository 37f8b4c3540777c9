//! Works out how many particles a template needs room for. A declared capacity is a poor guide: scripts often declare
//! 10,000 and use 50, and native effects need not declare one.

use super::CompileError;
use super::estimate::{BirthEstimate, UNBOUNDED, upper_bound};
use super::resolve::{ResolvedEmitter, ResolvedTemplate};
use crate::effect::{Effect, Emission};
use crate::limits;
use crate::ops::at_most;

#[derive(Clone, Debug)]
pub(crate) struct Capacity {
    /// The most particles alive at once in an instance, unless the host sets another quota. Carriers are not counted.
    pub quota: u32,
    /// Indexed by emitter. The first emitter of a carrier group has the group's carrier quota, and the others have 0.
    pub carrier_quotas: Vec<u32>,
    /// The sum of the carrier groups' quotas.
    pub carriers: u32,
    /// The most simulated seconds from any particle's birth until both it and its trail have gone.
    pub longest_stay: f64,
    /// The most particles that rates, lives and bursts can have alive at once.
    peak: f64,
    /// The particles to add for each unit of distance that the instance has travelled within `longest_stay`.
    per_distance: f64,
}

/// The host's effect on how many particles an instance has, beyond those that the effect makes by itself.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HostActivity {
    /// How far the instance has recently travelled, in world units.
    pub distance: f64,
    /// The fraction by which the host's settings raise emission. 0.5 is half as many particles again.
    pub extra_rate: f64,
    /// The particles that the host's bursts add.
    pub extra: f64,
}

impl Capacity {
    /// An effect that only the host's bursts drive has an estimate of 0. These two figures stand in for the estimate
    /// where a size must be fixed in advance.
    const BURST_ONLY_CARRIERS: u32 = 64;
    const BURST_ONLY_PARTICLES: u32 = 1024;

    /// `finds_neighbours` is whether the template's particles look for neighbours. `chained` is whether a `Chain` pulls
    /// them.
    pub(super) fn new(
        resolved: &ResolvedTemplate,
        estimate: &BirthEstimate,
        finds_neighbours: bool,
        chained: bool,
    ) -> Result<Self, CompileError> {
        let (template, emitters) = (resolved.authored, &resolved.emitters);
        let alive = |index: usize| estimate.alive(resolved, index);
        let in_group = |index: usize, group: usize| emitters[index].carrier_group == Some(group);
        let groups = || (0..emitters.len()).filter(|&index| in_group(index, index));
        let alive_in_group =
            |group| (0..emitters.len()).filter(|&index| in_group(index, group)).map(alive).sum();
        let emitting: Vec<_> = groups().filter(|&index| emitters[index].emits.is_some()).collect();

        let or_default = |most: u32, limit: u32| {
            if most == 0 { Self::BURST_ONLY_CARRIERS.min(limit) } else { most }
        };
        let carrier_quota = match template.carrier_capacity {
            Some(capacity) => capacity.checked_div(emitting.len() as u32).unwrap_or(0),
            None => {
                let most = emitting.iter().copied().map(alive_in_group).fold(0.0, f64::max);
                let limit = f64::from(limits::CARRIER_QUOTA) / emitting.len() as f64;
                derive_capacity("carrier_capacity", most, limit)
                    .map(|most| or_default(most, limit as u32))?
            }
        };
        let mut carrier_quotas = vec![0; emitters.len()];
        for index in groups() {
            carrier_quotas[index] = match &emitters[index].authored.carries {
                Some(cargo) => cargo
                    .capacity()
                    .min(or_default(f64::ceil(alive_in_group(index)) as u32, u32::MAX)),
                None => carrier_quota,
            };
        }
        fit_carrier_quotas(&mut carrier_quotas, alive_in_group);
        let carriers = carrier_quotas.iter().fold(0, |sum: u32, quota| sum.saturating_add(*quota));
        at_most("the capacity for carriers", carriers, limits::CARRIER_QUOTA)
            .map_err(|error| error.at("carrier_capacity"))?;

        let (mut peak, mut per_distance) = (0.0, 0.0);
        for (index, emitter) in
            emitters.iter().enumerate().filter(|(_, emitter)| emitter.carrier_group.is_none())
        {
            match &emitter.authored.emission {
                Emission::Distance(amount) if !emitter.emitted && !resolved.carried => {
                    peak += 2.0 + estimate.spawned(resolved, index);
                    per_distance += upper_bound(amount);
                }
                _ => peak += alive(index),
            }
        }
        if resolved.trail().is_some_and(|trail| trail.lingers)
            && (template.capacity.is_some() || template.carrier_capacity.is_some())
        {
            // The lingering trails of dead carriers take slots too, and the carrier quota does not limit them.
            let carriers =
                (0..emitters.len()).filter(|&index| emitters[index].carrier_group.is_some());
            peak += carriers.map(alive).sum::<f64>();
        }
        if (per_distance > 0.0 || peak == 0.0) && finds_neighbours {
            // The neighbour grid has a bucket for each slot that an instance starts with.
            peak = peak.max(16_384.0);
        }

        let quota = match template.capacity {
            // A declared capacity is only a ceiling, so it may exceed the limit if the emitters cannot.
            Some(capacity) if peak <= limits::QUOTA.into() => capacity.min(limits::QUOTA),
            Some(capacity) => capacity,
            None if per_distance > 0.0 => {
                derive_capacity("capacity", peak, limits::QUOTA.into())?.max(limits::DISTANCE_QUOTA)
            }
            None => derive_capacity("capacity", peak, limits::QUOTA.into())
                .map(|peak| if chained { peak.max(limits::CHAIN_QUOTA) } else { limits::QUOTA })?,
        };
        at_most("the capacity", quota, limits::QUOTA).map_err(|error| error.at("capacity"))?;
        let longest_stay = estimate.longest_stay(resolved);
        let capacity = Self { quota, carrier_quotas, carriers, longest_stay, peak, per_distance };
        if chained {
            let most = if capacity.travels() {
                quota
            } else {
                capacity.slots(quota, HostActivity::default())
            };
            at_most("the capacity of a template with a `Chain`", most, limits::CHAIN_QUOTA)?;
        }
        Ok(capacity)
    }

    /// How many slots an instance with this quota needs, including those for carriers.
    pub fn slots(
        &self,
        quota: u32,
        HostActivity { distance, extra_rate, extra }: HostActivity,
    ) -> u32 {
        let peak = (self.peak + self.per_distance * distance) * (1.0 + extra_rate) + extra;
        peak.ceil().min(quota.into()) as u32 + self.carriers
    }

    /// The slots of an instance that the host leaves alone. If it needs none, this is a guess at the host's bursts.
    pub fn usual_slots(&self) -> u32 {
        Some(self.slots(self.quota, HostActivity::default()))
            .filter(|slots| *slots > 0)
            .unwrap_or(Self::BURST_ONLY_PARTICLES)
    }

    /// Whether [`Capacity::slots`] depends on the distance.
    pub fn travels(&self) -> bool {
        self.per_distance > 0.0
    }
}

/// If the carrier groups' quotas add up to more than the limit, cuts each down to what its group can reach, plus an
/// even share of the room that is left.
fn fit_carrier_quotas(quotas: &mut [u32], reachable: impl Fn(usize) -> f64) {
    let limit = f64::from(limits::CARRIER_QUOTA);
    if quotas.iter().copied().map(f64::from).sum::<f64>() <= limit {
        return;
    }
    let needed = quotas.iter().enumerate();
    let needed: Vec<_> =
        needed.map(|(group, &quota)| reachable(group).ceil().min(quota.into())).collect();
    let groups = quotas.iter().filter(|quota| **quota > 0).count() as f64;
    let spare = (limit - needed.iter().sum::<f64>()).max(0.0) / groups;
    for (quota, needed) in quotas.iter_mut().zip(needed) {
        *quota = (*quota).min((needed + spare) as u32);
    }
}

/// For each template, the most particles that one extra birth from the effect's emitter at `emitter_index` leads to.
pub(super) fn descendants(
    effect: &Effect,
    templates: &[ResolvedTemplate],
    emitter_index: usize,
) -> Vec<f64> {
    let [without, with] =
        [None, Some(emitter_index)].map(|extra| BirthEstimate::new(effect, templates, extra));
    let added = |resolved: &ResolvedTemplate| -> f64 {
        let added_by =
            |(index, emitter): (usize, &ResolvedEmitter)| match &emitter.authored.emission {
                _ if emitter.carrier_group.is_some() => 0.0,
                Emission::Distance(_) if !emitter.emitted && !resolved.carried => {
                    with.spawned(resolved, index) - without.spawned(resolved, index)
                        + f64::from(emitter.index == emitter_index)
                }
                _ => with.alive(resolved, index) - without.alive(resolved, index),
            };
        resolved.emitters.iter().enumerate().map(added_by).sum()
    };
    templates.iter().map(added).collect()
}

/// Rounds an estimate up to a capacity. If that is over `limit`, the error asks the author to set `key`.
fn derive_capacity(key: &str, peak: f64, limit: f64) -> Result<u32, CompileError> {
    match peak.ceil() {
        peak if peak <= limit => Ok(peak as u32),
        peak if peak < UNBOUNDED => {
            let limit = limit.floor();
            Err(format!("its emitters can reach {peak}, and the limit is {limit}: give a `{key}`")
                .into())
        }
        _ => Err(format!("no bound can be derived through a cycle, a carrier's distance, a life that is lengthened \
 again and again, or spawns from a carried template: give a `{key}`").into()),
    }
}
