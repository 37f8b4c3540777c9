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
mod layout;
mod look;
mod stage;
mod technique;
mod trail;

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
pub(crate) use stage::{Axis, Base, Call, Solid, Stage};
pub(crate) use trail::Strip;

use crate::effect::{Effect, Sharing, Space, StepOrder, Stepping, Timeline, WarmUp};
use crate::{Error, limits};
use constants::Constants;
use fault::{at_most, bounded};
use technique::Technique;

/// Stands for no index.
pub(crate) const NONE: u32 = u32::MAX;

/// An effect that has been checked and laid out.
#[derive(Debug)]
pub(crate) struct Compiled {
    pub stepping: Stepping,
    pub timeline: Option<Timeline>,
    pub time_scale: f32,
    pub warm_up: Option<WarmUp>,
    /// Seconds of steps after its birth by which any particle and its trail have gone.
    pub longest_stay: f64,
    pub programs: Vec<Arc<Program>>,
}

/// One technique. Only `constants`, `grids` and `schedules` hold its numbers, so techniques that
/// differ in nothing else share their pipelines.
#[derive(Debug)]
pub(crate) struct Program {
    pub label: String,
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
    /// The first constant of the colliders that particles are swept against, and how many there are.
    pub colliders: (u32, u32),
    /// The constant that multiplies how far a velocity takes a particle, unless that is 1.
    pub velocity_scale: Option<u32>,
    /// Whether particles vanish at the timeline's end.
    pub clears: bool,
    /// A bit for each emitter whose particles have no billboards.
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
    }

    pub fn trail(&self) -> Option<&Strip> {
        self.looks.iter().find_map(|look| match &look.geometry {
            Geometry::Strip(strip) => Some(strip),
            Geometry::Sprite(_) => None,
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
        self.step.iter().any(|call| call.stage.is_chaotic())
            || self.colliders.1 > 0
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
    if let Some(warm_up) = effect.warm_up {
        bounded("step", warm_up.step, limits::SHORTEST_STEP..=limits::LONGEST_STEP)
            .and(bounded(
                "seconds",
                warm_up.seconds,
                0.0..=warm_up.step * limits::WARM_UP_STEPS as f32,
            ))
            .map_err(|fault| fault.at("warm_up"))?;
    }
    let techniques = Technique::all(effect)?;
    for (index, field) in effect.fields.iter().enumerate() {
        // Those that no emitter names are checked too.
        Felt::new(field, effect.timeline, index, &mut Constants::new(), &mut Vec::new())
            .map_err(|fault| fault.within("field", index, &field.name))?;
    }
    let programs = techniques.iter().enumerate().map(|(index, t)| program(t, index).map(Arc::new));
    let programs: Vec<_> = programs.collect::<Result<_, _>>()?;
    Ok(Compiled {
        stepping: effect.stepping,
        timeline: effect.timeline,
        time_scale: effect.time_scale,
        warm_up: effect.warm_up,
        longest_stay: programs.iter().map(|p| p.capacity.longest_stay).fold(0.0, f64::max),
        programs,
    })
}

fn check_timeline(timeline: Option<Timeline>) -> Result<(), Fault> {
    let check = |timeline: Timeline| bounded("length", timeline.length, limits::TIMELINE);
    timeline.map_or(Ok(()), check).map_err(|fault| fault.at("timeline"))
}

fn program(technique: &Technique, index: usize) -> Result<Program, Fault> {
    let Technique { effect, template, members } = technique;
    let blame = |fault: Fault| match effect.templates.is_empty() {
        true => Fault {
            path: vec!["emitters".into()],
            reason: format!("the default template: {}", fault.reason),
        },
        false => fault.within("template", index, &template.name),
    };
    let mut constants = Constants::new();
    emitter::check_template(template).map_err(blame)?;

    let (mut schedules, mut emitters, mut grids) = (Vec::new(), Vec::new(), Vec::new());
    for member in members {
        let (schedule, stages) = constants
            .for_part(0, |constants| emitter::lower(member, constants, &mut grids))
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
    Ok(Program {
        label: format!("{} {}", effect.name, fault::part("template", index, &template.name)),
        constants: constants.finish(),
        grids,
        schedules,
        emitters,
        emitter_indices: members.iter().map(|member| member.index).collect(),
        layout: Layout::new(technique, &stages.step, &fields, &looks),
        birth: stages.birth,
        fields,
        step: stages.step,
        colliders,
        velocity_scale,
        clears: effect.timeline.is_some_and(|timeline| timeline.clears && !timeline.looping),
        unseen: technique.mask(|member| member.emits.is_some() && !template.shows_carriers),
        capacity: Capacity::new(technique).map_err(blame)?,
        sharing: template.sharing,
        order: template.order,
        space: template.space,
        channels: template.channels,
        looks,
    })
}
