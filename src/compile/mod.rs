//! Turns an [`Effect`] into what both back ends run. For each template, that is its ops, the attributes that its
//! particles store, and its capacity.

mod action_edges;
mod affectors;
mod billboard;
mod capacity;
mod config;
mod defaults;
mod draw_order;
mod emitter;
mod estimate;
mod layout;
mod light;
mod lowered;
mod material;
mod model;
mod modifiers;
mod populations;
mod renderer;
mod resolve;
mod ring;
mod spawn_graph;
mod strip;
mod template;
mod timing;
mod trigger;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use billboard::CompiledBillboard;
pub(crate) use capacity::{Capacity, Descendants, HostActivity};
pub(crate) use config::NeighbourConfig;
pub(crate) use draw_order::Rank;
pub(crate) use layout::Layout;
pub(crate) use light::CompiledLight;
pub(crate) use model::CompiledModel;
pub(crate) use modifiers::Map;
pub(crate) use renderer::{CompiledRenderer, Geometry};
pub(crate) use ring::{CompiledDecal, CompiledRing};
pub(crate) use strip::{CompiledBeam, CompiledRibbon, CompiledTrail};
pub(crate) use template::{CompiledTemplate, SpawnFeatures};
pub(crate) use trigger::{Condition, ParticleTest, Triggers};

use crate::effect::{Effect, Stepping, Timeline, WarmUp};
use crate::ops::{
    AttributeTable, CompileError, CompiledField, ParameterTable, Scope, Values, bounded,
    check_timeline,
};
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
    /// The most simulated seconds from any particle's birth until both it and its trail have gone.
    pub longest_stay: f64,
    pub sleeps_after: Option<f32>,
    pub parameters: ParameterTable,
    /// How many joints the host's pose must have, or 0 if the effect takes none.
    pub host_joints: usize,
    pub emitter_names: Vec<String>,
    /// Whether each emitter is continuous, with no duration or limit. Restarting such an emitter makes no more
    /// particles than leaving it on.
    pub steady: Vec<bool>,
    pub spawn_graph: SpawnGraph,
    /// The effect as it was written, for estimates and for adding copies. It is kept only if one particle can lead
    /// to others.
    authored: Option<Arc<Effect>>,
    pub templates: Vec<Arc<CompiledTemplate>>,
    /// The template index of each of an instance's populations.
    pub populations: Vec<usize>,
    /// A key for each population, by which it is found again when the effect is replaced.
    pub population_keys: Vec<u64>,
}

impl CompiledEffect {
    /// Finds the template of one of the effect's emitters, and the emitter's index within that template.
    pub fn find_emitter(&self, emitter: usize) -> Option<(&CompiledTemplate, u32)> {
        self.templates.iter().find_map(|template| {
            let index = template.emitter_indices.iter().position(|&index| index == emitter)?;
            Some((&**template, index as u32))
        })
    }

    /// For each template, the most particles that one particle from `emitter` can lead to, counting that particle.
    pub fn descendants(&self, emitter: usize) -> Vec<Descendants> {
        let estimate = self.authored.as_ref().and_then(|effect| {
            Some(capacity::descendants(
                effect,
                &ResolvedTemplate::resolve_all(effect).ok()?,
                emitter,
            ))
        });
        estimate.unwrap_or_else(|| {
            let place = self.find_emitter(emitter);
            let mut counts = vec![[0.0; 2]; self.templates.len()];
            place.iter().for_each(|(template, index)| {
                counts[template.index][usize::from(template.carries(*index))] = 1.0
            });
            counts
        })
    }

    /// For each template, the greatest [`descendants`](Self::descendants) of one of its ordinary particles, and of one
    /// of its carriers.
    pub fn descendants_by_template(&self) -> Vec<[Vec<Descendants>; 2]> {
        let of_template = |template: &Arc<CompiledTemplate>| {
            let mut most = [(); 2].map(|()| vec![[0.0f64; 2]; self.templates.len()]);
            for (&emitter, nth) in template.emitter_indices.iter().zip(0..) {
                let most = most[usize::from(template.carries(nth))].as_flattened_mut();
                for (most, count) in most.iter_mut().zip(self.descendants(emitter).as_flattened()) {
                    *most = most.max(*count);
                }
            }
            most
        };
        self.templates.iter().map(of_template).collect()
    }

    /// Whether this effect's instances can switch to `other` and keep their particles.
    pub fn is_compatible(&self, other: &Self) -> bool {
        self.all_pairs(other, CompiledTemplate::is_compatible)
    }

    /// Whether they can do so with no conversion.
    pub fn has_same_storage(&self, other: &Self) -> bool {
        self.all_pairs(other, CompiledTemplate::has_same_storage)
    }

    fn all_pairs(
        &self,
        other: &Self,
        test: fn(&CompiledTemplate, &CompiledTemplate) -> bool,
    ) -> bool {
        self.templates.len() == other.templates.len()
            && self.templates.iter().zip(&other.templates).all(|(a, b)| test(a, b))
    }

    /// For each template, its [`Capacity::copies`].
    pub fn copy_counts(&self) -> Vec<Vec<u32>> {
        self.templates.iter().map(|template| template.capacity.copies.clone()).collect()
    }

    /// This effect with at least these [`copy_counts`](Self::copy_counts), or `None` if that is beyond a limit.
    pub fn with_copies(&self, least: &[Vec<u32>]) -> Option<Self> {
        lower_with(self.authored.as_ref()?, least).ok()
    }

    /// How many extra rounds carried systems need after a step of `length` seconds.
    pub fn substeps(&self, length: f32) -> u32 {
        let timings = self.templates.iter().map(|template| template.config.timing);
        let paced = timings.filter(|timing| timing.paced != 0);
        paced.map(|timing| timing.substeps(length)).max().unwrap_or(0)
    }

    /// The template of each of an instance's populations.
    pub fn population_templates(&self) -> impl Iterator<Item = &CompiledTemplate> {
        self.populations.iter().map(|&index| &*self.templates[index])
    }

    /// For each population, its template's index, and how many earlier populations have the same template.
    pub fn copies(&self) -> Vec<(usize, usize)> {
        let mut counts = vec![0..; self.templates.len()];
        let number = |&index: &usize| (index, counts[index].next().unwrap_or_default());
        self.populations.iter().map(number).collect()
    }
}

pub(crate) fn compile(effect: &Effect) -> Result<CompiledEffect, Error> {
    let name = || effect.name.clone();
    lower(effect).map_err(|error| Error::InvalidEffect { effect: name(), reason: error.reason })
}

/// Like [`compile`], but an error has the path to the part of the effect that is wrong.
pub(crate) fn lower(effect: &Effect) -> Result<CompiledEffect, CompileError> {
    lower_with(effect, &[])
}

fn lower_with(effect: &Effect, least_copies: &[Vec<u32>]) -> Result<CompiledEffect, CompileError> {
    if let Some(step) = effect.stepping.length() {
        bounded("stepping", step, limits::SHORTEST_STEP..=limits::LONGEST_STEP)?;
    }
    check_timeline(effect.timeline)?;
    bounded("time_scale", effect.time_scale, limits::TIME_SCALE)?;
    check_warm_up(effect.warm_up)?;
    bounded("sleeps_after", effect.sleeps_after.unwrap_or(0.0), 0.0..=limits::MAGNITUDE)?;
    let resolved = ResolvedTemplate::resolve_all(effect)?;
    let sub_effects = populations::SubEffects::new(&resolved)?;
    let estimate = BirthEstimate::new(effect, &resolved, None);
    let shared = Scope {
        parameters: Rc::new(RefCell::new(ParameterTable::new(&effect.parameters)?)),
        ..Scope::default()
    };
    let scopes = scopes(&resolved, &shared)?;
    check_unused_fields(effect, &scopes, &shared)?;
    let spawn_graph = SpawnGraph::new(&resolved);
    let templates = resolved.iter().zip(&scopes).map(|(template, scope)| {
        let least_copies = least_copies.get(template.index).map_or(&[][..], Vec::as_slice);
        CompiledTemplate::new(template, &estimate, least_copies, scope)
    });
    let mut templates: Vec<_> = templates.collect::<Result<_, _>>()?;
    let (populations, population_keys) = sub_effects.lay_out(&resolved, &mut templates)?;
    Ok(CompiledEffect {
        stepping: effect.stepping,
        timeline: effect.timeline,
        time_scale: effect.time_scale,
        warm_up: effect.warm_up,
        longest_stay: templates
            .iter()
            .map(|template| template.capacity.longest_stay)
            .fold(0.0, f64::max),
        sleeps_after: effect.sleeps_after,
        parameters: shared.parameters.take(),
        host_joints: templates.iter().map(|template| template.host_joints).max().unwrap_or(0),
        emitter_names: effect.emitters.iter().map(|emitter| emitter.name.clone()).collect(),
        steady: effect.emitters.iter().map(is_steady).collect(),
        spawn_graph,
        authored: (spawn_graph.generations > 1
            || spawn_graph.endless
            || resolved.iter().any(|template| template.carried))
        .then(|| effect.clone().into()),
        templates: templates.into_iter().map(Arc::new).collect(),
        populations,
        population_keys,
    })
}

/// The names that each template's values can use. `shared` has the effect's parameters.
fn scopes(resolved: &[ResolvedTemplate], shared: &Scope) -> Result<Vec<Scope>, CompileError> {
    let table = |template: &ResolvedTemplate| {
        AttributeTable::new(&template.authored.attributes, shared)
            .map_err(|error| template.locate(error))
    };
    let mut tables: Vec<_> = resolved.iter().map(table).collect::<Result<_, _>>()?;
    for (nth, template) in resolved.iter().enumerate() {
        let others = tables[..nth].iter().chain(&tables[nth + 1..]);
        tables[nth].check_sizes(others).map_err(|error| template.locate(error))?;
    }
    AttributeTable::link(&mut tables).map_err(|error| error.at("templates"))?;
    Ok(tables
        .into_iter()
        .zip(resolved)
        .map(|(table, template)| Scope {
            attributes: table.into(),
            space: template.authored.space,
            ..shared.clone()
        })
        .collect())
}

/// Templates compile only the fields that their emitters name. Each of the rest must suit some template.
fn check_unused_fields(
    effect: &Effect,
    scopes: &[Scope],
    shared: &Scope,
) -> Result<(), CompileError> {
    for (index, field) in effect.fields.iter().enumerate() {
        let check = |scope: &Scope| {
            CompiledField::new(
                field,
                effect.timeline,
                index,
                &mut Values::new(scope.detached()),
                &mut Vec::new(),
            )
        };
        let is_used = effect.emitters.iter().any(|emitter| emitter.fields.contains(&field.name));
        if !is_used && scopes.iter().all(|scope| check(scope).is_err()) {
            check(shared).map_err(|error| error.within("field", index, &field.name))?;
        }
    }
    Ok(())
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
