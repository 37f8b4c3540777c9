//! Twin of `shaders/act.wgsl`.

use glam::Vec3;

use super::{Event, Owner, Particle, Scene, Step, flags, rotate, stages, value::Moment};
use crate::effect::{Space, StepOrder};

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

fn event_of(p: &Particle, step: Step, at_contact: bool) -> Event {
    let mut event = Event {
        position: if at_contact { p.contact } else { p.position },
        mass: p.mass,
        velocity: p.velocity,
        life_left: if p.has(flags::DIED) { 0.0 } else { p.life_left(step.program.order) },
        normal: if at_contact { p.normal } else { Vec3::ZERO },
        lifetime: p.lifetime,
        colour: p.colour,
        orientation: p.orientation,
        size: p.size * p.size_factor,
        cell: p.cell,
        emitter: p.emitter,
        number: p.number,
        key: p.key,
        dye: p.dye,
        ..Event::default()
    };
    if step.program.space == Space::Local {
        let pose = step.pose();
        event.position = pose.point_to_world(event.position);
        event.velocity = pose.vector_to_world(event.velocity);
        event.normal = rotate(pose.rotation, event.normal);
    }
    event
}

/// `marked` is oldest first.
pub(super) fn act(owner: &mut Owner, mut marked: Vec<Marked>, step: Step, scene: &Scene) {
    let watches = step.program.triggers.watches.iter().zip(0..);
    for ((watch, trigger), (tally, events)) in watches.zip(&mut owner.mailboxes) {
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
        place.into_iter().for_each(|place| owner.particles[place] = particle);
    }
}
