//! Turns an [`Effect`] into what both back ends run: for each technique a table of constants,
//! lists of stages that point into it, and what its particles store.

mod affector;
mod billboard;
mod capacity;
mod collider;
mod constants;
mod emitter;
mod fault;
mod field;
mod forecast;
mod layout;
mod links;
mod look;
mod model;
mod noise;
mod regime;
mod stage;
mod surface;
mod technique;
mod tempo;
mod trail;
mod trigger;
mod units;

use std::sync::Arc;

use glam::Vec4;

#[cfg(test)]
pub(crate) use billboard::Billboard;
pub(crate) use billboard::Sprite;
pub(crate) use capacity::Capacity;
pub(crate) use collider::Body;
pub(crate) use constants::{Form, Keys, Number, Pair, Triple};
pub(crate) use emitter::{Counting, Schedule};
pub(crate) use fault::Fault;
pub(crate) use field::{Bound, Felt, Law, WorldField};
pub(crate) use layout::{Attribute, Layout};
pub(crate) use look::{Geometry, Look};
pub(crate) use model::Figure;
pub(crate) use regime::{Regime, Sights};
pub(crate) use stage::{Axis, Base, Blow, Call, Gate, Post, Solid, Stage};
pub(crate) use tempo::Tempo;
pub(crate) use trail::{Ray, Strip};
pub(crate) use trigger::{Condition, Relation, Rule, Subject, Triggers, Watch};
pub(crate) use units::{Deed, Order};

use crate::effect::{Affector, Effect, Sharing, Space, StepOrder, Stepping, Timeline, WarmUp};
use crate::{Error, limits};
use constants::Constants;
use fault::{at_most, bounded};
use forecast::Forecast;
use technique::Technique;

/// Stands for no index.
pub(crate) const NONE: u32 = u32::MAX;

/// An effect that has been checked and laid out.
#[derive(Clone, Debug)]
pub(crate) struct Compiled {
    pub stepping: Stepping,
    pub timeline: Option<Timeline>,
    pub time_scale: f32,
    pub warm_up: Option<WarmUp>,
    /// Seconds of steps after its birth by which any particle and its trail have gone.
    pub longest_stay: f64,
    pub sleeps_after: Option<f32>,
    pub programs: Vec<Arc<Program>>,
    /// The technique of each of an instance's [`units`].
    pub units: Vec<usize>,
}

impl Compiled {
    /// The extra rounds that follow a step of this length.
    pub fn extras(&self, length: f32) -> u32 {
        let paced = self.programs.iter().map(|p| p.regime.tempo).filter(|tempo| tempo.paced != 0);
        paced.map(|tempo| tempo.extras(length)).max().unwrap_or(0)
    }

    /// The technique of each of an instance's units.
    pub fn unit_programs(&self) -> impl Iterator<Item = &Program> {
        self.units.iter().map(|&technique| &*self.programs[technique])
    }

    /// For each unit, its technique, and how many earlier ones have the same.
    pub fn copies(&self) -> Vec<(usize, usize)> {
        let mut counts = vec![0..; self.programs.len()];
        self.units
            .iter()
            .map(|&technique| (technique, counts[technique].next().unwrap_or_default()))
            .collect()
    }
}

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
    /// What the affectors do after the move.
    pub chain: Vec<Call>,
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

impl Program {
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
        self.step.iter().chain(&self.chain).chain(self.triggers.calls())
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
            || !self.colliders.1.is_empty()
            || self.fields.iter().any(|(_, field)| field.is_chaotic())
            || self.paces_carriers()
    }
}

pub(crate) fn compile(effect: &Effect) -> Result<Compiled, Error> {
    let name = || effect.name.clone();
    lower(effect).map_err(|fault| Error::InvalidEffect { effect: name(), reason: fault.reason })
}

/// As [`compile`], with the place of what is wrong.
pub(crate) fn lower(effect: &Effect) -> Result<Compiled, Fault> {
    if let Some(step) = effect.stepping.length() {
        bounded("stepping", step, limits::SHORTEST_STEP..=limits::LONGEST_STEP)?;
    }
    check_timeline(effect.timeline)?;
    bounded("time_scale", effect.time_scale, limits::TIME_SCALE)?;
    check_warm_up(effect.warm_up)?;
    effect
        .sleeps_after
        .map_or(Ok(()), |seconds| bounded("sleeps_after", seconds, 0.0..=limits::MAGNITUDE))?;
    let techniques = Technique::all(effect)?;
    let (groups, forecast) = (units::Groups::new(&techniques)?, Forecast::new(effect, &techniques));
    for (index, field) in effect.fields.iter().enumerate() {
        // Those that no emitter names are checked too.
        Felt::new(field, effect.timeline, index, &mut Constants::new(), &mut Vec::new())
            .map_err(|fault| fault.within("field", index, &field.name))?;
    }
    let programs = techniques.iter().map(|technique| program(technique, &forecast));
    let mut programs: Vec<_> = programs.collect::<Result<_, _>>()?;
    let units = groups.lay_out(&techniques, &mut programs)?;
    Ok(Compiled {
        stepping: effect.stepping,
        timeline: effect.timeline,
        time_scale: effect.time_scale,
        warm_up: effect.warm_up,
        longest_stay: programs.iter().map(|p| p.capacity.longest_stay).fold(0.0, f64::max),
        sleeps_after: effect.sleeps_after,
        programs: programs.into_iter().map(Arc::new).collect(),
        units,
    })
}

fn check_warm_up(warm_up: Option<WarmUp>) -> Result<(), Fault> {
    let Some(WarmUp { seconds, step }) = warm_up else { return Ok(()) };
    bounded("step", step, limits::SHORTEST_STEP..=limits::LONGEST_STEP)
        .and(bounded("seconds", seconds, 0.0..=step * limits::WARM_UP_STEPS as f32))
        .map_err(|fault| fault.at("warm_up"))
}

fn check_timeline(timeline: Option<Timeline>) -> Result<(), Fault> {
    let check = |timeline: Timeline| bounded("length", timeline.length, limits::TIMELINE);
    timeline.map_or(Ok(()), check).map_err(|fault| fault.at("timeline"))
}

fn program(technique: &Technique, forecast: &Forecast) -> Result<Program, Fault> {
    let &Technique { effect, template, ref members, index, .. } = technique;
    let blame = |fault: Fault| technique.blame(fault);
    let footed = technique.affectors().any(|affector| matches!(affector, Affector::Crackle { .. }));
    let mut constants = Constants::new();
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
        chain: stages.chain,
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
