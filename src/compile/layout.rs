//! Which attributes a technique stores on the GPU.
//!
//! An attribute is *derived* instead when replaying the birth and then taking one step as long as
//! the particle's age gives what many steps would. It then costs a step nothing. The reference
//! stepper stores everything, and so checks these rules.

use glam::Vec4;

use super::Stage;
use crate::effect::{Action, Clock, Shrink, Stepping, Technique, Value};

/// What a stage writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    Motion,
    Colour,
    Size,
    Spin,
    Cell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    colour: bool,
    size: bool,
    spin: bool,
    birth_colour: bool,
    heading: bool,
}

impl Layout {
    /// Position, velocity and identity.
    const FIXED_COLUMNS: u32 = 3;

    pub(super) fn new(technique: &Technique, stepping: Stepping, step: &[Stage]) -> Self {
        let rules = Rules::new(technique, stepping);
        let colour = !rules.derives_colour();
        let multiplies = step.iter().any(|s| matches!(s, Stage::Tint { multiply: true, .. }));
        Self {
            colour,
            size: !rules.derives_size(),
            spin: !rules.derives_spin(),
            birth_colour: colour && multiplies,
            heading: step.iter().any(|s| matches!(s, Stage::Jet { from_rest: true, .. })),
        }
    }

    pub fn stores(&self, attribute: Attribute) -> bool {
        match attribute {
            Attribute::Motion => true,
            Attribute::Colour => self.colour,
            Attribute::Size => self.size,
            Attribute::Spin => self.spin,
            Attribute::Cell => false,
        }
    }

    /// The optional columns by their names in `columns.wgsl`, with their places if they exist.
    pub fn optional_columns(&self) -> [(&'static str, Option<u32>); 4] {
        let mut places = Self::FIXED_COLUMNS..;
        [
            ("COLOUR", self.colour),
            ("SHAPE", self.size || self.spin),
            ("BIRTH_COLOUR", self.birth_colour),
            ("HEADING", self.heading),
        ]
        .map(|(name, stored)| (name, stored.then(|| places.next()).flatten()))
    }

    /// vec4s in a particle.
    pub fn columns(&self) -> u32 {
        let optional = self.optional_columns().into_iter().filter_map(|(_, place)| place);
        Self::FIXED_COLUMNS + optional.count() as u32
    }
}

struct Rules<'a> {
    technique: &'a Technique,
    /// The longest life, if ages up to it are accurate enough to stand for a sum of steps.
    life: Option<f32>,
}

impl<'a> Rules<'a> {
    /// An age is the difference of two `f32`s. Within this many steps it is off by under 2⁻¹⁴.
    const ACCURATE_STEPS: f32 = 1024.0;

    fn new(technique: &'a Technique, stepping: Stepping) -> Self {
        let life = technique.emitters.iter().map(|e| e.life.bounds().1).fold(0.0, f32::max);
        let accurate = stepping.length().is_some_and(|step| life <= step * Self::ACCURATE_STEPS);
        Self { technique, life: accurate.then_some(life) }
    }

    fn actions(&self, wanted: impl Fn(&Action) -> bool) -> Vec<&'a Action> {
        let enabled = self.technique.affectors.iter().filter(|affector| affector.enabled);
        enabled.map(|affector| &affector.action).filter(|action| wanted(action)).collect()
    }

    fn derives_colour(&self) -> bool {
        let mut births = self.technique.emitters.iter().flat_map(|emitter| emitter.colour);
        match self.actions(|a| matches!(a, Action::Colour { .. } | Action::Fade { .. }))[..] {
            [] | [.., Action::Colour { .. }] => true,
            // Clamping once is clamping in every step, if the colour starts within range.
            [Action::Fade { late: None, .. }] => {
                self.life.is_some() && births.all(|c| c == c.clamp(Vec4::ZERO, Vec4::ONE))
            }
            _ => false,
        }
    }

    fn derives_size(&self) -> bool {
        let births = || self.technique.emitters.iter().flat_map(|emitter| emitter.size.values());
        if !births().all(replayable) {
            return false;
        }
        match (&self.actions(|a| matches!(a, Action::Scale { .. }))[..], self.life) {
            ([], _) => true,
            ([Action::Scale { rate, strength, birth_factor, shrink }], Some(life)) => {
                let ([Value::Fixed(a), Value::Fixed(b)], Value::Fixed(k)) =
                    (rate.values(), strength)
                else {
                    return false;
                };
                let least = births().map(|size| size.bounds().0).fold(f32::MAX, f32::min);
                let factor = birth_factor.bounds().0;
                // Where a size stops short of zero depends on the steps that took it there.
                let loss = -(a * k).min(b * k).min(0.0) * life;
                let predictable = *shrink == Shrink::ToZero || loss <= 0.999 * least * factor;
                replayable(birth_factor) && least >= 0.0 && factor >= 0.0 && predictable
            }
            _ => false,
        }
    }

    fn derives_spin(&self) -> bool {
        self.actions(|_| true).into_iter().all(|action| match action {
            Action::Rotate { angle, speed, own_speed } => {
                let steady = matches!(speed, Value::Fixed(_)) || (*own_speed && replayable(speed));
                replayable(angle) && steady && self.life.is_some()
            }
            _ => true,
        })
    }
}

/// Whether a reading at birth can be repeated later, when the time of birth is not known.
fn replayable(value: &Value) -> bool {
    value.clock() != Some(Clock::System)
}
