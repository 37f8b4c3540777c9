//! Twin of `shaders/emit.wgsl`.

use std::collections::HashMap;

use glam::{Quat, Vec3};

use super::value::{Constants, Moment};
use super::{Owner, Particle, child_key, plan::carriers, rotate, stages};
use crate::effect::{Space, StepOrder};
use crate::{compile::Program, host::Frame};

/// The transform that a birth takes.
fn birth_frame(instance: &Frame, space: Space) -> Frame {
    let unscaled = Frame { scale: Vec3::ONE, ..*instance };
    match space {
        Space::World => *instance,
        Space::WorldUnscaled => unscaled,
        Space::Local => Frame { rotation: Quat::IDENTITY, translation: Vec3::ZERO, ..unscaled },
    }
}

pub(super) fn emit(owner: &mut Owner, program: &Program, instance: &Frame, round: u32) {
    let frame = birth_frame(instance, program.space);
    let constants = Constants(&program.constants);
    let mut anchors = HashMap::new();
    if program.carriers > 0 {
        anchors.extend(carriers(owner, program).map(|p| (p.identity(), p.position)));
    }

    for source in &owner.sources {
        for nth in 0..source.births {
            let number = source.first_number.wrapping_add(nth);
            let key = child_key(child_key(owner.seed, source.emitter), number);
            let mut p = Particle {
                emitter: source.emitter,
                number,
                key,
                fresh: (program.order == StepOrder::EmitFirst).into(),
                unmoved: 1,
                ..Particle::default()
            };
            let mut anchor = frame.translation;
            if let Some(carrier) = source.carrier {
                anchor = anchors[&carrier];
                p.heading = frame.point_to_local(anchor);
            }
            let m = Moment { time: frame.time_after(round + 1), key, ..Moment::default() };
            stages::run(&program.emitters[source.emitter as usize], constants, &mut p, &m);
            stages::run(&program.birth, constants, &mut p, &m);

            p.heading = rotate(frame.rotation, p.heading);
            p.velocity = rotate(frame.rotation, p.velocity);
            let head_start = frame.length * nth as f32 / source.intended as f32;
            p.position = anchor + frame.vector_to_world(p.position) + p.velocity * head_start;
            owner.particles.push(p);
        }
    }
}
