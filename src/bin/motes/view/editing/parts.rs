//! Removes, reorders, copies and pastes the parts of an effect.

use anyhow::{Context, Result};
use motes::effect::{Affector, Renderer, Trigger};
use motes::{Effect, ron_options};
use ron::ser::PrettyConfig;
use serde::Serialize;

use super::links;

/// One of an effect's lists, or a list in the template with this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum List {
    Templates,
    Emitters,
    Fields,
    Affectors(usize),
    Renderers(usize),
    Triggers(usize),
}

pub type PartIndex = (List, usize);

/// The index of the template that a part is, or is in.
pub fn template_of(part: PartIndex) -> Option<usize> {
    match part {
        (List::Templates, at)
        | (List::Affectors(at) | List::Renderers(at) | List::Triggers(at), _) => Some(at),
        _ => None,
    }
}

/// What can be done to a list of any kind of part.
trait PartList {
    fn count(&self) -> usize;
    fn delete(&mut self, at: usize);
    fn shift(&mut self, from: usize, to: usize);
    fn to_ron(&self, at: usize) -> ron::Result<String>;
}

impl<T: Serialize> PartList for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn delete(&mut self, at: usize) {
        self.remove(at);
    }

    fn shift(&mut self, from: usize, to: usize) {
        let part = self.remove(from);
        self.insert(to, part);
    }

    fn to_ron(&self, at: usize) -> ron::Result<String> {
        ron_options().to_string_pretty(
            &self[at],
            PrettyConfig::new().compact_structs(true).compact_arrays(true),
        )
    }
}

fn parts(effect: &mut Effect, list: List) -> &mut dyn PartList {
    match list {
        List::Templates => &mut effect.templates,
        List::Emitters => &mut effect.emitters,
        List::Fields => &mut effect.fields,
        List::Affectors(at) => &mut effect.templates[at].affectors,
        List::Renderers(at) => &mut effect.templates[at].renderers,
        List::Triggers(at) => &mut effect.templates[at].triggers,
    }
}

pub fn exists(effect: &mut Effect, part @ (list, at): PartIndex) -> bool {
    template_of(part).is_none_or(|template| template < effect.templates.len())
        && at < parts(effect, list).count()
}

/// The last part of a list, which must have one.
pub fn last(effect: &mut Effect, list: List) -> PartIndex {
    (list, parts(effect, list).count() - 1)
}

pub fn remove(effect: &mut Effect, (list, at): PartIndex) {
    match list {
        List::Templates => links::remove_template(effect, at),
        List::Fields => links::remove_field(effect, at),
        _ => parts(effect, list).delete(at),
    }
}

pub fn reorder(effect: &mut Effect, (list, from): PartIndex, to: usize) -> PartIndex {
    parts(effect, list).shift(from, to);
    (list, to)
}

/// A part as RON. A template, an emitter or a field becomes a small effect, with the emitters, the fields and the parameters
/// that belong to it. A template also brings the templates that it spawns or switches.
pub fn copy(effect: &mut Effect, part: PartIndex) -> Result<String> {
    excerpt(effect, part, true)
}

fn excerpt(effect: &mut Effect, (list, at): PartIndex, brings_templates: bool) -> Result<String> {
    let mut copied = Effect::default();
    match list {
        List::Templates => {
            let mut next = Some(at);
            while let Some(at) = next {
                copied.templates.push(effect.templates[at].clone());
                copied.emitters.extend(links::emitters_of(effect, at).cloned());
                next = links::missing_template(&mut copied, effect).filter(|_| brings_templates);
            }
        }
        List::Emitters => copied.emitters.push(effect.emitters[at].clone()),
        List::Fields => copied.fields.push(effect.fields[at].clone()),
        _ => return Ok(parts(effect, list).to_ron(at)?),
    }
    let is_used =
        |name: &String| copied.emitters.iter().any(|emitter| emitter.fields.contains(name));
    copied.fields.extend(effect.fields.iter().filter(|field| is_used(&field.name)).cloned());
    let read = super::expressions::names_in(&copied);
    copied.parameters.extend(
        effect.parameters.iter().filter(|parameter| read.contains(&parameter.name)).cloned(),
    );
    Ok(copied.to_ron()?)
}

/// Adds what [`copy`] wrote, or a whole effect, and returns the first new part. An affector, a renderer or a trigger joins
/// the template that `selected` is in.
pub fn paste(effect: &mut Effect, selected: Option<PartIndex>, text: &str) -> Result<PartIndex> {
    let (options, text) = (ron_options(), text.trim().trim_end_matches(','));
    let template = selected.and_then(template_of).or((effect.templates.len() == 1).then_some(0));
    let template = template.context("select the template to paste it into");
    let list = if let Ok(affector) = options.from_str::<Affector>(text) {
        template
            .inspect(|at| effect.templates[*at].affectors.push(affector))
            .map(List::Affectors)?
    } else if let Ok(renderer) = options.from_str::<Renderer>(text) {
        template
            .inspect(|at| effect.templates[*at].renderers.push(renderer))
            .map(List::Renderers)?
    } else if let Ok(trigger) = options.from_str::<Trigger>(text) {
        template.inspect(|at| effect.templates[*at].triggers.push(trigger)).map(List::Triggers)?
    } else {
        let merged = options.from_str(text).ok().and_then(|pasted| merge(effect, pasted));
        return merged.context("the clipboard holds no part of an effect");
    };
    Ok(last(effect, list))
}

/// Adds a copy of a part after it. A template's copy spawns and switches the same other templates as the original.
pub fn duplicate(effect: &mut Effect, part: PartIndex) -> Result<PartIndex> {
    let text = excerpt(effect, part, false)?;
    let pasted = paste(effect, Some(part), &text)?;
    Ok(reorder(effect, pasted, part.1 + 1))
}

/// Adds another effect's parts under names that are free. A field that its emitters use is shared if `effect` has the same.
fn merge(effect: &mut Effect, mut pasted: Effect) -> Option<PartIndex> {
    let first = match &pasted {
        Effect { templates, .. } if !templates.is_empty() => {
            [&mut *effect, &mut pasted].into_iter().for_each(links::name_templates);
            (List::Templates, effect.templates.len())
        }
        Effect { emitters, .. } if !emitters.is_empty() => (List::Emitters, effect.emitters.len()),
        Effect { fields, .. } if !fields.is_empty() => (List::Fields, effect.fields.len()),
        _ => return None,
    };
    pasted.fields.retain(|field| first.0 == List::Fields || !effect.fields.contains(field));
    for list in [List::Templates, List::Emitters, List::Fields] {
        let taken = links::names(effect, list);
        for (at, name) in links::names(&pasted, list)
            .into_iter()
            .enumerate()
            .filter(|(_, name)| taken.contains(name))
        {
            let free =
                links::free_name(&name, &[taken.clone(), links::names(&pasted, list)].concat());
            links::rename(&mut pasted, (list, at), if name.is_empty() { name } else { free });
        }
    }
    effect.templates.append(&mut pasted.templates);
    let templates = links::names(effect, List::Templates);
    for emitter in
        pasted.emitters.iter_mut().filter(|emitter| !templates.contains(&emitter.template))
    {
        emitter.template = templates.last().cloned().unwrap_or_default();
    }
    pasted.parameters.retain(|new| effect.parameters.iter().all(|old| old.name != new.name));
    effect.parameters.append(&mut pasted.parameters);
    effect.emitters.append(&mut pasted.emitters);
    effect.fields.append(&mut pasted.fields);
    Some(first)
}
