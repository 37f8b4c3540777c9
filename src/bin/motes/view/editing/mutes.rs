//! Temporarily mutes or solos parts of an effect. None of this is saved.

use std::collections::HashSet;

use motes::Effect;
use motes::effect::{Action, Affector};

use super::{List, PartIndex};

#[derive(Clone, Default, PartialEq)]
pub struct Mutes {
    pub muted: HashSet<PartIndex>,
    /// The soloed part, which mutes the rest of its list.
    pub solo: Option<PartIndex>,
    /// The length of every list when `muted` and `solo` were last valid.
    lengths: Vec<usize>,
}

impl Mutes {
    pub fn silences(&self, part: PartIndex) -> bool {
        match self.solo {
            Some(solo) if solo.0 == part.0 => solo != part,
            _ => self.muted.contains(&part),
        }
    }

    /// Parts are identified by index, so adding or removing one clears all muting.
    pub fn clear_if_resized(&mut self, effect: &Effect) {
        let within = effect
            .templates
            .iter()
            .flat_map(|t| [t.affectors.len(), t.renderers.len(), t.triggers.len()]);
        let lengths = within.chain([effect.emitters.len(), effect.fields.len()]).collect();
        if lengths != self.lengths {
            *self = Self { lengths, ..Self::default() };
        }
    }

    /// Returns the effect without its muted parts. A part that others may refer to by name stays, but does nothing.
    /// A muted template is still simulated.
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
                    |action| !matches!(action, Action::Spawn(spawn) if idle.contains(&spawn.emitter)),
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
