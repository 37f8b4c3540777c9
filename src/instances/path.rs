//! Where an instance is during its steps. The host says only where it is at each frame.

use glam::{Quat, Vec3};

use super::Transform;
use crate::abi::InstanceFrame;

#[derive(Clone, Copy, Debug)]
pub(super) struct Path {
    pub transform: Transform,
    /// Where the last step ended.
    stepped: Transform,
    /// The transform in the last update that took a step, and the seconds since then.
    sighted: Transform,
    since: f32,
    /// From the sighting before that one, per second.
    velocity: Vec3,
    turning: Vec3,
}

impl Path {
    /// One that starts at `transform`.
    pub fn new(transform: Transform) -> Self {
        Self {
            transform,
            stepped: transform,
            sighted: transform,
            since: 0.0,
            velocity: Vec3::ZERO,
            turning: Vec3::ZERO,
        }
    }

    /// Gives `frame` its places, in an update of `dt` seconds whose steps end `lead` seconds after
    /// the frame's time. Where they do, the instance is taken to carry on as it has been going.
    pub fn follow(&mut self, frame: InstanceFrame, dt: f32, lead: f32) -> InstanceFrame {
        let Transform { translation, rotation, scale } = self.transform;
        let start = self.stepped;
        self.since += dt;
        if frame.due > 0 {
            // A frame that is a whole number of steps gives a tiny lead, which is only rounding.
            let exact = lead.abs() <= frame.length * InstanceFrame::SLACK;
            let beyond = if exact { 0.0 } else { (lead / self.since).clamp(-1.0, 64.0) };
            let turn = rotation - alongside(self.sighted.rotation, rotation);
            self.stepped = Transform {
                translation: translation + (translation - self.sighted.translation) * beyond,
                rotation: if exact || turn.length() == 0.0 {
                    rotation
                } else {
                    (rotation + turn * beyond).normalize()
                },
                scale,
            };
            // Not from the steps, which run backwards after they have overshot a sudden stop.
            let per_second = self.since.max(1e-6).recip();
            let swing = rotation * alongside(self.sighted.rotation, rotation).conjugate();
            self.velocity = (translation - self.sighted.translation) * per_second;
            self.turning =
                if turn.length() == 0.0 { Vec3::ZERO } else { 2.0 * swing.xyz() * per_second };
            (self.sighted, self.since) = (self.transform, 0.0);
        }
        let end = self.stepped;
        let seconds = (frame.due as f32 * frame.length).max(f32::MIN_POSITIVE);
        InstanceFrame {
            translation,
            rotation,
            scale,
            start: start.translation,
            start_rotation: alongside(start.rotation, end.rotation),
            end: end.translation,
            velocity: self.velocity,
            turning: self.turning,
            end_rotation: end.rotation,
            path_steps: frame.due.max(1) as f32,
            speed: (start.translation.distance(end.translation) / seconds).min(1e18),
            ..frame
        }
    }
}

/// Of the two quaternions for `rotation`, the one that blends with `other` the short way.
fn alongside(rotation: Quat, other: Quat) -> Quat {
    if rotation.dot(other) < 0.0 { -rotation } else { rotation }
}
