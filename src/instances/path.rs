//! Where an instance is during its steps. The host gives only one transform for each frame.

use glam::{Quat, Vec3};

use super::Transform;
use crate::abi::InstanceFrame;

#[derive(Clone, Copy, Debug)]
pub(super) struct MotionPath {
    /// The host's latest transform.
    pub transform: Transform,
    /// Where the last step ended.
    stepped: Transform,
    /// The host's transform in the last update that took a step.
    sampled: Transform,
    /// Seconds since that update.
    since: f32,
    /// The linear and angular velocity between the last two samples.
    velocity: Vec3,
    turning: Vec3,
}

impl MotionPath {
    pub fn new(transform: Transform) -> Self {
        Self {
            transform,
            stepped: transform,
            sampled: transform,
            since: 0.0,
            velocity: Vec3::ZERO,
            turning: Vec3::ZERO,
        }
    }

    /// Adds the instance's motion to `frame`, for an update of `dt` seconds. The steps end `lead` seconds
    /// after the frame's time, so the motion is extrapolated that far.
    pub fn follow(&mut self, frame: InstanceFrame, dt: f32, lead: f32) -> InstanceFrame {
        let Transform { translation, rotation, scale } = self.transform;
        let start = self.stepped;
        self.since += dt;
        if frame.due > 0 {
            // A frame that is a whole number of steps gives a tiny lead, which is only rounding.
            let exact = lead.abs() <= frame.length * InstanceFrame::SLACK;
            let beyond = if exact { 0.0 } else { (lead / self.since).clamp(-1.0, 64.0) };
            let turn = rotation - same_hemisphere(self.sampled.rotation, rotation);
            self.stepped = Transform {
                translation: translation + (translation - self.sampled.translation) * beyond,
                rotation: if exact || turn.length() == 0.0 {
                    rotation
                } else {
                    (rotation + turn * beyond).normalize()
                },
                scale,
            };
            // Velocity comes from the samples, since the steps run backwards after overshooting a sudden stop.
            let per_second = self.since.max(1e-6).recip();
            let swing = rotation * same_hemisphere(self.sampled.rotation, rotation).conjugate();
            self.velocity = (translation - self.sampled.translation) * per_second;
            self.turning =
                if turn.length() == 0.0 { Vec3::ZERO } else { 2.0 * swing.xyz() * per_second };
            (self.sampled, self.since) = (self.transform, 0.0);
        }
        let end = self.stepped;
        let seconds = (frame.due as f32 * frame.length).max(f32::MIN_POSITIVE);
        InstanceFrame {
            translation,
            rotation,
            scale,
            start: start.translation,
            start_rotation: same_hemisphere(start.rotation, end.rotation),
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
pub(super) fn same_hemisphere(rotation: Quat, other: Quat) -> Quat {
    if rotation.dot(other) < 0.0 { -rotation } else { rotation }
}
