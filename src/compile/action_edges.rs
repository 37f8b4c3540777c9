//! Resolves the names in triggers' actions to the emitters, affectors, triggers and templates that they act on.

use super::CompileError;
use super::resolve::ResolvedTemplate;
use crate::diagnostics::suggestion;
use crate::effect::{Action, Affector, Part, Spawn, Switch, Trigger};
use crate::limits;
use crate::ops::at_most;

/// An action of a trigger in the template `source`, on a part of the template `target`. The two may be the same.
#[derive(Clone, Copy)]
pub(super) struct ActionEdge<'a> {
    pub source: usize,
    pub trigger: usize,
    pub target: usize,
    pub part: ActionTarget<'a>,
}

/// What an action spawns from or switches. A `usize` is the part's index in its template, and a `bool` is whether the
/// action switches the part on.
#[derive(Clone, Copy)]
pub(super) enum ActionTarget<'a> {
    Spawn(usize, &'a Spawn),
    Emitter(usize, bool),
    Affector(usize, bool),
    Trigger(usize, bool),
    Template(bool),
}

/// Lists the effect's action edges, ordered by template, then trigger, then action.
pub(super) fn resolve<'a>(
    templates: &[ResolvedTemplate<'a>],
) -> Result<Vec<ActionEdge<'a>>, CompileError> {
    let mut edges = Vec::new();
    for (source, resolved) in templates.iter().enumerate() {
        let triggers = &resolved.authored.triggers;
        at_most("the number of triggers", triggers.len(), limits::TRIGGERS)
            .map_err(|error| resolved.locate(error.at("triggers")))?;
        for (trigger, Trigger { name, actions, .. }) in triggers.iter().enumerate() {
            let locate =
                |error: CompileError| resolved.locate(error.within("trigger", trigger, name));
            at_most("the number of actions", actions.len(), limits::PARTS).map_err(locate)?;
            for (nth, action) in actions.iter().enumerate() {
                let found = find_target(templates, source, action)
                    .map_err(|error| locate(error.within("action", nth, "")))?;
                edges.extend(found.map(|(target, part)| ActionEdge {
                    source,
                    trigger,
                    target,
                    part,
                }));
            }
        }
    }
    Ok(edges)
}

/// Finds the template and the part that an action names. The search starts with `source`, the trigger's template.
/// Returns `None` for an action that needs no edge, such as one on the trigger's particle.
fn find_target<'a>(
    templates: &[ResolvedTemplate<'a>],
    source: usize,
    action: &'a Action,
) -> Result<Option<(usize, ActionTarget<'a>)>, CompileError> {
    let find = |kind: &str,
                name: &str,
                template: &str,
                names: fn(&ResolvedTemplate<'a>) -> Vec<&'a str>| {
        let searched = [source].into_iter().chain(0..templates.len());
        let searched = searched
            .filter(|&index| template.is_empty() || templates[index].authored.name == template);
        let find_in = |index: usize| {
            Some((index, names(&templates[index]).iter().position(|known| *known == name)?))
        };
        searched.clone().find_map(find_in).filter(|_| !name.is_empty()).ok_or_else(|| {
            let hint = suggestion(name, searched.flat_map(|index| names(&templates[index])));
            let place = if template.is_empty() { "".into() } else { format!(" of `{template}`") };
            CompileError::from(format!("no {kind}{place} is named `{name}`{hint}"))
        })
    };
    let emitters = |owner: &ResolvedTemplate<'a>| {
        owner.emitters.iter().map(|emitter| &emitter.authored.name[..]).collect()
    };
    let affectors = |owner: &ResolvedTemplate<'a>| {
        owner.authored.affectors.iter().map(Affector::name).collect()
    };
    let triggers = |owner: &ResolvedTemplate<'a>| {
        owner.authored.triggers.iter().map(|trigger| &trigger.name[..]).collect()
    };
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
                find("template", name, "", |owner| vec![&owner.authored.name])?.0,
                ActionTarget::Template(*on),
            ),
        },
        Action::Apply(name) => {
            let names: Vec<&str> = affectors(&templates[source]);
            if !name.is_empty() && names.contains(&&name[..]) {
                return Ok(None);
            }
            let hint = suggestion(name, names);
            return Err(format!("no affector of this template is named `{name}`{hint}").into());
        }
        _ => return Ok(None),
    };
    Ok(Some((target, part)))
}
