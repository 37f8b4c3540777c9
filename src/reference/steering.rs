//! Twin of `shaders/steering.wgsl`.

use glam::{Vec3, Vec4};

use super::Step;
use super::value::Moment;
use crate::abi::{Particle, flags};
use crate::effect::{Space, StepOrder};
use crate::math::{about, aside, cube_point, random, ratio, rotate, swing, turns};

/// Moves a particle other than through its velocity.
pub(super) fn carry(p: &mut Particle, m: &Moment, shift: Vec3) {
    p.position += shift;
    p.base += shift;
    p.drift += shift / m.dt.max(1e-9);
}

pub(super) fn gravitate(p: &mut Particle, m: &Moment, centre: Vec3, gravity: f32) {
    let towards = centre - p.position;
    let square = towards.length_squared();
    if square > 1e-12 {
        p.velocity += towards * (gravity * p.mass * m.dt / square);
    }
}

pub(super) fn vortex(p: &mut Particle, m: &Moment, step: Step, at: u32, speed: f32) {
    if p.has(flags::FROZEN) {
        return;
    }
    let [centre, mut axis] = [at, at + 1].map(|at| step.template.constants[at as usize].truncate());
    if step.template.space != Space::Local {
        axis = rotate(step.pose().rotation, axis);
    }
    let turn = about(axis, turns(speed * m.dt));
    carry(p, m, swing(turn, p.position - step.site_of(centre)));
    p.velocity += swing(turn, p.velocity);
    if step.template.layout.keeps_orientation() {
        p.orientation = turn * p.orientation;
    }
}

pub(super) fn crackle(p: &mut Particle, m: &Moment, step: Step, at: u32, draw: u32) {
    let [line, settings] = [at, at + 1].map(|at| step.template.constants[at as usize]);
    if p.rank != 0 && step.frame.ticks(step.round, settings.y) && random(m.key, draw + 3) < 0.5 {
        let side = aside(line.truncate(), m.key, draw) * line.w * random(m.key, draw + 4);
        let local = step.template.space == Space::Local;
        let place = p.base + if local { side } else { rotate(step.pose().rotation, side) };
        p.position += (place - p.position) * settings.x;
    }
}

pub(super) fn follow_path(p: &mut Particle, m: &Moment, step: Step, at: u32, count: u32) {
    let constants = step.constants();
    let path_point = |x| {
        Vec3::from([0, 1, 2].map(|axis| constants.spline_value(at + axis * (count + 1), count, x)))
    };
    let share = ratio(m.dt.min(p.lifetime), p.lifetime);
    let start = if step.template.order == StepOrder::EmitFirst { m.life } else { m.life - share };
    carry(p, m, path_point(start + share) - path_point(start));
}

pub(super) fn kick(
    p: &mut Particle,
    m: &Moment,
    step: Step,
    settings: Vec4,
    moves: bool,
    draw: u32,
) {
    if step.frame.ticks(step.round, settings.w) {
        let changed = if moves { &mut p.position } else { &mut p.velocity };
        *changed += cube_point(m.key, draw) * settings.truncate();
    }
}

pub(super) fn keep_up(p: &mut Particle, m: &Moment, step: Step, anchor: Vec3, turns: bool) {
    if p.stays_put(step.template.order) || step.template.space == Space::Local {
        return;
    }
    let pose = step.pose();
    let before = pose.pose_within(step.round, pose.length - m.dt);
    let mut shift = (pose.end - pose.start) * (m.dt / (pose.path_steps * pose.length));
    if pose.start_rotation != pose.end_rotation {
        let arm =
            if turns { p.position - before.translation } else { rotate(before.rotation, anchor) };
        shift += swing(pose.rotation * before.rotation.conjugate(), arm);
    }
    carry(p, m, shift);
}

pub(super) fn wrap(p: &mut Particle, step: Step, at: u32) {
    let [size, inverse, offset] =
        [at, at + 1, at + 2].map(|at| step.constants().get(at).truncate());
    let shift = ((p.position - (step.inputs.seat.camera + offset)) * inverse)
        .map(f32::round_ties_even)
        * size;
    p.position -= shift;
    p.base -= shift;
}
