//! Works out how fast the host is moving something, from the transforms that it gives.
//!
//! A host may change a transform in every frame, or on a physics tick that is slower than the frame. Frames that
//! fall between two ticks see no change, yet the thing has not stopped.

use glam::Vec3;

use super::Transform;
use crate::effect::Stepping;
use crate::math::same_hemisphere;

/// All times are in the host's seconds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Motion {
    /// The host's latest transform.
    pub target: Transform,
    /// The transform in the last update.
    pub current: Transform,
    /// In units per second.
    pub velocity: Vec3,
    /// In radians per second.
    pub turning: Vec3,
    /// The velocity and the turning of the latest movement, which may have ended.
    pub last_velocities: [Vec3; 2],
    /// How long that movement has lasted.
    pub moved_for: f32,
    /// How long ago it ended, or 0 while it goes on.
    pub stopped_for: f32,
    /// The time between the last two changes of the transform.
    last_gap: f32,
    /// How long the transform has been unchanged.
    pub unchanged_for: f32,
    /// The mean time between ticks.
    period: f32,
    /// How many ticks that mean is over.
    ticks: u32,
    /// How far the last tick moved it.
    tick_distance: f32,
    /// For how many more changes the host counts as ticking more slowly than it updates.
    slow_changes_left: u32,
}

impl Motion {
    /// A transform that is unchanged for longer than this is at rest, and not between ticks.
    const LONGEST_TICK: f32 = 0.125;
    /// Longer gaps count as ticks too, up to this, once two in a row are equal. A networked host has such ticks.
    const LONGEST_REGULAR_TICK: f32 = 0.55;
    /// The most ticks in the mean. A tick is seen only at the next frame, so a single interval is off by up to a frame.
    const HISTORY: u32 = 16;

    pub fn new(transform: Transform) -> Self {
        Self {
            target: transform,
            current: transform,
            velocity: Vec3::ZERO,
            turning: Vec3::ZERO,
            last_velocities: [Vec3::ZERO; 2],
            moved_for: 0.0,
            stopped_for: 0.0,
            last_gap: 0.0,
            unchanged_for: 0.0,
            period: Stepping::STANDARD,
            ticks: 0,
            tick_distance: 0.0,
            slow_changes_left: 0,
        }
    }

    /// Whether the host has given a new position or rotation since the last update.
    pub fn has_moved(&self) -> bool {
        self.target.translation != self.current.translation
            || self.target.rotation != self.current.rotation
    }

    pub fn is_at_rest(&self) -> bool {
        self.unchanged_for > Self::LONGEST_TICK.max(1.25 * self.slow_tick())
    }

    /// The length of the host's tick if that is slower than its frames, and otherwise 0.
    pub fn slow_tick(&self) -> f32 {
        if self.slow_changes_left > 0 { self.period } else { 0.0 }
    }

    /// Moves to the target in an update of `dt` seconds, which must be above 0. If that is a change, this returns how
    /// long before the update the movement began.
    pub fn advance(&mut self, dt: f32) -> Option<f32> {
        if !self.has_moved() {
            self.unchanged_for += dt;
            if self.unchanged_for > self.period + 0.5 * dt {
                (self.velocity, self.turning) = Default::default();
                self.stopped_for += dt;
            }
            return None;
        }
        let (from, to) = (std::mem::replace(&mut self.current, self.target), self.target);
        let (shift, unchanged_for) =
            (to.translation - from.translation, std::mem::take(&mut self.unchanged_for));
        let gap = unchanged_for + dt;
        let last_gap = std::mem::replace(&mut self.last_gap, gap);
        let is_regular = gap <= Self::LONGEST_REGULAR_TICK && (gap - last_gap).abs() <= 1.5 * dt;
        let longest_wait = if self.ticks > 0 { self.period + dt } else { Self::LONGEST_TICK };
        let (seconds, unchanged_for) = if unchanged_for > longest_wait && !is_regular {
            // It has been at rest, so only the last tick of the wait was movement.
            (self.ticks, self.slow_changes_left) = (0, 0);
            (self.period.max(dt), (self.period - dt).clamp(0.0, unchanged_for))
        } else {
            (self.count_ticks(unchanged_for, dt, shift.length()), unchanged_for)
        };
        let turn = to.rotation * same_hemisphere(from.rotation, to.rotation).conjugate();
        let angle = if from.rotation == to.rotation { Vec3::ZERO } else { turn.to_scaled_axis() };
        (self.velocity, self.turning) = (shift / seconds.max(1e-6), angle / seconds.max(1e-6));
        self.last_velocities = [self.velocity, self.turning];
        let had_stopped = std::mem::take(&mut self.stopped_for) > 0.0;
        self.moved_for = seconds + if had_stopped { 0.0 } else { self.moved_for };
        Some(unchanged_for)
    }

    /// Adds a movement of `distance` to the mean period, and returns how long the movement took.
    fn count_ticks(&mut self, unchanged_for: f32, dt: f32, distance: f32) -> f32 {
        // A frame that is as long as a tick can catch two of them.
        let most = if self.slow_changes_left > 0 { (dt / self.period + 1.1).floor() } else { 1.0 };
        let count = (distance / self.tick_distance.max(1e-20)).round().clamp(1.0, most);
        let interval = (unchanged_for + dt) / count;
        if (interval - self.period).abs() > 1.5 * dt {
            (self.ticks, self.slow_changes_left) = (0, 0);
        }
        self.ticks = (self.ticks + 1).min(Self::HISTORY);
        self.period += (interval - self.period) / self.ticks as f32;
        self.tick_distance = distance / count;
        self.slow_changes_left = if unchanged_for > 0.0 {
            Self::HISTORY
        } else {
            self.slow_changes_left.saturating_sub(1)
        };
        if self.slow_changes_left > 0 { self.period * count } else { dt }
    }

    /// Moves the whole history by `offset`, which does not count as motion.
    pub fn shift(&mut self, offset: Vec3) {
        self.target.translation += offset;
        self.current.translation += offset;
    }
}
