//! How many particles a technique can come to hold. Scripts often declare 10,000 and use 50, and
//! native effects need declare nothing.

use super::forecast::{Forecast, UNBOUNDED, most};
use super::technique::Technique;
use super::{Fault, at_most};
use crate::effect::{Affector, Emission};
use crate::limits;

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

impl Capacity {
    pub(super) fn new(technique: &Technique, forecast: &Forecast) -> Result<Self, Fault> {
        let (template, members) = (technique.template, &technique.members);
        let alive = |index: usize| forecast.alive(technique, index);
        let firsts = || (0..members.len()).filter(|&index| members[index].hold == Some(index));
        let held =
            |hold| (0..members.len()).filter(|&m| members[m].hold == Some(hold)).map(alive).sum();
        let emitted: Vec<_> = firsts().filter(|&index| members[index].emits.is_some()).collect();

        let carrier_quota = match template.carrier_capacity {
            Some(capacity) => capacity.checked_div(emitted.len() as u32).unwrap_or(0),
            None => {
                let most = emitted.iter().copied().map(held).fold(0.0, f64::max);
                let limit = f64::from(limits::CARRIER_QUOTA) / emitted.len() as f64;
                derived("carrier_capacity", most, limit)?
            }
        };
        let mut holds = vec![0; members.len()];
        for index in firsts() {
            holds[index] = match &members[index].emitter.carries {
                Some(cargo) => cargo.capacity().min(f64::ceil(held(index)) as u32),
                None => carrier_quota,
            };
        }
        let carriers = holds.iter().fold(0, |sum: u32, quota| sum.saturating_add(*quota));
        at_most("the capacity for carriers", carriers, limits::CARRIER_QUOTA)
            .map_err(|fault| fault.at("carrier_capacity"))?;

        let (mut reach, mut per_unit) = (0.0, 0.0);
        for (index, member) in members.iter().enumerate().filter(|(_, m)| m.hold.is_none()) {
            match &member.emitter.emission {
                Emission::Distance(amount) if !member.emitted && !technique.carried => {
                    reach += 2.0 + forecast.spawned(technique, index);
                    per_unit += most(amount);
                }
                _ => reach += alive(index),
            }
        }
        if technique.trail().is_some_and(|trail| trail.lingers)
            && (template.capacity.is_some() || template.carrier_capacity.is_some())
        {
            // The trails of dead carriers take slots too, whatever their number.
            reach += members
                .iter()
                .enumerate()
                .filter(|(_, m)| m.hold.is_some())
                .map(|(index, _)| alive(index))
                .sum::<f64>();
        }
        if per_unit > 0.0 && technique.affectors().any(|a| matches!(a, Affector::Crowd(_))) {
            // The neighbour grid has a bucket for each slot that an instance starts with.
            reach = reach.max(16_384.0);
        }
        let quota = match template.capacity {
            Some(capacity) => capacity,
            None if per_unit > 0.0 => {
                derived("capacity", reach, limits::QUOTA.into())?.max(limits::DISTANCE_QUOTA)
            }
            None => derived("capacity", reach, limits::QUOTA.into()).map(|_| limits::QUOTA)?,
        };
        at_most("the capacity", quota, limits::QUOTA).map_err(|fault| fault.at("capacity"))?;
        let longest_stay = forecast.longest_stay(technique);
        Ok(Self { quota, holds, carriers, longest_stay, reach, per_unit })
    }

    /// Slots for an instance with this quota, that has lately travelled `distance`.
    pub fn slots(&self, quota: u32, distance: f64) -> u32 {
        (self.reach + self.per_unit * distance).ceil().min(quota.into()) as u32 + self.carriers
    }

    /// Whether [`Capacity::slots`] depends on the distance.
    pub fn travels(&self) -> bool {
        self.per_unit > 0.0
    }
}

fn derived(key: &str, reach: f64, limit: f64) -> Result<u32, Fault> {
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
