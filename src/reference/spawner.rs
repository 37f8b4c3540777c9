//! Twin of `shaders/sim/spawner.wgsl`.

use super::Step;
use crate::abi::{
    EmissionMode, EmitterDesc, GpuAction, Identity, InstanceData, InstanceFrame, NONE,
};
use crate::instances::BurstRequest;
use crate::limits;
use crate::math::{advance_walk, child_key};
use crate::ops::EvalContext;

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
    pub carrier_group: u32,
    pub copy: Option<u32>,
    /// For an event spawner: the trigger's unit.
    pub sender: u32,
    pub per_event: u32,
    pub inherits: u32,
    pub switches_seen: u32,
}

/// Seconds that no countdown gets through.
const FOR_EVER: f32 = 1e30;

/// Births in a walk along a line, with the one that passes the end.
fn walk_length(desc: &EmitterDesc, run: u32) -> u32 {
    let (mut births, mut along) = (1, 0.0);
    while along < 1.0 {
        along = advance_walk(along, run, births, desc.least_stride, desc.stride_range);
        births += 1;
    }
    births
}

impl Spawner {
    pub fn event_spawner(order: &GpuAction, sender: u32, births: u32) -> Self {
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
    pub fn has_more(&self, desc: &EmitterDesc, ordered: bool) -> bool {
        let will_be_on = ordered || (self.wait < FOR_EVER && (self.on || desc.has_timer(false)));
        desc.redraws != 0 || (will_be_on && self.births_left() != 0 && !self.spent)
    }

    /// Sets the switch and the timers as they are at the start.
    pub fn wind_up(&mut self, desc: &EmitterDesc, step: Step, m: &EvalContext) {
        (self.on, self.spent, self.made) = (desc.starts_on != 0, false, 0);
        let walks = desc.least_stride + desc.stride_range > 0.0;
        (self.run, self.limit) =
            (m.step_key, desc.limit.min(if walks { walk_length(desc, m.step_key) } else { NONE }));
        self.timer = step.evaluate(desc.timer(self.on), m);
        self.wait = step.evaluate(&desc.start, m).max(0.0);
    }

    pub fn switch(&mut self, desc: &EmitterDesc, step: Step, m: &EvalContext, on: bool) {
        (self.on, self.timer, self.wait) = (on, step.evaluate(desc.timer(on), m), 0.0);
    }

    pub fn redraw(&mut self, desc: &EmitterDesc, step: Step, now: &EvalContext) {
        let m = EvalContext::at(now.time, child_key(self.run, !now.step_key), self.key);
        self.wind_up(desc, step, &m);
        self.switch(desc, step, &m, true);
    }

    pub fn births_left(&self) -> u32 {
        if self.limit == NONE { NONE } else { self.limit.saturating_sub(self.made) }
    }

    pub fn start(desc: &EmitterDesc, step: Step, emitter: u32, m: &EvalContext) -> Self {
        let mut spawner = Self { emitter, key: m.step_key, ..Self::default() };
        spawner.wind_up(desc, step, m);
        spawner
    }

    /// Takes the whole particles out of the carry, once `slack` is added.
    fn take_whole(&mut self, slack: f32) -> f32 {
        let whole = (self.carry + slack).floor().max(0.0);
        self.carry -= whole;
        whole
    }

    /// Sets the wait for the burst after the one in this step.
    fn await_burst(&mut self, desc: &EmitterDesc, step: Step, m: &EvalContext) {
        let pause = step.evaluate(&desc.pause, m).max(m.dt);
        self.timer -= pause;
        let over = desc.has_timer(true) && self.timer <= m.dt * InstanceFrame::SLACK;
        let last = over || !desc.has_timer(false);
        self.wait = if last { FOR_EVER } else { (self.opens + pause - m.dt).max(0.0) };
    }

    /// How many particles it asks for in its `span`, while it is on.
    fn count(
        &mut self,
        mode: EmissionMode,
        amount: f32,
        lagged: bool,
        instance_data: &InstanceData,
    ) -> f32 {
        let rate = match mode {
            EmissionMode::Burst | EmissionMode::LaggedBurst => {
                return instance_data.thinned(amount.floor());
            }
            EmissionMode::SingleBurst if std::mem::replace(&mut self.spent, true) => return 0.0,
            EmissionMode::SingleBurst => return instance_data.thinned(amount.floor()),
            EmissionMode::Distance => amount * instance_data.quality * self.speed,
            EmissionMode::Rate | EmissionMode::LaggedRate => amount * instance_data.quality,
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
        desc: &EmitterDesc,
        step: Step,
        now: &EvalContext,
        allowed: f32,
        factor: f32,
    ) -> u32 {
        let m = EvalContext {
            step_key: child_key(self.key, now.step_key),
            particle_key: self.key,
            ..*now
        };
        let (opens, span) = (self.wait, allowed - self.wait);
        self.wait = (opens - m.dt).max(0.0);
        if span <= m.dt * InstanceFrame::SLACK {
            return 0;
        }
        let (on, mode) = (self.on, desc.mode);
        let timed = desc.has_timer(on);
        let brief = desc.has_timer(true) && desc.longest_duration <= m.dt;
        let whole_steps = mode == EmissionMode::LaggedRate;
        (self.opens, self.accrued) = (opens, 0.0);
        self.span = if timed && !whole_steps { self.timer.clamp(0.0, span) } else { span };

        let amount = (step.evaluate(&desc.amount, &m) * factor).max(0.0);
        let asked = if on {
            self.count(mode, amount, whole_steps && !brief, &step.inputs.instance_data)
        } else {
            0.0
        };
        if on && mode == EmissionMode::Burst {
            self.await_burst(desc, step, &m);
        } else {
            self.timer -= span;
            if (on && mode == EmissionMode::LaggedBurst) || (timed && self.timer <= 0.0) {
                self.on = !on;
                self.timer = step.evaluate(desc.timer(self.on), &m);
                if whole_steps && !brief {
                    self.carry = 1.0;
                }
            }
        }
        (asked as u32).min(limits::BIRTHS_PER_STEP).min(self.births_left())
    }
}
