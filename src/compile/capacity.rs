//! How many particles a template can come to hold. Scripts often declare 10,000 and use 50, and
//! native effects need declare nothing.

use super::CompileError;
use super::estimate::{BirthEstimate, UNBOUNDED, most};
use super::resolve::{ResolvedEmitter, ResolvedTemplate};
use crate::effect::{Effect, Emission};
use crate::limits;
use crate::ops::at_most;

#[derive(Clone, Debug)]
pub(crate) struct Capacity {
    /// Most particles at once in an instance that has been given no other figure, carriers aside.
    pub quota: u32,
    /// For each emitter that is the first of a hold, its most carriers. For the rest, 0.
    pub holds: Vec<u32>,
    /// Most carriers in all.
    pub carriers: u32,
    /// Seconds of steps after its birth by which any particle and its trail have gone.
    pub longest_stay: f64,
    /// What rates, lives and bursts can reach.
    reach: f64,
    /// More for each unit that the instance has travelled within `longest_stay`.
    per_unit: f64,
}

/// What the host has asked of an instance, beyond what its effect does by itself.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ExtraLoad {
    /// How far it has lately travelled.
    pub distance: f64,
    /// The share by which its emitters make more.
    pub surplus: f64,
    /// What bursts add.
    pub extra: f64,
}

impl Capacity {
    /// Room for what only the host's bursts make, where it must be fixed beforehand.
    const HOSTS_CARRIERS: u32 = 64;
    const HOSTS_PARTICLES: u32 = 1024;

    /// `crowded` is whether its particles look for neighbours, and `chained` whether a `Chain` pulls them.
    pub(super) fn new(
        resolved: &ResolvedTemplate,
        estimate: &BirthEstimate,
        crowded: bool,
        chained: bool,
    ) -> Result<Self, CompileError> {
        let (template, members) = (resolved.model, &resolved.members);
        let alive = |index: usize| estimate.alive(resolved, index);
        let firsts =
            || (0..members.len()).filter(|&index| members[index].carrier_group == Some(index));
        let held = |carrier_group| {
            (0..members.len())
                .filter(|&m| members[m].carrier_group == Some(carrier_group))
                .map(alive)
                .sum()
        };
        let emitted: Vec<_> = firsts().filter(|&index| members[index].emits.is_some()).collect();

        let or_hosts =
            |most: u32, limit: u32| if most == 0 { Self::HOSTS_CARRIERS.min(limit) } else { most };
        let carrier_quota = match template.carrier_capacity {
            Some(capacity) => capacity.checked_div(emitted.len() as u32).unwrap_or(0),
            None => {
                let most = emitted.iter().copied().map(held).fold(0.0, f64::max);
                let limit = f64::from(limits::CARRIER_QUOTA) / emitted.len() as f64;
                derived("carrier_capacity", most, limit).map(|most| or_hosts(most, limit as u32))?
            }
        };
        let mut holds = vec![0; members.len()];
        for index in firsts() {
            holds[index] = match &members[index].emitter.carries {
                Some(cargo) => {
                    cargo.capacity().min(or_hosts(f64::ceil(held(index)) as u32, u32::MAX))
                }
                None => carrier_quota,
            };
        }
        let carriers = holds.iter().fold(0, |sum: u32, quota| sum.saturating_add(*quota));
        at_most("the capacity for carriers", carriers, limits::CARRIER_QUOTA)
            .map_err(|error| error.at("carrier_capacity"))?;

        let (mut reach, mut per_unit) = (0.0, 0.0);
        for (index, member) in members.iter().enumerate().filter(|(_, m)| m.carrier_group.is_none())
        {
            match &member.emitter.emission {
                Emission::Distance(amount) if !member.emitted && !resolved.carried => {
                    reach += 2.0 + estimate.spawned(resolved, index);
                    per_unit += most(amount);
                }
                _ => reach += alive(index),
            }
        }
        if resolved.trail().is_some_and(|trail| trail.lingers)
            && (template.capacity.is_some() || template.carrier_capacity.is_some())
        {
            // The trails of dead carriers take slots too, whatever their number.
            reach += members
                .iter()
                .enumerate()
                .filter(|(_, m)| m.carrier_group.is_some())
                .map(|(index, _)| alive(index))
                .sum::<f64>();
        }
        if (per_unit > 0.0 || reach == 0.0) && crowded {
            // The neighbour grid has a bucket for each slot that an instance starts with.
            reach = reach.max(16_384.0);
        }

        let quota = match template.capacity {
            Some(capacity) => capacity,
            None if per_unit > 0.0 => {
                derived("capacity", reach, limits::QUOTA.into())?.max(limits::DISTANCE_QUOTA)
            }
            None => derived("capacity", reach, limits::QUOTA.into()).map(|reach| {
                if chained { reach.max(limits::CHAIN_QUOTA) } else { limits::QUOTA }
            })?,
        };
        at_most("the capacity", quota, limits::QUOTA).map_err(|error| error.at("capacity"))?;
        let longest_stay = estimate.longest_stay(resolved);
        let capacity = Self { quota, holds, carriers, longest_stay, reach, per_unit };
        if chained {
            let most = if capacity.travels() {
                quota
            } else {
                capacity.slots(quota, ExtraLoad::default())
            };
            at_most("the capacity of a template with a `Chain`", most, limits::CHAIN_QUOTA)?;
        }
        Ok(capacity)
    }

    /// Slots for an instance with this quota.
    pub fn slots(&self, quota: u32, ExtraLoad { distance, surplus, extra }: ExtraLoad) -> u32 {
        let reach = (self.reach + self.per_unit * distance) * (1.0 + surplus) + extra;
        reach.ceil().min(quota.into()) as u32 + self.carriers
    }

    /// Those of one that the host leaves alone, or if that has none, a guess at its bursts.
    pub fn usual_slots(&self) -> u32 {
        Some(self.slots(self.quota, ExtraLoad::default()))
            .filter(|slots| *slots > 0)
            .unwrap_or(Self::HOSTS_PARTICLES)
    }

    /// Whether [`Capacity::slots`] depends on the distance.
    pub fn travels(&self) -> bool {
        self.per_unit > 0.0
    }
}

/// For each template, the most particles that one more from the effect's `emitter`-th leads to.
pub(super) fn offspring(effect: &Effect, all: &[ResolvedTemplate], emitter: usize) -> Vec<f64> {
    let [without, with] = [None, Some(emitter)].map(|extra| BirthEstimate::new(effect, all, extra));
    let more = |resolved: &ResolvedTemplate| -> f64 {
        let each = |(index, member): (usize, &ResolvedEmitter)| match &member.emitter.emission {
            _ if member.carrier_group.is_some() => 0.0,
            Emission::Distance(_) if !member.emitted && !resolved.carried => {
                with.spawned(resolved, index) - without.spawned(resolved, index)
                    + f64::from(member.index == emitter)
            }
            _ => with.alive(resolved, index) - without.alive(resolved, index),
        };
        resolved.members.iter().enumerate().map(each).sum()
    };
    all.iter().map(more).collect()
}

fn derived(key: &str, reach: f64, limit: f64) -> Result<u32, CompileError> {
    match reach.ceil() {
        reach if reach <= limit => Ok(reach as u32),
        reach if reach < UNBOUNDED => {
            let limit = limit.floor();
            Err(format!("its emitters can reach {reach}, and the limit is {limit}: give a `{key}`")
                .into())
        }
        _ => Err(format!("no bound can be derived through a cycle, a carrier's distance, a life that is lengthened \
 again and again, or spawns from a carried template: give a `{key}`").into()),
    }
}
