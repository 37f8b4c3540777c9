//! Lays an instance out as *units*: one for each template, and more for each copy that carriers
//! can have. Templates that are carried together are a *group*, as are those that nothing carries.
//! A group's units are followed by the copies that they carry, so every copy of a template finds
//! its neighbours at the same distances.

use super::action_edges::{ActionEdge, ActionTarget};
use super::resolve::{ResolvedTemplate, find};
use super::{CompileError, CompiledTemplate};
use crate::abi::{ActionKind, GpuAction};
use crate::effect::{Action, Cargo};
use crate::limits;
use crate::ops::at_most;

#[derive(PartialEq)]
struct Group {
    members: Vec<usize>,
    /// Whether it has its own clock, and is all that its `Stop` stops.
    is_system: bool,
}

pub(super) struct Groups {
    /// The first is that of the all that nothing carries.
    groups: Vec<Group>,
    /// For each template, the members that are first to carry a group, and that group.
    holds: Vec<Vec<(usize, usize)>>,
}

/// A unit's template, and whether it is in a carried system within the block.
type PopulationEntry = (usize, bool);

impl Groups {
    pub fn new(all: &[ResolvedTemplate]) -> Result<Self, CompileError> {
        let root = Group {
            members: (0..all.len()).filter(|&t| !all[t].carried).collect(),
            is_system: true,
        };
        let mut this = Self { groups: vec![root], holds: vec![Vec::new(); all.len()] };
        let names: Vec<_> = all.iter().map(|resolved| &resolved.model.name[..]).collect();
        for resolved in all {
            for (index, member) in resolved.members.iter().enumerate() {
                let cargo =
                    member.emitter.carries.as_ref().filter(|_| member.carrier_group == Some(index));
                let Some(cargo) = cargo.filter(|cargo| cargo.affector().is_none()) else {
                    continue;
                };
                let group =
                    this.admit(cargo, &names).map_err(|f| member.locate(f.at("carries")))?;
                this.holds[resolved.index].push((index, group));
            }
        }
        for (resolved, holds) in all.iter().zip(&this.holds) {
            if let Some((index, _)) =
                holds.iter().find(|carrier_group| this.reaches(carrier_group.1, resolved.index))
            {
                let error = CompileError::from("what it carries leads back to its own template");
                return Err(resolved.members[*index].locate(error.at("carries")));
            }
        }
        Ok(this)
    }

    fn admit(&mut self, cargo: &Cargo, names: &[&str]) -> Result<usize, CompileError> {
        let members = cargo.templates().iter().map(|name| find("template", name, names));
        let mut members = members.collect::<Result<Vec<_>, _>>()?;
        members.sort_unstable();
        members.dedup();
        let group = Group { members, is_system: matches!(cargo, Cargo::System { .. }) };
        let overlaps = |known: &Group| known.members.iter().any(|t| group.members.contains(t));
        match self.groups.iter().position(overlaps) {
            _ if group.members.is_empty() => Err("it names no template".into()),
            Some(index) if self.groups[index] == group => Ok(index),
            Some(_) => Err("a template of it is carried elsewhere, in another way".into()),
            None => {
                self.groups.push(group);
                Ok(self.groups.len() - 1)
            }
        }
    }

    fn reaches(&self, group: usize, resolved: usize) -> bool {
        let (mut found, mut next) = (vec![group], 0);
        while let Some(&group) = found.get(next) {
            for &(_, inner) in self.groups[group].members.iter().flat_map(|&t| &self.holds[t]) {
                found.extend((!found.contains(&inner)).then_some(inner));
            }
            next += 1;
        }
        found.iter().any(|&group| self.groups[group].members.contains(&resolved))
    }

    /// Gives `templates` their orders and the places of their copies, and returns each unit's template.
    pub fn lay_out(
        &self,
        all: &[ResolvedTemplate],
        templates: &mut [CompiledTemplate],
    ) -> Result<Vec<usize>, CompileError> {
        let mut blocks = vec![None; self.groups.len()];
        let root = self.block(0, all, templates, &mut blocks)?;
        Ok(root.into_iter().map(|(resolved, _)| resolved).collect())
    }

    /// The units of one copy of a group, and of all that it carries.
    fn block(
        &self,
        index: usize,
        all: &[ResolvedTemplate],
        templates: &mut [CompiledTemplate],
        blocks: &mut [Option<Vec<PopulationEntry>>],
    ) -> Result<Vec<PopulationEntry>, CompileError> {
        if let Some(block) = &blocks[index] {
            return Ok(block.clone());
        }
        let group = &self.groups[index];
        let mut block: Vec<PopulationEntry> = group.members.iter().map(|&t| (t, false)).collect();
        for (own, &resolved) in group.members.iter().enumerate() {
            for &(member, inner) in &self.holds[resolved] {
                let copy = self.block(inner, all, templates, blocks)?;
                let Group { members, is_system } = &self.groups[inner];
                let desc = &mut templates[resolved].emitter_descs[member];
                desc.first_copy = (block.len() - own) as u32;
                (desc.copy_stride, desc.copy_populations) =
                    (copy.len() as u32, members.len() as u32);
                desc.own_clock = (*is_system).into();
                let added = copy.len() * desc.carrier_quota as usize;
                at_most(
                    "the number of templates, with all copies,",
                    block.len() + added,
                    limits::COPIES,
                )
                .map_err(|error| all[resolved].members[member].locate(error.at("carries")))?;
                block.extend(
                    copy.iter()
                        .map(|population| (population.0, population.1 || *is_system))
                        .cycle()
                        .take(added),
                );
            }
        }
        for (own, &resolved) in group.members.iter().enumerate() {
            templates[resolved].actions = actions(all, &block, own, group.is_system)
                .map_err(|error| all[resolved].locate(error))?;
        }
        Ok(blocks[index].insert(block).clone())
    }
}

/// What the units of a block can do to the one at `own`.
fn actions(
    all: &[ResolvedTemplate],
    block: &[PopulationEntry],
    own: usize,
    stops: bool,
) -> Result<Vec<GpuAction>, CompileError> {
    let (target, mut actions) = (&all[block[own].0], Vec::new());
    let incoming: Vec<_> = target.incoming().collect();
    for (population, &(source, elsewhere)) in block.iter().enumerate() {
        let sender = (population as u32).wrapping_sub(own as u32);
        let action_edges = incoming.iter().filter(|edge| edge.source == source);
        if elsewhere && all[source].timing.paced != 0 && action_edges.clone().next().is_some() {
            let name = &all[source].model.name;
            return Err(format!("`{name}` is in a system with steps of its own, so its triggers cannot reach this template").into());
        }
        actions.extend(action_edges.map(|edge| order(target, sender, edge)));
        for (own, trigger) in all[source].model.triggers.iter().zip(0..) {
            let stop = GpuAction {
                sender,
                trigger,
                kind: ActionKind::Stop,
                index: 0,
                value: 1,
                inherits: 0,
            };
            actions.extend(
                (stops && !elsewhere && own.actions.contains(&Action::Stop)).then_some(stop),
            );
        }
        at_most("the number of actions that reach it", actions.len(), limits::ACTIONS)?;
    }
    Ok(actions)
}

fn order(target: &ResolvedTemplate, sender: u32, edge: &ActionEdge) -> GpuAction {
    let (template, mut inherits) = (target.model, 0);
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
