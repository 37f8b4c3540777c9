//! What both back ends run for one technique.

use glam::Vec4;

use super::{
    Call, Capacity, Condition, Contract, Counting, Deed, Fault, Felt, Gate, Geometry, Layout, Look,
    NONE, Order, Ray, Regime, SceneSweep, Schedule, Sights, Stage, Strip, Triggers,
};
use super::{
    affector, collider, constants::Constants, emitter, fault, forecast::Forecast,
    technique::Technique,
};
use crate::effect::{Affector, Sharing, Space, StepOrder, Twin};

/// One technique. Only `constants`, `grids` and `schedules` hold its numbers, so techniques that
/// differ in nothing else share their pipelines.
#[derive(Debug)]
pub(crate) struct Program {
    pub label: String,
    /// Among its effect's.
    pub index: usize,
    pub constants: Vec<Vec4>,
    /// The vectors of its fields' grids, and its emitters' points.
    pub grids: Vec<Vec4>,
    /// One for each emitter.
    pub schedules: Vec<Schedule>,
    /// For each emitter, what makes a particle.
    pub emitters: Vec<Vec<Call>>,
    /// For each emitter, its index in the effect.
    pub emitter_indices: Vec<usize>,
    /// What the affectors do to a newborn.
    pub birth: Vec<Call>,
    /// The fields that its particles feel, each with a bit for every emitter that names it.
    pub fields: Vec<(u64, Felt)>,
    /// What the affectors do in a step.
    pub step: Vec<Call>,
    /// The first constant of the colliders that particles are swept against, and each one's gate.
    pub colliders: (u32, Vec<Gate>),
    pub scene: Option<(SceneSweep, Gate)>,
    /// What the affectors do after the move.
    pub late: Vec<Call>,
    /// What they do once all have moved.
    pub chain: Vec<Call>,
    pub customs: Vec<Linked>,
    pub triggers: Triggers,
    /// What triggers can do to each of its units, in order.
    pub orders: Vec<Order>,
    pub regime: Regime,
    pub sights: Sights,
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
    pub looks: Vec<Look>,
}

/// A custom affector, whose names all begin with `custom{index}_`.
#[derive(Debug)]
pub(crate) struct Linked {
    /// In its template.
    pub index: usize,
    pub wgsl: String,
    pub twin: Option<Twin>,
}

impl Program {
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
            let holds: Vec<_> =
                own.schedules.iter().map(|s| (s.hold, s.hold_quota, s.emits, s.emitted)).collect();
            let events: Vec<_> = own.triggers.rules.iter().map(|rule| rule.capacity).collect();
            let records = own.looks.iter().map(Look::record_length).max();
            let trail = own.trail().map(|strip| (strip.nodes, strip.lingers));
            let Regime { governed, carried, tempo, .. } = own.regime;
            let kept = (
                own.ranked(),
                own.sights.beacons(),
                own.triggers.watch_particles(),
                own.channels != 0,
            );
            (
                (own.layout, own.order, own.space, own.inlets(), kept),
                (holds, events, records, trail),
                (governed, carried, tempo),
            )
        };
        shape(self) == shape(other) && self.emitter_indices == other.emitter_indices
    }

    /// Whether its pool can be split over several buffers, since no particle needs another's slot or rank.
    pub fn is_divisible(&self) -> bool {
        !self.ranked() && !self.sights.beacons() && self.capacity.carriers == 0
    }

    /// Whether the GPU keeps each particle's place in the birth order.
    pub fn ranked(&self) -> bool {
        self.looks.iter().any(|look| look.needs_birth_order)
            || self.triggers.watch_particles()
            || self.sights.chained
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
        self.schedules[emitter as usize].hold != NONE
    }

    pub fn is_governed(&self) -> bool {
        self.regime.governed != 0
    }

    /// Sources of each unit that triggers spawn through.
    pub fn inlets(&self) -> u32 {
        self.orders.iter().filter(|order| order.deed == Deed::Spawn).count() as u32
    }

    pub fn beam(&self) -> Option<&Ray> {
        self.looks.iter().find_map(|look| match &look.geometry {
            Geometry::Ray(ray) => Some(ray),
            _ => None,
        })
    }

    /// Whether its particles keep a trail's nodes or a beam's knots.
    pub fn remembers(&self) -> bool {
        self.looks.iter().any(|look| look.columns() > 0)
    }

    pub fn trail(&self) -> Option<&Strip> {
        self.looks.iter().find_map(|look| match &look.geometry {
            Geometry::Strip(strip) => Some(strip),
            _ => None,
        })
    }

    pub fn velocity_scale(&self) -> f32 {
        self.velocity_scale.map_or(1.0, |at| self.constants[at as usize].x)
    }

    /// Whether an emitter counts the distance that its carrier travels.
    pub fn paces_carriers(&self) -> bool {
        self.schedules.iter().any(|s| s.emitted != 0 && s.counting == Counting::Distance)
    }

    /// Whether a rounding error can grow into a large one, so that long runs drift apart.
    pub fn is_chaotic(&self) -> bool {
        self.calls().any(|call| call.stage.is_chaotic())
            || self
                .triggers
                .conditions()
                .any(|c| matches!(c, Condition::Position { .. } | Condition::Speed { .. }))
            || self.sights.shows
            || !self.attached.is_empty()
            || self.sweeps()
            || self.fields.iter().any(|(_, field)| field.is_chaotic())
            || self.paces_carriers()
    }
}

pub(super) fn program(
    technique: &Technique,
    forecast: &Forecast,
    mut constants: Constants,
) -> Result<Program, Fault> {
    let &Technique { effect, template, ref members, index, .. } = technique;
    let blame = |fault: Fault| technique.blame(fault);
    let footed = technique.affectors().any(|affector| matches!(affector, Affector::Crackle { .. }));
    emitter::check_template(template).map_err(blame)?;

    let (mut schedules, mut emitters, mut grids) = (Vec::new(), Vec::new(), Vec::new());
    for member in members {
        let (schedule, stages) = constants
            .for_part(0, |constants| emitter::lower(member, footed, constants, &mut grids))
            .map_err(|fault| member.blame(fault))?;
        schedules.push(schedule);
        emitters.push(stages.into_iter().map(Call::from).collect());
    }

    let mut fields = Vec::new();
    for (index, field) in effect.fields.iter().enumerate() {
        let mask = technique.mask(|member| member.emitter.fields.contains(&field.name));
        if mask != 0 {
            let felt = Felt::new(field, effect.timeline, index, &mut constants, &mut grids);
            fields.push((mask, felt.map_err(|fault| fault.within("field", index, &field.name))?));
        }
    }

    let stages = affector::Stages::new(technique, &mut constants).map_err(blame)?;
    let mut customs = Vec::new();
    for role in technique.roles() {
        let Affector::Custom(custom) = role.plain else { continue };
        let wgsl = Contract::AFFECTOR.link(&custom.code, &format!("custom{}_", role.index));
        customs.push(Linked {
            index: role.index,
            wgsl: wgsl.map_err(|fault| blame(role.blame(fault)))?,
            twin: custom.twin.clone(),
        });
    }
    let colliders = collider::swept(technique, &mut constants).map_err(blame)?;
    let velocity_scale = (template.velocity_scale != 1.0)
        .then(|| constants.vectors([Vec4::X * template.velocity_scale]));
    let looks = Look::all(technique, &mut constants).map_err(blame)?;
    let capacity = Capacity::new(technique, forecast).map_err(blame)?;
    for schedule in schedules.iter_mut().filter(|schedule| schedule.hold != NONE) {
        schedule.hold_quota = capacity.holds[schedule.hold as usize];
    }
    let triggers = Triggers::new(technique, &capacity, &mut constants).map_err(blame)?;
    let sights = Sights::new(technique, &capacity, &mut constants).map_err(blame)?;
    let regime = Regime::new(technique, &sights, &mut constants).map_err(blame)?;
    Ok(Program {
        label: format!("{} {}", effect.name, fault::part("template", index, &template.name)),
        index,
        constants: constants.finish(),
        grids,
        schedules,
        emitters,
        emitter_indices: members.iter().map(|member| member.index).collect(),
        layout: Layout::new(
            technique,
            &[&stages.step[..], &stages.chain].concat(),
            &triggers,
            &fields,
            &looks,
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
        regime,
        sights,
        attached: technique.attached().map(|(_, affector)| affector.name().into()).collect(),
        velocity_scale,
        clears: effect.timeline.is_some_and(|timeline| timeline.clears && !timeline.looping),
        unseen: technique.mask(|member| member.hold.is_some() && !template.shows_carriers),
        capacity,
        sharing: template.sharing,
        order: template.order,
        space: template.space,
        channels: template.channels,
        looks,
    })
}
