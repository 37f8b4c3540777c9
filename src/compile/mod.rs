//! Turns an [`Effect`] into what both back ends run: for each template its ops, what its particles store, and how
//! many of them there can be.

mod action_edges;
mod affectors;
mod billboard;
mod capacity;
mod config;
mod emitter;
mod estimate;
mod layout;
mod lowered;
mod model;
mod populations;
mod renderer;
mod resolve;
mod spawn_graph;
mod template;
mod timing;
mod trail;
mod trigger;

use std::sync::Arc;

pub(crate) use billboard::CompiledBillboard;
pub(crate) use capacity::{Capacity, ExtraLoad};
pub(crate) use config::NeighbourConfig;
pub(crate) use layout::Layout;
pub(crate) use model::CompiledModel;
pub(crate) use renderer::{CompiledRenderer, Geometry};
pub(crate) use template::{CompiledTemplate, SpawnFeatures};
pub(crate) use trail::{CompiledBeam, CompiledTrail};
pub(crate) use trigger::{Condition, ParticleTest, Triggers};

use crate::effect::{Effect, Stepping, Timeline, WarmUp};
use crate::ops::{CompileError, CompiledField, ParameterNames, Values, bounded, check_timeline};
use crate::{Error, limits};
use estimate::BirthEstimate;
use resolve::ResolvedTemplate;
use spawn_graph::SpawnGraph;

/// An effect that has been checked and laid out.
#[derive(Clone, Debug)]
pub(crate) struct CompiledEffect {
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
    pub spawn_graph: SpawnGraph,
    /// Kept if one particle can lead to others, for [`CompiledEffect::offspring`].
    source: Option<Arc<Effect>>,
    pub templates: Vec<Arc<CompiledTemplate>>,
    /// The template of each of an instance's populations.
    pub populations: Vec<usize>,
}

impl CompiledEffect {
    /// The template of one of the effect's emitters, and the emitter's index there.
    pub fn place_of(&self, emitter: usize) -> Option<(&CompiledTemplate, u32)> {
        self.templates.iter().find_map(|template| {
            Some((
                &**template,
                template.emitter_indices.iter().position(|own| *own == emitter)? as u32,
            ))
        })
    }

    /// For each template, the most particles that one from an emitter leads to, with itself.
    pub fn offspring(&self, emitter: usize) -> Vec<f64> {
        let estimate = self.source.as_ref().and_then(|effect| {
            Some(capacity::offspring(effect, &ResolvedTemplate::all(effect).ok()?, emitter))
        });
        estimate.unwrap_or_else(|| {
            self.templates
                .iter()
                .map(|own| f64::from(own.emitter_indices.contains(&emitter)))
                .collect()
        })
    }

    /// Whether its instances can go on as `other`'s, with their particles.
    pub fn stores_as(&self, other: &Self) -> bool {
        let timing = |own: &Self| (own.stepping, own.timeline, own.time_scale, own.warm_up);
        timing(self) == timing(other)
            && self.populations == other.populations
            && self.templates.len() == other.templates.len()
            && self.templates.iter().zip(&other.templates).all(|(a, b)| a.stores_as(b))
    }

    /// The extra rounds that follow a step of this length.
    pub fn substeps(&self, length: f32) -> u32 {
        let paced =
            self.templates.iter().map(|p| p.config.timing).filter(|timing| timing.paced != 0);
        paced.map(|timing| timing.substeps(length)).max().unwrap_or(0)
    }

    /// The template of each of an instance's units.
    pub fn population_templates(&self) -> impl Iterator<Item = &CompiledTemplate> {
        self.populations.iter().map(|&resolved| &*self.templates[resolved])
    }

    /// For each unit, its template, and how many earlier ones have the same.
    pub fn copies(&self) -> Vec<(usize, usize)> {
        let mut counts = vec![0..; self.templates.len()];
        self.populations
            .iter()
            .map(|&resolved| (resolved, counts[resolved].next().unwrap_or_default()))
            .collect()
    }
}

pub(crate) fn compile(effect: &Effect) -> Result<CompiledEffect, Error> {
    let name = || effect.name.clone();
    lower(effect).map_err(|error| Error::InvalidEffect { effect: name(), reason: error.reason })
}

/// As [`compile`], with the place of what is wrong.
pub(crate) fn lower(effect: &Effect) -> Result<CompiledEffect, CompileError> {
    if let Some(step) = effect.stepping.length() {
        bounded("stepping", step, limits::SHORTEST_STEP..=limits::LONGEST_STEP)?;
    }
    check_timeline(effect.timeline)?;
    bounded("time_scale", effect.time_scale, limits::TIME_SCALE)?;
    check_warm_up(effect.warm_up)?;
    effect
        .sleeps_after
        .map_or(Ok(()), |seconds| bounded("sleeps_after", seconds, 0.0..=limits::MAGNITUDE))?;
    let all = ResolvedTemplate::all(effect)?;
    let (groups, estimate) =
        (populations::Groups::new(&all)?, BirthEstimate::new(effect, &all, None));
    for (index, field) in effect.fields.iter().enumerate() {
        // Those that no emitter names are checked too.
        CompiledField::new(field, effect.timeline, index, &mut Values::default(), &mut Vec::new())
            .map_err(|error| error.within("field", index, &field.name))?;
    }
    let (parameters, spawn_graph) = (ParameterNames::default(), SpawnGraph::new(&all));
    let templates = all.iter().map(|own| CompiledTemplate::new(own, &estimate, &parameters));
    let mut templates: Vec<_> = templates.collect::<Result<_, _>>()?;
    let populations = groups.lay_out(&all, &mut templates)?;
    Ok(CompiledEffect {
        stepping: effect.stepping,
        timeline: effect.timeline,
        time_scale: effect.time_scale,
        warm_up: effect.warm_up,
        longest_stay: templates.iter().map(|p| p.capacity.longest_stay).fold(0.0, f64::max),
        sleeps_after: effect.sleeps_after,
        parameters: parameters.finish(),
        emitter_names: effect.emitters.iter().map(|emitter| emitter.name.clone()).collect(),
        steady: effect.emitters.iter().map(is_steady).collect(),
        spawn_graph,
        source: (spawn_graph.generations > 1 || spawn_graph.endless).then(|| effect.clone().into()),
        templates: templates.into_iter().map(Arc::new).collect(),
        populations,
    })
}

fn check_warm_up(warm_up: Option<WarmUp>) -> Result<(), CompileError> {
    let Some(WarmUp { seconds, step }) = warm_up else { return Ok(()) };
    bounded("step", step, limits::SHORTEST_STEP..=limits::LONGEST_STEP)
        .and(bounded("seconds", seconds, 0.0..=step * limits::WARM_UP_STEPS as f32))
        .map_err(|error| error.at("warm_up"))
}

fn is_steady(emitter: &crate::effect::Emitter) -> bool {
    use crate::effect::Emission::*;
    matches!(emitter.emission, Rate(_) | LaggedRate(_) | Distance(_))
        && emitter.duration.is_none()
        && emitter.limit.is_none()
}
