//! How many particles each part of an effect has.

use motes::Effect;

use super::{List, PartIndex};

#[derive(Default)]
pub struct PartCounts {
    /// The living particles of each template, over all instances.
    pub templates: Vec<u32>,
    /// The living particles of each emitter in one instance, as of a recent frame. It is empty if they were not sampled.
    pub sampled_emitters: Vec<u32>,
}

/// The indices of the emitters that share a template with the one at `index`, which is among them.
fn siblings(effect: &Effect, index: usize) -> impl Iterator<Item = usize> {
    let is_sibling = move |at: &usize| {
        effect.templates.len() <= 1
            || effect.emitters[*at].template == effect.emitters[index].template
    };
    (0..effect.emitters.len()).filter(is_sibling)
}

impl PartCounts {
    /// Whether any emitters share a template, so that only a sample can tell their particles apart.
    pub fn needs_sample(effect: &Effect) -> bool {
        (0..effect.emitters.len()).any(|at| siblings(effect, at).count() > 1)
    }

    pub fn of(&self, effect: &Effect, (list, at): PartIndex) -> Option<u32> {
        match list {
            List::Templates => self.templates.get(at).copied(),
            List::Emitters => self.of_emitter(effect, at),
            _ => None,
        }
    }

    /// An emitter has the same share of its template's particles as it had in the sample.
    fn of_emitter(&self, effect: &Effect, index: usize) -> Option<u32> {
        let name = &effect.emitters[index].template;
        let template = effect.templates.iter().position(|template| template.name == *name);
        let total = *self.templates.get(template.unwrap_or(0))?;
        if siblings(effect, index).count() == 1 {
            return Some(total);
        }
        let sampled = |at: usize| self.sampled_emitters.get(at).copied().map(f64::from);
        let all: f64 = siblings(effect, index).map(sampled).sum::<Option<_>>()?;
        Some((f64::from(total) * sampled(index)? / all.max(1.0)).round() as u32)
    }
}
