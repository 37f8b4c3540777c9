//! Twin of `shaders/schedule.wgsl`.

use super::random::child_key;
use super::value::{Constants, Moment};
use crate::compile::{Form, Number, Schedule};
use crate::{effect::Counting, limits};

/// A running emitter: a technique's own, or the copy on a carrier.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Source {
    pub emitter: u32,
    /// The identity of its carrier.
    pub carrier: Option<(u32, u32)>,
    /// Births so far from the emitter and all its copies. Kept in the emitter's own source.
    pub born: u32,
    /// This step's births, and the first one's birth number.
    pub births: u32,
    pub first_number: u32,
    /// How many there would have been with room for all. They are spaced as for that many.
    pub intended: u32,
    pub key: u32,
    on: bool,
    /// Whether a single burst has gone off.
    spent: bool,
    /// The fraction of a particle that is owed.
    carry: f32,
    /// Seconds to the next switch.
    timer: f32,
}

/// What times the present state: the duration while on, the delay while off.
fn timer_of(schedule: &Schedule, on: bool) -> Number {
    if on { schedule.duration } else { schedule.delay }
}

impl Source {
    pub fn start(schedule: &Schedule, constants: Constants, emitter: u32, m: &Moment) -> Self {
        let on = schedule.starts_on != 0;
        let timer = constants.number(timer_of(schedule, on), m);
        Self { emitter, key: m.key, on, timer, ..Self::default() }
    }

    /// Takes the whole particles out of the carry, once `slack` is added.
    fn take_whole(&mut self, slack: f32) -> f32 {
        let whole = (self.carry + slack).floor().max(0.0);
        self.carry -= whole;
        whole
    }

    /// Advances by one step, and returns how many particles it asks for.
    pub fn request(&mut self, schedule: &Schedule, constants: Constants, step: &Moment) -> u32 {
        let m = Moment { key: child_key(self.key, step.key), ..*step };
        let counts = |counting: Counting| schedule.counting == counting as u32;
        let timed = timer_of(schedule, self.on).form != Form::Absent;
        let brief = schedule.duration.form != Form::Absent && schedule.longest_duration <= m.dt;
        let lagged = counts(Counting::Lagged) && !brief;

        let mut asked = 0.0;
        if self.on {
            let rate = constants.number(schedule.rate, &m).max(0.0);
            if lagged {
                asked = self.carry.floor();
                self.carry += rate * m.dt - asked;
            } else if counts(Counting::Lagged) {
                self.carry += rate * m.dt;
                asked = self.take_whole(0.0);
            } else if counts(Counting::Prorated) {
                let time_on = if timed { self.timer.clamp(0.0, m.dt) } else { m.dt };
                self.carry += rate * time_on;
                asked = self.take_whole(0.001);
            } else if !self.spent {
                asked = rate.floor();
                self.spent = counts(Counting::SingleBurst);
            }
        }

        self.timer -= m.dt;
        if (self.on && counts(Counting::Burst)) || (timed && self.timer <= 0.0) {
            self.on = !self.on;
            self.timer = constants.number(timer_of(schedule, self.on), &m);
            if lagged {
                self.carry = 1.0;
            }
        }
        (asked as u32).min(limits::BIRTHS_PER_STEP)
    }
}
