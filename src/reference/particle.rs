//! Twin of `shaders/particle.wgsl`.

use glam::Vec3;

use super::Step;
use super::value::Moment;
use crate::abi::{InstanceFrame, Particle, flags};
use crate::compile::CompiledTemplate;
use crate::effect::{Space, StepOrder};
use crate::math::{child_key, ratio, unit};

/// A particle's emitter and birth number, which no other of its template has.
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

    pub(super) fn expires(&self, Step { template, frame, .. }: Step) -> bool {
        let left = self.life_left(template.order);
        self.has(flags::DOOMED)
            || if self.is_midstep(template.order) { left <= 0.0 } else { left < frame.length }
    }

    pub(super) fn coming_timer(&self, Step { template, frame, .. }: Step) -> f32 {
        let change = if template.order == StepOrder::Timed { frame.length } else { -frame.length };
        if self.is_midstep(template.order) { self.timer } else { self.timer + change }
    }

    /// The moment that it reaches in `step`.
    #[inline(always)]
    pub(super) fn coming_moment(&self, step: Step) -> Moment {
        let dt = if self.is_midstep(step.template.order) { self.timer } else { step.frame.length };
        self.moment_at(self.coming_timer(step), step, dt)
    }

    /// The moment that it has reached in `step`.
    pub(super) fn moment(&self, step: Step) -> Moment {
        self.moment_at(self.timer, step, step.frame.length)
    }

    #[inline(always)]
    fn moment_at(&self, timer: f32, step: Step, dt: f32) -> Moment {
        let Step { template, frame, round, .. } = step;
        let lag = if template.order == StepOrder::EmitFirst { frame.length } else { 0.0 };
        let age = if template.order == StepOrder::Timed { timer } else { self.lifetime - timer };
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
    pub fn travel(&self, template: &CompiledTemplate) -> Vec3 {
        if self.has(flags::FROZEN) {
            return Vec3::ZERO;
        }
        self.velocity * template.velocity_scale() + self.drift + self.world_drift
    }

    pub(super) fn follow_course(&mut self, template: &CompiledTemplate, frame: &InstanceFrame) {
        let mut travel = self.travel(template);
        if template.space == Space::Local {
            travel = frame.vector_to_world(travel) + frame.velocity_of(self.position);
        }
        self.pace = travel.length();
        if self.pace > 1e-4 {
            self.course = unit(travel);
        }
    }
}
