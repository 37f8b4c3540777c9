//! What an emitter's `follows` does: its particles keep up with the instance or with their parent.
//! Twin: `shaders/ops/affectors/follow.wgsl`.

use crate::effect::{Follow, Space};
use crate::ops::particle::DISPLACEMENT;
use crate::ops::prelude::*;
use crate::ops::{Purpose, Scalar, Scalars};

pub(crate) fn lower(ops: &mut Builder, follows: &Follow) -> Lowered {
    let link = PARENT_POPULATION | PARENT_SLOT | PARENT_KEY;
    let with_instance = |point: Scalars, turning: bool| {
        op!(follow_instance(point, turning)).writes(DISPLACEMENT | BIRTH_POSITION)
    };
    let with_parent = |copies: bool| op!(follow_parent(copies));
    let op = match follows {
        Follow::Point(point) => match point.as_fixed() {
            Some(fixed) => with_instance(Scalars::Fixed(fixed), false),
            None => with_instance(Scalars::Triple(varying_point(ops, point)), false),
        },
        Follow::Instance => with_instance(Scalars::Fixed(Vec3::ZERO), true),
        Follow::Parent => with_parent(false)
            .reads(link | PARENT_POSITION)
            .writes(DISPLACEMENT | BIRTH_POSITION | PARENT_POSITION),
        Follow::Master => with_parent(true).reads(link).writes(POSITION | VELOCITY),
    };
    ops.each_step(op)
}

/// Has the CPU work out a followed point in each step, among the instance's parameters. The kernel that corrects
/// particles serves all effects, so it cannot run their code.
fn varying_point(ops: &mut Builder, point: &Vector) -> [Scalar; 3] {
    point.values().map(|value| {
        let scalar = ops.aside(|values| {
            values.without_particle("a followed point", |values| values.scalar(value))
        });
        ops.step_value(value, Purpose::Timer, scalar)
    })
}

/// Where the numbers of a [`varying_point`] are among the instance's parameters.
pub(crate) fn parameter_indices(ops: &mut Builder, point: &Vector) -> Vec3 {
    varying_point(ops, point).map(|number| number.desc.parameter.z).into()
}

fn take_along(p: &mut Particle, cx: &Context, shift: Vec3) {
    p.displace(cx, shift);
    p.birth_position += shift;
}

fn follow_instance(p: &mut Particle, cx: &Context, point: Vec3, turning: bool) {
    let frame = cx.globals.frame;
    if p.stays_put(cx.globals.order) || cx.globals.space == Space::Local {
        return;
    }
    let before = frame.followed_pose(cx.globals.round, frame.length - cx.dt);
    let share = cx.dt / (frame.path_steps * frame.length);
    let mut shift = (frame.end - frame.start) * share;
    if frame.start_rotation != frame.end_rotation {
        let arm =
            if turning { p.position - before.translation } else { rotate(before.rotation, point) };
        let middle = (frame.start_rotation + frame.end_rotation) * 0.5;
        let radius = middle.dot(middle) / middle.dot(before.rotation);
        let change =
            (frame.end_rotation - frame.start_rotation) * share * before.rotation.conjugate();
        shift += rotation_delta((change + glam::Quat::IDENTITY * radius).normalize(), arm);
    }
    take_along(p, cx, shift);
}

fn follow_parent(p: &mut Particle, cx: &Context, copies: bool) {
    let offset = p.parent_population.wrapping_sub(Particle::OWN_POPULATION);
    let family =
        cx.globals.all_neighbours.get(offset.wrapping_add(cx.globals.population as u32) as usize);
    let Some(parent) = family.and_then(|family| family.entries.get(&p.parent_key)) else { return };
    if copies {
        (p.position, p.velocity) = (parent.position, parent.velocity);
    } else if !p.stays_put(cx.globals.order) {
        take_along(p, cx, parent.ahead - p.parent_position);
        p.parent_position = parent.ahead;
    }
}
