//! An instance's transform and clock in one update. Twin: `shaders/abi/frame.wgsl`.
//!
//! Positions are in *simulation space*, which has the world's axes and an origin near the instance. That keeps them
//! precise however far the instance is from the world's origin.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::gpu_struct;
use crate::effect::Space;
use crate::math;

gpu_struct! {
    #[derive(Default, Pod, Zeroable)]
    struct InstanceFrame {
        /// With `translation` and `scale`, the transform at which the instance is drawn.
        rotation: Quat,
        translation: Vec3,
        /// The number of steps to take in this update.
        due: u32,
        scale: Vec3,
        /// The length of each of those steps, in seconds.
        length: f32,
        /// The number of steps taken before this update.
        taken: u32,
        /// Steps taken between `epoch` and this update. Counting steps keeps time independent of the frame rate.
        since_epoch: u32,
        /// The instance's time, in seconds, from which `since_epoch` counts.
        epoch: f32,
        /// Seconds by which the last step is ahead of the moment that is drawn.
        rewind: f32,
        /// The rotation at the start of this update's first step.
        start_rotation: Quat,
        /// The rotation at `end`.
        end_rotation: Quat,
        /// The position at the start of this update's first step.
        start: Vec3,
        /// The place in a looping timeline, in 2⁻³² of a loop.
        phase: u32,
        /// The position at the end of this update's last step, or at the frame's time if that is earlier.
        end: Vec3,
        /// How far one step advances `phase`, or 0 if the timeline does not loop.
        phase_step: u32,
        /// The length of the timeline, in seconds.
        period: f32,
        /// The speed from `start` to `end`, in units per second.
        speed: f32,
        /// Whether births are forbidden. [`frame_of`](super::PopulationState::frame_of) sets this while a population is
        /// switched off or has ended.
        retired: u32,
        /// 0 if the host's fields have nothing to do, and otherwise [`Self::FIELDS_START`] or [`Self::FIELDS_GO_ON`].
        world_fields: u32,
        /// The velocity at which the host has lately moved the instance, in units per second.
        velocity: Vec3,
        /// Nonzero if this update's first step is the first of a loop.
        starts_loop: u32,
        /// The angular velocity at which the host has lately turned the instance, in radians per second.
        turning: Vec3,
        /// The distance from the camera, or negative if there is no camera.
        distance: f32,
        /// Steps per second.
        rate: f32,
        /// Whether the population is not drawn. [`frame_of`](super::PopulationState::frame_of) sets this field and the
        /// next.
        hidden: u32,
        /// Which particles vanish in this step: 0 for none, `CLEARS_OLDER` for all but newborns, or `CLEARS_ALL`.
        cleared: u32,
        /// The number of extra rounds after each step, for carried systems with steps of their own.
        substeps: u32,
        /// The steps that the path from `start` to `end` takes. The instance stays at `end` for the rest of the last step.
        path_steps: f32,
        /// The number of this update's steps before that path begins.
        path_offset: u32,
        /// The scale for sizes that do not lie along the instance's axes.
        mean_scale: f32,
        /// The inverse of `mean_scale`, or 0.
        inverse_scale: f32,
        /// The point of the host's world that is zero in simulation space.
        origin: Vec3,
        /// The host's seconds in one of the effect's, or 0 while the instance's time stands still.
        pace: f32,
        /// The point that an effect's world coordinates are measured from. Shifting the world moves it.
        world_zero: Vec3,
        /// The host's seconds that each of this update's steps stands for, including any that were too long to catch up.
        host_step: f32,
        /// The instance's mean velocity from where its last step ended to `start`. The host's tick can fall between steps.
        skipped_velocity: Vec3,
        /// The seconds that that movement took.
        skipped_seconds: f32,
    }
}

impl InstanceFrame {
    /// The value of `starts_loop` when the host has asked for the restart.
    pub const REPLAY: u32 = 2;

    /// The values of `world_fields` when the host's fields start in this update, and when they acted in the last step too.
    pub const FIELDS_START: u32 = 1;
    pub const FIELDS_GO_ON: u32 = 2;

    /// A moment within this fraction of a step of the step's end belongs to the next one.
    pub const SLACK: f32 = 1.0 / 1024.0;

    /// This frame, converted to the seconds of an effect that plays `scale` times as fast.
    pub fn scaled(self, scale: f32) -> Self {
        Self {
            length: self.length * scale,
            rate: (self.length * scale).max(1e-9).recip(),
            epoch: self.epoch * scale,
            rewind: self.rewind * scale,

            ..self
        }
    }

    /// Seconds since the instance started, after `steps` of this update.
    pub fn seconds_after(&self, steps: u32) -> f32 {
        self.since_epoch.wrapping_add(steps) as f32 * self.length + self.epoch
    }

    /// The phase at the start of the step that follows `steps` of this update, plus [`Self::SLACK`] of a step.
    pub fn phase_after(&self, steps: u32) -> u32 {
        let advance = steps.wrapping_mul(self.phase_step).wrapping_add(self.phase_step / 1024);
        self.phase.wrapping_add(advance)
    }

    /// Whether the step that follows `steps` of this update is the first of a loop.
    pub fn starts_loop(&self, steps: u32) -> bool {
        if steps == 0 { self.starts_loop != 0 } else { self.phase_after(steps) < self.phase_step }
    }

    /// The system's clock, in seconds, after `steps` of this update.
    pub fn time_after(&self, steps: u32) -> f32 {
        if self.phase_step == 0 {
            return self.seconds_after(steps).min(self.period);
        }
        let phase = self.phase_after(steps.wrapping_sub(1)).saturating_sub(self.phase_step / 1024);
        (phase >> 8) as f32 / 16_777_216.0 * self.period + self.length
    }

    /// Whether a timer that ticks `rate` times a second, from time 0, ticked during the last of `steps`.
    pub fn ticks(&self, steps: u32, rate: f32) -> bool {
        let now = self.length * Self::SLACK + self.seconds_after(steps);
        (now * rate).floor() != ((now - self.length) * rate).floor()
    }

    /// A factor from 0 to 1 that depends on the camera's distance. With a positive `setting`, the factor falls from 1
    /// beyond that distance. With a negative one, it rises to 1 at `-setting`. With 0, it is always 1.
    pub fn falloff(&self, setting: f32) -> f32 {
        let root = match setting {
            _ if setting == 0.0 || self.distance < 0.0 => 1.0,
            ..0.0 => math::ratio(self.distance.min(-setting), -setting),
            _ => math::ratio(setting, self.distance.max(setting)),
        };
        root * root
    }

    /// The instance's pose `seconds` into the step that follows `steps` of this update.
    pub fn pose_within(&self, steps: u32, seconds: f32) -> Self {
        self.pose_along(self.path_share(steps, seconds).min(1.0))
    }

    /// The pose that followers take the instance to have. It carries on beyond `end`, so that winding them back to
    /// the frame's time leaves them on the instance.
    pub fn followed_pose(&self, steps: u32, seconds: f32) -> Self {
        self.pose_along(self.path_share(steps, seconds))
    }

    /// Seconds for which the instance is on the move, from the start of the step that follows `steps` of this update.
    pub fn seconds_on_path(&self, steps: u32) -> f32 {
        (self.path_steps - (steps - self.path_offset) as f32) * self.length
    }

    fn path_share(&self, steps: u32, seconds: f32) -> f32 {
        ((steps - self.path_offset) as f32 + seconds / self.length) / self.path_steps
    }

    fn pose_along(&self, t: f32) -> Self {
        let rotation = self.start_rotation + (self.end_rotation - self.start_rotation) * t;
        let translation = self.start + (self.end - self.start) * t;
        Self { translation, rotation: rotation.normalize(), ..*self }
    }

    /// The world-space velocity of a point in the instance's space.
    pub fn velocity_of(&self, point: Vec3) -> Vec3 {
        self.velocity + self.turning.cross(self.vector_to_world(point))
    }

    pub fn vector_to_world(&self, v: Vec3) -> Vec3 {
        math::rotate(self.rotation, v * self.scale)
    }

    pub fn point_to_world(&self, point: Vec3) -> Vec3 {
        self.translation + self.vector_to_world(point)
    }

    /// Transforms `v` to world space but keeps its length, whatever the scale.
    pub fn direction_to_world(&self, v: Vec3) -> Vec3 {
        math::normalise(self.vector_to_world(v)) * v.length()
    }

    pub fn direction_to_local(&self, v: Vec3) -> Vec3 {
        math::rotate(self.rotation.conjugate(), v)
    }

    /// Transforms `v` to the instance's space. An axis whose scale is 0 gives 0.
    pub fn vector_to_local(&self, v: Vec3) -> Vec3 {
        Vec3::select(
            self.scale.cmpeq(Vec3::ZERO),
            Vec3::ZERO,
            self.direction_to_local(v) / self.scale,
        )
    }

    pub fn point_to_local(&self, point: Vec3) -> Vec3 {
        self.vector_to_local(point - self.translation)
    }

    /// The length in the world of one of the effect's units, for a template in `space`.
    pub fn effect_scale(&self, space: Space) -> f32 {
        if space == Space::World { self.mean_scale } else { 1.0 }
    }

    /// The inverse of [`Self::effect_scale`].
    pub fn inverse_effect_scale(&self, space: Space) -> f32 {
        if space == Space::World { self.inverse_scale } else { 1.0 }
    }

    /// −1 on each axis that the scale mirrors, and 1 on the others.
    pub fn mirror(&self) -> Vec3 {
        Vec3::select(self.scale.cmplt(Vec3::ZERO), Vec3::NEG_ONE, Vec3::ONE)
    }

    /// An axis of rotation as the scale mirrors it. A mirror reverses the sense of a turn.
    pub fn mirrored_axis(&self, axis: Vec3) -> Vec3 {
        axis * self.mirror() * self.mirror().element_product()
    }

    /// An orientation in the instance's space, along the world's axes. The mirror itself is left to be applied first.
    pub fn orientation_to_world(&self, orientation: Quat) -> Quat {
        let mirrored = self.mirrored_axis(orientation.xyz()).extend(orientation.w);
        math::compose_exactly(self.rotation, Quat::from_vec4(mirrored))
    }
}
