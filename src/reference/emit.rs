//! Makes the particles that `count_spawns` granted. Twin: `shaders/sim/emit.wgsl`.

use std::collections::HashMap;

use glam::{Quat, Vec3};

use super::count_spawns::carriers;
use super::inherit::{event_in_template_space, inherit, takes};
use super::spawner::Spawner;
use super::{Population, Step};
use crate::abi::attribute::TRAVEL_DIRECTION;
use crate::abi::{EmitterOverrides, GpuAction, InstanceFrame, NONE, Particle, ParticleEvent};
use crate::effect::{Inherited, Space};
use crate::math::{child_key, normalise, normalise_or, ratio, rotate, rotation_arc};
use crate::ops::birth::spread_batch;
use crate::ops::{EvalContext, Globals, run_ops_on};

/// The carrier or the event that a birth comes from, if there is one.
#[derive(Clone, Copy)]
enum Parent<'a> {
    None,
    Carrier(&'a Particle),
    ParticleEvent(&'a ParticleEvent),
}

pub(super) fn emit(population: &mut Population, step: Step, globals: &Globals) {
    let carriers = carriers(population, step.template).map(|p| (p.identity(), *p));
    let (carriers, seed): (HashMap<_, _>, _) = (carriers.collect(), population.seed(step.template));
    let (emitters, copies) = population.spawners.split_at(step.template.emitter_descs.len());
    let [emitters, copies] =
        [emitters, copies].map(|spawners| spawners.iter().map(|spawner| (spawner, &[][..])));
    let event_spawners =
        population.event_spawners.iter().map(|(spawner, events)| (spawner, &events[..]));
    for (spawner, events) in emitters.chain(event_spawners).chain(copies) {
        let carrier = spawner.carrier.and_then(|identity| carriers.get(&identity));
        let parent = |nth: u32| match nth.checked_div(spawner.per_event) {
            Some(event) => Parent::ParticleEvent(&events[event as usize]),
            None => carrier.map_or(Parent::None, Parent::Carrier),
        };
        population.particles.extend(
            (0..spawner.births).map(|nth| birth(seed, spawner, nth, parent(nth), step, globals)),
        );
    }
}

/// Seconds into the step at which a spawner's `nth` birth falls.
fn birth_moment(spawner: &Spawner, nth: u32) -> f32 {
    let due = ((nth + 1) as f32 - spawner.owed).clamp(0.0, spawner.accrued);
    ratio(due, spawner.accrued) * spawner.span + spawner.span_start
}

/// The transform for a birth `moment` seconds into the step.
fn birth_pose(Step { template, frame, round, .. }: Step, moment: f32) -> InstanceFrame {
    let timed = template.order.is_timed();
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

fn apply_overrides(p: &mut Particle, overrides: &EmitterOverrides) {
    [p.position, p.birth_position] = [p.position, p.birth_position]
        .map(|point| overrides.offset + rotate(overrides.rotation, point));
    p.heading = rotate(overrides.rotation, p.heading);
    p.velocity = rotate(overrides.rotation, p.velocity) * overrides.speed;
    p.lifetime *= overrides.life;
}

fn birth(
    seed: u32,
    spawner: &Spawner,
    nth: u32,
    parent: Parent,
    step: Step,
    globals: &Globals,
) -> Particle {
    let Step { template, frame: instance, round, .. } = step;
    let (timed, local) = (template.order.is_timed(), template.space == Space::Local);
    let moment = if timed { birth_moment(spawner, nth) } else { instance.length };
    let age = (instance.length - moment).max(0.0);
    let mut pose = birth_pose(step, moment);

    let number = spawner.first_number.wrapping_add(nth);
    let key = child_key(child_key(seed, spawner.emitter), number);
    let mut p = Particle {
        emitter: spawner.emitter,
        number,
        key,
        awaits_step: (template.order.updates_newborns() || step.inputs.bursting).into(),
        just_born: 1,
        size_factor: Vec3::ONE,
        serial: spawner.first_serial.wrapping_add(nth),
        walk_key: spawner.run,
        ..Particle::default()
    };
    // If `anchor_velocity` is set, the emitter is placed at `p.parent_position`.
    let (mut anchor_velocity, mut inherited) = (None, None);
    let (overrides, mut parent_tint) = (step.overrides(spawner.emitter), globals.state.spawn_tint);
    match parent {
        Parent::None => {}
        Parent::Carrier(carrier) => {
            let carrier = Particle { world_drift: Vec3::ZERO, ..*carrier };
            let velocity = carrier.total_velocity(template.config.velocity_scale);
            anchor_velocity = Some(velocity);
            p.parent_position = carrier.position + velocity * if timed { moment } else { 0.0 };
            (p.parent_population, p.parent_key) = (globals.population as u32 + 1, carrier.key);
            parent_tint = carrier.spawn_tint;
        }
        Parent::ParticleEvent(event) => {
            let event = event_in_template_space(*event, step);
            anchor_velocity =
                (spawner.inherits >> GpuAction::AT_EVENT != 0).then_some(event.velocity);
            inherited = (event.emitter != NONE).then_some(event);
            (p.parent_position, parent_tint) =
                (event.position, parent_tint.blend(event.spawn_tint));
            (p.parent_population, p.parent_key) =
                (inherited.map_or(0, |_| spawner.sender + 1), event.key);
            if takes(spawner.inherits, Inherited::Normal) && event.normal != Vec3::ZERO {
                pose.rotation = rotation_arc(Vec3::Y, event.normal, Vec3::X);
            }
        }
    }
    p.spawn_tint = overrides.spawn_tint.blend(parent_tint);
    let anchor = anchor_velocity.map_or(pose.translation, |_| p.parent_position);
    p.heading = anchor_velocity.map_or(Vec3::ZERO, |_| pose.point_to_local(anchor));
    let cx = EvalContext::at(pose.time_after(round + 1) - age, key, key);
    run_ops_on(&template.emitters[spawner.emitter as usize], &mut p, cx, globals);
    run_ops_on(&template.ops.birth, &mut p, cx, globals);

    if !step.inputs.overrides.is_empty() {
        apply_overrides(&mut p, &overrides);
    }
    let speed = p.velocity.dot(p.heading);
    p.heading = rotate(pose.rotation, p.heading);
    p.velocity = rotate(pose.rotation, p.velocity);
    if p.inherited_share != 0.0 {
        let instance_velocity = if local { Vec3::ZERO } else { pose.velocity_of(p.position) };
        p.velocity += anchor_velocity.unwrap_or(instance_velocity) * p.inherited_share;
    }
    [p.position, p.birth_position] =
        [p.position, p.birth_position].map(|point| anchor + pose.vector_to_world(point));
    p.start_timer(template.order, age);
    if let Some(event) = &inherited {
        inherit(&mut p, template.order, event, spawner.inherits, pose.rotation, speed);
    }
    if !timed {
        let batch = if spawner.per_event != 0 { spawner.per_event } else { spawner.intended };
        spread_batch(&mut p, globals, nth, batch);
    }
    if globals.stored.contains(TRAVEL_DIRECTION) {
        let heading = if local { instance.vector_to_world(p.heading) } else { p.heading };
        p.travel_direction = normalise_or(normalise(heading), Vec3::Y);
        p.track_travel(globals, instance);
    }
    p
}
