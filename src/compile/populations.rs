//! Lays an instance out as populations: one for each template that nothing carries, and one for each copy of a template
//! that carriers can have.
//!
//! Templates that are carried together form a *sub-effect*, and those that nothing carries form the root sub-effect. A
//! *block* is one copy of a sub-effect: its populations, followed by the blocks that they carry. All blocks of a
//! sub-effect have the same layout, so every copy of a template finds related populations at the same offsets.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::action_edges::{ActionEdge, ActionTarget};
use super::resolve::{ResolvedTemplate, find};
use super::{CompileError, CompiledTemplate};
use crate::abi::{ActionKind, GpuAction};
use crate::effect::{Action, Cargo};
use crate::limits;
use crate::ops::at_most;

#[derive(PartialEq)]
struct SubEffect {
    templates: Vec<usize>,
    /// Whether the sub-effect has its own clock, and a `Stop` action within it stops only this sub-effect.
    is_system: bool,
}

pub(super) struct SubEffects {
    /// The first is the root, whose templates nothing carries.
    list: Vec<SubEffect>,
    /// For each template, the first emitter of each carrier group that carries templates, and the sub-effect that it
    /// carries. Both are indices.
    carries: Vec<Vec<(usize, usize)>>,
}

#[derive(Clone, Copy)]
struct PopulationEntry {
    template: usize,
    /// Whether the population is in a carried system that is nested within the block.
    nested: bool,
    /// A hash of the carriers' groups and copies that lead to it. It stays the same when the numbers of copies change.
    key: u64,
}

impl SubEffects {
    pub fn new(templates: &[ResolvedTemplate]) -> Result<Self, CompileError> {
        let uncarried = (0..templates.len()).filter(|&index| !templates[index].carried);
        let root = SubEffect { templates: uncarried.collect(), is_system: true };
        let mut sub_effects = Self { list: vec![root], carries: vec![Vec::new(); templates.len()] };
        let names: Vec<_> = templates.iter().map(|resolved| &resolved.authored.name[..]).collect();
        for resolved in templates {
            for (index, emitter) in resolved.emitters.iter().enumerate() {
                let cargo = emitter
                    .authored
                    .carries
                    .as_ref()
                    .filter(|_| emitter.carrier_group == Some(index));
                let Some(cargo) = cargo.filter(|cargo| cargo.affector().is_none()) else {
                    continue;
                };
                let sub_effect = sub_effects
                    .find_or_add(cargo, &names)
                    .map_err(|error| emitter.locate(error.at("carries")))?;
                sub_effects.carries[resolved.index].push((index, sub_effect));
            }
        }
        for (resolved, carries) in templates.iter().zip(&sub_effects.carries) {
            if let Some((index, _)) = carries
                .iter()
                .find(|(_, sub_effect)| sub_effects.reaches(*sub_effect, resolved.index))
            {
                let error = CompileError::from("what it carries leads back to its own template");
                return Err(resolved.emitters[*index].locate(error.at("carries")));
            }
        }
        Ok(sub_effects)
    }

    /// Returns the index of the sub-effect that `cargo` names, and adds that sub-effect if it is new.
    fn find_or_add(&mut self, cargo: &Cargo, names: &[&str]) -> Result<usize, CompileError> {
        let found = cargo.templates().iter().map(|name| find("template", name, names));
        let mut templates: Vec<_> = found.collect::<Result<_, _>>()?;
        templates.sort_unstable();
        templates.dedup();
        let new = SubEffect { templates, is_system: matches!(cargo, Cargo::System { .. }) };
        let overlaps =
            |known: &SubEffect| known.templates.iter().any(|index| new.templates.contains(index));
        match self.list.iter().position(overlaps) {
            _ if new.templates.is_empty() => Err("it names no template".into()),
            Some(index) if self.list[index] == new => Ok(index),
            Some(_) => Err("one of its templates is also carried elsewhere, in another way".into()),
            None => {
                self.list.push(new);
                Ok(self.list.len() - 1)
            }
        }
    }

    /// Whether a template is in a sub-effect, or in anything that the sub-effect carries at any depth.
    fn reaches(&self, sub_effect: usize, template: usize) -> bool {
        let (mut found, mut next) = (vec![sub_effect], 0);
        while let Some(&sub_effect) = found.get(next) {
            for &(_, inner) in
                self.list[sub_effect].templates.iter().flat_map(|&index| &self.carries[index])
            {
                found.extend((!found.contains(&inner)).then_some(inner));
            }
            next += 1;
        }
        found.iter().any(|&sub_effect| self.list[sub_effect].templates.contains(&template))
    }

    /// Fills in each compiled template's actions and the offsets of the copies that it carries. Returns the template
    /// index and the key of each population.
    pub fn lay_out(
        &self,
        templates: &[ResolvedTemplate],
        compiled: &mut [CompiledTemplate],
    ) -> Result<(Vec<usize>, Vec<u64>), CompileError> {
        let mut blocks = vec![None; self.list.len()];
        let root = self.block(0, templates, compiled, &mut blocks)?;
        Ok(root.into_iter().map(|entry| (entry.template, entry.key)).unzip())
    }

    /// The populations of one copy of a sub-effect and of everything that it carries. `blocks` caches the results.
    fn block(
        &self,
        index: usize,
        templates: &[ResolvedTemplate],
        compiled: &mut [CompiledTemplate],
        blocks: &mut [Option<Vec<PopulationEntry>>],
    ) -> Result<Vec<PopulationEntry>, CompileError> {
        if let Some(block) = &blocks[index] {
            return Ok(block.clone());
        }
        let sub_effect = &self.list[index];
        let mut block: Vec<_> = sub_effect
            .templates
            .iter()
            .map(|&template| PopulationEntry { template, nested: false, key: template as u64 })
            .collect();
        for (offset, &template) in sub_effect.templates.iter().enumerate() {
            for &(emitter, inner) in &self.carries[template] {
                let copy = self.block(inner, templates, compiled, blocks)?;
                let SubEffect { templates: carried, is_system } = &self.list[inner];
                let desc = &mut compiled[template].emitter_descs[emitter];
                desc.first_copy = (block.len() - offset) as u32;
                (desc.copy_stride, desc.copy_populations) =
                    (copy.len() as u32, carried.len() as u32);
                desc.own_clock = (*is_system).into();
                let added = copy.len() * desc.copies as usize;
                at_most(
                    "the number of templates, with all copies,",
                    block.len() + added,
                    limits::COPIES,
                )
                .map_err(|error| {
                    templates[template].emitters[emitter].locate(error.at("carries"))
                })?;
                let in_copy = |(nth, entry): (usize, &PopulationEntry)| {
                    let place = (entry.key, template, emitter, nth / copy.len());
                    let key = BuildHasherDefault::<DefaultHasher>::default().hash_one(place);
                    PopulationEntry { nested: entry.nested || *is_system, key, ..*entry }
                };
                block.extend(copy.iter().cycle().take(added).enumerate().map(in_copy));
            }
        }
        for (offset, &template) in sub_effect.templates.iter().enumerate() {
            compiled[template].actions = actions(templates, &block, offset, sub_effect.is_system)
                .map_err(|error| templates[template].locate(error))?;
        }
        Ok(blocks[index].insert(block).clone())
    }
}

/// The actions that a block's populations can perform on the population at `receiver`. `stops` is whether `Stop`
/// actions in this block apply to it.
fn actions(
    templates: &[ResolvedTemplate],
    block: &[PopulationEntry],
    receiver: usize,
    stops: bool,
) -> Result<Vec<GpuAction>, CompileError> {
    let (target, mut actions) = (&templates[block[receiver].template], Vec::new());
    let incoming: Vec<_> = target.incoming().collect();
    for (population, &PopulationEntry { template: source, nested, .. }) in block.iter().enumerate()
    {
        let sender = (population as u32).wrapping_sub(receiver as u32);
        let edges = incoming.iter().filter(|edge| edge.source == source);
        if nested && templates[source].timing.paced != 0 && edges.clone().next().is_some() {
            let name = &templates[source].authored.name;
            return Err(format!("`{name}` is in a system with steps of its own, so its triggers cannot reach this template").into());
        }
        actions.extend(edges.map(|edge| gpu_action(target, sender, edge)));
        let triggers = &templates[source].authored.triggers;
        for (authored, trigger) in triggers.iter().zip(0..) {
            if stops && !nested && authored.actions.contains(&Action::Stop) {
                let kind = ActionKind::Stop;
                actions.push(GpuAction { sender, trigger, kind, index: 0, value: 1, inherits: 0 });
            }
        }
        at_most("the number of actions that reach it", actions.len(), limits::ACTIONS)?;
    }
    Ok(actions)
}

fn gpu_action(target: &ResolvedTemplate, sender: u32, edge: &ActionEdge) -> GpuAction {
    let (template, mut inherits) = (target.authored, 0);
    let (kind, index, value) = match edge.part {
        ActionTarget::Spawn(index, spawn) => {
            inherits = spawn.inherit.iter().fold(0, |bits, value| bits | 1 << *value as u32);
            inherits |= u32::from(spawn.at_event) << GpuAction::AT_EVENT;
            (ActionKind::Spawn, index, spawn.count)
        }
        ActionTarget::Emitter(index, on) => (ActionKind::Emitter, index, on.into()),
        ActionTarget::Affector(index, on) => {
            (ActionKind::Affector, index, (on != template.affectors[index].starts_on()).into())
        }
        ActionTarget::Trigger(index, on) => {
            (ActionKind::Trigger, index, (on != template.triggers[index].enabled).into())
        }
        ActionTarget::Template(on) => (ActionKind::Template, 0, (on != template.enabled).into()),
    };
    GpuAction { sender, trigger: edge.trigger as u32, kind, index: index as u32, value, inherits }
}
