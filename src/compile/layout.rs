//! Which attributes a template stores on the GPU.
//!
//! An attribute is *derived* instead when replaying the birth and then taking one step as long as
//! the particle's age gives what many steps would. It then costs a step nothing. The reference
//! stepper stores everything, and so checks these rules.

use glam::Vec4;

use super::links::ActionTarget;
use super::technique::ResolvedTemplate;
use super::{Base, Call, CompiledField, CompiledRenderer, Condition, Law, Stage, Triggers};
use crate::abi::CompareOp;
use crate::effect::{
    Action, Affector, Clock, Colour, Crowd, Facing, Inherited, Shrink, Size, Value,
};

/// What a stage writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    Motion,
    Colour,
    Size,
    Spin,
    /// The cell, and the factor and offset that size and spin are shown with.
    Finish,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Layout {
    colour: bool,
    size: bool,
    spin: bool,
    birth_colour: bool,
    heading: bool,
    drift: bool,
    shake: bool,
    course: bool,
    depth: bool,
    finish: bool,
    orientation: bool,
    tumble: bool,
    link: bool,
    base: bool,
    state: bool,
    contact: bool,
    /// Columns of the trail or the beam, which come last.
    trail: u32,
}

impl Layout {
    /// Position, velocity and identity.
    const FIXED_COLUMNS: u32 = 3;

    pub(super) fn new(
        resolved: &ResolvedTemplate,
        step: &[Call],
        triggers: &Triggers,
        fields: &[(u64, CompiledField)],
        renderers: &[CompiledRenderer],
    ) -> Self {
        let rules = Rules::new(resolved);
        let calls = || step.iter().chain(triggers.calls());
        let any = |wanted: fn(&Stage) -> bool| calls().any(|call| wanted(&call.stage));
        let all = rules.is_meddled_with();
        let colour = all || !rules.derives_colour();
        let size = all
            || !rules.derives_size()
            || any(|s| matches!(s, Stage::Rebound { sized: true, .. }));
        let crosses = |c| matches!(c, Condition::Speed { relation: CompareOp::At, .. });
        let multiplies = any(|s| matches!(s, Stage::Tint { base: Base::BirthColour, .. }));
        Self {
            colour,
            size,
            depth: size && rules.has_depth(),
            finish: all,
            orientation: resolved.oriented(),
            tumble: any(|s| matches!(s, Stage::Tumble { .. })),
            link: any(|s| matches!(s, Stage::KeepUpWithParent { .. })),
            base: any(|s| matches!(s, Stage::Crackle { .. })),
            state: triggers.watch_particles(),
            contact: triggers.watches.iter().any(|watch| watch.at_contact && watch.posts)
                || triggers.conditions().any(crosses),
            spin: all
                || !rules.derives_spin()
                || (any(|s| matches!(s, Stage::Rebound { .. }))
                    && any(|s| matches!(s, Stage::Spin { speed: None }))),
            birth_colour: colour && multiplies,
            heading: all
                || resolved.members.iter().any(|m| m.emitter.carries.is_some())
                || any(|s| {
                    matches!(s, Stage::Jet { from_rest: true, .. } | Stage::Gravitate { .. })
                }),
            drift: fields.iter().any(|(_, field)| field.displaces())
                || any(Stage::displaces)
                || resolved
                    .affectors()
                    .any(|a| matches!(a, Affector::Collide(_) | Affector::CollideScene(_))),
            shake: fields.iter().any(|(_, field)| field.law == Law::Shake),
            course: renderers
                .iter()
                .filter_map(CompiledRenderer::sprite)
                .any(|s| s.facing == Facing::Motion),
            trail: renderers.iter().map(CompiledRenderer::columns).sum(),
        }
    }

    pub fn stores(&self, attribute: Attribute) -> bool {
        match attribute {
            Attribute::Motion => true,
            Attribute::Colour => self.colour,
            Attribute::Size => self.size,
            Attribute::Spin => self.spin,
            Attribute::Finish => self.finish,
        }
    }

    /// Whether the way that particles move through the world is kept.
    pub fn keeps_course(&self) -> bool {
        self.course
    }

    pub fn keeps_orientation(&self) -> bool {
        self.orientation
    }

    /// The place of the column with the particle's flags, if it has any.
    pub fn state_column(&self) -> Option<u32> {
        self.optional_columns().into_iter().find(|column| column.0 == "STATE")?.1
    }

    /// The optional columns by their names in `columns.wgsl`, with their places if they exist.
    pub fn optional_columns(&self) -> [(&'static str, Option<u32>); 19] {
        let mut places = Self::FIXED_COLUMNS..;
        [
            ("COLOUR", self.colour),
            ("SHAPE", self.size || self.spin),
            ("BIRTH_COLOUR", self.birth_colour),
            ("HEADING", self.heading),
            ("DRIFT", self.drift),
            ("SHAKE", self.shake),
            ("COURSE", self.course),
            ("DEPTH", self.depth),
            ("FINISH", self.finish),
            ("CELL", self.finish),
            ("ORIENTATION", self.orientation),
            ("TUMBLE", self.tumble),
            ("LINK", self.link),
            ("ANCHOR", self.link),
            ("BASE", self.base),
            ("STATE", self.state),
            ("CONTACT", self.contact),
            ("NORMAL", self.contact),
            ("TRAIL", self.trail > 0),
        ]
        .map(|(name, stored)| (name, stored.then(|| places.next()).flatten()))
    }

    /// vec4s in a particle.
    pub fn columns(&self) -> u32 {
        let optional = self.optional_columns().into_iter().filter_map(|(_, place)| place);
        Self::FIXED_COLUMNS + optional.count() as u32 + self.trail.saturating_sub(1)
    }
}

struct Rules<'a> {
    resolved: &'a ResolvedTemplate<'a>,
    /// The longest life, if ages up to it are accurate enough to stand for a sum of steps.
    life: Option<f32>,
}

impl<'a> Rules<'a> {
    /// An age is the difference of two `f32`s. Within this many steps it is off by under 2⁻¹⁴.
    const ACCURATE_STEPS: f32 = 1024.0;

    fn new(resolved: &'a ResolvedTemplate<'a>) -> Self {
        let (life, step) = (resolved.longest_life(), resolved.steps());
        let accurate = step.is_some_and(|(step, _)| life <= step * Self::ACCURATE_STEPS);
        Self { resolved, life: accurate.then_some(life) }
    }

    fn affectors(&self, wanted: impl Fn(&Affector) -> bool) -> Vec<&'a Affector> {
        self.resolved.affectors().filter(|affector| wanted(affector)).collect()
    }

    /// Whether looks depend on what happened to a particle, or others need to see them.
    fn is_meddled_with(&self) -> bool {
        use Affector::*;
        let resolved = self.resolved;
        let of_renderers = |value| {
            !matches!(
                value,
                Inherited::Position
                    | Inherited::Normal
                    | Inherited::Velocity
                    | Inherited::ScaledVelocity
            )
        };
        let bequeaths = resolved.links().iter().filter(|link| link.source == resolved.index).any(
            |link| matches!(link.wire, ActionTarget::Spawn(_, spawn) if spawn.inherit.iter().copied().any(of_renderers)),
        );
        let meddles = resolved.roles().any(|role| match role.plain {
            Animate { .. }
            | Custom(_)
            | Align { resize: true }
            | Crowd(self::Crowd::Bump { .. }) => true,
            Colour(_)
            | SetColour(_)
            | TintBirthColour(_)
            | Size(_)
            | Spin(_)
            | Frame(_)
            | Flipbook { .. }
            | Recede { .. }
            | Rotate { .. }
            | Grow { .. }
            | Fade { .. } => !role.is_steady(),
            _ => false,
        });
        bequeaths
            || meddles
            || resolved.model.freezes
            || resolved.inherits(of_renderers)
            || resolved
                .actions()
                .any(|action| matches!(action, Action::ScaleLife(_) | Action::Notify))
    }

    /// Whether a particle's depth can differ from its width.
    fn has_depth(&self) -> bool {
        let resolved = self.resolved;
        resolved.members.iter().any(|member| matches!(member.size, Size::Solid(..)))
            || resolved.affectors().any(|a| {
                matches!(a, Affector::Grow { rate: Size::Solid(..), .. } | Affector::Custom(_))
            })
            || resolved.inherits(|value| matches!(value, Inherited::Width | Inherited::Depth))
    }

    fn derives_colour(&self) -> bool {
        use Affector::{Fade, SetColour, TintBirthColour};
        let births = || self.resolved.members.iter().map(|member| member.colour);
        let timed =
            |colour: &Colour| matches!(colour, Colour::Gradient(g) if g.clock == Clock::System);
        let colours = |a: &Affector| {
            matches!(a, Affector::Colour(_) | SetColour(_) | TintBirthColour(_) | Fade { .. })
        };
        let affectors = &self.resolved.model.affectors;
        // With exceptions, the last affector need not have the last word.
        let for_all = affectors.iter().all(|affector| affector.exceptions().next().is_none());
        match &self.affectors(colours)[..] {
            [.., SetColour(_)] if for_all => true,
            _ if births().any(timed) => false,
            [.., TintBirthColour(_)] if for_all => true,
            // Clamping once is clamping in every step, if the colour starts within range.
            [Fade { late: None, .. }] => {
                let in_range = |colour: Vec4| colour == colour.saturate();
                self.life.is_some() && births().flat_map(Colour::extremes).all(in_range)
            }
            all => !all.iter().any(|affector| matches!(affector, Fade { .. })),
        }
    }

    fn derives_size(&self) -> bool {
        let births = || self.resolved.members.iter().flat_map(|member| member.size.values());
        if !births().all(replayable) {
            return false;
        }
        match (&self.affectors(|a| matches!(a, Affector::Grow { .. }))[..], self.life) {
            ([], _) => true,
            ([Affector::Grow { rate, strength, birth_factor, shrink }], Some(life)) => {
                let ([Value::Fixed(a), Value::Fixed(b), Value::Fixed(c)], Value::Fixed(k)) =
                    (rate.values(), strength)
                else {
                    return false;
                };
                let least = births().map(|size| size.bounds().0).fold(f32::MAX, f32::min);
                let factor = birth_factor.bounds().0;
                // Where a size stops short of zero depends on the steps that took it there.
                let loss = -(a * k).min(b * k).min(c * k).min(0.0) * life;
                let predictable = *shrink == Shrink::ToZero || loss <= 0.999 * least * factor;
                replayable(birth_factor) && least >= 0.0 && factor >= 0.0 && predictable
            }
            _ => false,
        }
    }

    fn derives_spin(&self) -> bool {
        let steady = |affector: &Affector| match affector {
            Affector::Rotate { angle, speed, own_speed } => {
                let steady = matches!(speed, Value::Fixed(_)) || (*own_speed && replayable(speed));
                angle.iter().all(replayable) && steady && self.life.is_some()
            }
            _ => true,
        };
        self.resolved.members.iter().all(|member| replayable(member.spin))
            && self.resolved.affectors().all(steady)
    }
}

/// Whether a reading at birth can be repeated later, when the time of birth is not known and
/// a parameter may have changed.
fn replayable(value: &Value) -> bool {
    value.clock() != Some(Clock::System) && !matches!(value, Value::Parameter(_))
}
