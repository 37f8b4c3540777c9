//! Twin of `shaders/emit.wgsl`.

use std::collections::HashMap;

use glam::{Quat, Vec3};

use super::bequest::{as_received, bequeath, takes};
use super::plan::carriers;
use super::schedule::Spawner;
use super::value::Moment;
use super::{Population, Scene, Step, stages};
use crate::abi::{EmitterOverrides, GpuAction, InstanceFrame, NONE, Particle, ParticleEvent};
use crate::effect::{Inherited, Space, StepOrder};
use crate::math::{arc, child_key, ratio, rotate, steady, unit};

/// What a birth comes from, beside its emitter.
#[derive(Clone, Copy)]
enum Parent<'a> {
    None,
    Carrier(&'a Particle),
    ParticleEvent(&'a ParticleEvent),
}

pub(super) fn emit(population: &mut Population, step: Step, scene: &Scene) {
    let carriers = carriers(population, step.template).map(|p| (p.identity(), *p));
    let (carriers, seed): (HashMap<_, _>, _) = (carriers.collect(), population.seed(step.template));
    let (emitters, copies) = population.sources.split_at(step.template.emitter_descs.len());
    let [emitters, copies] =
        [emitters, copies].map(|sources| sources.iter().map(|source| (source, &[][..])));
    let event_spawners =
        population.event_spawners.iter().map(|(inlet, events)| (inlet, &events[..]));
    for (source, events) in emitters.chain(event_spawners).chain(copies) {
        let carrier = source.carrier.and_then(|identity| carriers.get(&identity));
        let parent = |nth: u32| match nth.checked_div(source.per_event) {
            Some(event) => Parent::ParticleEvent(&events[event as usize]),
            None => carrier.map_or(Parent::None, Parent::Carrier),
        };
        population.particles.extend(
            (0..source.births).map(|nth| birth(seed, source, nth, parent(nth), step, scene)),
        );
    }
}

/// Seconds into the step at which a source's `nth` birth falls.
fn birth_moment(source: &Spawner, nth: u32) -> f32 {
    let due = ((nth + 1) as f32 - source.owed).clamp(0.0, source.accrued);
    ratio(due, source.accrued) * source.span + source.opens
}

/// The transform that a birth takes.
fn birth_frame(Step { template, frame, round, .. }: Step, moment: f32) -> InstanceFrame {
    let timed = template.order == StepOrder::Timed;
    let pose = if timed { frame.pose_within(round, moment) } else { *frame };
    let unscaled = InstanceFrame { scale: Vec3::ONE, ..pose };
    match template.space {
        Space::World => pose,
        Space::WorldUnscaled => unscaled,
        Space::Local => {
            InstanceFrame { rotation: Quat::IDENTITY, translation: Vec3::ZERO, ..unscaled }
        }
    }
}

fn tune(p: &mut Particle, overrides: &EmitterOverrides) {
    [p.position, p.base] =
        [p.position, p.base].map(|point| overrides.offset + rotate(overrides.rotation, point));
    p.heading = rotate(overrides.rotation, p.heading);
    p.velocity = rotate(overrides.rotation, p.velocity) * overrides.speed;
    p.lifetime *= overrides.life;
}

fn birth(
    seed: u32,
    source: &Spawner,
    nth: u32,
    parent: Parent,
    step: Step,
    scene: &Scene,
) -> Particle {
    let Step { template, frame: instance, round, .. } = step;
    let (timed, local) = (template.order == StepOrder::Timed, template.space == Space::Local);
    let moment = if timed { birth_moment(source, nth) } else { instance.length };
    let age = (instance.length - moment).max(0.0);
    let mut frame = birth_frame(step, moment);

    let number = source.first_number.wrapping_add(nth);
    let key = child_key(child_key(seed, source.emitter), number);
    let mut p = Particle {
        emitter: source.emitter,
        number,
        key,
        fresh: (template.order != StepOrder::EmitLast || step.inputs.bursting).into(),
        unmoved: 1,
        size_factor: Vec3::ONE,
        serial: source.first_serial.wrapping_add(nth),
        run: source.run,
        ..Particle::default()
    };
    // With this, the emitter stands at `p.anchor`.
    let (mut anchor_velocity, mut bequest) = (None, None);
    let (overrides, mut handed) = (step.overrides(source.emitter), scene.state.spawn_tint);
    match parent {
        Parent::None => {}
        Parent::Carrier(carrier) => {
            let travel = *anchor_velocity
                .insert(Particle { world_drift: Vec3::ZERO, ..*carrier }.travel(template));
            p.anchor = carrier.position + travel * if timed { moment } else { 0.0 };
            (p.parent_population, p.parent_key) = (scene.unit as u32 + 1, carrier.key);
            handed = carrier.spawn_tint;
        }
        Parent::ParticleEvent(event) => {
            let event = as_received(*event, step);
            anchor_velocity =
                (source.inherits >> GpuAction::AT_EVENT != 0).then_some(event.velocity);
            bequest = (event.emitter != NONE).then_some(event);
            (p.anchor, handed) = (event.position, handed.blend(event.spawn_tint));
            (p.parent_population, p.parent_key) =
                (bequest.map_or(0, |_| source.sender + 1), event.key);
            if takes(source.inherits, Inherited::Normal) && event.normal != Vec3::ZERO {
                frame.rotation = arc(Vec3::Y, event.normal, Vec3::X);
            }
        }
    }
    p.spawn_tint = overrides.spawn_tint.blend(handed);
    let anchor = anchor_velocity.map_or(frame.translation, |_| p.anchor);
    p.heading = anchor_velocity.map_or(Vec3::ZERO, |_| frame.point_to_local(anchor));
    let m = Moment { time: frame.time_after(round + 1) - age, key, own: key, ..Moment::default() };
    stages::run(&template.emitters[source.emitter as usize], step, scene, &mut p, &m);
    stages::run(&template.birth, step, scene, &mut p, &m);

    if !step.inputs.overrides.is_empty() {
        tune(&mut p, &overrides);
    }
    let speed = p.velocity.dot(p.heading);
    p.heading = rotate(frame.rotation, p.heading);
    p.velocity = rotate(frame.rotation, p.velocity);
    if p.inherits != 0.0 {
        let own = if local { Vec3::ZERO } else { frame.velocity_of(p.position) };
        p.velocity += anchor_velocity.unwrap_or(own) * p.inherits;
    }
    [p.position, p.base] = [p.position, p.base].map(|point| anchor + frame.vector_to_world(point));
    p.timer = if timed { age } else { p.lifetime };
    if let Some(event) = &bequest {
        bequeath(&mut p, template.order, event, source.inherits, frame.rotation, speed);
    }
    if !timed {
        let batch = if source.per_event != 0 { source.per_event } else { source.intended };
        p.position += p.velocity
            * (template.velocity_scale() * frame.length * (nth % batch) as f32 / batch as f32);
    }
    if template.layout.keeps_course() {
        let heading = if local { instance.vector_to_world(p.heading) } else { p.heading };
        p.course = steady(unit(heading), Vec3::Y);
        p.follow_course(template, instance);
    }
    p
}
