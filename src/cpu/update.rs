//! Twin of `shaders/update.wgsl`.

use super::fields::{Body, Field};
use super::value::{Constants, Moment};
use super::{Owner, Particle, Step, stages};

pub(super) fn update(owner: &mut Owner, step: Step) {
    let Step { program, frame, .. } = step;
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
    let Step { program, frame, round } = step;
    let m = p.coming_moment(step);
    p.timer = p.coming_timer(step);
    if !program.fields.is_empty() {
        own_fields(p, &m, step);
    }
    stages::run(&program.step, program, p, &m);

    if !p.stays_put(program.order) {
        p.position += p.velocity * m.dt;
    }
    p.unmoved = p.fresh;
    p.fresh = 0;
    if program.layout.keeps_course() {
        p.follow_course(program.space, &frame.pose_within(round, frame.length));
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
