//! Adds, removes and renames templates, emitters and fields, and keeps references to them valid.

use motes::Effect;
use motes::effect::{
    Action, Affector, Cargo, Emitter, Field, Force, Part, Spawn, Switch, Template, Trigger,
};

use super::model::Described;

/// `stem`, or else the first of `stem 2`, `stem 3` and so on that is not `taken`.
fn unique(stem: &str, taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..u32::MAX).map(|nth| format!("{stem} {nth}"));
    std::iter::once(stem.to_owned()).chain(numbered).find(|name| !taken(name)).unwrap_or_default()
}

/// Adds a template with an emitter, so that its particles show at once.
pub fn add_template(effect: &mut Effect) {
    // Emitters may use the default template, or leave the only one unnamed. Among several, they must name theirs.
    if effect.templates.is_empty() {
        effect.templates.push(Template::default());
        return;
    } else if let [only] = &mut effect.templates[..] {
        if only.name.is_empty() {
            only.name = "template".into();
        }
        effect.emitters.iter_mut().for_each(|emitter| emitter.template = only.name.clone());
    }
    let mut template = Template::default();
    template.name =
        unique("template", |name| effect.templates.iter().any(|other| other.name == name));
    effect.templates.push(template);
    add_emitter(effect);
}

/// Removes a template and its emitters.
pub fn remove_template(effect: &mut Effect, index: usize) {
    let gone = effect.templates.remove(index);
    effect.emitters.retain(|emitter| emitter.template != gone.name && !effect.templates.is_empty());
}

/// Every rename ignores a name that is empty or taken, since references would then find another part.
pub fn rename_template(effect: &mut Effect, index: usize, name: String) {
    if name.is_empty() || effect.templates.iter().any(|other| other.name == name) {
        return;
    }
    let old = std::mem::replace(&mut effect.templates[index].name, name.clone());
    let mut uses = Vec::new();
    for emitter in &mut effect.emitters {
        uses.push(&mut emitter.template);
        match &mut emitter.carries {
            Some(Cargo::Template { name, .. }) => uses.push(name),
            Some(Cargo::System { templates, .. }) => uses.extend(templates),
            _ => {}
        }
    }
    let triggers = effect.templates.iter_mut().flat_map(|template| &mut template.triggers);
    for action in triggers.flat_map(|trigger| &mut trigger.actions) {
        match action {
            Action::Switch(Switch { part: Part::Template(name), .. }) => uses.push(name),
            Action::Spawn(Spawn { template, .. }) | Action::Switch(Switch { template, .. }) => {
                uses.push(template)
            }
            _ => {}
        }
    }
    follow(uses, &old, &name);
}

pub fn rename_emitter(effect: &mut Effect, index: usize, name: String) {
    let namesakes =
        |name: &str| effect.emitters.iter().filter(|emitter| emitter.name == name).count();
    if name.is_empty() || namesakes(&name) > 0 {
        return;
    }
    // A script may give several emitters one name. References then stay with the other emitters.
    let is_alone = namesakes(&effect.emitters[index].name) == 1;
    let old = std::mem::replace(&mut effect.emitters[index].name, name.clone());
    let mut uses: Vec<_> =
        effect.emitters.iter_mut().flat_map(|emitter| &mut emitter.emits).collect();
    for Template { affectors, triggers, .. } in &mut effect.templates {
        for affector in affectors {
            if let Affector::Named { except, .. } = affector {
                uses.extend(except);
            }
        }
        for Trigger { except, actions, .. } in triggers {
            uses.extend(except);
            uses.extend(actions.iter_mut().filter_map(|action| match action {
                Action::Spawn(Spawn { emitter, .. })
                | Action::Switch(Switch { part: Part::Emitter(emitter), .. }) => Some(emitter),
                _ => None,
            }));
        }
    }
    if is_alone {
        follow(uses, &old, &name);
    }
}

/// Renames the `uses` of `old`. An empty use stays empty, since it means the nearest or only part.
fn follow<'a>(uses: impl IntoIterator<Item = &'a mut String>, old: &str, new: &str) {
    let uses = uses.into_iter().filter(|name| *name == old && !old.is_empty());
    uses.for_each(|name| new.clone_into(name));
}

/// Adds an emitter of the last template.
pub fn add_emitter(effect: &mut Effect) {
    let mut emitter = Emitter::default();
    emitter.template = effect.templates.last().map(|last| last.name.clone()).unwrap_or_default();
    emitter.angle = 20.0.into();
    effect.emitters.push(emitter);
}

/// Adds a field that acts on every emitter.
pub fn add_field(effect: &mut Effect, force: Force) {
    let name = unique(&force.info().name.to_lowercase(), |name| {
        effect.fields.iter().any(|field| field.name == name)
    });
    effect.emitters.iter_mut().for_each(|emitter| emitter.fields.push(name.clone()));
    effect.fields.push(Field::new(name, force));
}

pub fn remove_field(effect: &mut Effect, index: usize) {
    let gone = effect.fields.remove(index);
    effect.emitters.iter_mut().for_each(|emitter| emitter.fields.retain(|name| *name != gone.name));
}

pub fn rename_field(effect: &mut Effect, index: usize, name: String) {
    if !name.is_empty() && effect.fields.iter().all(|field| field.name != name) {
        let old = std::mem::replace(&mut effect.fields[index].name, name.clone());
        follow(effect.emitters.iter_mut().flat_map(|emitter| &mut emitter.fields), &old, &name);
    }
}
