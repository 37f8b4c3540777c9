//! Twin of `shaders/steering.wgsl`.

use glam::{Vec3, Vec4};

use super::exact::{ratio, turns};
use super::value::{Constants, Moment};
use super::vector::{about, rotate, swing};
use super::{Particle, Step, random::cube_point};
use crate::effect::{Space, StepOrder};
use crate::host::Frame;

impl Step<'_> {
    /// The instance as the step ends.
    pub(super) fn pose(&self) -> Frame {
        self.frame.pose_within(self.round, self.frame.length)
    }

    /// A point of the instance, in the space that particles move in.
    pub(super) fn site_of(&self, point: Vec3) -> Vec3 {
        let pose = self.pose();
        match self.program.space {
            Space::Local => point,
            Space::World => pose.point_to_world(point),
            Space::WorldUnscaled => pose.translation + rotate(pose.rotation, point),
        }
    }
}

/// Moves a particle other than through its velocity.
fn carry(p: &mut Particle, m: &Moment, shift: Vec3) {
    p.position += shift;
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
    let [centre, mut axis] = [at, at + 1].map(|at| step.program.constants[at as usize].truncate());
    if step.program.space != Space::Local {
        axis = rotate(step.pose().rotation, axis);
    }
    let turn = about(axis, turns(speed * m.dt));
    carry(p, m, swing(turn, p.position - step.site_of(centre)));
    p.velocity += swing(turn, p.velocity);
}

pub(super) fn follow_path(p: &mut Particle, m: &Moment, step: Step, at: u32, count: u32) {
    let constants = Constants(&step.program.constants);
    let path_point = |x| {
        Vec3::from([0, 1, 2].map(|axis| constants.spline_value(at + axis * (count + 1), count, x)))
    };
    let share = ratio(m.dt.min(p.lifetime), p.lifetime);
    let start = if step.program.order == StepOrder::EmitFirst { m.life } else { m.life - share };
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
    let length = step.frame.length;
    let now = length * Frame::SLACK + step.frame.seconds_after(step.round);
    if (now * settings.w).floor() != ((now - length) * settings.w).floor() {
        let changed = if moves { &mut p.position } else { &mut p.velocity };
        *changed += cube_point(m.key, draw) * settings.truncate();
    }
}

pub(super) fn keep_up(p: &mut Particle, m: &Moment, step: Step, anchor: Vec3, turns: bool) {
    if p.stays_put(step.program.order) || step.program.space == Space::Local {
        return;
    }
    let pose = step.pose();
    let before = pose.pose_within(step.round, pose.length - m.dt);
    let mut shift = (pose.end - pose.start) * (m.dt / (pose.due as f32 * pose.length));
    if pose.start_rotation != pose.end_rotation {
        let arm =
            if turns { p.position - before.translation } else { rotate(before.rotation, anchor) };
        shift += swing(pose.rotation * before.rotation.conjugate(), arm);
    }
    carry(p, m, shift);
}
