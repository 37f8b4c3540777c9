//! All of a template's ops, and what they do with its attributes.

use glam::Vec4;

use super::layout::AttributeUse;
use super::resolve::ResolvedTemplate;
use super::{ParticleTest, affectors, emitter, trigger};
use crate::abi::attribute::*;
use crate::abi::{Attributes, EmitterDesc};
use crate::effect::Inherited;
use crate::ops::affectors::chain::ChainOp;
use crate::ops::{
    Builder, CompileError, CompiledField, Needs, Op, OpLists, ParameterNames, Values,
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
    /// For the renderers to go on with.
    pub values: Values,
}

impl LoweredTemplate {
    /// An age is the difference of two `f32`s. Within this many steps it is off by under 2⁻¹⁴.
    const ACCURATE_STEPS: f32 = 1024.0;

    pub fn new(
        resolved: &ResolvedTemplate,
        parameters: &ParameterNames,
    ) -> Result<Self, CompileError> {
        // Whether sizes change is known only once all is lowered, so an op that asked is lowered again.
        let lowered = Self::lower(resolved, parameters, false)?;
        let changes = lowered.later_ops().map(|op| op.writes).collect::<Attributes>()
            | lowered.chain_writes()
            | inherited(resolved);
        if lowered.needs.knows_size_changes && changes.intersects(SIZE | SIZE_FACTOR) {
            return Self::lower(resolved, parameters, true);
        }
        Ok(lowered)
    }

    fn lower(
        resolved: &ResolvedTemplate,
        parameters: &ParameterNames,
        changes_size: bool,
    ) -> Result<Self, CompileError> {
        let (info, locate) = (resolved.info(changes_size), |error| resolved.locate(error));
        let mut ops = Builder::new(&info, Values::sharing(parameters.clone()));
        emitter::check_template(&ops).map_err(locate)?;
        let mut constants = Vec::new();
        let lower_emitter = |member| {
            emitter::lower(&mut ops, member, &mut constants).map_err(|error| member.locate(error))
        };
        let (emitter_descs, emitters) =
            resolved.members.iter().map(lower_emitter).collect::<Result<_, _>>()?;

        let mut fields = Vec::new();
        for (index, field) in resolved.effect.fields.iter().enumerate() {
            let mask = resolved.mask(|member| member.emitter.fields.contains(&field.name));
            if mask != 0 {
                let compiled = CompiledField::new(
                    field,
                    resolved.effect.timeline,
                    index,
                    &mut ops.values,
                    &mut ops.grids,
                );
                fields.push((
                    mask,
                    compiled.map_err(|error| error.within("field", index, &field.name))?,
                ));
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

    /// Whether any particle can have a spin.
    pub fn spins(&self) -> bool {
        self.birth_ops().chain(self.later_ops()).any(|op| op.writes.intersects(SPIN | SPIN_OFFSET))
    }

    /// `drawn` is what the renderers read, beyond what is always drawn.
    pub fn attribute_use(
        &self,
        resolved: &ResolvedTemplate,
        drawn: Attributes,
    ) -> AttributeUse<'_> {
        let by_fields: Attributes = self.fields.iter().map(|(_, field)| field.writes()).collect();
        let by_tests: Attributes = self.tests.iter().map(|test| test.reads).collect();
        let by_kernels =
            FLAGS | FIRED | LAST_SPEED | CONTACT | CONTACT_NORMAL | TRAVEL_DIRECTION | TRAVEL_SPEED;
        let by_others = self.other_ops().map(|op| op.writes).collect::<Attributes>();
        let other_writes =
            by_others | by_fields | by_kernels | self.lists.sweep.writes() | self.chain_writes();
        let changes_life = self.later_ops().any(|op| op.writes.intersects(LIFETIME | TIMER));
        // An inherited life, and an inherited age, can be any.
        let life = resolved.longest_life();
        let changes_life = changes_life || inherited(resolved).contains(LIFETIME);
        AttributeUse {
            birth: self.birth_ops().collect(),
            inherited: inherited(resolved)
                | PARENT_POSITION
                | PARENT_POPULATION
                | PARENT_SLOT
                | PARENT_KEY,
            step: &self.lists.step,
            other_reads: self.other_ops().map(|op| op.reads).collect::<Attributes>()
                | by_fields
                | by_tests
                | drawn,
            other_writes,
            // A frozen template's particles stand still while the system's clock runs on.
            ages_steadily: !changes_life && !resolved.model.freezes,
            ages_accurately: resolved
                .steps()
                .is_some_and(|(step, _)| life <= step * Self::ACCURATE_STEPS),
        }
    }
}

/// What a template's births take from their parents.
fn inherited(resolved: &ResolvedTemplate) -> Attributes {
    resolved.inherited().map(inherited_attributes).collect()
}

/// What a parent must have for a child to take this from it, and what the child then has.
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
