//! Where an instance is during its steps. The host gives only one transform for each frame.
//!
//! Steps run ahead of the frame, into time for which the host has given no transform yet. The instance is taken to stay
//! where it is during that time. When the host then moves it, a [`Correction`] puts the particles right.

use glam::{DVec3, Vec3};

use super::Transform;
use super::motion::Motion;
use crate::abi::{Correction, InstanceFrame, Pose};
use crate::math::same_hemisphere;

/// Poses are in simulation space.
#[derive(Clone, Copy, Debug)]
pub(super) struct MotionPath {
    pub motion: Motion,
    /// The point of the host's world that is zero in simulation space.
    pub origin: DVec3,
    /// The velocity that the host has given, in units per host's second.
    pub velocity: Option<Vec3>,
    /// Where the last step took the instance to be at its end.
    stepped: Pose,
    /// Where the particles that follow the instance take it to be.
    followed: Pose,
    /// The end of the last path, and how far followers went beyond it in `overshoot_seconds`.
    overshoot: [Pose; 2],
    overshoot_seconds: f32,
    /// Whether the instance has jumped since the last update.
    jumped: bool,
    /// The host's seconds since the last update that had a step.
    pub unstepped_seconds: f32,
    /// How far corrections have moved the instance since its last step, and the effect's seconds that this took.
    skipped: (Vec3, f32),
}

/// How one update moves an instance's time on.
#[derive(Clone, Copy)]
pub(super) struct Elapsed {
    /// The frame's length in the host's seconds, or 0 if the instance's time stands still.
    pub dt: f32,
    /// The effect's seconds in one of the host's.
    pub scale: f32,
    /// The effect's seconds by which the steps are ahead of the frame, before the update and after it.
    pub leads: [f32; 2],
}

impl MotionPath {
    /// The origin moves to the instance when that gets further away than this. An `f32` resolves 8 micrometres there.
    const ORIGIN_REACH: f32 = 64.0;

    pub fn new(transform: Transform) -> Self {
        let pose = Pose::new(transform.translation, transform.rotation);
        Self {
            motion: Motion::new(transform),
            origin: DVec3::ZERO,
            velocity: None,
            stepped: pose,
            followed: pose,
            overshoot: [pose; 2],
            overshoot_seconds: 1.0,
            jumped: false,
            unstepped_seconds: 0.0,
            skipped: Default::default(),
        }
    }

    pub fn transform(&self) -> Transform {
        self.motion.target
    }

    /// Puts the instance somewhere without passing through the places between.
    pub fn jump(&mut self, transform: Transform) {
        (self.motion, self.jumped) = (Motion::new(transform), true);
    }

    /// Converts a point of the host's world to simulation space.
    pub fn to_simulation(self, point: Vec3) -> Vec3 {
        (point.as_dvec3() - self.origin).as_vec3()
    }

    fn pose_of(&self, transform: Transform) -> Pose {
        Pose::new(self.to_simulation(transform.translation), transform.rotation)
    }

    /// Whether every pose, and every pose of the latest `frame`, will stay as it is until the host moves the instance.
    pub fn has_settled(&self, frame: &InstanceFrame) -> bool {
        let motion = &self.motion;
        let is_one_pose = || {
            let (start, now) =
                (Pose::new(frame.start, frame.start_rotation), self.pose_of(self.transform()));
            [start, self.stepped, self.followed, self.overshoot[0], self.overshoot[1]] == [now; 5]
        };
        motion.is_at_rest()
            && motion.stopped_for > 0.0
            && frame.skipped_seconds == 0.0
            && is_one_pose()
    }

    /// Keeps the origin near the instance, and returns what that adds to every point of simulation space.
    fn move_origin(&mut self) -> Vec3 {
        let position = self.transform().translation;
        let shift = -self.to_simulation(position);
        if shift.abs().max_element() <= Self::ORIGIN_REACH {
            return Vec3::ZERO;
        }
        self.origin = position.as_dvec3();
        self.stepped.translation += shift;
        self.followed.translation += shift;
        shift
    }

    /// Adds the instance's motion to `frame`, and returns it with the correction that must come before its steps.
    pub fn follow(
        &mut self,
        frame: InstanceFrame,
        elapsed: Elapsed,
    ) -> (InstanceFrame, Correction) {
        let Elapsed { dt, scale, leads } = elapsed;
        let [last_lead, lead] = leads.map(|lead| significant_lead(lead, &frame));
        if dt == 0.0 && self.motion.has_moved() {
            self.jump(self.transform());
        }
        let shift = self.move_origin();
        let [before, now] =
            [self.motion.current, self.transform()].map(|place| self.pose_of(place));
        // After a jump the instance is where it is as of this frame's end, so the frame is no part of a wait for a tick.
        let has_arrived = self.jumped && !self.motion.has_moved();
        let moving_for = (dt > 0.0 && !has_arrived).then(|| self.motion.advance(dt)).flatten();
        let stepped_seconds = frame.due as f32 * frame.length;

        let mut correction = Correction { shift, assumed: self.stepped, ..Correction::default() };
        let jumped = std::mem::take(&mut self.jumped);
        if jumped {
            (correction.departure_age, self.stepped) = (last_lead.max(0.0), before);
        } else if let Some(age) =
            moving_for.map(|seconds| last_lead + seconds * scale).filter(|age| *age > 0.0)
        {
            (correction.departure_age, correction.duration) = (age, age + stepped_seconds - lead);
            self.stepped = self.stepped.towards(now, correction.share_at(0.0));
            let skipped = self.stepped.translation - correction.assumed.translation;
            correction.travelled = skipped.length();
            self.skipped.0 += skipped;
            self.skipped.1 += age.min(correction.duration).max(0.0);
        }

        let (start, path_steps) = (self.stepped, path_steps(&frame, lead));
        correction.followed = [self.followed, start];
        if frame.due == 0 {
            // Drawing winds followers back by the lead, so they must stay that far ahead.
            self.followed =
                start.moved_like(self.overshoot, lead.max(0.0) / self.overshoot_seconds);
            correction.followed[1] = self.followed;
        } else if lead > 0.0 {
            (self.stepped, self.followed) =
                (now, start.towards(now, frame.due as f32 / path_steps));
            (self.overshoot, self.overshoot_seconds) = ([now, self.followed], lead);
        } else {
            self.stepped = start.towards(now, stepped_seconds / (stepped_seconds - lead));
            (self.followed, self.overshoot) = (self.stepped, [now; 2]);
        }
        correction.kinds = u32::from(shift != Vec3::ZERO) * Correction::MOVES_ALL
            + u32::from(correction.departure_age > 0.0 && correction.assumed != now)
                * Correction::MOVES_NEWBORNS
            + u32::from(correction.followed[0] != correction.followed[1])
                * (Correction::MOVES_FOLLOWERS + u32::from(jumped) * Correction::JUMPED);

        self.unstepped_seconds += dt;
        let host_seconds =
            if frame.due > 0 { std::mem::take(&mut self.unstepped_seconds) } else { 0.0 };
        let (skipped, skipped_seconds) =
            if frame.due > 0 { std::mem::take(&mut self.skipped) } else { Default::default() };
        let (end, pace) = (self.stepped, if dt > 0.0 { scale.recip() } else { 0.0 });
        let path_seconds = (path_steps * frame.length).max(f32::MIN_POSITIVE);
        let mean_scale = self.transform().scale.abs().element_sum() / 3.0;
        let frame = InstanceFrame {
            translation: now.translation,
            rotation: now.rotation,
            scale: self.transform().scale,
            mean_scale,
            inverse_scale: if mean_scale > 1e-9 { mean_scale.recip() } else { 0.0 },
            origin: self.origin.as_vec3(),
            start: start.translation,
            start_rotation: same_hemisphere(start.rotation, end.rotation),
            end: end.translation,
            end_rotation: end.rotation,
            path_steps,
            speed: (start.translation.distance(end.translation) / path_seconds).min(1e18),
            velocity: self.velocity.unwrap_or(self.motion.velocity) * pace,
            turning: self.motion.turning * pace,
            pace,
            host_step: host_seconds / frame.due.max(1) as f32,
            skipped_velocity: skipped / skipped_seconds.max(1e-6),
            skipped_seconds,
            ..frame
        };
        (frame, correction)
    }
}

/// Returns `lead`, or 0 if it is negligible. A frame that is a whole number of steps gives a tiny lead, which is only rounding.
pub(super) fn significant_lead(lead: f32, frame: &InstanceFrame) -> f32 {
    if lead.abs() > frame.length * InstanceFrame::SLACK { lead } else { 0.0 }
}

/// The value of [`InstanceFrame::path_steps`], for steps that end `lead` seconds ahead of the frame.
pub(super) fn path_steps(frame: &InstanceFrame, lead: f32) -> f32 {
    if frame.due > 0 && lead > 0.0 {
        (frame.due as f32 - lead / frame.length).max(InstanceFrame::SLACK)
    } else {
        frame.due.max(1) as f32
    }
}
