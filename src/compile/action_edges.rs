//! Follows the names in triggers' actions to the parts that they reach.

use super::CompileError;
use super::resolve::ResolvedTemplate;
use crate::diagnostics::suggestion;
use crate::effect::{Action, Part, Spawn, Switch};
use crate::limits;
use crate::ops::at_most;

/// An action that reaches a part of a template, which may be its trigger's own.
#[derive(Clone, Copy)]
pub(super) struct ActionEdge<'a> {
    pub source: usize,
    pub trigger: usize,
    pub target: usize,
    pub part: ActionTarget<'a>,
}

/// With the part's index in its template, and whether it is switched on.
#[derive(Clone, Copy)]
pub(super) enum ActionTarget<'a> {
    Spawn(usize, &'a Spawn),
    Emitter(usize, bool),
    Affector(usize, bool),
    Trigger(usize, bool),
    Template(bool),
}

/// In the order of templates, triggers and actions.
pub(super) fn resolve<'a>(
    all: &[ResolvedTemplate<'a>],
) -> Result<Vec<ActionEdge<'a>>, CompileError> {
    let mut action_edges = Vec::new();
    for (source, resolved) in all.iter().enumerate() {
        let triggers = &resolved.model.triggers;
        at_most("the number of triggers", triggers.len(), limits::TRIGGERS)
            .map_err(|error| resolved.locate(error.at("triggers")))?;
        for (trigger, own) in triggers.iter().enumerate() {
            let locate =
                |error: CompileError| resolved.locate(error.within("trigger", trigger, &own.name));
            at_most("the number of actions", own.actions.len(), limits::PARTS).map_err(locate)?;
            for (nth, action) in own.actions.iter().enumerate() {
                let reached =
                    reach(all, source, action).map_err(|f| locate(f.within("action", nth, "")))?;
                action_edges.extend(reached.map(|(target, part)| ActionEdge {
                    source,
                    trigger,
                    target,
                    part,
                }));
            }
        }
    }
    Ok(action_edges)
}

fn reach<'a>(
    all: &[ResolvedTemplate<'a>],
    source: usize,
    action: &'a Action,
) -> Result<Option<(usize, ActionTarget<'a>)>, CompileError> {
    let find = |kind: &str,
                name: &str,
                template: &str,
                names: fn(&ResolvedTemplate<'a>) -> Vec<&'a str>| {
        let searched = [source].into_iter().chain(0..all.len());
        let searched = searched.filter(|&at| template.is_empty() || all[at].model.name == template);
        let among =
            |at: usize| Some((at, names(&all[at]).iter().position(|known| *known == name)?));
        searched.clone().find_map(among).filter(|_| !name.is_empty()).ok_or_else(|| {
            let hint = suggestion(name, searched.flat_map(|at| names(&all[at])));
            let place = if template.is_empty() { "".into() } else { format!(" of `{template}`") };
            CompileError::from(format!("no {kind}{place} is named `{name}`{hint}"))
        })
    };
    let emitters =
        |t: &ResolvedTemplate<'a>| t.members.iter().map(|m| &m.emitter.name[..]).collect();
    let affectors = |t: &ResolvedTemplate<'a>| t.model.affectors.iter().map(|a| a.name()).collect();
    let triggers =
        |t: &ResolvedTemplate<'a>| t.model.triggers.iter().map(|t| &t.name[..]).collect();
    let (target, part) = match action {
        Action::Spawn(spawn) => {
            let (target, index) = find("emitter", &spawn.emitter, &spawn.template, emitters)?;
            (target, ActionTarget::Spawn(index, spawn))
        }
        Action::Switch(Switch { part, template, on }) => match part {
            Part::Emitter(name) => find("emitter", name, template, emitters)
                .map(|(target, index)| (target, ActionTarget::Emitter(index, *on)))?,
            Part::Affector(name) => find("affector", name, template, affectors)
                .map(|(target, index)| (target, ActionTarget::Affector(index, *on)))?,
            Part::Trigger(name) => find("trigger", name, template, triggers)
                .map(|(target, index)| (target, ActionTarget::Trigger(index, *on)))?,
            Part::Template(name) => (
                find("template", name, "", |t| vec![&t.model.name])?.0,
                ActionTarget::Template(*on),
            ),
        },
        Action::Apply(name) => {
            return find("affector", name, &all[source].model.name, affectors).map(|_| None);
        }
        _ => return Ok(None),
    };
    Ok(Some((target, part)))
}
