//! Adds, removes and renames parts, and keeps references to them valid.

use motes::Effect;
use motes::effect::{
    Action, Affector, Cargo, Emitter, Field, Force, Part, Spawn, Switch, Template, Trigger,
};

use super::{List, PartIndex, expressions};

/// `stem`, or else the first of `stem 2`, `stem 3` and so on that is not `taken`.
pub fn free_name(stem: &str, taken: &[String]) -> String {
    let numbered = (2..u32::MAX).map(|nth| format!("{stem} {nth}"));
    std::iter::once(stem.to_owned())
        .chain(numbered)
        .find(|name| !taken.contains(name))
        .unwrap_or_default()
}

/// The names of a list's parts. A part with none has an empty one.
pub fn names(effect: &Effect, list: List) -> Vec<String> {
    let of_affector = |affector: &Affector| match affector {
        Affector::Named { name, .. } => name.clone(),
        _ => String::new(),
    };
    match list {
        List::Templates => effect.templates.iter().map(|template| template.name.clone()).collect(),
        List::Emitters => effect.emitters.iter().map(|emitter| emitter.name.clone()).collect(),
        List::Fields => effect.fields.iter().map(|field| field.name.clone()).collect(),
        List::Affectors(at) => effect.templates[at].affectors.iter().map(of_affector).collect(),
        List::Renderers(at) => vec![String::new(); effect.templates[at].renderers.len()],
        List::Triggers(at) => {
            effect.templates[at].triggers.iter().map(|trigger| trigger.name.clone()).collect()
        }
    }
}

pub fn emitters_of(effect: &Effect, template: usize) -> impl Iterator<Item = &Emitter> {
    let name = &effect.templates[template].name;
    effect
        .emitters
        .iter()
        .filter(move |emitter| emitter.template == *name || effect.templates.len() == 1)
}

/// Emitters may use the default template, or leave the only one unnamed. This makes them name it, so that another can be added.
pub fn name_templates(effect: &mut Effect) {
    if effect.templates.is_empty() && !effect.emitters.is_empty() {
        effect.templates.push(Template::default());
    }
    if let [only] = &mut effect.templates[..] {
        if only.name.is_empty() {
            only.name = "template".into();
        }
        effect.emitters.iter_mut().for_each(|emitter| emitter.template = only.name.clone());
    }
}

/// Adds a template with an emitter, so that its particles show at once.
pub fn add_template(effect: &mut Effect) {
    name_templates(effect);
    let mut template = Template::default();
    (template.name, template.size) =
        (free_name("template", &names(effect, List::Templates)), 0.2.into());
    effect.templates.push(template);
    add_emitter(effect, effect.templates.len() - 1);
}

/// Removes a template and its emitters.
pub fn remove_template(effect: &mut Effect, index: usize) {
    let gone = effect.templates.remove(index);
    effect.emitters.retain(|emitter| emitter.template != gone.name && !effect.templates.is_empty());
}

/// Renames a template, an emitter or a field. A name that is empty or taken is ignored, since references would then find
/// another part.
pub fn rename(effect: &mut Effect, (list, at): PartIndex, name: String) {
    match list {
        List::Templates => rename_template(effect, at, name),
        List::Emitters => rename_emitter(effect, at, name),
        List::Fields => rename_field(effect, at, name),
        _ => {}
    }
}

/// After an edit of `before`, makes references follow a parameter, an attribute, an affector or a trigger that it renamed.
pub fn follow_renames(before: &Effect, effect: &mut Effect) {
    let parameters =
        |effect: &Effect| effect.parameters.iter().map(|declared| declared.name.clone()).collect();
    if let Some([old, new]) = changed_name([before, effect].map(parameters)) {
        expressions::rename(effect, &old, &new);
    }
    for [old, new] in renamed_attributes(before, effect) {
        // Namesakes in other templates are renamed too, since inheritance and shared fields go by the name.
        let declared = effect.templates.iter_mut().flat_map(|template| &mut template.attributes);
        let started = effect.emitters.iter_mut().flat_map(|emitter| &mut emitter.attributes);
        follow(
            declared.map(|attribute| &mut attribute.name).chain(started.map(|(name, _)| name)),
            &old,
            &new,
        );
        expressions::rename(effect, &old, &new);
    }
    for at in 0..before.templates.len().min(effect.templates.len()) {
        for list in [List::Affectors(at), List::Triggers(at)] {
            if let Some([old, new]) =
                changed_name([before, effect].map(|effect| names(effect, list)))
            {
                follow(uses_within(effect, at, list, &old), &old, &new);
            }
        }
    }
}

/// The old and the new name of each attribute that an edit of `before` has renamed.
pub fn renamed_attributes(before: &Effect, after: &Effect) -> Vec<[String; 2]> {
    let names =
        |template: &Template| template.attributes.iter().map(|own| own.name.clone()).collect();
    let templates = before.templates.iter().zip(&after.templates);
    templates.filter_map(|(before, after)| changed_name([before, after].map(names))).collect()
}

/// The old and the new name, if just one in a list has changed, and no other has either.
fn changed_name([before, after]: [Vec<String>; 2]) -> Option<[String; 2]> {
    let mut changes = before.iter().zip(&after).filter(|(old, new)| old != new);
    let (old, new) =
        changes.next().filter(|_| changes.next().is_none() && before.len() == after.len())?;
    (!new.is_empty() && !after.contains(old) && !before.contains(new))
        .then(|| [old.clone(), new.clone()])
}

/// The references that can mean an affector or a trigger called `old`, in the `list` of the template at `index`.
fn uses_within<'a>(
    effect: &'a mut Effect,
    index: usize,
    list: List,
    old: &str,
) -> Vec<&'a mut String> {
    let (owner, is_affector) =
        (effect.templates[index].name.clone(), matches!(list, List::Affectors(_)));
    let in_template = |at| if is_affector { List::Affectors(at) } else { List::Triggers(at) };
    let namesakes: Vec<_> = (0..effect.templates.len())
        .map(|at| names(effect, in_template(at)).contains(&old.into()))
        .collect();
    let (mut uses, is_alone) = (Vec::new(), effect.templates.len() == 1);
    for emitter in effect
        .emitters
        .iter_mut()
        .filter(|emitter| is_affector && (is_alone || emitter.template == owner))
    {
        if let Some(Cargo::Affector { name, .. }) = &mut emitter.carries {
            uses.push(name);
        }
    }
    for (at, template) in effect.templates.iter_mut().enumerate() {
        // A switch that names no template looks in its own, and then in the first that has the name.
        let is_found = at == index || !(namesakes[at] || namesakes[..index].contains(&true));
        for action in template.triggers.iter_mut().flat_map(|trigger| &mut trigger.actions) {
            match action {
                Action::Apply(name) if is_affector && at == index => uses.push(name),
                Action::Switch(Switch { part, template, .. })
                    if *template == owner || (template.is_empty() && is_found) =>
                {
                    match part {
                        Part::Affector(name) if is_affector => uses.push(name),
                        Part::Trigger(name) if !is_affector => uses.push(name),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
    }
    uses
}

/// The references to templates.
fn template_uses(effect: &mut Effect) -> Vec<&mut String> {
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
    uses
}

fn rename_template(effect: &mut Effect, index: usize, name: String) {
    if name.is_empty() || effect.templates.iter().any(|other| other.name == name) {
        return;
    }
    let old = std::mem::replace(&mut effect.templates[index].name, name.clone());
    follow(template_uses(effect), &old, &name);
    // An emitter that is named after its template stays so.
    let is_namesake =
        |emitter: &Emitter| !old.is_empty() && emitter.name == old && emitter.template == name;
    if let Some(at) = effect.emitters.iter().position(is_namesake) {
        rename_emitter(effect, at, name);
    }
}

/// The references to emitters.
fn emitter_uses(effect: &mut Effect) -> Vec<&mut String> {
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
    uses
}

fn rename_emitter(effect: &mut Effect, index: usize, name: String) {
    let namesakes =
        |name: &str| effect.emitters.iter().filter(|emitter| emitter.name == name).count();
    if name.is_empty() || namesakes(&name) > 0 {
        return;
    }
    // A script may give several emitters one name. References then stay with the other emitters.
    let is_alone = namesakes(&effect.emitters[index].name) == 1;
    let old = std::mem::replace(&mut effect.emitters[index].name, name.clone());
    if is_alone {
        follow(emitter_uses(effect), &old, &name);
    }
}

/// The index of a template of `whole` that `excerpt` lacks, although it names that template or one of its emitters.
pub fn missing_template(excerpt: &mut Effect, whole: &Effect) -> Option<usize> {
    let (templates, emitters) = (names(excerpt, List::Templates), names(excerpt, List::Emitters));
    let missing = |uses: Vec<&mut String>, present: &[String]| -> Vec<String> {
        let named = uses.into_iter().map(|name| name.clone());
        named.filter(|name| !name.is_empty() && !present.contains(name)).collect()
    };
    let mut wanted = missing(template_uses(excerpt), &templates);
    let lost = missing(emitter_uses(excerpt), &emitters);
    let owners = whole.emitters.iter().filter(|emitter| lost.contains(&emitter.name));
    wanted.extend(owners.map(|emitter| emitter.template.clone()));
    let is_missing = |name: &String| wanted.contains(name) && !templates.contains(name);
    whole.templates.iter().position(|template| is_missing(&template.name))
}

/// Renames the `uses` of `old`. An empty use stays empty, since it means the nearest or only part.
fn follow<'a>(uses: impl IntoIterator<Item = &'a mut String>, old: &str, new: &str) {
    let uses = uses.into_iter().filter(|name| *name == old && !old.is_empty());
    uses.for_each(|name| new.clone_into(name));
}

/// Adds an emitter of the template at `index`, or of the default one if there are none.
pub fn add_emitter(effect: &mut Effect, index: usize) {
    let mut emitter = Emitter::default();
    emitter.template =
        effect.templates.get(index).map(|template| template.name.clone()).unwrap_or_default();
    let stem = if emitter.template.is_empty() { "emitter" } else { &emitter.template };
    emitter.name = free_name(stem, &names(effect, List::Emitters));
    emitter.angle = 20.0.into();
    effect.emitters.push(emitter);
}

/// Adds a field that acts on every emitter.
pub fn add_field(effect: &mut Effect, stem: &str, force: Force) {
    let name = free_name(stem, &names(effect, List::Fields));
    effect.emitters.iter_mut().for_each(|emitter| emitter.fields.push(name.clone()));
    effect.fields.push(Field::new(name, force));
}

pub fn remove_field(effect: &mut Effect, index: usize) {
    let gone = effect.fields.remove(index);
    effect.emitters.iter_mut().for_each(|emitter| emitter.fields.retain(|name| *name != gone.name));
}

fn rename_field(effect: &mut Effect, index: usize, name: String) {
    if !name.is_empty() && effect.fields.iter().all(|field| field.name != name) {
        let old = std::mem::replace(&mut effect.fields[index].name, name.clone());
        follow(effect.emitters.iter_mut().flat_map(|emitter| &mut emitter.fields), &old, &name);
    }
}
