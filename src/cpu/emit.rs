//! Twin of `shaders/emit.wgsl`.

use std::collections::HashMap;

use glam::{Quat, Vec2, Vec3};

use super::vector::{rotate, steady, unit};
use super::{Owner, Particle, Step, child_key, exact::ratio, plan::carriers, stages};
use super::{schedule::Source, value::Moment};
use crate::effect::{Space, StepOrder};
use crate::host::Frame;

pub(super) fn emit(owner: &mut Owner, step: Step) {
    let carriers = carriers(owner, step.program).map(|p| (p.identity(), *p));
    let carriers: HashMap<_, _> = carriers.collect();
    for source in &owner.sources {
        let carrier = source.carrier.and_then(|identity| carriers.get(&identity));
        let births = (0..source.births).map(|nth| birth(owner.seed, source, nth, carrier, step));
        owner.particles.extend(births);
    }
}

/// Seconds into the step at which a source's `nth` birth falls.
fn birth_moment(source: &Source, nth: u32) -> f32 {
    let due = ((nth + 1) as f32 - source.owed).clamp(0.0, source.accrued);
    ratio(due, source.accrued) * source.span + source.opens
}

/// The transform that a birth takes.
fn birth_frame(Step { program, frame, round }: Step, moment: f32) -> Frame {
    let timed = program.order == StepOrder::Timed;
    let pose = if timed { frame.pose_within(round, moment) } else { *frame };
    let unscaled = Frame { scale: Vec3::ONE, ..pose };
    match program.space {
        Space::World => pose,
        Space::WorldUnscaled => unscaled,
        Space::Local => Frame { rotation: Quat::IDENTITY, translation: Vec3::ZERO, ..unscaled },
    }
}

fn birth(seed: u32, source: &Source, nth: u32, carrier: Option<&Particle>, step: Step) -> Particle {
    let Step { program, frame: instance, round } = step;
    let (timed, local) = (program.order == StepOrder::Timed, program.space == Space::Local);
    let moment = if timed { birth_moment(source, nth) } else { instance.length };
    let age = (instance.length - moment).max(0.0);
    let frame = birth_frame(step, moment);

    let number = source.first_number.wrapping_add(nth);
    let key = child_key(child_key(seed, source.emitter), number);
    let mut p = Particle {
        emitter: source.emitter,
        number,
        key,
        fresh: (program.order != StepOrder::EmitLast).into(),
        unmoved: 1,
        size_factor: Vec2::ONE,
        serial: source.made.wrapping_sub(source.births).wrapping_add(nth),
        ..Particle::default()
    };
    let (mut anchor, mut anchor_velocity) = (frame.translation, Vec3::ZERO);
    if let Some(carrier) = carrier {
        anchor_velocity = carrier.velocity * program.velocity_scale() + carrier.drift;
        anchor = carrier.position + anchor_velocity * if timed { moment } else { 0.0 };
        p.heading = frame.point_to_local(anchor);
    }
    let m = Moment { time: frame.time_after(round + 1) - age, key, own: key, ..Moment::default() };
    stages::run(&program.emitters[source.emitter as usize], step, &mut p, &m);
    stages::run(&program.birth, step, &mut p, &m);

    p.heading = rotate(frame.rotation, p.heading);
    p.velocity = rotate(frame.rotation, p.velocity);
    if p.inherits != 0.0 {
        if carrier.is_none() && !local {
            anchor_velocity = frame.velocity_of(p.position);
        }
        p.velocity += anchor_velocity * p.inherits;
    }
    p.position = anchor + frame.vector_to_world(p.position);
    p.timer = if timed { age } else { p.lifetime };
    if !timed {
        p.position += p.velocity
            * (program.velocity_scale() * frame.length * nth as f32 / source.intended as f32);
    }
    if program.layout.keeps_course() {
        let heading = if local { instance.vector_to_world(p.heading) } else { p.heading };
        p.course = steady(unit(heading), Vec3::Y);
        p.follow_course(program, instance);
    }
    p
}
