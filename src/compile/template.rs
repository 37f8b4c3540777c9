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
    /// The template's index in the effect.
    pub index: usize,
    /// The template's part of the constants table, which the kernels that all templates share read.
    pub constants: Vec<Vec4>,
    /// The vectors of the fields' grids, and the emitters' points.
    pub grids: Vec<Vec4>,
    /// This field and the next two are indexed by emitter: its timers, its birth ops, and its index in the effect.
    pub emitter_descs: Vec<EmitterDesc>,
    pub emitters: Vec<Vec<Op>>,
    pub emitter_indices: Vec<usize>,
    /// The fields that act on the particles, each with a bit for every emitter that names it.
    pub fields: Vec<(u64, CompiledField)>,
    /// The affectors' ops.
    pub ops: OpLists,
    pub customs: Vec<LinkedAffector>,
    pub triggers: Triggers,
    /// The actions that triggers can perform on each of the template's populations, in order.
    pub actions: Vec<GpuAction>,
    pub config: TemplateConfig,
    pub neighbours: NeighbourConfig,
    /// The names of the affectors that the host attaches.
    pub attached: Vec<String>,
    /// Whether particles vanish at the timeline's end.
    pub clears: bool,
    /// A bit for each emitter whose particles are hidden. Their trails are still drawn.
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
    /// Carriers, triggers, and anything else that makes a template stateful.
    All,
}

impl CompiledTemplate {
    pub(super) fn new(
        resolved: &ResolvedTemplate,
        estimate: &BirthEstimate,
        parameters: &ParameterNames,
    ) -> Result<Self, CompileError> {
        let &ResolvedTemplate { effect, authored, index, .. } = resolved;
        let locate = |error| resolved.locate(error);
        let mut lowered = LoweredTemplate::new(resolved, parameters)?;
        let renderers =
            CompiledRenderer::for_template(resolved, lowered.spins(), &mut lowered.values)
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
            desc.carrier_quota = capacity.carrier_quotas[desc.carrier_group as usize];
        }
        Ok(Self {
            label: format!("{} {}", effect.name, part("template", index, &authored.name)),
            index,
            triggers: Triggers::new(resolved, tests, &capacity).map_err(locate)?,
            config: TemplateConfig::new(resolved, &needs, &neighbours, &capacity, &mut constants)
                .map_err(locate)?,
            constants,
            grids,
            emitter_descs,
            emitters,
            emitter_indices: resolved.emitters.iter().map(|emitter| emitter.index).collect(),
            fields,
            ops: lists,
            customs: needs.customs,
            actions: Vec::new(),
            neighbours,
            attached: resolved.attached().map(|(_, affector)| affector.name().into()).collect(),
            clears: effect.timeline.is_some_and(|timeline| timeline.clears && !timeline.looping),
            unseen: resolved
                .mask(|emitter| emitter.carrier_group.is_some() && !authored.shows_carriers),
            layout,
            capacity,
            sharing: authored.sharing,
            order: authored.order,
            space: authored.space,
            channels: authored.channels,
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

    /// Whether `other` stores particles and state in the same way, so that it can take over this template's.
    pub fn has_same_storage(&self, other: &Self) -> bool {
        let storage = |template: &Self| {
            let Self { layout, emitter_descs, triggers, config, .. } = template;
            let carriers: Vec<_> = emitter_descs
                .iter()
                .map(|desc| (desc.carrier_group, desc.carrier_quota, desc.emits, desc.emitted))
                .collect();
            let events: Vec<_> = triggers.trigger_descs.iter().map(|desc| desc.capacity).collect();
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
                (carriers, events, records, trail, config.stateful, config.carried, config.timing),
            )
        };
        storage(self) == storage(other) && self.emitter_indices == other.emitter_indices
    }

    /// Whether the pool can be split over several buffers. It can if no particle needs another's slot or rank.
    pub fn can_be_segmented(&self) -> bool {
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
        let by_triggers = self.triggers.particle_tests.iter().flat_map(|test| test.ops());
        self.ops.step.iter().chain(&self.ops.after_move).chain(by_triggers)
    }

    /// Whether the particles of the emitter at this index in the template are carriers.
    pub fn carries(&self, emitter: u32) -> bool {
        self.emitter_descs[emitter as usize].carrier_group != NONE
    }

    pub fn is_stateful(&self) -> bool {
        self.config.stateful != 0
    }

    /// How many event spawners each population has: one for each spawn action that targets it.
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

    /// Whether the particles store a trail's nodes or a beam's knots.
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
