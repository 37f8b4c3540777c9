//! Adding, removing and renaming the parts that are called by name, without leaving a name that leads nowhere.

use motes::Effect;
use motes::effect::{
    Action, Affector, Cargo, Emitter, Field, Force, Part, Spawn, Switch, Template, Trigger,
};

use super::form::Choice;

/// `stem`, or else the first of `stem 2`, `stem 3` and so on that is not `taken`.
fn unique(stem: &str, taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..u32::MAX).map(|nth| format!("{stem} {nth}"));
    std::iter::once(stem.to_owned()).chain(numbered).find(|name| !taken(name)).unwrap_or_default()
}

/// It comes with an emitter, so that it shows.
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
    template.name = unique("template", |name| effect.templates.iter().any(|own| own.name == name));
    effect.templates.push(template);
    add_emitter(effect);
}

/// Its emitters go with it.
pub fn remove_template(effect: &mut Effect, index: usize) {
    let gone = effect.templates.remove(index);
    effect.emitters.retain(|emitter| emitter.template != gone.name && !effect.templates.is_empty());
}

/// A name that is empty or taken is refused, here and below, since what calls it would then call another.
pub fn rename_template(effect: &mut Effect, index: usize, name: String) {
    if name.is_empty() || effect.templates.iter().any(|own| own.name == name) {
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
    let namesakes = |name: &str| effect.emitters.iter().filter(|own| own.name == name).count();
    if name.is_empty() || namesakes(&name) > 0 {
        return;
    }
    // Scripts may give several one name. Its uses then stay with the others.
    let is_alone = namesakes(&effect.emitters[index].name) == 1;
    let old = std::mem::replace(&mut effect.emitters[index].name, name.clone());
    let mut uses: Vec<_> = effect.emitters.iter_mut().flat_map(|own| &mut own.emits).collect();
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

/// An empty use means the nearest part or the only one, whatever that is called.
fn follow<'a>(uses: impl IntoIterator<Item = &'a mut String>, old: &str, new: &str) {
    let uses = uses.into_iter().filter(|own| *own == old && !old.is_empty());
    uses.for_each(|own| new.clone_into(own));
}

/// It emits the last template.
pub fn add_emitter(effect: &mut Effect) {
    let mut emitter = Emitter::default();
    emitter.template = effect.templates.last().map(|own| own.name.clone()).unwrap_or_default();
    emitter.angle = 20.0.into();
    effect.emitters.push(emitter);
}

/// Every emitter feels it.
pub fn add_field(effect: &mut Effect, force: Force) {
    let name = unique(&force.name().to_lowercase(), |name| {
        effect.fields.iter().any(|own| own.name == name)
    });
    effect.emitters.iter_mut().for_each(|emitter| emitter.fields.push(name.clone()));
    effect.fields.push(Field::new(name, force));
}

pub fn remove_field(effect: &mut Effect, index: usize) {
    let gone = effect.fields.remove(index);
    effect.emitters.iter_mut().for_each(|emitter| emitter.fields.retain(|name| *name != gone.name));
}

pub fn rename_field(effect: &mut Effect, index: usize, name: String) {
    if !name.is_empty() && effect.fields.iter().all(|own| own.name != name) {
        let old = std::mem::replace(&mut effect.fields[index].name, name.clone());
        follow(effect.emitters.iter_mut().flat_map(|emitter| &mut emitter.fields), &old, &name);
    }
}
