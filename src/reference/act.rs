//! Twin of `shaders/act.wgsl`.

use glam::Vec3;

use super::value::Moment;
use super::{Population, Scene, Step, stages};
use crate::abi::{Particle, ParticleEvent, flags};
use crate::effect::{Space, StepOrder};
use crate::math::rotate;

/// A particle that a trigger's condition holds for, as the step left it.
pub(super) struct Marked {
    pub particle: Particle,
    pub moment: Moment,
    /// A bit for each such trigger.
    pub marks: u32,
    /// Among its unit's, unless it has died.
    pub place: Option<usize>,
}

pub(super) fn scale_life(p: &mut Particle, order: StepOrder, factor: f32) {
    let left = p.life_left(order) * factor.max(0.0);
    if order == StepOrder::Timed { p.lifetime = p.timer + left } else { p.timer = left }
}

fn event_of(p: &Particle, step: Step, at_contact: bool) -> ParticleEvent {
    let mut event = ParticleEvent {
        position: if at_contact { p.contact } else { p.position },
        mass: p.mass,
        velocity: p.velocity,
        life_left: if p.has(flags::DIED) { 0.0 } else { p.life_left(step.template.order) },
        normal: if at_contact { p.normal } else { Vec3::ZERO },
        lifetime: p.lifetime,
        colour: p.colour,
        orientation: p.orientation,
        size: p.size * p.size_factor,
        cell: p.cell,
        emitter: p.emitter,
        number: p.number,
        key: p.key,
        spawn_tint: p.spawn_tint,
        ..ParticleEvent::default()
    };
    if step.template.space == Space::Local {
        let pose = step.pose();
        event.position = pose.point_to_world(event.position);
        event.velocity = pose.vector_to_world(event.velocity);
        event.normal = rotate(pose.rotation, event.normal);
    }
    event
}

/// `marked` is oldest first.
pub(super) fn act(population: &mut Population, mut marked: Vec<Marked>, step: Step, scene: &Scene) {
    let watches = step.template.triggers.watches.iter().zip(0..);
    for ((watch, trigger), (tally, events)) in watches.zip(&mut population.mailboxes) {
        let own = marked.iter_mut().filter(|marked| marked.marks >> trigger & 1 != 0);
        for Marked { particle: p, moment: m, .. } in
            own.skip(tally.first as usize).take(tally.fired as usize)
        {
            p.fired |= 1 << trigger;
            stages::run(&watch.before, step, scene, p, m);
            if events.len() < tally.posted as usize {
                events.push(event_of(p, step, watch.at_contact));
            }
            stages::run(&watch.after, step, scene, p, m);
        }
    }
    for Marked { particle, place, .. } in marked {
        place.into_iter().for_each(|place| population.particles[place] = particle);
    }
}
