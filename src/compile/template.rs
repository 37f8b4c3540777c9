//! What both back ends run for one template.

use glam::Vec4;

use super::estimate::BirthEstimate;
use super::lowered::LoweredTemplate;
use super::resolve::ResolvedTemplate;
use super::{
    Capacity, CompiledBeam, CompiledRenderer, CompiledTrail, Condition, Geometry, Layout,
    NeighbourConfig, Triggers,
};
use crate::abi::attribute::RANK;
use crate::abi::{
    ActionKind, CurveKind, EmissionMode, EmitterDesc, GpuAction, NONE, ScalarDesc, TemplateConfig,
};
use crate::effect::{Sharing, Space, StepOrder};
use crate::ops::affectors::chain::ChainOp;
use crate::ops::affectors::custom::LinkedAffector;
use crate::ops::{CompileError, CompiledField, Op, OpLists, ParameterNames, part};

/// A template with the emitters that name it. It has one pool and one set of kernels.
#[derive(Debug)]
pub(crate) struct CompiledTemplate {
    pub label: String,
    /// Its index in its effect.
    pub index: usize,
    /// Its part of the table that the kernels which serve every template read.
    pub constants: Vec<Vec4>,
    /// The vectors of its fields' grids, and its emitters' points.
    pub grids: Vec<Vec4>,
    /// For each emitter: its timers, the ops that make a particle, and its index in the effect.
    pub emitter_descs: Vec<EmitterDesc>,
    pub emitters: Vec<Vec<Op>>,
    pub emitter_indices: Vec<usize>,
    /// The fields that its particles feel, each with a bit for every emitter that names it.
    pub fields: Vec<(u64, CompiledField)>,
    /// What its affectors do.
    pub ops: OpLists,
    pub customs: Vec<LinkedAffector>,
    pub triggers: Triggers,
    /// What triggers can do to each of its populations, in order.
    pub actions: Vec<GpuAction>,
    pub config: TemplateConfig,
    pub neighbours: NeighbourConfig,
    /// The names of the affectors that the host attaches.
    pub attached: Vec<String>,
    /// Whether particles vanish at the timeline's end.
    pub clears: bool,
    /// A bit for each emitter whose particles are shown by nothing but a trail.
    pub unseen: u64,
    pub layout: Layout,
    pub capacity: Capacity,
    pub sharing: Sharing,
    pub order: StepOrder,
    pub space: Space,
    pub channels: u32,
    pub renderers: Vec<CompiledRenderer>,
}

/// What the kernel that counts births must be able to do. Each level includes those before it, so the highest of
/// the templates that are playing serves them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SpawnFeatures {
    /// Emitters whose timers have fixed or random values.
    Basic,
    /// Curves, waves and parameters in those values, and walks along a line.
    Curves,
    /// Carriers, triggers, and all else that makes a template stateful.
    All,
}

impl CompiledTemplate {
    pub(super) fn new(
        resolved: &ResolvedTemplate,
        estimate: &BirthEstimate,
        parameters: &ParameterNames,
    ) -> Result<Self, CompileError> {
        let &ResolvedTemplate { effect, model, ref members, index, .. } = resolved;
        let locate = |error| resolved.locate(error);
        let mut lowered = LoweredTemplate::new(resolved, parameters)?;
        let renderers = CompiledRenderer::all(resolved, lowered.spins(), &mut lowered.values)
            .map_err(locate)?;
        let drawn = renderers.iter().map(CompiledRenderer::reads).collect();
        let ribbon_columns = renderers.iter().map(CompiledRenderer::columns).sum();
        let layout = Layout::new(&lowered.attribute_use(resolved, drawn), ribbon_columns);

        let LoweredTemplate {
            mut emitter_descs,
            mut constants,
            emitters,
            fields,
            lists,
            tests,
            needs,
            grids,
            ..
        } = lowered;
        let neighbours = NeighbourConfig::new(resolved, &needs, &lists).map_err(locate)?;
        let chained = lists.chains.iter().any(ChainOp::pulls);
        let capacity =
            Capacity::new(resolved, estimate, neighbours.grid || neighbours.centre, chained)
                .map_err(locate)?;
        for desc in emitter_descs.iter_mut().filter(|desc| desc.carrier_group != NONE) {
            desc.carrier_quota = capacity.holds[desc.carrier_group as usize];
        }
        Ok(Self {
            label: format!("{} {}", effect.name, part("template", index, &model.name)),
            index,
            triggers: Triggers::new(resolved, tests, &capacity).map_err(locate)?,
            config: TemplateConfig::new(resolved, &needs, &neighbours, &capacity, &mut constants)
                .map_err(locate)?,
            constants,
            grids,
            emitter_descs,
            emitters,
            emitter_indices: members.iter().map(|member| member.index).collect(),
            fields,
            ops: lists,
            customs: needs.customs,
            actions: Vec::new(),
            neighbours,
            attached: resolved.attached().map(|(_, affector)| affector.name().into()).collect(),
            clears: effect.timeline.is_some_and(|timeline| timeline.clears && !timeline.looping),
            unseen: resolved.mask(|member| member.carrier_group.is_some() && !model.shows_carriers),
            layout,
            capacity,
            sharing: model.sharing,
            order: model.order,
            space: model.space,
            channels: model.channels,
            renderers,
        })
    }

    pub fn spawn_features(&self) -> SpawnFeatures {
        let is_basic = |desc: &EmitterDesc| {
            let mut values = [&desc.amount, &desc.start, &desc.pause, &desc.duration].into_iter();
            let is_plain = |value: &ScalarDesc| {
                value.kind as u32 <= CurveKind::Random as u32 && value.parameter.w == 0.0
            };
            values.all(is_plain) && desc.least_stride + desc.stride_range == 0.0
        };
        if self.is_stateful() || self.emitter_descs.iter().any(|desc| desc.carrier_group != NONE) {
            SpawnFeatures::All
        } else if self.emitter_descs.iter().all(is_basic) {
            SpawnFeatures::Basic
        } else {
            SpawnFeatures::Curves
        }
    }

    pub fn pulls_chains(&self) -> bool {
        self.ops.chains.iter().any(ChainOp::pulls)
    }

    pub fn aligns(&self) -> bool {
        !self.ops.chains.iter().all(ChainOp::pulls)
    }

    /// Whether its particles and its state can be taken over by `other`.
    pub fn stores_as(&self, other: &Self) -> bool {
        let shape = |template: &Self| {
            let Self { layout, emitter_descs, triggers, config, .. } = template;
            let holds: Vec<_> = emitter_descs
                .iter()
                .map(|desc| (desc.carrier_group, desc.carrier_quota, desc.emits, desc.emitted))
                .collect();
            let events: Vec<_> =
                triggers.trigger_descs.iter().map(|trigger_desc| trigger_desc.capacity).collect();
            let records = template.renderers.iter().map(CompiledRenderer::record_length).max();
            let trail = template.trail().map(|trail| (trail.nodes, trail.lingers));
            (
                (
                    layout.packed.clone(),
                    layout.columns(),
                    template.order,
                    template.space,
                    template.event_spawners(),
                ),
                (
                    template.ranked(),
                    template.neighbours.neighbour_slots(),
                    triggers.tests_particles(),
                    template.channels != 0,
                ),
                (holds, events, records, trail, config.stateful, config.carried, config.timing),
            )
        };
        shape(self) == shape(other) && self.emitter_indices == other.emitter_indices
    }

    /// Whether its pool can be split over several buffers, since no particle needs another's slot or rank.
    pub fn is_divisible(&self) -> bool {
        !self.ranked() && !self.neighbours.neighbour_slots() && self.capacity.carriers == 0
    }

    /// Whether the GPU keeps each particle's place in the birth order.
    pub fn ranked(&self) -> bool {
        self.renderers.iter().any(|renderer| renderer.needs_birth_order)
            || self.triggers.tests_particles()
            || self.neighbours.chained
            || self.later_ops().any(|op| op.reads.contains(RANK))
    }

    /// All the ops that can run for a particle after its birth.
    pub fn later_ops(&self) -> impl Iterator<Item = &Op> {
        self.ops
            .step
            .iter()
            .chain(&self.ops.after_move)
            .chain(self.triggers.particle_tests.iter().flat_map(|test| test.ops()))
    }

    /// Whether the particles of one of its emitters are carriers.
    pub fn carries(&self, emitter: u32) -> bool {
        self.emitter_descs[emitter as usize].carrier_group != NONE
    }

    pub fn is_stateful(&self) -> bool {
        self.config.stateful != 0
    }

    /// How many spawners each population has for triggers to spawn through.
    pub fn event_spawners(&self) -> u32 {
        self.actions.iter().filter(|action| action.kind == ActionKind::Spawn).count() as u32
    }

    pub fn beam(&self) -> Option<&CompiledBeam> {
        self.renderers.iter().find_map(|renderer| match &renderer.geometry {
            Geometry::Beam(beam) => Some(beam),
            _ => None,
        })
    }

    pub fn trail(&self) -> Option<&CompiledTrail> {
        self.renderers.iter().find_map(|renderer| match &renderer.geometry {
            Geometry::Trail(trail) => Some(trail),
            _ => None,
        })
    }

    /// Whether its particles keep a trail's nodes or a beam's knots.
    pub fn has_history(&self) -> bool {
        self.renderers.iter().any(|renderer| renderer.columns() > 0)
    }

    /// Whether an emitter counts the distance that its carrier travels.
    pub fn measures_carriers(&self) -> bool {
        self.emitter_descs
            .iter()
            .any(|desc| desc.emitted != 0 && desc.mode == EmissionMode::Distance)
    }

    /// Whether a rounding error can grow into a large one, so that long runs drift apart.
    pub fn is_chaotic(&self) -> bool {
        self.later_ops().any(|op| op.chaotic)
            || self.triggers.conditions().any(|condition| {
                matches!(condition, Condition::Position { .. } | Condition::Speed { .. })
            })
            || self.neighbours.neighbour_slots()
            || !self.attached.is_empty()
            || !self.ops.sweep.is_empty()
            || self.fields.iter().any(|(_, field)| field.is_chaotic())
            || self.measures_carriers()
    }
}
