//! Twin of `shaders/update.wgsl`.

use glam::Vec3;

use super::fields::{Body, Field};
use super::value::Moment;
use super::{
    Owner, Particle, Scene, State, Step, act::Marked, colliders, exact::magnitude, flags, stages,
    watch,
};
use crate::{effect::StepOrder, host::Frame};

/// Whether it vanishes in this step, with no trail left and no trigger told.
fn is_cleared(p: &Particle, Step { program, frame, round, .. }: Step) -> bool {
    let newborn = p.fresh != 0 || (p.unmoved != 0 && program.order == StepOrder::EmitLast);
    let ended = frame.length * Frame::SLACK + frame.seconds_after(round + 1) >= frame.period;
    (program.clears && ended)
        || frame.cleared >= if newborn { State::CLEARS_ALL } else { State::CLEARS_ELDERS }
}

/// Returns the particles that triggers' conditions hold for.
pub(super) fn update(owner: &mut Owner, step: Step, scene: &Scene) -> Vec<Marked> {
    let Step { program, frame, .. } = step;
    let linger = program.trail().filter(|strip| strip.lingers);
    let (mut marked, mut ranks, mut kept) = (Vec::new(), 0.., 0);
    let mut survives = |p: &mut Particle, place: usize| {
        p.rank = ranks.next().unwrap_or_default();
        if is_cleared(p, step) {
            return false;
        } else if p.remnant != 0 {
            let dies = p.timer < frame.length;
            p.timer -= frame.length;
            return !dies;
        }
        let dies = p.expires(step);
        if dies {
            reflag(p, true)
        } else {
            advance(p, step, scene)
        }
        if p.has(flags::BURIED) {
            return false;
        }
        let marks = if program.triggers.watches.is_empty() {
            0
        } else {
            watch::marks(p, step, &scene.state)
        };
        if marks != 0 {
            marked.push(Marked {
                particle: *p,
                moment: p.moment(step),
                marks,
                place: (!dies).then_some(place),
            });
        }
        if let Some(strip) = linger.filter(|_| dies && p.fresh == 0) {
            (p.timer, p.unmoved, p.remnant) = (program.constants[strip.at as usize].y, 0, 1);
        }
        !dies || p.remnant != 0
    };
    owner.particles.retain_mut(|p| {
        let survives = survives(p, kept);
        kept += usize::from(survives);
        survives
    });
    marked
}

fn reflag(p: &mut Particle, dies: bool) {
    p.flags &= flags::FROZEN | flags::DOOMED;
    p.flags |= u32::from(p.fresh != 0) * flags::BORN + u32::from(dies) * flags::DIED;
}

#[inline(always)]
fn advance(p: &mut Particle, step: Step, scene: &Scene) {
    let program = step.program;
    let m = p.coming_moment(step);
    p.timer = p.coming_timer(step);
    let (start, before) = (p.position, if program.sweeps() { Some(*p) } else { None });
    reflag(p, false);
    if !program.triggers.watches.is_empty() {
        p.last_speed = magnitude(p.velocity);
    }
    p.drift = Vec3::ZERO;
    if !program.fields.is_empty() {
        own_fields(p, &m, step);
    }
    stages::run(&program.step, step, scene, p, &m);

    if p.has(flags::FROZEN) {
        p.position = start;
    } else if !p.stays_put(program.order) {
        p.position += p.velocity * (m.dt * program.velocity_scale());
        if let Some(before) = &before {
            colliders::sweep(p, &m, step, scene, before);
        }
    }
    if !program.late.is_empty() {
        stages::run(&program.late, step, scene, p, &m);
    }
    p.unmoved = p.fresh;
    p.fresh = 0;
    if program.layout.keeps_course() {
        p.follow_course(program, &step.pose());
    }
}

/// What `src/gpu/calls.rs` writes.
fn own_fields(p: &mut Particle, m: &Moment, step: Step) {
    let Step { program, frame, round, .. } = step;
    let pose = frame.pose_within(round, frame.length - m.dt);
    let mut body = Body::of(p, p.shake, program.space, &pose);
    for (_, felt) in program.fields.iter().filter(|(mask, _)| mask >> p.emitter & 1 != 0) {
        let field = Field::read(felt, step.constants(), m, frame.seconds_after(round + 1));
        body.feel(m, &pose, &field, &program.grids);
    }
    (p.drift, p.shake) = body.settle(p, p.shake, program, m, &pose);
}
