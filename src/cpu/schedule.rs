//! Twin of `shaders/schedule.wgsl`.

use super::value::{Constants, Moment};
use super::{
    Identity,
    random::{child_key, stride_on},
};
use crate::compile::{Counting, Form, NONE, Number, Order, Schedule};
use crate::host::{Frame, Request, Seat};
use crate::limits;

/// A running emitter: a technique's own, the copy on a carrier, or an inlet. `shaders/shared/tables.wgsl`
/// says what the fields mean.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Source {
    pub emitter: u32,
    pub key: u32,
    pub carrier: Option<Identity>,
    pub speed: f32,
    pub on: bool,
    spent: bool,
    carry: f32,
    timer: f32,
    wait: f32,
    pub made: u32,
    pub born: u32,
    pub births: u32,
    pub intended: u32,
    pub opens: f32,
    pub span: f32,
    pub owed: f32,
    pub accrued: f32,
    pub first_number: u32,
    pub first_serial: u32,
    limit: u32,
    pub run: u32,
    pub hold: u32,
    pub copy: Option<u32>,
    /// For an inlet: the trigger's unit.
    pub sender: u32,
    pub per_event: u32,
    pub inherits: u32,
    pub obeyed: u32,
}

/// Seconds that no countdown gets through.
const FOR_EVER: f32 = 1e30;

/// What times the present state: the duration while on, the pause while off.
fn timer_of(schedule: &Schedule, on: bool) -> Number {
    if on { schedule.duration } else { schedule.pause }
}

/// Births in a walk along a line, with the one that passes the end.
fn walk_length(schedule: &Schedule, run: u32) -> u32 {
    let (mut births, mut along) = (1, 0.0);
    while along < 1.0 {
        along = stride_on(along, run, births, schedule.least_stride, schedule.stride_range);
        births += 1;
    }
    births
}

impl Source {
    pub fn inlet(order: &Order, sender: u32, births: u32) -> Self {
        Self {
            emitter: order.index,
            sender,
            births,
            per_event: order.value,
            inherits: order.inherits,
            ..Self::default()
        }
    }

    pub fn burst(request: &Request) -> Self {
        let Request { emitter, count, .. } = *request;
        Self {
            emitter,
            births: count,
            per_event: count,
            inherits: Request::INHERITS,
            ..Self::default()
        }
    }

    /// Whether it can yet ask for a particle. `ordered` is whether a trigger has switched it on.
    pub fn has_more(&self, schedule: &Schedule, ordered: bool) -> bool {
        let will_be_on =
            ordered || (self.wait < FOR_EVER && (self.on || schedule.pause.form != Form::Absent));
        schedule.redraws != 0 || (will_be_on && self.births_left() != 0 && !self.spent)
    }

    /// Sets the switch and the timers as they are at the start.
    pub fn wind_up(&mut self, schedule: &Schedule, constants: Constants, m: &Moment) {
        (self.on, self.spent, self.made) = (schedule.starts_on != 0, false, 0);
        let walks = schedule.least_stride + schedule.stride_range > 0.0;
        (self.run, self.limit) =
            (m.key, schedule.limit.min(if walks { walk_length(schedule, m.key) } else { NONE }));
        self.timer = constants.number(timer_of(schedule, self.on), m);
        self.wait = constants.number(schedule.start, m).max(0.0);
    }

    pub fn switch(&mut self, schedule: &Schedule, constants: Constants, m: &Moment, on: bool) {
        (self.on, self.timer, self.wait) = (on, constants.number(timer_of(schedule, on), m), 0.0);
    }

    pub fn redraw(&mut self, schedule: &Schedule, constants: Constants, step: &Moment) {
        let m = Moment {
            time: step.time,
            key: child_key(self.run, !step.key),
            own: self.key,
            ..Moment::default()
        };
        self.wind_up(schedule, constants, &m);
        self.switch(schedule, constants, &m, true);
    }

    pub fn births_left(&self) -> u32 {
        if self.limit == NONE { NONE } else { self.limit.saturating_sub(self.made) }
    }

    pub fn start(schedule: &Schedule, constants: Constants, emitter: u32, m: &Moment) -> Self {
        let mut source = Self { emitter, key: m.key, ..Self::default() };
        source.wind_up(schedule, constants, m);
        source
    }

    /// Takes the whole particles out of the carry, once `slack` is added.
    fn take_whole(&mut self, slack: f32) -> f32 {
        let whole = (self.carry + slack).floor().max(0.0);
        self.carry -= whole;
        whole
    }

    /// Sets the wait for the burst after the one in this step.
    fn await_burst(&mut self, schedule: &Schedule, constants: Constants, m: &Moment) {
        let pause = constants.number(schedule.pause, m).max(m.dt);
        self.timer -= pause;
        let over = schedule.duration.form != Form::Absent && self.timer <= m.dt * Frame::SLACK;
        let last = over || schedule.pause.form == Form::Absent;
        self.wait = if last { FOR_EVER } else { (self.opens + pause - m.dt).max(0.0) };
    }

    /// How many particles it asks for in its `span`, while it is on.
    fn count(&mut self, counting: Counting, amount: f32, lagged: bool, seat: &Seat) -> f32 {
        let rate = match counting {
            Counting::Burst | Counting::LaggedBurst => return seat.thinned(amount.floor()),
            Counting::SingleBurst if std::mem::replace(&mut self.spent, true) => return 0.0,
            Counting::SingleBurst => return seat.thinned(amount.floor()),
            Counting::Distance => amount * seat.quality * self.speed,
            Counting::Rate | Counting::LaggedRate => amount * seat.quality,
        };
        self.accrued = (rate * self.span).min(1e30);
        if lagged {
            let asked = self.carry.floor();
            self.owed = 0.0;
            self.carry += self.accrued - asked;
            return asked;
        }
        self.owed = self.carry;
        self.carry += self.accrued;
        self.take_whole(if counting == Counting::LaggedRate { 0.0 } else { 0.001 })
    }

    /// Advances by one step, of which it may use the first `allowed` seconds, and returns how many
    /// particles it asks for. `factor` multiplies its amount.
    pub fn request(
        &mut self,
        schedule: &Schedule,
        constants: Constants,
        step: &Moment,
        allowed: f32,
        factor: f32,
        seat: &Seat,
    ) -> u32 {
        let m = Moment { key: child_key(self.key, step.key), own: self.key, ..*step };
        let (opens, span) = (self.wait, allowed - self.wait);
        self.wait = (opens - m.dt).max(0.0);
        if span <= m.dt * Frame::SLACK {
            return 0;
        }
        let (on, counting) = (self.on, schedule.counting);
        let timed = timer_of(schedule, on).form != Form::Absent;
        let brief = schedule.duration.form != Form::Absent && schedule.longest_duration <= m.dt;
        let whole_steps = counting == Counting::LaggedRate;
        (self.opens, self.accrued) = (opens, 0.0);
        self.span = if timed && !whole_steps { self.timer.clamp(0.0, span) } else { span };

        let amount = (constants.number(schedule.amount, &m) * factor).max(0.0);
        let asked =
            if on { self.count(counting, amount, whole_steps && !brief, seat) } else { 0.0 };
        if on && counting == Counting::Burst {
            self.await_burst(schedule, constants, &m);
        } else {
            self.timer -= span;
            if (on && counting == Counting::LaggedBurst) || (timed && self.timer <= 0.0) {
                self.on = !on;
                self.timer = constants.number(timer_of(schedule, self.on), &m);
                if whole_steps && !brief {
                    self.carry = 1.0;
                }
            }
        }
        (asked as u32).min(limits::BIRTHS_PER_STEP).min(self.births_left())
    }
}
