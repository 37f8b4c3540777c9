//! Parts that are left out of the picture for a while. None of this is saved.

use std::collections::HashSet;

use motes::Effect;
use motes::effect::{Action, Affector};

/// A list of an effect, or of the template with this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum List {
    Templates,
    Emitters,
    Fields,
    Affectors(usize),
    Renderers(usize),
    Triggers(usize),
}

pub type Part = (List, usize);

#[derive(Clone, Default, PartialEq)]
pub struct Mutes {
    pub muted: HashSet<Part>,
    /// Mutes the rest of its list.
    pub solo: Option<Part>,
    /// The length of every list, when those two were last right.
    lengths: Vec<usize>,
}

impl Mutes {
    pub fn silences(&self, part: Part) -> bool {
        match self.solo {
            Some(solo) if solo.0 == part.0 => solo != part,
            _ => self.muted.contains(&part),
        }
    }

    /// Parts are known by their places, so adding or removing one ends all muting.
    pub fn keep_up_with(&mut self, effect: &Effect) {
        let within = effect
            .templates
            .iter()
            .flat_map(|t| [t.affectors.len(), t.renderers.len(), t.triggers.len()]);
        let lengths = within.chain([effect.emitters.len(), effect.fields.len()]).collect();
        if lengths != self.lengths {
            *self = Self { lengths, ..Self::default() };
        }
    }

    /// Whatever others may call by name stays, but does nothing. A muted template is still simulated.
    pub fn apply(&self, mut effect: Effect) -> Effect {
        let mut idle = Vec::new();
        for emitter in self.silenced(List::Emitters, &mut effect.emitters) {
            *emitter.emission.amount_mut() = 0.0.into();
            idle.push(emitter.name.clone());
        }
        self.silenced(List::Fields, &mut effect.fields)
            .for_each(|field| field.strength = 0.0.into());
        for (at, template) in effect.templates.iter_mut().enumerate() {
            self.silenced(List::Triggers(at), &mut template.triggers)
                .for_each(|trigger| trigger.chance = 0.0);
            for trigger in &mut template.triggers {
                trigger.actions.retain(
                    |action| !matches!(action, Action::Spawn(own) if idle.contains(&own.emitter)),
                );
            }
            let mut places = 0..;
            template.affectors.retain_mut(|affector| {
                let silenced =
                    places.next().is_some_and(|nth| self.silences((List::Affectors(at), nth)));
                let Affector::Named { enabled, .. } = affector else { return !silenced };
                *enabled &= !silenced;
                true
            });
            let mut shown = (0..).map(|nth| !self.silences((List::Renderers(at), nth)));
            template
                .renderers
                .retain(|_| shown.next() == Some(true) && !self.silences((List::Templates, at)));
        }
        effect
    }

    fn silenced<'a, T>(&self, list: List, parts: &'a mut [T]) -> impl Iterator<Item = &'a mut T> {
        parts
            .iter_mut()
            .zip(0..)
            .filter(move |(_, nth)| self.silences((list, *nth)))
            .map(|(part, _)| part)
    }
}
