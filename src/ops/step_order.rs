//! All that depends on the order of a step. Its twin, `shaders/ops/step_order.wgsl`, explains the orders.

use super::{EvalContext, Globals};
use crate::abi::{Particle, flags};
use crate::effect::StepOrder;
use crate::math::ratio;

impl StepOrder {
    pub(crate) fn is_timed(self) -> bool {
        self == Self::Timed
    }

    /// Whether a newborn is updated in the step of its birth.
    pub(crate) fn updates_newborns(self) -> bool {
        self != Self::EmitLast
    }

    /// Whether ops act on a particle before it ages.
    pub(crate) fn affects_before_ageing(self) -> bool {
        self == Self::EmitFirst
    }
}

impl Globals<'_> {
    /// Seconds by which curves are read behind a particle's age.
    pub fn curve_lag(&self) -> f32 {
        if self.order.affects_before_ageing() { self.frame.length } else { 0.0 }
    }
}

impl Particle {
    pub fn age(&self, order: StepOrder) -> f32 {
        if order.is_timed() { self.timer } else { self.lifetime - self.timer }
    }

    pub fn life_left(&self, order: StepOrder) -> f32 {
        if order.is_timed() { self.lifetime - self.timer } else { self.timer }
    }

    /// Starts a newborn's timer. A timed birth is already `age` seconds old as its step ends.
    pub fn start_timer(&mut self, order: StepOrder, age: f32) {
        self.timer = if order.is_timed() { age } else { self.lifetime };
    }

    pub fn set_life_left(&mut self, order: StepOrder, seconds: f32) {
        if order.is_timed() { self.lifetime = self.timer + seconds } else { self.timer = seconds }
    }

    /// Gives a newborn its parent's remaining life. In the scripts' orders it takes the parent's age too.
    pub fn inherit_life(&mut self, order: StepOrder, lifetime: f32, left: f32) {
        if order.is_timed() {
            self.lifetime = left
        } else {
            (self.lifetime, self.timer) = (lifetime, left)
        }
    }

    /// Whether the particle is a timed birth, whose timer already includes the part of this step that it lives in.
    fn is_midstep(&self, order: StepOrder) -> bool {
        order.is_timed() && self.awaits_step != 0
    }

    /// Whether the particle does not move in this step.
    pub fn stays_put(&self, order: StepOrder) -> bool {
        (order.affects_before_ageing() && self.awaits_step != 0) || self.has(flags::FROZEN)
    }

    /// Whether no update has run on the particle yet.
    pub fn is_unstepped(&self, order: StepOrder) -> bool {
        self.awaits_step != 0 || (self.just_born != 0 && !order.updates_newborns())
    }

    /// Whether no step has moved the particle since its birth.
    pub fn is_unmoved(&self, order: StepOrder) -> bool {
        self.awaits_step != 0 || (self.just_born != 0 && !order.is_timed())
    }

    /// Whether the particle was born part of the way through the last step.
    pub fn was_born_midstep(&self, order: StepOrder) -> bool {
        order.is_timed() && self.just_born != 0 && self.awaits_step == 0
    }

    pub fn expires(&self, Globals { order, frame, .. }: &Globals) -> bool {
        let left = self.life_left(*order);
        self.has(flags::EXPIRING)
            || if self.is_midstep(*order) { left <= 0.0 } else { left < frame.length }
    }

    /// Returns the particle's context at its current age.
    #[inline(always)]
    pub fn context(&self, globals: &Globals, dt: f32) -> EvalContext {
        let age = (self.age(globals.order) - globals.curve_lag()).max(0.0);
        EvalContext {
            dt,
            time: globals.frame.time_after(globals.round + 1),
            age,
            life: ratio(age.min(self.lifetime), self.lifetime),
            step_key: self.step_key(globals.frame, globals.round),
            particle_key: self.key,
        }
    }

    /// Ages the particle by this step, and returns the context that the step's ops see.
    #[inline(always)]
    pub fn advance_timer(&mut self, globals: &Globals) -> EvalContext {
        let length = globals.frame.length;
        if self.is_midstep(globals.order) {
            return self.context(globals, self.timer);
        }
        self.timer += if globals.order.is_timed() { length } else { -length };
        self.context(globals, length)
    }
}
