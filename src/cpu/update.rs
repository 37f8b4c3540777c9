//! Twin of `shaders/update.wgsl`.

use glam::Vec3;

use super::fields::{Body, Field};
use super::value::{Constants, Moment};
use super::{Owner, Particle, Step, colliders, stages};
use crate::host::Frame;

pub(super) fn update(owner: &mut Owner, step: Step) {
    let Step { program, frame, round } = step;
    if program.clears
        && frame.length * Frame::SLACK + frame.seconds_after(round + 1) >= frame.period
    {
        owner.particles.clear();
    }
    let linger = program.trail().filter(|strip| strip.lingers);
    owner.particles.retain_mut(|p| {
        let expires = if p.remnant != 0 { p.timer < frame.length } else { p.expires(step) };
        match linger {
            _ if p.remnant != 0 => p.timer -= frame.length,
            Some(strip) if expires && p.fresh == 0 => {
                (p.timer, p.unmoved, p.remnant) = (program.constants[strip.at as usize].y, 0, 1);
                return true;
            }
            _ if expires => {}
            _ => advance(p, step),
        }
        !expires
    });
}

fn advance(p: &mut Particle, step: Step) {
    let program = step.program;
    let m = p.coming_moment(step);
    p.timer = p.coming_timer(step);
    let before = (program.colliders.1 > 0).then_some(*p);
    p.drift = Vec3::ZERO;
    if !program.fields.is_empty() {
        own_fields(p, &m, step);
    }
    stages::run(&program.step, step, p, &m);

    if !p.stays_put(program.order) {
        p.position += p.velocity * (m.dt * program.velocity_scale());
        if let Some(before) = &before {
            colliders::sweep(p, &m, step, before);
        }
    }
    p.unmoved = p.fresh;
    p.fresh = 0;
    if program.layout.keeps_course() {
        p.follow_course(program, &step.pose());
    }
}

/// What `src/gpu/calls.rs` writes.
fn own_fields(p: &mut Particle, m: &Moment, Step { program, frame, round }: Step) {
    let pose = frame.pose_within(round, frame.length - m.dt);
    let mut body = Body::of(p, p.shake, program.space, &pose);
    for (_, felt) in program.fields.iter().filter(|(mask, _)| mask >> p.emitter & 1 != 0) {
        let field =
            Field::read(felt, Constants(&program.constants), m, frame.seconds_after(round + 1));
        body.feel(m, &pose, &field, &program.grids);
    }
    (p.drift, p.shake) = body.settle(p, p.shake, program, m, &pose);
}
