//! What both back ends run for one template.

use glam::Vec4;

use super::constants::Constants;
use super::forecast::BirthEstimate;
use super::technique::ResolvedTemplate;
use super::{
    Call, Capacity, CompileError, CompiledBeam, CompiledField, CompiledRenderer, CompiledTrail,
    Condition, Contract, Gate, Geometry, Layout, NeighbourConfig, SceneSweep, Stage, Triggers,
    affector, collider, emitter, fault,
};
use crate::abi::{ActionKind, EmissionMode, EmitterDesc, GpuAction, NONE, TemplateConfig};
use crate::effect::{Affector, Sharing, Space, StepOrder, Twin};

/// One template. Only `constants`, `grids` and `emitter_descs` hold its numbers, so all that
/// differ in nothing else share their pipelines.
#[derive(Debug)]
pub(crate) struct CompiledTemplate {
    pub label: String,
    /// Among its effect's.
    pub index: usize,
    pub constants: Vec<Vec4>,
    /// The vectors of its fields' grids, and its emitters' points.
    pub grids: Vec<Vec4>,
    /// One for each emitter.
    pub emitter_descs: Vec<EmitterDesc>,
    /// For each emitter, what makes a particle.
    pub emitters: Vec<Vec<Call>>,
    /// For each emitter, its index in the effect.
    pub emitter_indices: Vec<usize>,
    /// What the affectors do to a newborn.
    pub birth: Vec<Call>,
    /// The fields that its particles feel, each with a bit for every emitter that names it.
    pub fields: Vec<(u64, CompiledField)>,
    /// What the affectors do in a step.
    pub step: Vec<Call>,
    /// The first constant of the colliders that particles are swept against, and each one's gate.
    pub colliders: (u32, Vec<Gate>),
    pub scene: Option<(SceneSweep, Gate)>,
    /// What the affectors do after the move.
    pub late: Vec<Call>,
    /// What they do once all have moved.
    pub chain: Vec<Call>,
    pub customs: Vec<LinkedAffector>,
    pub triggers: Triggers,
    /// What triggers can do to each of its units, in order.
    pub orders: Vec<GpuAction>,
    pub config: TemplateConfig,
    pub neighbours: NeighbourConfig,
    /// The names of the affectors that the host attaches.
    pub attached: Vec<String>,
    /// The constant that multiplies how far a velocity takes a particle, unless that is 1.
    pub velocity_scale: Option<u32>,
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

/// A custom affector, whose names all begin with `custom{index}_`.
#[derive(Debug)]
pub(crate) struct LinkedAffector {
    /// In its template.
    pub index: usize,
    pub wgsl: String,
    pub twin: Option<Twin>,
}

impl CompiledTemplate {
    pub fn pulls_chains(&self) -> bool {
        self.chain.iter().any(|call| matches!(call.stage, Stage::Chain { .. }))
    }

    /// Whether particles are swept against anything.
    pub fn sweeps(&self) -> bool {
        !self.colliders.1.is_empty() || self.scene.is_some()
    }

    /// Whether its particles and its state can be taken over by `other`.
    pub fn stores_as(&self, other: &Self) -> bool {
        let shape = |own: &Self| {
            let holds: Vec<_> = own
                .emitter_descs
                .iter()
                .map(|s| (s.hold, s.hold_quota, s.emits, s.emitted))
                .collect();
            let events: Vec<_> = own.triggers.rules.iter().map(|rule| rule.capacity).collect();
            let records = own.renderers.iter().map(CompiledRenderer::record_length).max();
            let trail = own.trail().map(|strip| (strip.nodes, strip.lingers));
            let TemplateConfig { stateful, carried, timing, .. } = own.config;
            let kept = (
                own.ranked(),
                own.neighbours.neighbour_slots(),
                own.triggers.watch_particles(),
                own.channels != 0,
            );
            (
                (own.layout, own.order, own.space, own.event_spawners(), kept),
                (holds, events, records, trail),
                (stateful, carried, timing),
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
            || self.triggers.watch_particles()
            || self.neighbours.chained
            || self
                .calls()
                .any(|call| matches!(call.stage, Stage::Bump { .. } | Stage::Crackle { .. }))
    }

    /// All that can be done to a particle after its birth.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.step.iter().chain(&self.late).chain(&self.chain).chain(self.triggers.calls())
    }

    /// Whether the particles of one of its emitters are carriers.
    pub fn carries(&self, emitter: u32) -> bool {
        self.emitter_descs[emitter as usize].hold != NONE
    }

    pub fn is_stateful(&self) -> bool {
        self.config.stateful != 0
    }

    /// Sources of each unit that triggers spawn through.
    pub fn event_spawners(&self) -> u32 {
        self.orders.iter().filter(|order| order.kind == ActionKind::Spawn).count() as u32
    }

    pub fn beam(&self) -> Option<&CompiledBeam> {
        self.renderers.iter().find_map(|renderer| match &renderer.geometry {
            Geometry::Beam(ray) => Some(ray),
            _ => None,
        })
    }

    /// Whether its particles keep a trail's nodes or a beam's knots.
    pub fn remembers(&self) -> bool {
        self.renderers.iter().any(|renderer| renderer.columns() > 0)
    }

    pub fn trail(&self) -> Option<&CompiledTrail> {
        self.renderers.iter().find_map(|renderer| match &renderer.geometry {
            Geometry::Trail(strip) => Some(strip),
            _ => None,
        })
    }

    pub fn velocity_scale(&self) -> f32 {
        self.velocity_scale.map_or(1.0, |at| self.constants[at as usize].x)
    }

    /// Whether an emitter counts the distance that its carrier travels.
    pub fn measures_carriers(&self) -> bool {
        self.emitter_descs.iter().any(|s| s.emitted != 0 && s.mode == EmissionMode::Distance)
    }

    /// Whether a rounding error can grow into a large one, so that long runs drift apart.
    pub fn is_chaotic(&self) -> bool {
        self.calls().any(|call| call.stage.is_chaotic())
            || self
                .triggers
                .conditions()
                .any(|c| matches!(c, Condition::Position { .. } | Condition::Speed { .. }))
            || self.neighbours.shows
            || !self.attached.is_empty()
            || self.sweeps()
            || self.fields.iter().any(|(_, field)| field.is_chaotic())
            || self.measures_carriers()
    }
}

pub(super) fn template(
    resolved: &ResolvedTemplate,
    forecast: &BirthEstimate,
    mut constants: Constants,
) -> Result<CompiledTemplate, CompileError> {
    let &ResolvedTemplate { effect, model: template, ref members, index, .. } = resolved;
    let blame = |fault: CompileError| resolved.blame(fault);
    let footed = resolved.affectors().any(|affector| matches!(affector, Affector::Crackle { .. }));
    emitter::check_template(template).map_err(blame)?;

    let (mut emitter_descs, mut emitters, mut grids) = (Vec::new(), Vec::new(), Vec::new());
    for member in members {
        let (schedule, stages) = constants
            .for_part(0, |constants| emitter::lower(member, footed, constants, &mut grids))
            .map_err(|fault| member.blame(fault))?;
        emitter_descs.push(schedule);
        emitters.push(stages.into_iter().map(Call::from).collect());
    }

    let mut fields = Vec::new();
    for (index, field) in effect.fields.iter().enumerate() {
        let mask = resolved.mask(|member| member.emitter.fields.contains(&field.name));
        if mask != 0 {
            let felt =
                CompiledField::new(field, effect.timeline, index, &mut constants, &mut grids);
            fields.push((mask, felt.map_err(|fault| fault.within("field", index, &field.name))?));
        }
    }

    let stages = affector::Stages::new(resolved, &mut constants).map_err(blame)?;
    let mut customs = Vec::new();
    for role in resolved.roles() {
        let Affector::Custom(custom) = role.plain else { continue };
        let wgsl = Contract::AFFECTOR.link(&custom.code, &format!("custom{}_", role.index));
        customs.push(LinkedAffector {
            index: role.index,
            wgsl: wgsl.map_err(|fault| blame(role.blame(fault)))?,
            twin: custom.twin.clone(),
        });
    }
    let colliders = collider::swept(resolved, &mut constants).map_err(blame)?;
    let velocity_scale = (template.velocity_scale != 1.0)
        .then(|| constants.vectors([Vec4::X * template.velocity_scale]));
    let renderers = CompiledRenderer::all(resolved, &mut constants).map_err(blame)?;
    let capacity = Capacity::new(resolved, forecast).map_err(blame)?;
    for schedule in emitter_descs.iter_mut().filter(|schedule| schedule.hold != NONE) {
        schedule.hold_quota = capacity.holds[schedule.hold as usize];
    }
    let triggers = Triggers::new(resolved, &capacity, &mut constants).map_err(blame)?;
    let neighbours = NeighbourConfig::new(resolved, &capacity, &mut constants).map_err(blame)?;
    let config = TemplateConfig::new(resolved, &neighbours, &mut constants).map_err(blame)?;
    Ok(CompiledTemplate {
        label: format!("{} {}", effect.name, fault::part("template", index, &template.name)),
        index,
        constants: constants.finish(),
        grids,
        emitter_descs,
        emitters,
        emitter_indices: members.iter().map(|member| member.index).collect(),
        layout: Layout::new(
            resolved,
            &[&stages.step[..], &stages.chain].concat(),
            &triggers,
            &fields,
            &renderers,
        ),
        birth: stages.birth,
        fields,
        step: stages.step,
        colliders: (colliders, stages.swept),
        scene: stages.scene,
        late: stages.late,
        chain: stages.chain,
        customs,
        triggers,
        orders: Vec::new(),
        config,
        neighbours,
        attached: resolved.attached().map(|(_, affector)| affector.name().into()).collect(),
        velocity_scale,
        clears: effect.timeline.is_some_and(|timeline| timeline.clears && !timeline.looping),
        unseen: resolved.mask(|member| member.hold.is_some() && !template.shows_carriers),
        capacity,
        sharing: template.sharing,
        order: template.order,
        space: template.space,
        channels: template.channels,
        renderers,
    })
}
