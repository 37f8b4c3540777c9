//! Collects a template's ops, and what they need beside their particles.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::affectors::chain::ChainOp;
use super::affectors::collide::Sweep;
use super::affectors::custom::LinkedAffector;
use super::shapes::surface::SurfaceArguments;
use super::{ActsFrom, CompileError, Op, Predicate, Values, at_most, in_range};
use crate::abi::Attributes;
use crate::effect::{Affector, Colour, Size, Template, Value};
use crate::limits;

pub(crate) type Lowered = Result<(), CompileError>;

/// What an op may ask about the template that it is lowered for.
pub(crate) struct TemplateInfo<'a> {
    pub model: &'a Template,
    /// The affectors that are on or can be switched on, with their indices.
    pub affectors: Vec<(usize, &'a Affector)>,
    /// What each emitter gives its particles.
    pub speeds: Vec<&'a Value>,
    pub sizes: Vec<&'a Size>,
    pub colours: Vec<&'a Colour>,
    /// A bit for each emitter whose particles are carriers.
    pub carriers: u64,
    /// The longest life of any of the template's particles, in seconds.
    pub longest_life: f32,
    /// Whether a particle's size can differ from the size that its emitter gives.
    pub changes_size: bool,
    /// Whether the effect's colours are linear light.
    pub is_linear: bool,
}

/// A template's ops, by when they run.
#[derive(Debug, Default)]
pub(crate) struct OpLists {
    pub birth: Vec<Op>,
    /// These run after the fields and before the move.
    pub step: Vec<Op>,
    /// What particles are swept against as they move.
    pub sweep: Sweep,
    pub after_move: Vec<Op>,
    /// These run in kernels of their own, once all particles have moved.
    pub chains: Vec<ChainOp>,
}

/// What ops need of their population, and of their emitter's timers.
#[derive(Debug, Default)]
pub(crate) struct Needs {
    /// Whether any op reads the [`PopulationState`](crate::abi::PopulationState).
    pub state: bool,
    /// The largest radius in which any op searches for neighbours.
    pub neighbour_radius: Option<f32>,
    /// As [`TemplateConfig::summed_radii`](crate::abi::TemplateConfig::summed_radii).
    pub summed_radii: Vec3,
    /// Whether any op reads the mean position of all particles.
    pub centre: bool,
    /// Whether any op has relied on [`TemplateInfo::changes_size`].
    pub knows_size_changes: bool,
    /// For each oscillator, its least turns per second and the span of its speeds.
    pub oscillators: BTreeMap<u32, Vec4>,
    pub customs: Vec<Arc<LinkedAffector>>,
    /// For the emitter that is being lowered: the least stride of its walk and the span of its strides, as shares
    /// of its line; its most births from one start; and whether it needs the host's points.
    pub strides: (f32, f32),
    pub most_births: Option<u32>,
    pub supplied_points: bool,
    /// Also for that emitter: the mesh whose places its particles keep, and whether its shape colours them.
    pub surface: Option<SurfaceArguments>,
    pub colours_births: bool,
    /// The joints that the host's pose must have.
    pub host_joints: usize,
    /// How many `Home` affectors there are.
    pub homings: u32,
    /// Whether any op works out a velocity or a drift from the difference of two positions.
    pub steers_by_position: bool,
}

/// What an affector's or a shape's `lower` adds its ops to. It has the methods of [`Values`] too.
pub(crate) struct Builder<'a> {
    pub template: &'a TemplateInfo<'a>,
    /// The index of the affector that is being lowered, and the predicate that its ops get.
    pub affector: usize,
    /// The index of the emitter that is being lowered.
    pub emitter: usize,
    pub predicate: Predicate,
    pub lists: OpLists,
    pub needs: Needs,
    /// The vectors of fields' grids, and the points and triangles of shapes.
    pub grids: Vec<Vec4>,
    pub values: Values,
}

impl<'a> Builder<'a> {
    pub fn new(template: &'a TemplateInfo<'a>, values: Values) -> Self {
        let (affector, predicate, lists, needs, grids) = Default::default();
        Self { template, affector, emitter: 0, predicate, lists, needs, grids, values }
    }

    /// Checks an op's arguments, and gives the op the current predicate.
    pub(super) fn admit_op(&mut self, op: Op) -> Op {
        op.arguments().for_each(|argument| self.values.admit(argument));
        let mut op = op;
        op.predicate = self.predicate;
        op
    }

    /// A carried or attached affector does nothing at birth.
    pub(super) fn at_birth(&mut self, op: Op) {
        let op = self.admit_op(op);
        self.lists.birth.extend((self.predicate.acts_from == ActsFrom::Instance).then_some(op));
    }

    pub(super) fn each_step(&mut self, op: Op) -> Lowered {
        let op = self.admit_op(op);
        self.lists.step.push(op);
        Ok(())
    }

    /// Adds an op that sets a particle's appearance. It runs at birth too, so the particle looks right before its first
    /// step.
    pub(super) fn at_birth_and_each_step(&mut self, op: Op) -> Lowered {
        let mut op = self.admit_op(op);
        self.lists.step.push(op.clone());
        op.previews_step = true;
        self.lists.birth.extend((self.predicate.acts_from == ActsFrom::Instance).then_some(op));
        Ok(())
    }

    /// Whether an earlier op of the step writes any of these.
    pub(super) fn step_writes(&self, attributes: Attributes) -> bool {
        self.lists.step.iter().any(|op| op.writes.intersects(attributes))
    }

    /// Of several affectors that multiply or add, the first resets the result in each step. If the current affector may
    /// skip a particle, this first lowers a `neutral` one that runs for all particles.
    pub(super) fn start_afresh(&mut self, neutral: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let predicate = std::mem::take(&mut self.predicate);
        let lowered = if predicate == Predicate::default() { Ok(()) } else { neutral(self) };
        self.predicate = predicate;
        lowered
    }
}

impl Deref for Builder<'_> {
    type Target = Values;

    fn deref(&self) -> &Values {
        &self.values
    }
}

impl DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Values {
        &mut self.values
    }
}

/// Appends vectors to a template's grids, and returns the row of the first.
pub(super) fn add_vectors(vectors: &[Vec3], grids: &mut Vec<Vec4>) -> Result<u32, CompileError> {
    at_most("the number of points", grids.len() + vectors.len(), limits::GRID_POINTS)?;
    in_range(vectors.iter().flat_map(|vector| vector.to_array()))?;
    grids.extend(vectors.iter().map(|vector| vector.extend(0.0)));
    Ok((grids.len() - vectors.len()) as u32)
}
