//! Twin of `shaders/update.wgsl`.

use glam::Vec3;

use super::act::Marked;
use super::fields::Body;
use super::stages::Subject;
use super::value::Moment;
use super::{Population, Scene, Step, colliders, stages, watch};
use crate::abi::{FieldState, InstanceFrame, Particle, PopulationState, flags};
use crate::effect::StepOrder;
use crate::math::magnitude;

/// Whether it vanishes in this step, with no trail left and no trigger told.
fn is_cleared(p: &Particle, Step { template, frame, round, .. }: Step) -> bool {
    let newborn = p.fresh != 0 || (p.unmoved != 0 && template.order == StepOrder::EmitLast);
    let ended =
        frame.length * InstanceFrame::SLACK + frame.seconds_after(round + 1) >= frame.period;
    (template.clears && ended)
        || frame.cleared
            >= if newborn { PopulationState::CLEARS_ALL } else { PopulationState::CLEARS_ELDERS }
}

/// Particles that are stepped together: few enough to stay in the nearest cache.
const BLOCK: usize = 32;

/// What a step does to a particle, as far as is known before it.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Lives,
    Dies,
    /// It is a remnant, and its trail has time left.
    Lingers,
    Vanishes,
}

/// Returns the particles that triggers' conditions hold for.
pub(super) fn update(population: &mut Population, step: Step, scene: &Scene) -> Vec<Marked> {
    let Step { template, .. } = step;
    let linger = template.trail().filter(|strip| strip.lingers);
    // The survivors so far are gathered in `kept`, which starts at the oldest of them.
    let (particles, mut marked, mut kept) = (&mut *population.particles, Vec::new(), 0..0);
    for first in (0..particles.len()).step_by(BLOCK) {
        let block = first..particles.len().min(first + BLOCK);
        let mut fates = [Fate::Vanishes; BLOCK];
        for ((p, fate), rank) in particles[block.clone()].iter_mut().zip(&mut fates).zip(first..) {
            (p.rank, *fate) = (rank as u32, meet_fate(p, step));
        }
        // In a loop of its own, so that the one above waits for many particles' memory at once.
        let mut living = Vec::with_capacity(BLOCK);
        for (p, _) in
            particles[block.clone()].iter_mut().zip(fates).filter(|(_, fate)| *fate == Fate::Lives)
        {
            let m = p.coming_moment(step);
            living.push((p, m));
        }
        advance(&mut living, step, scene);

        for (index, fate) in block.zip(fates) {
            let (p, dies) = (&mut particles[index], fate == Fate::Dies);
            if fate == Fate::Vanishes || p.has(flags::BURIED) {
                continue;
            }
            if fate != Fate::Lingers && !template.triggers.watches.is_empty() {
                let (marks, place) =
                    (watch::marks(p, step, &scene.state), (!dies).then_some(kept.len()));
                if marks != 0 {
                    marked.push(Marked { particle: *p, moment: p.moment(step), marks, place });
                }
            }
            if let Some(strip) = linger.filter(|_| dies && p.fresh == 0) {
                (p.timer, p.unmoved, p.lingering) = (template.constants[strip.at as usize].y, 0, 1);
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

fn meet_fate(p: &mut Particle, step: Step) -> Fate {
    if is_cleared(p, step) || (p.lingering != 0 && p.timer < step.frame.length) {
        Fate::Vanishes
    } else if p.lingering != 0 {
        p.timer -= step.frame.length;
        Fate::Lingers
    } else if p.expires(step) {
        reflag(p, true);
        Fate::Dies
    } else {
        Fate::Lives
    }
}

fn reflag(p: &mut Particle, dies: bool) {
    p.flags &= flags::FROZEN | flags::DOOMED;
    p.flags |= u32::from(p.fresh != 0) * flags::BORN + u32::from(dies) * flags::DIED;
}

fn advance(living: &mut [Subject], step: Step, scene: &Scene) {
    let template = step.template;
    let (watched, scale) = (!template.triggers.watches.is_empty(), template.velocity_scale());
    let (mut starts, mut befores) = ([Vec3::ZERO; BLOCK], Vec::new());
    for ((p, m), start) in living.iter_mut().zip(&mut starts) {
        (p.timer, *start) = (p.coming_timer(step), p.position);
        if template.sweeps() {
            befores.push(**p);
        }
        reflag(p, false);
        if watched {
            p.last_speed = magnitude(p.velocity);
        }
        p.drift = Vec3::ZERO;
        if !template.fields.is_empty() {
            own_fields(p, m, step);
        }
    }
    stages::run_all(&template.step, step, scene, living);

    for (index, (p, m)) in living.iter_mut().enumerate() {
        if p.has(flags::FROZEN) {
            p.position = starts[index];
        } else if !p.stays_put(template.order) {
            p.position += p.velocity * (m.dt * scale);
            if template.sweeps() {
                colliders::sweep(p, m, step, scene, &befores[index]);
            }
        }
    }
    stages::run_all(&template.late, step, scene, living);

    let pose = template.layout.keeps_course().then(|| step.pose());
    for (p, _) in living {
        p.unmoved = std::mem::take(&mut p.fresh);
        pose.iter().for_each(|pose| p.follow_course(template, pose));
    }
}

/// What `src/sim/calls.rs` writes.
fn own_fields(p: &mut Particle, m: &Moment, step: Step) {
    let Step { template, frame, round, .. } = step;
    let pose = frame.pose_within(round, frame.length - m.dt);
    let mut body = Body::of(p, p.shake, template.space, &pose);
    for (_, felt) in template.fields.iter().filter(|(mask, _)| mask >> p.emitter & 1 != 0) {
        let field = FieldState::read(felt, step.constants(), m, frame.seconds_after(round + 1));
        body.feel(m, &pose, &field, &template.grids);
    }
    (p.drift, p.shake) = body.settle(p, p.shake, template, m, &pose);
}
