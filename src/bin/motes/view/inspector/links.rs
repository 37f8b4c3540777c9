//! Adding, removing and renaming the parts that emitters call by name, without leaving a name that leads nowhere.

use motes::Effect;
use motes::effect::{Emitter, Field, Force, Template};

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

pub fn rename_template(effect: &mut Effect, index: usize, name: String) {
    if effect.templates.iter().all(|own| own.name != name) {
        let old = std::mem::replace(&mut effect.templates[index].name, name.clone());
        effect
            .emitters
            .iter_mut()
            .filter(|own| own.template == old)
            .for_each(|own| own.template = name.clone());
    }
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
    if effect.fields.iter().all(|own| own.name != name) {
        let old = std::mem::replace(&mut effect.fields[index].name, name.clone());
        let uses = effect.emitters.iter_mut().flat_map(|emitter| &mut emitter.fields);
        uses.filter(|own| **own == old).for_each(|own| own.clone_from(&name));
    }
}
