//! Works out how many particles a template needs room for. A declared capacity is a poor guide: scripts often declare
//! 10,000 and use 50, and native effects need not declare one.

use super::CompileError;
use super::estimate::{BirthEstimate, UNBOUNDED, upper_bound};
use super::resolve::{ResolvedEmitter, ResolvedTemplate};
use crate::effect::{Effect, Emission};
use crate::limits;
use crate::ops::at_most;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Capacity {
    /// The most particles alive at once in an instance, unless the host sets another quota. Carriers are not counted.
    pub quota: u32,
    /// Indexed by emitter. The first emitter of a carrier group has the group's carrier quota, and the others have 0.
    pub carrier_quotas: Vec<u32>,
    /// The sum of the carrier groups' quotas.
    pub carriers: u32,
    /// Indexed like `carrier_quotas`: how many copies of its cargo's templates each group has.
    pub copies: Vec<u32>,
    /// The most carriers that rates, lives and bursts can have alive at once.
    carrier_peak: f64,
    /// The most simulated seconds from any particle's birth until both it and its trail have gone.
    pub longest_stay: f64,
    /// The most particles that rates, lives and bursts can have alive at once.
    peak: f64,
    /// The particles to add for each unit of distance that the instance has travelled within `longest_stay`.
    per_distance: f64,
    /// Whether any of the instance's own emitters emits by distance.
    travels: bool,
    /// If dead particles keep their slots for a step without counting against a quota: the most births in that step.
    step_births: Option<f64>,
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
    /// The carriers that they add.
    pub extra_carriers: f64,
}

impl Capacity {
    /// An effect that only the host's bursts drive has an estimate of 0. This stands in for that where a choice
    /// must be made in advance.
    const BURST_ONLY_PARTICLES: u32 = 1024;

    /// `finds_neighbours` is whether the template's particles look for neighbours. `chained` is whether a `Chain` pulls
    /// them. `least_copies` is empty, or a lower bound on [`Capacity::copies`].
    pub(super) fn new(
        resolved: &ResolvedTemplate,
        estimate: &BirthEstimate,
        least_copies: &[u32],
        finds_neighbours: bool,
        chained: bool,
    ) -> Result<Self, CompileError> {
        let (template, emitters) = (resolved.authored, &resolved.emitters);
        let alive = |index: usize| estimate.alive(resolved, index);
        let in_group = |index: usize, group: usize| emitters[index].carrier_group == Some(group);
        let groups = || (0..emitters.len()).filter(|&index| in_group(index, index));
        let living = |group| {
            (0..emitters.len())
                .filter(|&index| in_group(index, group))
                .map(|index| estimate.living(resolved, index))
                .sum::<f64>()
                .ceil()
        };
        let emitting = groups().filter(|&index| emitters[index].emits.is_some()).count() as u32;
        let (mut carrier_quotas, mut reached) = (vec![0; emitters.len()], vec![0; emitters.len()]);
        for group in groups() {
            let (key, declared) = match &emitters[group].authored.carries {
                Some(cargo) => ("capacity", cargo.capacity()),
                None => (
                    "carrier_capacity",
                    template.carrier_capacity.map(|capacity| capacity / emitting),
                ),
            };
            reached[group] = match declared {
                Some(capacity) => capacity.min(living(group) as u32),
                None => derive_capacity(key, living(group), limits::CARRIER_QUOTA.into())?,
            };
            carrier_quotas[group] = declared.unwrap_or(u32::MAX);
        }
        // A declared capacity is only a ceiling, so just what can be reached counts against the limit. The groups share the rest.
        let carrier_peak = reached.iter().fold(0, |sum: u32, count| sum.saturating_add(*count));
        at_most("the capacity for carriers", carrier_peak, limits::CARRIER_QUOTA)
            .map_err(|error| error.at("carrier_capacity"))?;
        if carrier_quotas.iter().map(|quota| u64::from(*quota)).sum::<u64>()
            > limits::CARRIER_QUOTA.into()
        {
            let spare = (limits::CARRIER_QUOTA - carrier_peak) / groups().count() as u32;
            carrier_quotas
                .iter_mut()
                .zip(&reached)
                .for_each(|(quota, reached)| *quota = (*quota).min(reached + spare));
        }
        let carriers = carrier_quotas.iter().sum();
        let copies_of = |group: usize| match &emitters[group].authored.carries {
            Some(cargo) if cargo.affector().is_none() && in_group(group, group) => {
                reached[group].max(1).max(least_copies.get(group).copied().unwrap_or(0))
            }
            _ => 0,
        };
        let copies = (0..emitters.len()).map(copies_of).collect();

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
            // The neighbour grid has no more buckets than the slots that an instance starts with.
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
        let step_births = resolved.lingers_for_a_step().then(|| {
            (0..emitters.len()).map(|index| estimate.births_in_a_step(resolved, index)).sum()
        });
        let travels = !resolved.carried
            && emitters.iter().any(|emitter| {
                !emitter.emitted && matches!(emitter.authored.emission, Emission::Distance(_))
            });
        let capacity = Self {
            quota,
            carrier_quotas,
            carriers,
            copies,
            carrier_peak: carrier_peak.into(),
            longest_stay,
            peak,
            per_distance,
            travels,
            step_births,
        };
        if chained {
            let most = if capacity.travels() {
                quota
            } else {
                capacity.slots(quota, HostActivity::default()).min(quota + carriers)
            };
            at_most("the capacity of a template with a `Chain`", most, limits::CHAIN_QUOTA)?;
        }
        Ok(capacity)
    }

    /// How many slots an instance with this quota needs, including those for carriers.
    pub fn slots(&self, quota: u32, activity: HostActivity) -> u32 {
        let HostActivity { distance, extra_rate, extra, extra_carriers } = activity;
        let carriers = self.carrier_rows(activity);
        let peak = (self.peak + self.per_distance * distance) * (1.0 + extra_rate) + extra;
        let for_the_dead = |most: u32| {
            self.step_births.map_or(0, |births| {
                (births * (1.0 + extra_rate) + extra + extra_carriers).ceil().min(most.into())
                    as u32
            })
        };
        peak.ceil().min((quota + for_the_dead(quota)).into()) as u32
            + carriers
            + for_the_dead(carriers)
    }

    /// How many carriers an instance needs room for.
    pub fn carrier_rows(&self, activity: HostActivity) -> u32 {
        let peak = self.carrier_peak * (1.0 + activity.extra_rate) + activity.extra_carriers;
        self.carriers.min(peak.ceil() as u32)
    }

    /// The slots of an instance that the host leaves alone. If it needs none, this is a guess at the host's bursts.
    pub fn usual_slots(&self) -> u32 {
        Some(self.slots(self.quota, HostActivity::default()))
            .filter(|slots| *slots > 0)
            .unwrap_or(Self::BURST_ONLY_PARTICLES)
    }

    /// Whether [`Capacity::slots`] depends on the distance.
    pub fn travels(&self) -> bool {
        self.travels
    }
}

/// A number of ordinary particles in one template, and a number of carriers.
pub(crate) type Descendants = [f64; 2];

/// For each template, the most particles that one extra birth from the effect's emitter at `emitter_index` leads to.
pub(super) fn descendants(
    effect: &Effect,
    templates: &[ResolvedTemplate],
    emitter_index: usize,
) -> Vec<Descendants> {
    let [without, with] =
        [None, Some(emitter_index)].map(|extra| BirthEstimate::new(effect, templates, extra));
    let added = |resolved: &ResolvedTemplate| {
        let added_by =
            |(index, emitter): (usize, &ResolvedEmitter)| match &emitter.authored.emission {
                Emission::Distance(_) if !emitter.emitted && !resolved.carried => {
                    with.spawned(resolved, index) - without.spawned(resolved, index)
                        + f64::from(emitter.index == emitter_index)
                }
                _ => with.alive(resolved, index) - without.alive(resolved, index),
            };
        let of_kind = |carriers: bool| {
            let emitters = resolved.emitters.iter().enumerate();
            emitters
                .filter(|(_, emitter)| emitter.carrier_group.is_some() == carriers)
                .map(added_by)
                .sum()
        };
        [false, true].map(of_kind)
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
