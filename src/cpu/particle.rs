//! Twin of `shaders/particle.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::{Step, child_key, exact::ratio, unit, value::Moment};
use crate::effect::{Space, StepOrder};
use crate::{compile::Program, host::Frame, twin::twin};

twin! {
    /// A particle as the stages see it. Its twin says what the fields mean.
    #[derive(Default, Pod, Zeroable)]
    struct Particle {
        position: Vec3,
        timer: f32,
        velocity: Vec3,
        lifetime: f32,
        colour: Vec4,
        birth_colour: Vec4,
        size: Vec2,
        spin: f32,
        spin_speed: f32,
        size_factor: Vec2,
        spin_offset: f32,
        inherits: f32,
        heading: Vec3,
        cell: u32,
        drift: Vec3,
        next_cell: u32,
        shake: Vec3,
        blend: f32,
        nudged_drift: Vec3,
        emitter: u32,
        nudged_shake: Vec3,
        number: u32,
        course: Vec3,
        pace: f32,
        key: u32,
        rank: u32,
        fresh: u32,
        unmoved: u32,
        remnant: u32,
        alive: u32,
        mass: f32,
        serial: u32,
    }
}

/// A particle's emitter and birth number, which no other of its technique has.
pub(crate) type Identity = (u32, u32);

impl Particle {
    pub fn identity(&self) -> Identity {
        (self.emitter, self.number)
    }

    pub fn age(&self, order: StepOrder) -> f32 {
        if order == StepOrder::Timed { self.timer } else { self.lifetime - self.timer }
    }

    pub(super) fn life_left(&self, order: StepOrder) -> f32 {
        if order == StepOrder::Timed { self.lifetime - self.timer } else { self.timer }
    }

    /// A timed birth has been aged already, by the part of this step that it lives in.
    fn is_midstep(&self, order: StepOrder) -> bool {
        order == StepOrder::Timed && self.fresh != 0
    }

    pub(super) fn stays_put(&self, order: StepOrder) -> bool {
        order == StepOrder::EmitFirst && self.fresh != 0
    }

    pub(super) fn expires(&self, Step { program, frame, .. }: Step) -> bool {
        let left = self.life_left(program.order);
        if self.is_midstep(program.order) { left <= 0.0 } else { left < frame.length }
    }

    pub(super) fn coming_timer(&self, Step { program, frame, .. }: Step) -> f32 {
        let change = if program.order == StepOrder::Timed { frame.length } else { -frame.length };
        if self.is_midstep(program.order) { self.timer } else { self.timer + change }
    }

    /// The moment that it reaches in `step`.
    pub(super) fn coming_moment(&self, step: Step) -> Moment {
        let Step { program, frame, round } = step;
        let lag = if program.order == StepOrder::EmitFirst { frame.length } else { 0.0 };
        let timer = self.coming_timer(step);
        let age = if program.order == StepOrder::Timed { timer } else { self.lifetime - timer };
        let age = (age - lag).max(0.0);
        Moment {
            dt: if self.is_midstep(program.order) { self.timer } else { frame.length },
            time: frame.time_after(round + 1),
            age,
            life: ratio(age.min(self.lifetime), self.lifetime),
            key: child_key(self.key, !frame.taken.wrapping_add(round)),
            own: self.key,
        }
    }

    /// Its whole velocity in the last step.
    pub fn travel(&self, program: &Program) -> Vec3 {
        self.velocity * program.velocity_scale() + self.drift + self.nudged_drift
    }

    pub(super) fn follow_course(&mut self, program: &Program, frame: &Frame) {
        let mut travel = self.travel(program);
        if program.space == Space::Local {
            travel = frame.vector_to_world(travel) + frame.velocity_of(self.position);
        }
        self.pace = travel.length();
        if self.pace > 1e-4 {
            self.course = unit(travel);
        }
    }
}
