//! Turns an [`Effect`] into what both back ends run: for each technique a table of constants,
//! lists of stages that point into it, and what its particles store.

mod affector;
mod billboard;
mod capacity;
mod code;
mod collider;
mod constants;
mod emitter;
mod fault;
mod field;
mod forecast;
mod layout;
mod lineage;
mod links;
mod look;
mod model;
mod noise;
mod parameters;
mod program;
mod regime;
mod stage;
mod surface;
mod technique;
mod tempo;
mod trail;
mod trigger;
mod units;

use std::sync::Arc;

#[cfg(test)]
pub(crate) use billboard::Billboard;
pub(crate) use billboard::Sprite;
pub(crate) use capacity::{Capacity, Load};
pub(crate) use code::{Contract, renamed, validator};
pub(crate) use collider::{Body, SceneSweep, world_collider};
pub(crate) use constants::{Form, Keys, Number, Pair, Triple};
pub(crate) use emitter::{Counting, Schedule};
pub(crate) use fault::Fault;
pub(crate) use field::{Bound, Felt, Law, WorldField};
pub(crate) use layout::{Attribute, Layout};
pub(crate) use look::{Geometry, Look};
pub(crate) use model::Figure;
pub(crate) use program::Program;
pub(crate) use regime::{Regime, Sights};
pub(crate) use stage::{Axis, Base, Blow, Call, Gate, Post, Solid, Stage};
pub(crate) use tempo::Tempo;
pub(crate) use trail::{Ray, Strip};
pub(crate) use trigger::{Condition, Relation, Rule, Subject, Triggers, Watch};
pub(crate) use units::{Deed, Order};

use crate::effect::{Effect, Stepping, Timeline, WarmUp};
use crate::{Error, limits};
use constants::Constants;
use fault::{at_most, bounded};
use forecast::Forecast;
use lineage::Lineage;
use parameters::Parameters;
use technique::Technique;

/// Stands for no index.
pub(crate) const NONE: u32 = u32::MAX;

/// An effect that has been checked and laid out.
#[derive(Clone, Debug)]
pub(crate) struct Compiled {
    pub stepping: Stepping,
    pub timeline: Option<Timeline>,
    pub time_scale: f32,
    pub warm_up: Option<WarmUp>,
    /// Seconds of steps after its birth by which any particle and its trail have gone.
    pub longest_stay: f64,
    pub sleeps_after: Option<f32>,
    /// Each name with its default.
    pub parameters: Vec<(String, f32)>,
    pub emitter_names: Vec<String>,
    /// For each emitter, whether it only flows, so that starting it again makes no more than leaving it on.
    pub steady: Vec<bool>,
    pub lineage: Lineage,
    /// Kept if one particle can lead to others, for [`Compiled::offspring`].
    source: Option<Arc<Effect>>,
    pub programs: Vec<Arc<Program>>,
    /// The technique of each of an instance's [`units`].
    pub units: Vec<usize>,
}

impl Compiled {
    /// The technique of one of the effect's emitters, and the emitter's index there.
    pub fn place_of(&self, emitter: usize) -> Option<(&Program, u32)> {
        self.programs.iter().find_map(|program| {
            Some((
                &**program,
                program.emitter_indices.iter().position(|own| *own == emitter)? as u32,
            ))
        })
    }

    /// For each technique, the most particles that one from an emitter leads to, with itself.
    pub fn offspring(&self, emitter: usize) -> Vec<f64> {
        let forecast = self.source.as_ref().and_then(|effect| {
            Some(capacity::offspring(effect, &Technique::all(effect).ok()?, emitter))
        });
        forecast.unwrap_or_else(|| {
            self.programs
                .iter()
                .map(|own| f64::from(own.emitter_indices.contains(&emitter)))
                .collect()
        })
    }

    /// Whether its instances can go on as `other`'s, with their particles.
    pub fn stores_as(&self, other: &Self) -> bool {
        let timing = |own: &Self| (own.stepping, own.timeline, own.time_scale, own.warm_up);
        timing(self) == timing(other)
            && self.units == other.units
            && self.programs.len() == other.programs.len()
            && self.programs.iter().zip(&other.programs).all(|(a, b)| a.stores_as(b))
    }

    /// The extra rounds that follow a step of this length.
    pub fn extras(&self, length: f32) -> u32 {
        let paced = self.programs.iter().map(|p| p.regime.tempo).filter(|tempo| tempo.paced != 0);
        paced.map(|tempo| tempo.extras(length)).max().unwrap_or(0)
    }

    /// The technique of each of an instance's units.
    pub fn unit_programs(&self) -> impl Iterator<Item = &Program> {
        self.units.iter().map(|&technique| &*self.programs[technique])
    }

    /// For each unit, its technique, and how many earlier ones have the same.
    pub fn copies(&self) -> Vec<(usize, usize)> {
        let mut counts = vec![0..; self.programs.len()];
        self.units
            .iter()
            .map(|&technique| (technique, counts[technique].next().unwrap_or_default()))
            .collect()
    }
}

pub(crate) fn compile(effect: &Effect) -> Result<Compiled, Error> {
    let name = || effect.name.clone();
    lower(effect).map_err(|fault| Error::InvalidEffect { effect: name(), reason: fault.reason })
}

/// As [`compile`], with the place of what is wrong.
pub(crate) fn lower(effect: &Effect) -> Result<Compiled, Fault> {
    if let Some(step) = effect.stepping.length() {
        bounded("stepping", step, limits::SHORTEST_STEP..=limits::LONGEST_STEP)?;
    }
    check_timeline(effect.timeline)?;
    bounded("time_scale", effect.time_scale, limits::TIME_SCALE)?;
    check_warm_up(effect.warm_up)?;
    effect
        .sleeps_after
        .map_or(Ok(()), |seconds| bounded("sleeps_after", seconds, 0.0..=limits::MAGNITUDE))?;
    let techniques = Technique::all(effect)?;
    let (groups, forecast) =
        (units::Groups::new(&techniques)?, Forecast::new(effect, &techniques, None));
    for (index, field) in effect.fields.iter().enumerate() {
        // Those that no emitter names are checked too.
        Felt::new(field, effect.timeline, index, &mut Constants::new(), &mut Vec::new())
            .map_err(|fault| fault.within("field", index, &field.name))?;
    }
    let (parameters, lineage) = (Parameters::default(), Lineage::new(&techniques));
    let programs = techniques
        .iter()
        .map(|own| program::program(own, &forecast, Constants::sharing(parameters.clone())));
    let mut programs: Vec<_> = programs.collect::<Result<_, _>>()?;
    let units = groups.lay_out(&techniques, &mut programs)?;
    Ok(Compiled {
        stepping: effect.stepping,
        timeline: effect.timeline,
        time_scale: effect.time_scale,
        warm_up: effect.warm_up,
        longest_stay: programs.iter().map(|p| p.capacity.longest_stay).fold(0.0, f64::max),
        sleeps_after: effect.sleeps_after,
        parameters: parameters.finish(),
        emitter_names: effect.emitters.iter().map(|emitter| emitter.name.clone()).collect(),
        steady: effect.emitters.iter().map(is_steady).collect(),
        lineage,
        source: (lineage.generations > 1 || lineage.endless).then(|| effect.clone().into()),
        programs: programs.into_iter().map(Arc::new).collect(),
        units,
    })
}

fn check_warm_up(warm_up: Option<WarmUp>) -> Result<(), Fault> {
    let Some(WarmUp { seconds, step }) = warm_up else { return Ok(()) };
    bounded("step", step, limits::SHORTEST_STEP..=limits::LONGEST_STEP)
        .and(bounded("seconds", seconds, 0.0..=step * limits::WARM_UP_STEPS as f32))
        .map_err(|fault| fault.at("warm_up"))
}

fn check_timeline(timeline: Option<Timeline>) -> Result<(), Fault> {
    let check = |timeline: Timeline| bounded("length", timeline.length, limits::TIMELINE);
    timeline.map_or(Ok(()), check).map_err(|fault| fault.at("timeline"))
}

fn is_steady(emitter: &crate::effect::Emitter) -> bool {
    use crate::effect::Emission::*;
    matches!(emitter.emission, Rate(_) | LaggedRate(_) | Distance(_))
        && emitter.duration.is_none()
        && emitter.limit.is_none()
}
