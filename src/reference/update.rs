//! Ages, affects and moves particles. Twin: `shaders/sim/update.wgsl`.

use glam::Vec3;

use super::apply_triggers::Marked;
use super::{CompiledTemplate, Population, Step, test_triggers};
use crate::abi::attribute::{DISTANCE, TRAVEL_DIRECTION};
use crate::abi::{InstanceFrame, Particle, PopulationState, flags};
use crate::math::magnitude;
use crate::ops::{Context, EvalContext, FieldSum, Globals, run_ops};

/// Whether the particle vanishes in this step, leaving no trail and firing no trigger.
fn is_cleared(p: &Particle, Step { template, frame, round, .. }: Step) -> bool {
    let newborn = p.is_unstepped(template.order);
    let ended =
        frame.length * InstanceFrame::SLACK + frame.seconds_after(round + 1) >= frame.period;
    (template.clears && ended)
        || frame.cleared
            >= if newborn { PopulationState::CLEARS_ALL } else { PopulationState::CLEARS_OLDER }
}

/// The number of particles that are stepped together, which is small enough to fit the L1 cache.
const BLOCK: usize = 32;

/// What a step does to a particle, as far as is known before its ops run.
#[derive(Clone, Copy, PartialEq)]
enum StepOutcome {
    Lives,
    Dies,
    /// The particle died earlier, and its trail has time left.
    Lingers,
    Vanishes,
}

/// Steps a population's particles, and returns those for which a trigger's condition holds.
pub(super) fn update(population: &mut Population, step: Step, globals: &Globals) -> Vec<Marked> {
    let Step { template, .. } = step;
    let linger_seconds = template.config.linger_seconds;
    // The survivors so far are gathered in `kept`, which starts at the oldest of them.
    let (particles, mut marked, mut kept) = (&mut *population.particles, Vec::new(), 0..0);
    for first in (0..particles.len()).step_by(BLOCK) {
        let block = first..particles.len().min(first + BLOCK);
        let mut outcomes = [StepOutcome::Vanishes; BLOCK];
        for ((p, outcome), rank) in
            particles[block.clone()].iter_mut().zip(&mut outcomes).zip(first..)
        {
            (p.rank, *outcome) = (rank as u32, outcome_of(p, step, globals));
        }
        // This loop is separate, so that the one above can wait for many particles' memory at once.
        let mut living = Vec::with_capacity(BLOCK);
        let stepped = particles[block.clone()].iter_mut().zip(outcomes);
        for (p, _) in stepped.filter(|(_, outcome)| *outcome == StepOutcome::Lives) {
            let eval = p.advance_timer(globals);
            living.push((p, eval));
        }
        advance(&mut living, step, globals);

        for (index, outcome) in block.zip(outcomes) {
            let (p, dies) = (&mut particles[index], outcome == StepOutcome::Dies);
            if outcome == StepOutcome::Vanishes || p.has(flags::BURIED) {
                continue;
            }
            if outcome != StepOutcome::Lingers && !template.triggers.particle_tests.is_empty() {
                let marks = test_triggers::marks(p, step, globals);
                if marks != 0 {
                    let context = p.context(globals, step.frame.length);
                    let index = (!dies).then_some(kept.len());
                    marked.push(Marked { particle: *p, context, marks, index });
                }
            }
            // A particle that dies in the step of its birth has no trail to leave.
            if template.lingers && dies && (p.awaits_step == 0 || linger_seconds == 0.0) {
                p.start_lingering(globals, linger_seconds);
            }
            if !dies || p.lingering != 0 {
                if kept.is_empty() {
                    kept = index..index;
                } else if kept.end != index {
                    particles[kept.end] = particles[index];
                }
                kept.end += 1;
            }
        }
    }
    population.particles.keep(kept);
    marked
}

fn outcome_of(p: &mut Particle, step: Step, globals: &Globals) -> StepOutcome {
    let has_faded = p.timer < step.frame.length || step.template.config.linger_seconds == 0.0;
    if is_cleared(p, step) || (p.lingering != 0 && has_faded) {
        StepOutcome::Vanishes
    } else if p.lingering != 0 {
        p.timer -= step.frame.length;
        StepOutcome::Lingers
    } else if p.expires(globals) {
        reset_flags(p, true);
        StepOutcome::Dies
    } else {
        StepOutcome::Lives
    }
}

fn reset_flags(p: &mut Particle, dies: bool) {
    p.flags &= flags::FROZEN | flags::EXPIRING;
    p.flags |= u32::from(p.awaits_step != 0) * flags::BORN + u32::from(dies) * flags::DIED;
}

fn advance(living: &mut [(&mut Particle, EvalContext)], step: Step, globals: &Globals) {
    let (template, sweep) = (step.template, &step.template.ops.sweep);
    let history = step.history();
    let (mut starts, mut before_step) = ([Vec3::ZERO; BLOCK], Vec::new());
    for ((p, eval), start) in living.iter_mut().zip(&mut starts) {
        *start = p.position;
        p.remember(history);
        if !sweep.is_empty() {
            before_step.push(**p);
        }
        reset_flags(p, false);
        if !template.triggers.particle_tests.is_empty() {
            p.last_speed = magnitude(p.velocity);
        }
        p.drift = Vec3::ZERO;
        if !template.fields.is_empty() {
            apply_fields(p, &Context { eval: *eval, globals }, template);
        }
    }
    run_ops(&template.ops.step, living, globals);
    for (index, (p, eval)) in living.iter_mut().enumerate() {
        if p.has(flags::FROZEN) {
            p.position = starts[index];
        } else if !p.stays_put(template.order) {
            p.position += p.velocity * (eval.dt * globals.velocity_scale);
            if !sweep.is_empty() {
                sweep.sweep(p, &Context { eval: *eval, globals }, &before_step[index]);
            }
            if globals.stored.contains(DISTANCE) {
                p.distance += p.total_velocity(globals.velocity_scale).length()
                    * eval.dt
                    * globals.frame.inverse_effect_scale(globals.space);
            }
        }
    }
    run_ops(&template.ops.after_move, living, globals);
    let pose = globals.stored.contains(TRAVEL_DIRECTION).then(|| step.pose());
    for (p, _) in living {
        p.just_born = std::mem::take(&mut p.awaits_step);
        pose.iter().for_each(|pose| p.track_travel(globals, pose));
    }
}

fn apply_fields(p: &mut Particle, cx: &Context, template: &CompiledTemplate) {
    let Globals { frame, round, grids, .. } = *cx.globals;
    let mut sum = FieldSum::begin(p, cx, p.shake);
    let emitter = p.emitter;
    for (_, field) in template.fields.iter().filter(|(mask, _)| mask >> emitter & 1 != 0) {
        let state = field.state(p, cx, frame.seconds_after(round + 1));
        sum.add(cx, field, &state, grids);
    }
    (p.drift, p.shake) = sum.end(p, cx);
}
