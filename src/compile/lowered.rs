//! Lowers all of a template's parts to ops, and collects the attributes that those read and write.

use crate::ops::shapes::surface::TRACKED;
use glam::Vec4;

use super::layout::AttributeUse;
use super::resolve::{ResolvedEmitter, ResolvedTemplate};
use super::{ParticleTest, affectors, emitter, trigger};
use crate::abi::attribute::*;
use crate::abi::{Attributes, EmitterDesc};
use crate::effect::Inherited;
use crate::ops::affectors::chain::ChainOp;
use crate::ops::{
    Builder, CompileError, CompiledExpression, CompiledField, Needs, Op, OpLists, Scope, Values,
};

pub(super) struct LoweredTemplate {
    pub emitter_descs: Vec<EmitterDesc>,
    pub constants: Vec<Vec4>,
    pub emitters: Vec<Vec<Op>>,
    pub fields: Vec<(u64, CompiledField)>,
    pub lists: OpLists,
    pub tests: Vec<ParticleTest>,
    pub needs: Needs,
    pub grids: Vec<Vec4>,
    /// The values so far, to which the renderers add theirs.
    pub values: Values,
}

impl LoweredTemplate {
    /// An age is the difference of two `f32`s. For a life of up to this many steps, it is off by under 2⁻¹⁴.
    const ACCURATE_STEPS: f32 = 1024.0;

    pub fn new(resolved: &ResolvedTemplate, scope: &Scope) -> Result<Self, CompileError> {
        // Whether sizes change is known only after lowering. If they do, and an op assumed that they do not, the
        // template is lowered again.
        let lowered = Self::lower(resolved, scope, false)?;
        let changes = lowered.later_ops().map(|op| op.writes).collect::<Attributes>()
            | lowered.chain_writes()
            | inherited(resolved);
        if lowered.needs.knows_size_changes && changes.intersects(SIZE | SIZE_FACTOR) {
            return Self::lower(resolved, scope, true);
        }
        Ok(lowered)
    }

    fn lower(
        resolved: &ResolvedTemplate,
        scope: &Scope,
        changes_size: bool,
    ) -> Result<Self, CompileError> {
        let (info, locate) = (resolved.info(changes_size), |error| resolved.locate(error));
        let mut ops = Builder::new(&info, Values::new(scope.clone()));
        emitter::check_template(&ops).map_err(locate)?;
        let mut constants = Vec::new();
        let lower_emitter = |(index, emitter)| {
            ops.emitter = index;
            emitter::lower(&mut ops, emitter, &mut constants)
                .map_err(|error| ResolvedEmitter::locate(emitter, error))
        };
        let (emitter_descs, emitters) =
            resolved.emitters.iter().enumerate().map(lower_emitter).collect::<Result<_, _>>()?;

        let mut fields = Vec::new();
        for (index, field) in resolved.effect.fields.iter().enumerate() {
            let mask = resolved.mask(|emitter| emitter.authored.fields.contains(&field.name));
            if mask != 0 {
                let timeline = resolved.effect.timeline;
                let compiled =
                    CompiledField::new(field, timeline, index, &mut ops.values, &mut ops.grids)
                        .map_err(|error| error.within("field", index, &field.name))?;
                fields.push((mask, compiled));
            }
        }
        affectors::lower(&mut ops, resolved).map_err(locate)?;
        let tests = trigger::lower_tests(&mut ops, resolved).map_err(locate)?;
        let Builder { lists, needs, grids, values, .. } = ops;
        Ok(Self { emitter_descs, constants, emitters, fields, lists, tests, needs, grids, values })
    }

    fn birth_ops(&self) -> impl Iterator<Item = &Op> {
        self.emitters.iter().flatten().chain(&self.lists.birth)
    }

    /// The ops that run after birth, but not as part of the step's list.
    fn other_ops(&self) -> impl Iterator<Item = &Op> {
        self.lists.after_move.iter().chain(self.tests.iter().flat_map(ParticleTest::ops))
    }

    fn later_ops(&self) -> impl Iterator<Item = &Op> {
        self.lists.step.iter().chain(self.other_ops())
    }

    fn chain_writes(&self) -> Attributes {
        self.lists.chains.iter().map(ChainOp::writes).collect()
    }

    /// The attributes that anything but the step's ops reads after birth. `drawn` is those that the renderers read.
    fn other_reads(&self, drawn: Attributes) -> Attributes {
        let by_fields = self.fields.iter().map(|(_, field)| field.writes() | field.reads());
        let by_tests = self.tests.iter().map(|test| test.reads);
        let by_ops = self.other_ops().map(|op| op.reads);
        by_ops.chain(by_fields).chain(by_tests).collect::<Attributes>()
            | self.values.scope.attributes.reads()
            | self.lists.sweep.reads()
| self.lists.chains.iter().map(ChainOp::reads).collect()
            // The step must see that custom code has ended a life at birth.
            | (self.birth_ops().map(|op| op.writes).collect::<Attributes>() & FLAGS)
            | (drawn - ORIENTATION - VELOCITY)
    }

    /// Removes the ops that find particles' places on their shapes, where nothing reads those.
    pub fn drop_unread_tracking(&mut self, drawn: Attributes) {
        let later = self.lists.step.iter().map(|op| op.reads).collect::<Attributes>()
            | self.other_reads(drawn);
        let ever = self.birth_ops().map(|op| op.reads).collect::<Attributes>() | later;
        self.lists.step.retain(|op| op.writes != TRACKED || later.intersects(TRACKED));
        self.emitters
            .iter_mut()
            .for_each(|ops| ops.retain(|op| op.writes != TRACKED || ever.intersects(TRACKED)));
    }

    /// Whether any particle can have a spin.
    pub fn spins(&self) -> bool {
        self.birth_ops().chain(self.later_ops()).any(|op| op.writes.intersects(SPIN | SPIN_OFFSET))
    }

    /// `drawn` is the attributes that the renderers read, besides those that every renderer reads.
    pub fn attribute_use(
        &self,
        resolved: &ResolvedTemplate,
        drawn: Attributes,
    ) -> AttributeUse<'_> {
        let by_fields: Attributes = self.fields.iter().map(|(_, field)| field.writes()).collect();
        // Birth does not work out derived attributes, so those that its expressions read must be stored.
        let at_birth = self
            .birth_ops()
            .filter(|op| !op.previews_step)
            .flat_map(Op::expressions)
            .map(CompiledExpression::reads)
            .collect::<Attributes>()
            & Attributes::appearance();
        let by_kernels = FLAGS
            | FIRED
            | LAST_SPEED
            | CONTACT
            | CONTACT_NORMAL
            | TRAVEL_DIRECTION
            | TRAVEL_SPEED
            | DISTANCE;
        let by_others = self.other_ops().map(|op| op.writes).collect::<Attributes>();
        let other_writes =
            by_others | by_fields | by_kernels | self.lists.sweep.writes() | self.chain_writes();
        let changes_life = self.later_ops().any(|op| op.writes.intersects(LIFETIME | TIMER));
        // An inherited life or age can have any value, so it counts as a change of life.
        let changes_life = changes_life || inherited(resolved).contains(LIFETIME);
        let life = resolved.longest_life();
        AttributeUse {
            birth: self.birth_ops().collect(),
            inherited: inherited(resolved)
                | PARENT_POSITION
                | PARENT_POPULATION
                | PARENT_SLOT
                | PARENT_KEY
                | BIRTH_POSITION
                | SURFACE_ANCHOR,
            shown: (Attributes::appearance() | drawn)
                .only_if(!resolved.authored.renderers.is_empty()),
            step: &self.lists.step,
            other_reads: self.other_reads(drawn) | at_birth,
            other_writes,
            // A frozen template's particles stand still while the system's clock runs on.
            ages_steadily: !changes_life && !resolved.authored.freezes,
            ages_accurately: resolved
                .steps()
                .is_some_and(|(step, _)| life <= step * Self::ACCURATE_STEPS),
        }
    }
}

/// The attributes that a template's newborns take from their parents.
fn inherited(resolved: &ResolvedTemplate) -> Attributes {
    resolved.inherited().map(inherited_attributes).collect()
}

/// The attributes that inheriting this value reads from the parent and writes to the child.
pub(super) fn inherited_attributes(inherited: Inherited) -> Attributes {
    match inherited {
        Inherited::Position
        | Inherited::Normal
        | Inherited::Velocity
        | Inherited::ScaledVelocity => Attributes::NONE,
        Inherited::Life => LIFETIME | TIMER,
        Inherited::Mass => MASS,
        Inherited::Orientation => ORIENTATION,
        Inherited::Cell => CELL | NEXT_CELL,
        Inherited::Colour => COLOUR | BIRTH_COLOUR,
        Inherited::Width | Inherited::Height | Inherited::Depth => SIZE,
    }
}
