//! What both back ends run for one template.

use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use glam::Vec4;

use super::estimate::BirthEstimate;
use super::lowered::LoweredTemplate;
use super::resolve::ResolvedTemplate;
use super::{
    Capacity, CompiledBeam, CompiledRenderer, CompiledTrail, Condition, Geometry, Layout,
    NeighbourConfig, Triggers,
};
use crate::abi::attribute::{ORIENTATION, RANK};
use crate::abi::{
    ActionKind, Correction, CurveKind, EmissionMode, EmitterDesc, FollowKind, GpuAction, NONE,
    NeighbourPage, PAGE, ScalarDesc, TemplateConfig, bytes,
};
use crate::effect::{Affector, Renderer, Sharing, Space, StepOrder};
use crate::ops::affectors::chain::ChainOp;
use crate::ops::affectors::custom::LinkedAffector;
use crate::ops::{AttributeTable, CompileError, CompiledField, Op, OpLists, Scope, part};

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
    pub customs: Vec<Arc<LinkedAffector>>,
    pub attributes: Arc<AttributeTable>,
    /// Whether any value that the GPU reads has an expression, whose result may differ from the reference's by rounding.
    pub has_expressions: bool,
    /// Whether any op works out a velocity or a drift from the difference of two positions.
    pub steers_by_position: bool,
    /// The names of the host's textures that the template uses as volumes.
    pub host_volumes: Vec<String>,
    pub host_joints: usize,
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
    /// Whether a newborn's orientation takes its instance's rotation.
    pub turns_newborns: bool,
    /// Whether a particle keeps its slot after its death: until its trail has faded, or else for one step, so that a
    /// frame within its last step still shows it.
    pub lingers: bool,
    pub layout: Layout,
    pub capacity: Capacity,
    pub sharing: Sharing,
    pub order: StepOrder,
    pub space: Space,
    pub channels: u32,
    pub renderers: Vec<CompiledRenderer>,
    /// The kinds of its affectors and its renderers.
    parts: (Vec<Discriminant<Affector>>, Vec<Discriminant<Renderer>>),
}

/// What the kernel that counts births must be able to do. Each level includes those before it, so the highest of
/// the templates that are playing serves them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SpawnFeatures {
    /// Emitters whose timers have fixed or random values.
    Basic,
    /// Curves, waves and parameters in those values, walks along a line, emission by distance or from the host's
    /// points, and a falloff with the camera's distance.
    Curves,
    /// Carriers, triggers, and anything else that makes a template stateful.
    All,
}

impl CompiledTemplate {
    pub(super) fn new(
        resolved: &ResolvedTemplate,
        estimate: &BirthEstimate,
        least_copies: &[u32],
        scope: &Scope,
    ) -> Result<Self, CompileError> {
        let &ResolvedTemplate { effect, authored, index, .. } = resolved;
        let locate = |error| resolved.locate(error);
        let mut lowered = LoweredTemplate::new(resolved, scope)?;
        let renderers =
            CompiledRenderer::for_template(resolved, lowered.spins(), &mut lowered.values)
                .map_err(locate)?;
        let drawn = renderers.iter().map(CompiledRenderer::reads).collect();
        lowered.drop_unread_tracking(drawn);
        let models = || {
            renderers.iter().filter_map(|renderer| match &renderer.geometry {
                Geometry::Model(model) => Some(model),
                _ => None,
            })
        };
        let turns_newborns = authored.space == Space::World
            && authored.renderers.iter().any(crate::effect::Renderer::shows_orientation)
            && !models().any(|model| model.local_axes);
        let mut uses = lowered.attribute_use(resolved, drawn);
        uses.inherited |= ORIENTATION.only_if(turns_newborns);
        // A template's trails share their columns.
        let strip_columns = renderers.iter().map(CompiledRenderer::columns).max().unwrap_or(0);
        let layout = Layout::new(&uses, strip_columns);

        let LoweredTemplate {
            mut emitter_descs,
            mut constants,
            emitters,
            fields,
            lists,
            tests,
            needs,
            grids,
            values,
        } = lowered;
        let neighbours = NeighbourConfig::new(resolved, &needs, &lists).map_err(locate)?;
        let chained = lists.chains.iter().any(ChainOp::pulls);
        let capacity = Capacity::new(
            resolved,
            estimate,
            least_copies,
            neighbours.grid || neighbours.centre,
            chained,
        )
        .map_err(locate)?;
        for desc in emitter_descs.iter_mut().filter(|desc| desc.carrier_group != NONE) {
            let group = desc.carrier_group as usize;
            (desc.carrier_quota, desc.copies) =
                (capacity.carrier_quotas[group], capacity.copies[group]);
            if desc.copies > 0 {
                desc.carrier_quota = desc.carrier_quota.min(desc.copies);
            }
        }
        Ok(Self {
            label: format!("{} {}", effect.name, part("template", index, &authored.name)),
            index,
            triggers: Triggers::new(resolved, tests, estimate).map_err(locate)?,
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
            attributes: scope.attributes.clone(),
            has_expressions: values.has_expressions,
            steers_by_position: needs.steers_by_position,
            host_volumes: values.host_volumes().cloned().collect(),
            host_joints: needs.host_joints,
            actions: Vec::new(),
            neighbours,
            attached: resolved.attached().map(|(_, affector)| affector.name().into()).collect(),
            clears: effect.timeline.is_some_and(|timeline| timeline.clears && !timeline.looping),
            unseen: resolved
                .mask(|emitter| emitter.carrier_group.is_some() && !authored.shows_carriers),
            lingers: resolved.lingers_for_a_step()
                || resolved.trail().is_some_and(|trail| trail.lingers),
            turns_newborns,
            layout,
            capacity,
            sharing: authored.sharing,
            order: authored.order,
            space: authored.space,
            channels: authored.channels,
            parts: (
                authored.affectors.iter().map(|affector| discriminant(affector.plain())).collect(),
                authored.renderers.iter().map(discriminant).collect(),
            ),
            renderers,
        })
    }

    pub fn spawn_features(&self) -> SpawnFeatures {
        let is_basic = |desc: &EmitterDesc| {
            let mut values = [&desc.amount, &desc.start, &desc.pause, &desc.duration].into_iter();
            let is_plain = |value: &ScalarDesc| {
                value.kind as u32 <= CurveKind::Random as u32 && value.parameter.w == 0.0
            };
            values.all(is_plain)
                && desc.least_stride + desc.stride_range == 0.0
                && desc.mode != EmissionMode::Distance
                && desc.falloff == 0.0
                && desc.supplied == 0
        };
        if self.is_stateful() || self.emitter_descs.iter().any(|desc| desc.carrier_group != NONE) {
            SpawnFeatures::All
        } else if self.emitter_descs.iter().all(is_basic) {
            SpawnFeatures::Basic
        } else {
            SpawnFeatures::Curves
        }
    }

    /// The bits that stand for the template when the GPU reports which have yet to finish. Stateful templates can
    /// start each other, so they take every bit.
    pub fn busy_bits(&self) -> u32 {
        if self.is_stateful() { u32::MAX } else { 1 << (self.index % 32) }
    }

    /// A bit for each emitter whose particles follow their instance.
    pub fn followers(&self) -> u64 {
        let follows = |(bit, desc): (usize, &EmitterDesc)| {
            u64::from(desc.follows != FollowKind::Nothing) << bit
        };
        self.emitter_descs.iter().enumerate().map(follows).sum()
    }

    /// The [kinds](Correction::kinds) of correction that can move the template's particles.
    pub fn corrections(&self) -> u32 {
        match (self.space, self.config.carried) {
            (Space::Local, _) => 0,
            (_, 1..) => Correction::MOVES_ALL,
            _ => {
                Correction::MOVES_ALL
                    + u32::from(self.order.is_timed()) * Correction::MOVES_NEWBORNS
                    + u32::from(self.followers() != 0) * Correction::MOVES_FOLLOWERS
            }
        }
    }

    /// Whether its birth ops need to know where the particle will be placed, and what its parent passes on.
    pub fn needs_birth_context(&self) -> bool {
        self.has_expressions || !self.customs.is_empty() || !self.attributes.0.is_empty()
    }

    pub fn pulls_chains(&self) -> bool {
        self.ops.chains.iter().any(ChainOp::pulls)
    }

    pub fn aligns(&self) -> bool {
        !self.ops.chains.iter().all(ChainOp::pulls)
    }

    /// Whether `other` can take over this template's particles and state, as they are or by a conversion of their columns.
    /// A conversion is for edits of numbers, since new parts would lack what they set up at birth.
    pub fn is_compatible(&self, other: &Self) -> bool {
        self.has_same_state(other) && (self.has_same_columns(other) || self.parts == other.parts)
    }

    pub fn has_same_storage(&self, other: &Self) -> bool {
        self.has_same_state(other) && self.has_same_columns(other)
    }

    pub fn has_same_columns(&self, other: &Self) -> bool {
        let columns = |template: &Self| {
            (
                template.layout.columns(),
                template.largest_page_bytes(),
                template.trail().map(|trail| trail.nodes),
            )
        };
        self.layout.packed == other.layout.packed && columns(self) == columns(other)
    }

    /// Whether `other` keeps all but its particles' columns in the same way.
    fn has_same_state(&self, other: &Self) -> bool {
        let storage = |template: &Self| {
            let Self { emitter_descs, triggers, config, neighbours, .. } = template;
            let carriers: Vec<_> = emitter_descs
                .iter()
                .map(|desc| (desc.carrier_group, desc.emits, desc.emitted))
                .collect();

            let kinds =
                (template.order, template.space, config.stateful, config.carried, template.lingers);
            let tables = (
                template.ranked(),
                neighbours.neighbour_slots(),
                neighbours.grid,
                template.has_own_grid(),
                triggers.trigger_descs.len(),
                triggers.tests_particles(),
            );
            (kinds, tables, carriers, template.can_span_segments())
        };
        storage(self) == storage(other)
            && self.emitter_indices == other.emitter_indices
            && self.attributes == other.attributes
    }

    /// The bytes that a page takes in the largest of its pool's buffers and a view's.
    pub fn largest_page_bytes(&self) -> u64 {
        let records = self.renderers.iter().map(CompiledRenderer::record_length);
        let rows = records.fold(self.layout.columns(), u32::max);
        bytes::<Vec4>(PAGE * rows).max(bytes::<NeighbourPage>(self.has_own_grid()))
    }

    /// Whether only the template's own kernels use its neighbour slots, so that those need not be in the shared table.
    pub fn has_own_grid(&self) -> bool {
        self.neighbours.only_grid && self.capacity.carriers == 0
    }

    /// Whether a population can be split over several buffers. It can if no particle needs another's slot or rank.
    pub fn can_span_segments(&self) -> bool {
        !self.ranked() && !self.neighbours.neighbour_slots() && self.capacity.carriers == 0
    }

    /// Whether the GPU keeps each particle's place in the birth order.
    pub fn ranked(&self) -> bool {
        self.renderers.iter().any(|renderer| renderer.needs_birth_order)
            || self.triggers.tests_particles()
            || self.neighbours.chained
            || self.later_ops().any(|op| op.reads.contains(RANK))
    }

    /// Whether dead particles linger only so that a frame within their last step shows them.
    pub fn lingers_for_a_step(&self) -> bool {
        self.lingers && self.config.linger_seconds == 0.0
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

    /// Whether a trail must be hidden while its dead particle still has a slot.
    pub fn ends_with_particle(&self, trail: &CompiledTrail) -> bool {
        self.lingers_for_a_step() || (self.lingers && !trail.lingers)
    }

    /// Whether a step's births come after its update.
    pub fn emits_last(&self) -> bool {
        !self.order.updates_newborns()
    }

    /// Whether the particles store a trail's nodes or a beam's knots.
    pub fn has_strip_columns(&self) -> bool {
        self.renderers.iter().any(|renderer| renderer.columns() > 0)
    }

    /// Whether its particles carry templates, and have attributes that those may inherit.
    pub fn passes_to_children(&self) -> bool {
        self.emitter_descs.iter().any(|desc| desc.copy_populations != 0)
            && self.attributes.passes_any()
    }

    /// Whether an emitter counts the distance that its carrier travels.
    pub fn measures_carriers(&self) -> bool {
        self.emitter_descs
            .iter()
            .any(|desc| desc.emitted != 0 && desc.mode == EmissionMode::Distance)
    }

    /// Whether a rounding error can grow into a large one, so that long runs drift apart.
    pub fn is_chaotic(&self) -> bool {
        self.has_expressions
            || self.later_ops().any(|op| op.chaotic)
            || self.triggers.conditions().any(|condition| {
                matches!(
                    condition,
                    Condition::Position { .. } | Condition::Speed { .. } | Condition::Values(_)
                )
            })
            || self.neighbours.neighbour_slots()
            || !self.attached.is_empty()
            || !self.ops.sweep.is_empty()
            || self.fields.iter().any(|(_, field)| field.is_chaotic())
            || self.measures_carriers()
    }
}
