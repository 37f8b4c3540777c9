//! Lays an instance out as *units*: one for each technique, and more for each copy that carriers
//! can have. Templates that are carried together are a *group*, as are those that nothing carries.
//! A group's units are followed by the copies that they carry, so every copy of a technique finds
//! its neighbours at the same distances.

use bytemuck::NoUninit;

use super::links::{Link, Wire};
use super::technique::{Technique, find};
use super::{Fault, Program, at_most};
use crate::effect::{Action, Cargo};
use crate::{limits, twin::twin};

/// A [`Wire`] without its numbers.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit)]
pub(crate) enum Deed {
    Spawn,
    Emitter,
    Affector,
    Trigger,
    Template,
    Stop,
}

twin! {
    /// An action, as the unit that it reaches sees it.
    #[derive(NoUninit)]
    struct Order {
        /// From this unit to the trigger's, wrapping round.
        sender: u32,
        trigger: u32,
        deed: Deed,
        /// Of the part in its technique.
        index: u32,
        /// Births for each event; whether an emitter is on; or whether another part is not as it starts.
        value: u32,
        /// For births: a bit for each [`Inherited`](crate::effect::Inherited), and [`Order::AT_EVENT`].
        inherits: u32,
    }
}

impl Order {
    pub const AT_EVENT: u32 = 31;
}

#[derive(PartialEq)]
struct Group {
    techniques: Vec<usize>,
    /// Whether it has its own clock, and is all that its `Stop` stops.
    is_system: bool,
}

pub(super) struct Groups {
    /// The first is that of the techniques that nothing carries.
    groups: Vec<Group>,
    /// For each technique, the members that are first to carry a group, and that group.
    holds: Vec<Vec<(usize, usize)>>,
}

/// A unit's technique, and whether it is in a carried system within the block.
type Unit = (usize, bool);

impl Groups {
    pub fn new(all: &[Technique]) -> Result<Self, Fault> {
        let root = Group {
            techniques: (0..all.len()).filter(|&t| !all[t].carried).collect(),
            is_system: true,
        };
        let mut this = Self { groups: vec![root], holds: vec![Vec::new(); all.len()] };
        let names: Vec<_> = all.iter().map(|technique| &technique.template.name[..]).collect();
        for technique in all {
            for (index, member) in technique.members.iter().enumerate() {
                let cargo = member.emitter.carries.as_ref().filter(|_| member.hold == Some(index));
                let Some(cargo) = cargo.filter(|cargo| cargo.affector().is_none()) else {
                    continue;
                };
                let group = this.admit(cargo, &names).map_err(|f| member.blame(f.at("carries")))?;
                this.holds[technique.index].push((index, group));
            }
        }
        for (technique, holds) in all.iter().zip(&this.holds) {
            if let Some((index, _)) =
                holds.iter().find(|hold| this.reaches(hold.1, technique.index))
            {
                let fault = Fault::from("what it carries leads back to its own template");
                return Err(technique.members[*index].blame(fault.at("carries")));
            }
        }
        Ok(this)
    }

    fn admit(&mut self, cargo: &Cargo, names: &[&str]) -> Result<usize, Fault> {
        let techniques = cargo.templates().iter().map(|name| find("template", name, names));
        let mut techniques = techniques.collect::<Result<Vec<_>, _>>()?;
        techniques.sort_unstable();
        techniques.dedup();
        let group = Group { techniques, is_system: matches!(cargo, Cargo::System { .. }) };
        let overlaps =
            |known: &Group| known.techniques.iter().any(|t| group.techniques.contains(t));
        match self.groups.iter().position(overlaps) {
            _ if group.techniques.is_empty() => Err("it names no template".into()),
            Some(index) if self.groups[index] == group => Ok(index),
            Some(_) => Err("a template of it is carried elsewhere, in another way".into()),
            None => {
                self.groups.push(group);
                Ok(self.groups.len() - 1)
            }
        }
    }

    fn reaches(&self, group: usize, technique: usize) -> bool {
        let (mut found, mut next) = (vec![group], 0);
        while let Some(&group) = found.get(next) {
            for &(_, inner) in self.groups[group].techniques.iter().flat_map(|&t| &self.holds[t]) {
                found.extend((!found.contains(&inner)).then_some(inner));
            }
            next += 1;
        }
        found.iter().any(|&group| self.groups[group].techniques.contains(&technique))
    }

    /// Gives `programs` their orders and the places of their copies, and returns each unit's technique.
    pub fn lay_out(
        &self,
        all: &[Technique],
        programs: &mut [Program],
    ) -> Result<Vec<usize>, Fault> {
        let mut blocks = vec![None; self.groups.len()];
        let root = self.block(0, all, programs, &mut blocks)?;
        Ok(root.into_iter().map(|(technique, _)| technique).collect())
    }

    /// The units of one copy of a group, and of all that it carries.
    fn block(
        &self,
        index: usize,
        all: &[Technique],
        programs: &mut [Program],
        blocks: &mut [Option<Vec<Unit>>],
    ) -> Result<Vec<Unit>, Fault> {
        if let Some(block) = &blocks[index] {
            return Ok(block.clone());
        }
        let group = &self.groups[index];
        let mut block: Vec<Unit> = group.techniques.iter().map(|&t| (t, false)).collect();
        for (own, &technique) in group.techniques.iter().enumerate() {
            for &(member, inner) in &self.holds[technique] {
                let copy = self.block(inner, all, programs, blocks)?;
                let Group { techniques, is_system } = &self.groups[inner];
                let schedule = &mut programs[technique].schedules[member];
                schedule.first_copy = (block.len() - own) as u32;
                (schedule.copy_stride, schedule.copy_units) =
                    (copy.len() as u32, techniques.len() as u32);
                schedule.own_clock = (*is_system).into();
                let added = copy.len() * schedule.hold_quota as usize;
                at_most(
                    "the number of templates, with all copies,",
                    block.len() + added,
                    limits::COPIES,
                )
                .map_err(|fault| all[technique].members[member].blame(fault.at("carries")))?;
                block.extend(
                    copy.iter().map(|unit| (unit.0, unit.1 || *is_system)).cycle().take(added),
                );
            }
        }
        for (own, &technique) in group.techniques.iter().enumerate() {
            programs[technique].orders = orders(all, &block, own, group.is_system)
                .map_err(|fault| all[technique].blame(fault))?;
        }
        Ok(blocks[index].insert(block).clone())
    }
}

/// What the units of a block can do to the one at `own`.
fn orders(all: &[Technique], block: &[Unit], own: usize, stops: bool) -> Result<Vec<Order>, Fault> {
    let (target, mut orders) = (&all[block[own].0], Vec::new());
    let incoming: Vec<_> = target.incoming().collect();
    for (unit, &(source, elsewhere)) in block.iter().enumerate() {
        let sender = (unit as u32).wrapping_sub(own as u32);
        let links = incoming.iter().filter(|link| link.source == source);
        if elsewhere && all[source].tempo.paced != 0 && links.clone().next().is_some() {
            let name = &all[source].template.name;
            return Err(format!("`{name}` is in a system with steps of its own, so its triggers cannot reach this template").into());
        }
        orders.extend(links.map(|link| order(target, sender, link)));
        for (own, trigger) in all[source].template.triggers.iter().zip(0..) {
            let stop = Order { sender, trigger, deed: Deed::Stop, index: 0, value: 1, inherits: 0 };
            orders.extend(
                (stops && !elsewhere && own.actions.contains(&Action::Stop)).then_some(stop),
            );
        }
        at_most("the number of actions that reach it", orders.len(), limits::ORDERS)?;
    }
    Ok(orders)
}

fn order(target: &Technique, sender: u32, link: &Link) -> Order {
    let (template, mut inherits) = (target.template, 0);
    let (deed, index, value) = match link.wire {
        Wire::Spawn(index, spawn) => {
            inherits = spawn.inherit.iter().fold(0, |bits, value| bits | 1 << *value as u32);
            inherits |= u32::from(spawn.at_event) << Order::AT_EVENT;
            (Deed::Spawn, index, spawn.count)
        }
        Wire::Emitter(index, on) => (Deed::Emitter, index, on.into()),
        Wire::Affector(index, on) => {
            (Deed::Affector, index, (on != template.affectors[index].starts_on()).into())
        }
        Wire::Trigger(index, on) => {
            (Deed::Trigger, index, (on != template.triggers[index].enabled).into())
        }
        Wire::Template(on) => (Deed::Template, 0, (on != template.enabled).into()),
    };
    Order { sender, trigger: link.trigger as u32, deed, index: index as u32, value, inherits }
}
