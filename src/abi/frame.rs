//! An instance's transform and clock in one update.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::gpu_struct;
use crate::math;

gpu_struct! {
    #[derive(Default, Pod, Zeroable)]
    struct InstanceFrame {
        /// Where the instance is shown.
        rotation: Quat,
        translation: Vec3,
        /// Steps to take in this update.
        due: u32,
        scale: Vec3,
        /// Seconds in each of them.
        length: f32,
        /// Steps taken before this update.
        taken: u32,
        /// Time is counted in steps from an epoch, so that it does not depend on the frame rate.
        since_epoch: u32,
        epoch: f32,
        /// Seconds by which the last step is ahead of the picture.
        rewind: f32,
        /// Where it is as this update's first step starts, and as its last one ends.
        start_rotation: Quat,
        end_rotation: Quat,
        start: Vec3,
        /// How far round a looping timeline it is, in 2⁻³² of a lap.
        phase: u32,
        end: Vec3,
        /// A step's share of a lap, or 0 if there is no loop.
        phase_step: u32,
        /// Seconds in the timeline.
        period: f32,
        /// Units per second from `start` to `end`.
        speed: f32,
        /// For [`PopulationState::frame_of`](PopulationState::frame_of) to set, while a unit is off or over.
        retired: u32,
        /// 0 if the host's fields have nothing to do, 1 if they start in this update, or else 2.
        world_fields: u32,
        /// As the host has lately moved and turned it, in units and radians per second.
        velocity: Vec3,
        /// Whether this update's first step is the first of a lap.
        starts_loop: u32,
        turning: Vec3,
        /// From the camera, or negative if there is none.
        distance: f32,
        /// Steps per second.
        rate: f32,
        /// These two are for [`PopulationState::frame_of`](PopulationState::frame_of) to set.
        hidden: u32,
        /// Which particles vanish in this step: none, those that are not newborn, or all.
        cleared: u32,
        /// Rounds that follow each step, for carried systems with steps of their own.
        substeps: u32,
        /// The way from `start` to `end` takes so many of this update's steps, after so many.
        path_steps: f32,
        path_offset: u32,
        padding: glam::UVec2,
    }
}

impl InstanceFrame {
    /// `starts_loop` for one that the host has asked for.
    pub const REPLAY: u32 = 2;

    /// A moment within this fraction of a step of the step's end belongs to the next one.
    pub const SLACK: f32 = 1.0 / 1024.0;

    /// The same, in the seconds of an effect that plays `scale` times as fast.
    pub fn scaled(self, scale: f32) -> Self {
        Self {
            length: self.length * scale,
            rate: (self.length * scale).max(1e-9).recip(),
            epoch: self.epoch * scale,
            rewind: self.rewind * scale,
            speed: self.speed / scale,
            velocity: self.velocity / scale,
            turning: self.turning / scale,
            ..self
        }
    }

    /// Seconds since the instance started, after `steps` of this update.
    pub fn seconds_after(&self, steps: u32) -> f32 {
        self.since_epoch.wrapping_add(steps) as f32 * self.length + self.epoch
    }

    /// The phase at the start of the step that follows `steps` of this update, with its slack.
    pub fn phase_after(&self, steps: u32) -> u32 {
        let advance = steps.wrapping_mul(self.phase_step).wrapping_add(self.phase_step / 1024);
        self.phase.wrapping_add(advance)
    }

    /// Whether the step that follows `steps` of this update is the first of a lap.
    pub fn starts_loop(&self, steps: u32) -> bool {
        if steps == 0 { self.starts_loop != 0 } else { self.phase_after(steps) < self.phase_step }
    }

    /// The system's clock.
    pub fn time_after(&self, steps: u32) -> f32 {
        if self.phase_step == 0 {
            return self.seconds_after(steps).min(self.period);
        }
        let phase = self.phase_after(steps.wrapping_sub(1)).saturating_sub(self.phase_step / 1024);
        (phase >> 8) as f32 / 16_777_216.0 * self.period + self.length
    }

    /// Whether a timer that ticks `rate` times a second, from 0 on, has done so in the last of `steps`.
    pub fn ticks(&self, steps: u32, rate: f32) -> bool {
        let now = self.length * Self::SLACK + self.seconds_after(steps);
        (now * rate).floor() != ((now - self.length) * rate).floor()
    }

    /// `setting` is the distance at which the factor leaves 1, negative if it rises, or 0.
    pub fn falloff(&self, setting: f32) -> f32 {
        let root = match setting {
            _ if setting == 0.0 || self.distance < 0.0 => 1.0,
            ..0.0 => math::ratio(self.distance.min(-setting), -setting),
            _ => math::ratio(setting, self.distance.max(setting)),
        };
        root * root
    }

    /// The instance as it stands `seconds` into the step that follows `steps` of this update.
    pub fn pose_within(&self, steps: u32, seconds: f32) -> Self {
        let t = ((steps - self.path_offset) as f32 + seconds / self.length) / self.path_steps;
        let rotation = self.start_rotation + (self.end_rotation - self.start_rotation) * t;
        let translation = self.start + (self.end - self.start) * t;
        Self { translation, rotation: rotation.normalize(), ..*self }
    }

    /// How fast a point of the instance moves through the world.
    pub fn velocity_of(&self, point: Vec3) -> Vec3 {
        self.velocity + self.turning.cross(self.vector_to_world(point))
    }

    pub fn vector_to_world(&self, v: Vec3) -> Vec3 {
        math::rotate(self.rotation, v * self.scale)
    }

    pub fn point_to_world(&self, point: Vec3) -> Vec3 {
        self.translation + self.vector_to_world(point)
    }

    /// Keeps the length, whatever the scale.
    pub fn direction_to_world(&self, v: Vec3) -> Vec3 {
        math::normalise(self.vector_to_world(v)) * v.length()
    }

    pub fn direction_to_local(&self, v: Vec3) -> Vec3 {
        math::rotate(self.rotation.conjugate(), v)
    }

    /// An axis that is scaled to nothing gives 0.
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

    /// For sizes that do not lie along the instance's axes.
    pub fn mean_scale(&self) -> f32 {
        self.scale.abs().element_sum() / 3.0
    }
}
