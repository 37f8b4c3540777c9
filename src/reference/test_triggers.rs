//! Tests triggers' conditions on a particle. Twin: `shaders/sim/test_triggers.wgsl`.

use super::Step;
use crate::abi::{CompareOp, InstanceFrame, Particle, flags};
use crate::compile::{Condition, ParticleTest};
use crate::math::{magnitude, random};
use crate::ops::{Context, Globals};

pub(super) fn compares(value: f32, comparison: CompareOp, bound: f32) -> bool {
    match comparison {
        CompareOp::Absent => false,
        CompareOp::Below => value < bound,
        CompareOp::Above => value > bound,
        CompareOp::At => value == bound,
    }
}

fn holds(
    condition: &Condition,
    p: &Particle,
    Step { template, frame, .. }: Step,
    globals: &Globals,
) -> bool {
    let died = p.has(flags::DIED);
    match *condition {
        Condition::Flags(flags) => p.has(flags),
        _ if died && template.order.is_timed() => false,
        Condition::Alive => true,
        Condition::Age { comparison, bound } => {
            let lags = template.order.affects_before_ageing() && !died;
            let age = p.age(template.order) - if lags { frame.length } else { 0.0 };
            match comparison {
                CompareOp::At => frame.length * InstanceFrame::SLACK + age >= bound,
                _ => compares(age, comparison, bound),
            }
        }
        Condition::Position { comparisons, bounds } => {
            let position = globals.in_effect_space(p.position);
            (0..3).any(|axis| compares(position[axis], comparisons[axis], bounds[axis]))
        }
        Condition::Speed { comparison: CompareOp::At, bound } => {
            let (last, speed) = (p.last_speed, magnitude(p.velocity));
            let bound = bound * globals.effect_scale();
            !died && ((last < bound && speed >= bound) || (last > bound && speed <= bound))
        }
        Condition::Speed { comparison, bound } => {
            compares(magnitude(p.velocity), comparison, bound * globals.effect_scale())
        }
        Condition::Values(ref test) => {
            test.holds(p, &Context { eval: p.context(globals, frame.length), globals })
        }
        Condition::Full => globals.state.full >> p.emitter & 1 != 0,
    }
}

/// A bit for each trigger that checks in this step and whose condition holds for the particle.
pub(super) fn marks(p: &mut Particle, step: Step, globals: &Globals) -> u32 {
    let passes_chance =
        |(chance, draw): (f32, u32)| random(p.step_key(step.frame, step.round), draw) < chance;
    let mark = |(test, trigger): (&ParticleTest, u32)| {
        let eligible =
            test.excluded >> p.emitter & 1 == 0 && !(test.once_each && p.fired >> trigger & 1 != 0);
        let holds =
            test.condition.as_ref().is_some_and(|condition| holds(condition, p, step, globals));
        u32::from(eligible && holds && test.chance.is_none_or(passes_chance)) << trigger
    };
    let marks = step.template.triggers.particle_tests.iter().zip(0..).map(mark).sum::<u32>();
    for (condition, trigger) in step.template.triggers.crossings() {
        p.fired |= u32::from(holds(condition, p, step, globals)) << trigger;
    }
    marks & globals.state.awake
}
