//! Twin of `shaders/particle.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};

use super::{Step, child_key, exact::ratio, unit, value::Moment};
use crate::effect::{Space, StepOrder};
use crate::{
    compile::Program,
    host::{Dye, Frame},
    twin::twin,
};

twin! {
    /// A particle as the stages see it. Its twin says what the fields mean. Those that every step
    /// touches come first, to share cache lines.
    #[derive(Default, Pod, Zeroable)]
    struct Particle {
        position: Vec3,
        timer: f32,
        velocity: Vec3,
        lifetime: f32,
        colour: Vec4,
        size: Vec3,
        spin: f32,
        key: u32,
        rank: u32,
        fresh: u32,
        unmoved: u32,
        remnant: u32,
        flags: u32,
        spin_speed: f32,
        emitter: u32,
        drift: Vec3,
        next_cell: u32,
        birth_colour: Vec4,
        size_factor: Vec3,
        spin_offset: f32,
        heading: Vec3,
        cell: u32,
        shake: Vec3,
        blend: f32,
        nudged_drift: Vec3,
        ticks: u32,
        nudged_shake: Vec3,
        number: u32,
        course: Vec3,
        pace: f32,
        orientation: Quat,
        tumble: Vec4,
        anchor: Vec3,
        parent_key: u32,
        base: Vec3,
        parent_owner: u32,
        contact: Vec3,
        parent_slot: u32,
        normal: Vec3,
        last_speed: f32,
        alive: u32,
        mass: f32,
        serial: u32,
        run: u32,
        inherits: f32,
        fired: u32,
        dye: Dye,
    }
}

/// The bits of a particle's `flags`.
pub(crate) mod flags {
    pub const BORN: u32 = 1;
    pub const DIED: u32 = 2;
    pub const COLLIDED: u32 = 4;
    pub const TOUCHING: u32 = 8;
    pub const FROZEN: u32 = 16;
    pub const DOOMED: u32 = 32;
    pub const BURIED: u32 = 64;
    /// This and each higher bit put it in a chain that a trigger applies, for one step.
    pub const LINKED: u32 = 256;
}

/// A particle's emitter and birth number, which no other of its technique has.
pub(crate) type Identity = (u32, u32);

impl Particle {
    pub fn identity(&self) -> Identity {
        (self.emitter, self.number)
    }

    pub(super) fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// Notes the first collision of a step.
    pub(super) fn strike(&mut self, contact: Vec3, normal: Vec3) {
        if !self.has(flags::COLLIDED) {
            (self.contact, self.normal, self.flags) =
                (contact, normal, self.flags | flags::COLLIDED);
        }
    }

    /// For its draws in a step.
    pub(super) fn step_key(&self, step: Step) -> u32 {
        child_key(self.key, !step.frame.taken.wrapping_add(step.round))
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
        (order == StepOrder::EmitFirst && self.fresh != 0) || self.has(flags::FROZEN)
    }

    pub(super) fn expires(&self, Step { program, frame, .. }: Step) -> bool {
        let left = self.life_left(program.order);
        self.has(flags::DOOMED)
            || if self.is_midstep(program.order) { left <= 0.0 } else { left < frame.length }
    }

    pub(super) fn coming_timer(&self, Step { program, frame, .. }: Step) -> f32 {
        let change = if program.order == StepOrder::Timed { frame.length } else { -frame.length };
        if self.is_midstep(program.order) { self.timer } else { self.timer + change }
    }

    /// The moment that it reaches in `step`.
    #[inline(always)]
    pub(super) fn coming_moment(&self, step: Step) -> Moment {
        let dt = if self.is_midstep(step.program.order) { self.timer } else { step.frame.length };
        self.moment_at(self.coming_timer(step), step, dt)
    }

    /// The moment that it has reached in `step`.
    pub(super) fn moment(&self, step: Step) -> Moment {
        self.moment_at(self.timer, step, step.frame.length)
    }

    #[inline(always)]
    fn moment_at(&self, timer: f32, step: Step, dt: f32) -> Moment {
        let Step { program, frame, round, .. } = step;
        let lag = if program.order == StepOrder::EmitFirst { frame.length } else { 0.0 };
        let age = if program.order == StepOrder::Timed { timer } else { self.lifetime - timer };
        let age = (age - lag).max(0.0);
        let life = ratio(age.min(self.lifetime), self.lifetime);
        Moment {
            dt,
            time: frame.time_after(round + 1),
            age,
            life,
            key: self.step_key(step),
            own: self.key,
        }
    }

    /// Its whole velocity in the last step.
    pub fn travel(&self, program: &Program) -> Vec3 {
        if self.has(flags::FROZEN) {
            return Vec3::ZERO;
        }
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
