//! Turns an [`Effect`] into what both back ends run: for each technique a table of constants,
//! lists of stages that point into it, and what its particles store.

mod affector;
mod billboard;
mod capacity;
mod constants;
mod emitter;
mod layout;
mod stage;

use std::sync::Arc;

use glam::Vec4;

#[cfg(test)]
pub(crate) use billboard::Billboard;
pub(crate) use billboard::Look;
pub(crate) use constants::{Form, Keys, Number, Pair};
pub(crate) use emitter::Schedule;
pub(crate) use layout::{Attribute, Layout};
pub(crate) use stage::{Solid, Stage};

use crate::effect::{Effect, Sharing, Space, StepOrder, Stepping, Technique};
use crate::{Error, limits};
use constants::Constants;

/// Stands for no index.
pub(crate) const NONE: u32 = u32::MAX;

/// An effect that has been checked and laid out.
#[derive(Debug)]
pub(crate) struct Compiled {
    pub stepping: Stepping,
    pub programs: Vec<Arc<Program>>,
}

/// One technique. Only `constants` and `schedules` hold its numbers, so techniques that differ in
/// nothing else share their pipelines.
#[derive(Debug)]
pub(crate) struct Program {
    pub label: String,
    pub constants: Vec<Vec4>,
    /// One for each emitter.
    pub schedules: Vec<Schedule>,
    /// For each emitter, what makes a particle.
    pub emitters: Vec<Vec<Stage>>,
    /// What the affectors do to a newborn.
    pub birth: Vec<Stage>,
    /// What the affectors do in a step.
    pub step: Vec<Stage>,
    pub layout: Layout,
    pub quota: u32,
    /// Most carriers of each emitted emitter.
    pub carrier_quota: u32,
    /// Most carriers in all.
    pub carriers: u32,
    /// Slots that one instance can come to need.
    pub capacity: u32,
    pub sharing: Sharing,
    pub order: StepOrder,
    pub space: Space,
    pub looks: Vec<Look>,
}

impl Program {
    /// Whether the GPU keeps each particle's place in the birth order.
    pub fn ranked(&self) -> bool {
        self.looks.iter().any(|look| look.needs_birth_order)
    }
}

/// Why part of an effect cannot be played.
type Refusal = String;

fn at_most<T: PartialOrd + std::fmt::Display>(what: &str, n: T, limit: T) -> Result<(), Refusal> {
    if n <= limit { Ok(()) } else { Err(format!("{what} is {n}, and the limit is {limit}")) }
}

/// How messages name a part: by its name if it has one, or else by counting from 1.
fn part(kind: &str, index: usize, name: &str) -> String {
    if name.is_empty() { format!("{kind} {}", index + 1) } else { format!("{kind} `{name}`") }
}

pub(crate) fn compile(effect: &Effect) -> Result<Compiled, Error> {
    let programs = compile_techniques(effect)
        .map_err(|reason| Error::InvalidEffect { effect: effect.name.clone(), reason })?;
    Ok(Compiled { stepping: effect.stepping, programs })
}

fn compile_techniques(effect: &Effect) -> Result<Vec<Arc<Program>>, Refusal> {
    let allowed = limits::SHORTEST_STEP..=limits::LONGEST_STEP;
    if let Some(step) = effect.stepping.length().filter(|step| !allowed.contains(step)) {
        let (shortest, longest) = allowed.into_inner();
        return Err(format!("its step of {step} s is not from {shortest} to {longest} s"));
    }
    at_most("the number of techniques", effect.techniques.len(), limits::PARTS)?;
    let compile = |(index, technique): (usize, &Technique)| {
        let name = part("technique", index, &technique.name);
        compile_technique(effect, technique, format!("{} {name}", effect.name))
            .map(Arc::new)
            .map_err(|reason| format!("{name}: {reason}"))
    };
    effect.techniques.iter().enumerate().map(compile).collect()
}

fn compile_technique(
    effect: &Effect,
    technique: &Technique,
    label: String,
) -> Result<Program, Refusal> {
    at_most("the quota", technique.quota, limits::QUOTA)?;
    at_most("the number of emitters", technique.emitters.len(), limits::PARTS)?;
    at_most("the number of affectors", technique.affectors.len(), limits::PARTS)?;
    at_most("the number of renderers", technique.renderers.len(), limits::PARTS)?;

    let mut constants = Constants::new();
    let (mut schedules, mut emitters) = (Vec::new(), Vec::new());
    for (index, emitter) in technique.emitters.iter().enumerate() {
        let (schedule, stages) = constants
            .for_part(0, |constants| emitter::lower(technique, index, constants))
            .map_err(|reason| format!("{}: {reason}", part("emitter", index, &emitter.name)))?;
        schedules.push(schedule);
        emitters.push(stages);
    }

    let mut stages = affector::Stages::default();
    for (index, affector) in technique.affectors.iter().enumerate().filter(|(_, a)| a.enabled) {
        constants
            .for_part(index + 1, |constants| stages.lower(&affector.action, technique, constants))
            .map_err(|reason| format!("{}: {reason}", part("affector", index, &affector.name)))?;
    }

    let look = |(index, renderer)| {
        Look::new(renderer, technique, effect.colour_space)
            .map_err(|reason| format!("{}: {reason}", part("renderer", index, "")))
    };
    let looks = technique.renderers.iter().enumerate().map(look).collect::<Result<_, _>>()?;

    let emitted = (0..schedules.len() as u32).filter(|e| schedules.iter().any(|s| s.emits == *e));
    let emitted = emitted.count() as u32;
    let carrier_quota = technique.carrier_quota.checked_div(emitted).unwrap_or(0);
    let carriers = carrier_quota * emitted;
    at_most("the quota of emitted emitters", carriers, limits::CARRIER_QUOTA)?;
    Ok(Program {
        label,
        constants: constants.finish(),
        schedules,
        emitters,
        layout: Layout::new(technique, effect.stepping, &stages.step),
        birth: stages.birth,
        step: stages.step,
        quota: technique.quota,
        carrier_quota,
        carriers,
        capacity: capacity::reach(technique, effect.stepping) + carriers,
        sharing: technique.sharing,
        order: technique.order,
        space: technique.space,
        looks,
    })
}
