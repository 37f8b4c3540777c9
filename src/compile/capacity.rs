//! How many particles a technique can come to hold. Scripts often declare 10,000 and use 50, and
//! native effects need declare nothing.

use super::technique::{Member, Technique};
use super::{Fault, at_most};
use crate::effect::{Emission, Value};
use crate::limits;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Capacity {
    /// Most particles at once in an instance that has been given no other figure, carriers aside.
    pub quota: u32,
    /// Most carriers of each emitted emitter.
    pub carrier_quota: u32,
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
    pub(super) fn new(technique: &Technique) -> Result<Self, Fault> {
        let (template, members) = (technique.template, &technique.members);
        let forecast = Forecast::new(technique);
        let alive = |index: usize| forecast.alive(index);
        let carriers_of =
            |index| (0..members.len()).filter(move |&m| members[m].emits == Some(index));
        let emitted: Vec<_> =
            (0..members.len()).filter(|&e| carriers_of(e).next().is_some()).collect();

        let carrier_quota = match template.carrier_capacity {
            Some(capacity) => capacity.checked_div(emitted.len() as u32).unwrap_or(0),
            None => {
                let each = emitted.iter().map(|&index| carriers_of(index).map(alive).sum());
                let most = each.fold(0.0, f64::max);
                let limit = f64::from(limits::CARRIER_QUOTA) / emitted.len() as f64;
                derived("carrier_capacity", most, limit)?
            }
        };
        let carriers = carrier_quota * emitted.len() as u32;
        at_most("the capacity for emitted emitters", carriers, limits::CARRIER_QUOTA)
            .map_err(|fault| fault.at("carrier_capacity"))?;

        let (mut reach, mut per_unit) = (0.0, 0.0);
        for (index, member) in members.iter().enumerate().filter(|(_, m)| m.emits.is_none()) {
            match &member.emitter.emission {
                Emission::Distance(amount) if !member.emitted => {
                    (reach, per_unit) = (reach + 2.0, per_unit + most(amount));
                }
                _ => reach += alive(index),
            }
        }
        if carriers > 0 && (template.capacity.is_some() || template.carrier_capacity.is_some()) {
            // The trails of dead carriers take slots too, whatever their number.
            reach += members
                .iter()
                .enumerate()
                .filter(|(_, m)| m.emits.is_some())
                .map(|(index, _)| alive(index))
                .sum::<f64>();
        }
        let quota = match template.capacity {
            Some(capacity) => capacity,
            None if per_unit > 0.0 => {
                derived("capacity", reach, limits::QUOTA.into())?.max(limits::DISTANCE_QUOTA)
            }
            None => derived("capacity", reach, limits::QUOTA.into()).map(|_| limits::QUOTA)?,
        };
        at_most("the capacity", quota, limits::QUOTA).map_err(|fault| fault.at("capacity"))?;
        let longest_stay = forecast.stay(technique.longest_life());
        Ok(Self { quota, carrier_quota, carriers, longest_stay, reach, per_unit })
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
        _ => Err(format!("what its emitters can reach has no bound: give a `{key}`").into()),
    }
}

/// Not infinity, which would make NaN of a rate of 0.
const UNBOUNDED: f64 = 1e20;

fn most(value: &Value) -> f64 {
    value.bounds().1.max(0.0).into()
}

/// Upper bounds on births. All times are seconds.
struct Forecast<'a> {
    technique: &'a Technique<'a>,
    shortest_step: f64,
    /// The shortest that is likely to go on for a whole life.
    usual_step: f64,
    longest_step: f64,
}

impl<'a> Forecast<'a> {
    /// A longer chain of carriers is a cycle.
    const CHAIN: u32 = limits::PARTS as u32;

    fn new(technique: &'a Technique<'a>) -> Self {
        let (shortest_step, usual_step, longest_step) = match technique.steps() {
            Some((shortest, longest)) => (shortest.into(), shortest.into(), longest.into()),
            None => {
                let (effect, scale) = (technique.effect, f64::from(technique.effect.time_scale));
                let longest =
                    effect.warm_up.map_or(0.0, |warm_up| warm_up.step).max(limits::CATCH_UP);
                (0.0, 1e-3 * scale, f64::from(longest) * scale)
            }
        };
        Self { technique, shortest_step, usual_step, longest_step }
    }

    /// The longest that an `f32` countdown from `seconds` can last, with a step at either end.
    fn countdown(&self, seconds: f32) -> f64 {
        // Each subtraction can lose half a unit in the last place, and at worst the whole step.
        let seconds = f64::from(seconds.max(0.0));
        let loss = seconds * f64::from(f32::EPSILON) / self.usual_step;
        if loss < 0.5 { seconds / (1.0 - loss) + 2.0 * self.longest_step } else { 1e30 }
    }

    /// How long a particle with this life keeps its slot.
    fn stay(&self, life: f32) -> f64 {
        let trail = self.technique.trail().filter(|trail| trail.lingers);
        self.countdown(life) + trail.map_or(0.0, |trail| self.countdown(trail.life))
    }

    /// Particles of one emitter and all its copies that are alive at once.
    fn alive(&self, index: usize) -> f64 {
        self.births(index, self.stay(self.technique.members[index].life.bounds().1), 0)
    }

    /// Births from one emitter and all its copies within any `window`.
    fn births(&self, index: usize, window: f64, depth: u32) -> f64 {
        let members = &self.technique.members;
        let member = &members[index];
        if depth > Self::CHAIN {
            return UNBOUNDED;
        }
        if member.emitted {
            let carriers = members.iter().enumerate().filter(|(_, m)| m.emits == Some(index));
            let on_carriers = carriers.map(|(parent, carrier)| {
                let life = self.countdown(carrier.life.bounds().1);
                self.births(parent, window + life, depth + 1)
                    * self.in_one_run(member, window.min(life))
            });
            return on_carriers.sum::<f64>().min(UNBOUNDED);
        }
        let Some(timeline) = self.technique.effect.timeline else {
            return self.in_one_run(member, window);
        };
        let lap = f64::from(timeline.length);
        let in_one_lap = self.in_one_run(member, window.min(lap + 2.0 * self.longest_step));
        let laps =
            if timeline.looping { ((window + self.longest_step) / lap).floor() + 2.0 } else { 1.0 };
        match &member.emitter.emission {
            Emission::Rate(rate) => (in_one_lap * laps).min(most(rate) * window + 2.0),
            _ => in_one_lap * laps,
        }
    }

    /// Births within any `window` from one source that is not started again.
    fn in_one_run(&self, member: &Member, window: f64) -> f64 {
        let emitter = member.emitter;
        let amount = most(emitter.emission.amount());
        let duration = emitter.duration.as_ref().map(|d| self.countdown(d.bounds().1));
        let until_off = window.min(duration.unwrap_or(window));
        let repeats = |window: f64, steps: f64| {
            emitter.pause.as_ref().map_or(1.0, |pause| {
                // A countdown can run fast too, but at most twice as fast.
                let period = (f64::from(pause.bounds().0) / 2.0).max(steps * self.shortest_step);
                (window / period.max(1e-30)).floor() + 1.0
            })
        };
        let most = match emitter.emission {
            Emission::SingleBurst(_) => amount,
            Emission::Burst(_) => amount * repeats(until_off, 1.0),
            Emission::LaggedBurst(_) => amount * repeats(window, 2.0),
            Emission::Distance(_) => UNBOUNDED,
            // Beside the rate there is the carry, and the particle that opens each window.
            _ if duration.is_some() && emitter.pause.is_some() => {
                amount * window + 2.0 + repeats(window, 2.0)
            }
            _ => amount * until_off + 3.0,
        };
        emitter.limit.map_or(most, |limit| most.min(limit.into()))
    }
}
