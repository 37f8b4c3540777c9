//! Follows the names in triggers' actions to the parts that they reach.

use super::technique::Technique;
use super::{Fault, at_most};
use crate::diagnostics::suggestion;
use crate::effect::{Action, Part, Spawn, Switch};
use crate::limits;

/// An action that reaches a part of a technique, which may be its trigger's own.
#[derive(Clone, Copy)]
pub(super) struct Link<'a> {
    pub source: usize,
    pub trigger: usize,
    pub target: usize,
    pub wire: Wire<'a>,
}

/// With the part's index in its technique, and whether it is switched on.
#[derive(Clone, Copy)]
pub(super) enum Wire<'a> {
    Spawn(usize, &'a Spawn),
    Emitter(usize, bool),
    Affector(usize, bool),
    Trigger(usize, bool),
    Template(bool),
}

/// In the order of templates, triggers and actions.
pub(super) fn resolve<'a>(all: &[Technique<'a>]) -> Result<Vec<Link<'a>>, Fault> {
    let mut links = Vec::new();
    for (source, technique) in all.iter().enumerate() {
        let triggers = &technique.template.triggers;
        at_most("the number of triggers", triggers.len(), limits::TRIGGERS)
            .map_err(|fault| technique.blame(fault.at("triggers")))?;
        for (trigger, own) in triggers.iter().enumerate() {
            let blame = |fault: Fault| technique.blame(fault.within("trigger", trigger, &own.name));
            at_most("the number of actions", own.actions.len(), limits::PARTS).map_err(blame)?;
            for (nth, action) in own.actions.iter().enumerate() {
                let reached =
                    reach(all, source, action).map_err(|f| blame(f.within("action", nth, "")))?;
                links.extend(reached.map(|(target, wire)| Link { source, trigger, target, wire }));
            }
        }
    }
    Ok(links)
}

fn reach<'a>(
    all: &[Technique<'a>],
    source: usize,
    action: &'a Action,
) -> Result<Option<(usize, Wire<'a>)>, Fault> {
    let find =
        |kind: &str, name: &str, template: &str, names: fn(&Technique<'a>) -> Vec<&'a str>| {
            let searched = [source].into_iter().chain(0..all.len());
            let searched =
                searched.filter(|&at| template.is_empty() || all[at].template.name == template);
            let among =
                |at: usize| Some((at, names(&all[at]).iter().position(|known| *known == name)?));
            searched.clone().find_map(among).filter(|_| !name.is_empty()).ok_or_else(|| {
                let hint = suggestion(name, searched.flat_map(|at| names(&all[at])));
                let place =
                    if template.is_empty() { "".into() } else { format!(" of `{template}`") };
                Fault::from(format!("no {kind}{place} is named `{name}`{hint}"))
            })
        };
    let emitters = |t: &Technique<'a>| t.members.iter().map(|m| &m.emitter.name[..]).collect();
    let affectors = |t: &Technique<'a>| t.template.affectors.iter().map(|a| a.name()).collect();
    let triggers = |t: &Technique<'a>| t.template.triggers.iter().map(|t| &t.name[..]).collect();
    let (target, wire) = match action {
        Action::Spawn(spawn) => {
            let (target, index) = find("emitter", &spawn.emitter, &spawn.template, emitters)?;
            (target, Wire::Spawn(index, spawn))
        }
        Action::Switch(Switch { part, template, on }) => match part {
            Part::Emitter(name) => find("emitter", name, template, emitters)
                .map(|(target, index)| (target, Wire::Emitter(index, *on)))?,
            Part::Affector(name) => find("affector", name, template, affectors)
                .map(|(target, index)| (target, Wire::Affector(index, *on)))?,
            Part::Trigger(name) => find("trigger", name, template, triggers)
                .map(|(target, index)| (target, Wire::Trigger(index, *on)))?,
            Part::Template(name) => {
                (find("template", name, "", |t| vec![&t.template.name])?.0, Wire::Template(*on))
            }
        },
        Action::Apply(name) => {
            return find("affector", name, &all[source].template.name, affectors).map(|_| None);
        }
        _ => return Ok(None),
    };
    Ok(Some((target, wire)))
}
