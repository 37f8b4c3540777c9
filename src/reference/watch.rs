//! Twin of `shaders/watch.wgsl`.

use super::Step;
use crate::abi::{CompareOp, InstanceFrame, Particle, PopulationState, flags};
use crate::compile::{Condition, ParticleTest};
use crate::effect::StepOrder;
use crate::math::{magnitude, random};

pub(super) fn relates(value: f32, relation: CompareOp, bound: f32) -> bool {
    match relation {
        CompareOp::Absent => false,
        CompareOp::Below => value < bound,
        CompareOp::Above => value > bound,
        CompareOp::At => value == bound,
    }
}

fn holds(
    condition: Condition,
    p: &Particle,
    Step { template, frame, .. }: Step,
    state: &PopulationState,
) -> bool {
    let (bounds, died) = (|at: u32| template.constants[at as usize], p.has(flags::DIED));
    match condition {
        Condition::Flags(flags) => p.has(flags),
        _ if died && template.order == StepOrder::Timed => false,
        Condition::Alive => true,
        Condition::Age { relation, at } => {
            let lags = template.order == StepOrder::EmitFirst && !died;
            let age = p.age(template.order) - if lags { frame.length } else { 0.0 };
            match relation {
                CompareOp::At => frame.length * InstanceFrame::SLACK + age >= bounds(at).x,
                _ => relates(age, relation, bounds(at).x),
            }
        }
        Condition::Position { relations, at } => {
            (0..3).any(|axis| relates(p.position[axis], relations[axis], bounds(at)[axis]))
        }
        Condition::Speed { relation: CompareOp::At, at } => {
            let (last, speed, bound) = (p.last_speed, magnitude(p.velocity), bounds(at).x);
            !died && ((last < bound && speed >= bound) || (last > bound && speed <= bound))
        }
        Condition::Speed { relation, at } => relates(magnitude(p.velocity), relation, bounds(at).x),
        Condition::Full => state.full >> p.emitter & 1 != 0,
    }
}

/// A bit for each trigger that is awake, and whose condition holds.
pub(super) fn marks(p: &mut Particle, step: Step, state: &PopulationState) -> u32 {
    let is_lucky = |(at, draw): (u32, u32)| {
        random(p.step_key(step), draw) < step.template.constants[at as usize].x
    };
    let mark = |(watch, trigger): (&ParticleTest, u32)| {
        let watched =
            watch.spared >> p.emitter & 1 == 0 && !(watch.once_each && p.fired >> trigger & 1 != 0);
        let holds = watch.condition.is_some_and(|condition| holds(condition, p, step, state));
        u32::from(watched && holds && watch.chance.is_none_or(is_lucky)) << trigger
    };
    let marks = step.template.triggers.watches.iter().zip(0..).map(mark).sum::<u32>();
    for (condition, trigger) in step.template.triggers.crossings() {
        p.fired |= u32::from(holds(condition, p, step, state)) << trigger;
    }
    marks & state.awake
}
