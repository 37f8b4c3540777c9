//! Twin of `shaders/schedule.wgsl`.

use super::Identity;
use super::value::{Constants, Moment};
use crate::abi::{
    CurveKind, EmissionMode, EmitterDesc, GpuAction, InstanceData, InstanceFrame, NONE, ScalarDesc,
};
use crate::instances::BurstRequest;
use crate::limits;
use crate::math::{child_key, stride_on};

/// A running emitter: a template's own, the copy on a carrier, or an event spawner. `shaders/shared/tables.wgsl`
/// says what the fields mean.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spawner {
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
    /// For an event spawner: the trigger's unit.
    pub sender: u32,
    pub per_event: u32,
    pub inherits: u32,
    pub obeyed: u32,
}

/// Seconds that no countdown gets through.
const FOR_EVER: f32 = 1e30;

/// What times the present state: the duration while on, the pause while off.
fn timer_of(schedule: &EmitterDesc, on: bool) -> ScalarDesc {
    if on { schedule.duration } else { schedule.pause }
}

/// Births in a walk along a line, with the one that passes the end.
fn walk_length(schedule: &EmitterDesc, run: u32) -> u32 {
    let (mut births, mut along) = (1, 0.0);
    while along < 1.0 {
        along = stride_on(along, run, births, schedule.least_stride, schedule.stride_range);
        births += 1;
    }
    births
}

impl Spawner {
    pub fn inlet(order: &GpuAction, sender: u32, births: u32) -> Self {
        Self {
            emitter: order.index,
            sender,
            births,
            per_event: order.value,
            inherits: order.inherits,
            ..Self::default()
        }
    }

    pub fn burst(request: &BurstRequest) -> Self {
        let BurstRequest { emitter, count, .. } = *request;
        Self {
            emitter,
            births: count,
            per_event: count,
            inherits: BurstRequest::INHERITS,
            ..Self::default()
        }
    }

    /// Whether it can yet ask for a particle. `ordered` is whether a trigger has switched it on.
    pub fn has_more(&self, schedule: &EmitterDesc, ordered: bool) -> bool {
        let will_be_on = ordered
            || (self.wait < FOR_EVER && (self.on || schedule.pause.form != CurveKind::Absent));
        schedule.redraws != 0 || (will_be_on && self.births_left() != 0 && !self.spent)
    }

    /// Sets the switch and the timers as they are at the start.
    pub fn wind_up(&mut self, schedule: &EmitterDesc, constants: Constants, m: &Moment) {
        (self.on, self.spent, self.made) = (schedule.starts_on != 0, false, 0);
        let walks = schedule.least_stride + schedule.stride_range > 0.0;
        (self.run, self.limit) =
            (m.key, schedule.limit.min(if walks { walk_length(schedule, m.key) } else { NONE }));
        self.timer = constants.number(timer_of(schedule, self.on), m);
        self.wait = constants.number(schedule.start, m).max(0.0);
    }

    pub fn switch(&mut self, schedule: &EmitterDesc, constants: Constants, m: &Moment, on: bool) {
        (self.on, self.timer, self.wait) = (on, constants.number(timer_of(schedule, on), m), 0.0);
    }

    pub fn redraw(&mut self, schedule: &EmitterDesc, constants: Constants, step: &Moment) {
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

    pub fn start(schedule: &EmitterDesc, constants: Constants, emitter: u32, m: &Moment) -> Self {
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
    fn await_burst(&mut self, schedule: &EmitterDesc, constants: Constants, m: &Moment) {
        let pause = constants.number(schedule.pause, m).max(m.dt);
        self.timer -= pause;
        let over = schedule.duration.form != CurveKind::Absent
            && self.timer <= m.dt * InstanceFrame::SLACK;
        let last = over || schedule.pause.form == CurveKind::Absent;
        self.wait = if last { FOR_EVER } else { (self.opens + pause - m.dt).max(0.0) };
    }

    /// How many particles it asks for in its `span`, while it is on.
    fn count(&mut self, mode: EmissionMode, amount: f32, lagged: bool, seat: &InstanceData) -> f32 {
        let rate = match mode {
            EmissionMode::Burst | EmissionMode::LaggedBurst => return seat.thinned(amount.floor()),
            EmissionMode::SingleBurst if std::mem::replace(&mut self.spent, true) => return 0.0,
            EmissionMode::SingleBurst => return seat.thinned(amount.floor()),
            EmissionMode::Distance => amount * seat.quality * self.speed,
            EmissionMode::Rate | EmissionMode::LaggedRate => amount * seat.quality,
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
        self.take_whole(if mode == EmissionMode::LaggedRate { 0.0 } else { 0.001 })
    }

    /// Advances by one step, of which it may use the first `allowed` seconds, and returns how many
    /// particles it asks for. `factor` multiplies its amount.
    pub fn request(
        &mut self,
        schedule: &EmitterDesc,
        constants: Constants,
        step: &Moment,
        allowed: f32,
        factor: f32,
        seat: &InstanceData,
    ) -> u32 {
        let m = Moment { key: child_key(self.key, step.key), own: self.key, ..*step };
        let (opens, span) = (self.wait, allowed - self.wait);
        self.wait = (opens - m.dt).max(0.0);
        if span <= m.dt * InstanceFrame::SLACK {
            return 0;
        }
        let (on, mode) = (self.on, schedule.mode);
        let timed = timer_of(schedule, on).form != CurveKind::Absent;
        let brief =
            schedule.duration.form != CurveKind::Absent && schedule.longest_duration <= m.dt;
        let whole_steps = mode == EmissionMode::LaggedRate;
        (self.opens, self.accrued) = (opens, 0.0);
        self.span = if timed && !whole_steps { self.timer.clamp(0.0, span) } else { span };

        let amount = (constants.number(schedule.amount, &m) * factor).max(0.0);
        let asked = if on { self.count(mode, amount, whole_steps && !brief, seat) } else { 0.0 };
        if on && mode == EmissionMode::Burst {
            self.await_burst(schedule, constants, &m);
        } else {
            self.timer -= span;
            if (on && mode == EmissionMode::LaggedBurst) || (timed && self.timer <= 0.0) {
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
