//! All that depends on the order of a step. Its twin, `shaders/ops/step_order.wgsl`, explains the orders.

use super::{EvalContext, Globals};
use crate::abi::{InstanceFrame, Particle, flags};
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

    /// Makes a particle that dies in this step linger. A timed one notes on top of `seconds` how far into the step it
    /// lived.
    pub fn start_lingering(&mut self, Globals { order, frame, .. }: &Globals, seconds: f32) {
        let left =
            self.life_left(*order) + if self.is_midstep(*order) { frame.length } else { 0.0 };
        let lived =
            if order.is_timed() && !self.has(flags::EXPIRING) { left.max(0.0) } else { 0.0 };
        (self.timer, self.awaits_step, self.just_born, self.lingering) = (seconds + lived, 0, 0, 1);
    }

    /// Gives a lingering particle the age that it would have had at the end of the last step.
    pub fn restore_age(&mut self, order: StepOrder, frame: &InstanceFrame, linger_seconds: f32) {
        if order.is_timed() && self.lingering != 0 {
            self.timer = self.lifetime - (self.timer - linger_seconds) + frame.length;
        }
    }

    /// Whether the particle is alive `rewind` seconds before the end of the last step. Its age must have been restored.
    pub fn is_alive_at(&self, order: StepOrder, rewind: f32) -> bool {
        let age = self.timer - rewind;
        match self.lingering {
            0 => !self.was_born_midstep(order) || age >= 0.0,
            _ => order.is_timed() && rewind > 0.0 && (0.0..self.lifetime).contains(&age),
        }
    }

    /// Seconds from the moment of the stored position to the frame's time. The step in which a particle dies does not
    /// move it, and the timer of one that awaits a step already includes that step.
    pub fn seconds_to_frame(&self, order: StepOrder, frame: &InstanceFrame) -> f32 {
        match (order.is_timed(), self.is_unmoved(order)) {
            (true, _) if self.lingering != 0 => frame.length.min(self.timer) - frame.rewind,
            (true, true) => (self.timer - frame.length - frame.rewind).max(0.0),
            (false, true) => 0.0,
            (_, false) => -frame.rewind,
        }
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
