//! Runs triggers' actions on particles, and queues their events. Twin: `shaders/sim/apply_triggers.wgsl`.

use glam::Vec3;

use super::{Population, Step};
use crate::abi::{Particle, ParticleEvent, flags};
use crate::effect::Space;
use crate::math::rotate;
use crate::ops::{EvalContext, Globals, run_ops_on};

/// A particle that a trigger's condition holds for, as the step left it.
pub(super) struct Marked {
    pub particle: Particle,
    pub context: EvalContext,
    /// A bit for each trigger whose condition holds.
    pub marks: u32,
    /// The particle's index in its population, or `None` if it has died.
    pub index: Option<usize>,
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
    step.template.attributes.pass_on(p, &mut event);
    if step.template.space == Space::Local {
        let pose = step.pose();
        event.position = pose.point_to_world(event.position);
        event.velocity = pose.vector_to_world(event.velocity);
        event.normal = rotate(pose.rotation, event.normal);
    }
    event
}

/// Runs each trigger's actions on the particles that it fires for. `marked` is ordered oldest first.
pub(super) fn apply_triggers(
    population: &mut Population,
    mut marked: Vec<Marked>,
    step: Step,
    globals: &Globals,
) {
    let tests = step.template.triggers.particle_tests.iter().zip(0..);
    for ((test, trigger), (counts, events)) in tests.zip(&mut population.trigger_events) {
        let matching = marked.iter_mut().filter(|marked| marked.marks >> trigger & 1 != 0);
        for Marked { particle: p, context: cx, .. } in
            matching.skip(counts.first as usize).take(counts.fired as usize)
        {
            p.fired |= 1 << trigger;
            run_ops_on(&test.before, p, *cx, globals);
            if events.len() < counts.queued as usize {
                events.push(event_of(p, step, test.at_contact));
            }
            run_ops_on(&test.after, p, *cx, globals);
        }
    }
    for Marked { particle, index, .. } in marked {
        index.into_iter().for_each(|index| population.particles[index] = particle);
    }
}
