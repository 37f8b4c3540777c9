//! Makes the particles that `count_spawns` granted. Twin: `shaders/sim/emit.wgsl`.

use std::collections::HashMap;

use glam::{Quat, Vec3, Vec4};

use super::count_spawns::carriers;
use super::inherit::{event_in_template_space, inherit, takes};
use super::spawner::Spawner;
use super::{Population, Step};
use crate::abi::attribute::{BIRTH_NORMAL, TRAVEL_DIRECTION};
use crate::abi::{
    EmitterOverrides, FollowKind, GpuAction, InstanceFrame, NONE, Particle, ParticleEvent, Pose,
};
use crate::compile::CompiledTemplate;
use crate::effect::{Inherited, Space};
use crate::math::{child_key, normalise, normalise_or, ratio, rotate, rotation_arc};
use crate::ops::birth::spread_batch;
use crate::ops::{Birth, EvalContext, Globals, run_ops_on};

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
        population.particles.extend((0..spawner.births).map(|nth| {
            birth(seed, spawner, nth, parent(nth), &population.from_carrier, step, globals)
        }));
    }
}

/// Seconds into the step at which a spawner's `nth` birth falls.
fn birth_moment(spawner: &Spawner, nth: u32) -> f32 {
    let due = ((nth + 1) as f32 - spawner.owed).clamp(0.0, spawner.accrued);
    ratio(due, spawner.accrued) * spawner.span + spawner.span_start
}

/// The instance's pose at a spawner's birth `moment`, and the particle's age at the end of its first step.
fn pose_and_age(
    Step { template, frame, round, inputs }: Step,
    spawner: &Spawner,
    moment: f32,
) -> (InstanceFrame, f32) {
    let age = (frame.length - moment).max(0.0);
    if !template.order.is_timed() || (inputs.stepless && spawner.per_event != 0) {
        (*frame, age)
    } else if inputs.stepless {
        // Here `moment` is a share of the travelled stretch. The particle's first step includes its age so far.
        let correction = &inputs.instance_data.correction;
        let seconds = moment * correction.departure_age.min(correction.duration);
        let Pose { translation, rotation, .. } =
            correction.pose_at(frame, seconds / correction.duration);
        (
            InstanceFrame { translation, rotation, ..*frame },
            correction.departure_age - seconds + frame.length,
        )
    } else if template.emitter_descs[spawner.emitter as usize].follows != FollowKind::Nothing {
        (frame.followed_pose(round, moment), age)
    } else {
        (frame.pose_within(round, moment), age)
    }
}

/// Converts a launch velocity from the instance's space to the template's. The scripts' engines only turn it.
fn launched(template: &CompiledTemplate, pose: &InstanceFrame, velocity: Vec3) -> Vec3 {
    match template.space {
        Space::World => pose.vector_to_world(velocity),
        Space::WorldAxes if template.order.is_timed() => {
            rotate(pose.rotation, velocity * pose.mirror())
        }
        _ => rotate(pose.rotation, velocity),
    }
}

/// The part of an instance's pose that births take.
fn in_birth_space(pose: InstanceFrame, space: Space) -> InstanceFrame {
    let unscaled = InstanceFrame { scale: Vec3::ONE, ..pose };
    match space {
        Space::World | Space::WorldAxes => pose,
        Space::WorldUnscaled => unscaled,
        Space::Local => {
            InstanceFrame { rotation: Quat::IDENTITY, translation: Vec3::ZERO, ..unscaled }
        }
    }
}

fn apply_overrides(p: &mut Particle, overrides: &EmitterOverrides) {
    [p.position, p.rest_position] = [p.position, p.rest_position]
        .map(|point| overrides.offset + rotate(overrides.rotation, point));
    p.heading = rotate(overrides.rotation, p.heading);
    p.birth_normal = rotate(overrides.rotation, p.birth_normal);
    p.velocity = rotate(overrides.rotation, p.velocity) * overrides.speed;
    p.lifetime *= overrides.life;
}

fn birth(
    seed: u32,
    spawner: &Spawner,
    nth: u32,
    parent: Parent,
    from_carrier: &ParticleEvent,
    step: Step,
    globals: &Globals,
) -> Particle {
    let Step { template, frame: instance, round, .. } = step;
    let (timed, local) = (template.order.is_timed(), template.space == Space::Local);
    let moment = if timed { birth_moment(spawner, nth) } else { instance.length };
    let (pose, age) = pose_and_age(step, spawner, moment);
    let instance_pose = in_birth_space(pose, template.space);
    let mut pose = instance_pose;

    let number = spawner.first_number.wrapping_add(nth);
    let key = child_key(child_key(seed, spawner.emitter), number);
    let mut p = Particle {
        emitter: spawner.emitter,
        number,
        key,
        awaits_step: (template.order.updates_newborns() || step.inputs.stepless).into(),
        just_born: 1,
        born_on_path: (timed && !step.inputs.stepless && matches!(parent, Parent::None)).into(),
        size_factor: Vec3::ONE,
        surface_colour: Vec4::ONE,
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
            (p.parent_population, p.parent_key) = (Particle::OWN_POPULATION, carrier.key);
            parent_tint = carrier.spawn_tint;
        }
        Parent::ParticleEvent(event) => {
            let event = event_in_template_space(*event, step);
            anchor_velocity =
                (spawner.inherits >> GpuAction::AT_EVENT != 0).then_some(event.velocity);
            inherited = (event.emitter != NONE).then_some(event);
            (p.parent_position, parent_tint) =
                (event.position, parent_tint.blend(event.spawn_tint));
            (p.parent_population, p.parent_key) = (
                inherited.map_or(0, |_| spawner.sender.wrapping_add(Particle::OWN_POPULATION)),
                event.key,
            );
            if takes(spawner.inherits, Inherited::Normal) && event.normal != Vec3::ZERO {
                pose.rotation = rotation_arc(Vec3::Y, event.normal, Vec3::X);
            }
        }
    }
    p.spawn_tint = overrides.spawn_tint.blend(parent_tint);
    let anchor = anchor_velocity.map_or(pose.translation, |_| p.parent_position);
    p.heading = anchor_velocity.map_or(Vec3::ZERO, |_| pose.point_to_local(anchor));
    let cx = EvalContext::at(pose.time_after(round + 1) - age, key, key);
    let mut run = |globals: &Globals| {
        run_ops_on(&template.emitters[spawner.emitter as usize], &mut p, cx, globals);
        run_ops_on(&template.ops.birth, &mut p, cx, globals);
    };
    if template.needs_birth_context() {
        let mut birth = Birth {
            pose: InstanceFrame { translation: anchor, ..pose },
            parent: match parent {
                Parent::ParticleEvent(_) => inherited.unwrap_or_default(),
                _ => *from_carrier,
            },
        };
        if let Parent::Carrier(carrier) = parent {
            template.attributes.pass_on(carrier, &mut birth.parent);
        }
        run(&Globals { birth: Some(&birth), ..*globals });
    } else {
        run(globals);
    }

    if !step.inputs.overrides.is_empty() {
        apply_overrides(&mut p, &overrides);
    }
    let speed = p.velocity.dot(p.heading);
    p.heading = launched(template, &pose, p.heading) * pose.inverse_effect_scale(template.space);
    p.velocity = launched(template, &pose, p.velocity);
    if globals.stored.contains(BIRTH_NORMAL) {
        p.birth_normal = launched(template, &pose, p.birth_normal);
    }
    if template.turns_newborns {
        p.orientation = pose.orientation_to_world(p.orientation);
        p.tumble =
            rotate(pose.rotation, pose.mirrored_axis(p.tumble.truncate())).extend(p.tumble.w);
    }
    if p.inherited_share != 0.0 {
        let instance_velocity = if local { Vec3::ZERO } else { pose.velocity_of(p.position) };
        p.velocity += anchor_velocity.unwrap_or(instance_velocity) * p.inherited_share;
    }
    [p.position, p.rest_position] =
        [p.position, p.rest_position].map(|point| anchor + pose.vector_to_world(point));
    p.start_timer(template.order, age);
    if let Some(event) = &inherited {
        inherit(&mut p, template.order, event, spawner.inherits, pose.rotation, speed);
    }
    p.birth_position = p.position;
    if anchor_velocity.is_some() {
        p.surface_anchor = instance_pose.point_to_local(anchor).extend(0.0);
        p.surface_position += p.surface_anchor.truncate();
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
    p.remember(&template.layout.interpolated);
    p
}
