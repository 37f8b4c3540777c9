//! A spawner's timers, which say how many particles it asks for in a step. Twin: `shaders/sim/spawner.wgsl`.

use super::Step;
use crate::abi::{EmissionMode, EmitterDesc, GpuAction, Identity, InstanceFrame, NONE};
use crate::instances::BurstRequest;
use crate::limits;
use crate::math::{advance_walk, child_key};
use crate::ops::EvalContext;

/// A running emitter: a template's own, the copy on a carrier, or an event spawner. The fields mean the same as in
/// [`SpawnerRow`](crate::abi::SpawnerRow).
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
    pub span_start: f32,
    pub span: f32,
    pub owed: f32,
    pub accrued: f32,
    pub first_number: u32,
    pub first_serial: u32,
    limit: u32,
    pub run: u32,
    pub carrier_group: u32,
    pub copy: Option<u32>,
    /// For an event spawner: the trigger's population.
    pub sender: u32,
    pub per_event: u32,
    pub inherits: u32,
    pub switches_seen: u32,
}

/// A wait, in seconds, that never runs out.
const FOR_EVER: f32 = 1e30;

/// The number of births in a walk along a line, including the one that passes the end.
fn walk_length(desc: &EmitterDesc, run: u32) -> u32 {
    let (mut births, mut along) = (1, 0.0);
    while along < 1.0 {
        along = advance_walk(along, run, births, desc.least_stride, desc.stride_range);
        births += 1;
    }
    births
}

impl Spawner {
    pub fn event_spawner(action: &GpuAction, births: u32) -> Self {
        Self {
            emitter: action.index,
            sender: action.sender,
            births,
            per_event: action.value,
            inherits: action.inherits,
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

    /// Whether the spawner can still ask for a particle. `switched_on` is whether a trigger has just switched it on.
    pub fn has_more(&self, desc: &EmitterDesc, switched_on: bool) -> bool {
        let will_be_on =
            switched_on || (self.wait < FOR_EVER && (self.on || desc.has_timer(false)));
        desc.redraws != 0 || (will_be_on && self.births_left() != 0 && !self.spent)
    }

    /// Resets the switch, the counts and the timers for a new start.
    pub fn rewind(&mut self, desc: &EmitterDesc, step: Step, cx: &EvalContext) {
        (self.on, self.spent, self.made) = (desc.starts_on != 0, false, 0);
        let walks = desc.least_stride + desc.stride_range > 0.0;
        self.run = cx.step_key;
        self.limit = desc.limit.min(if walks { walk_length(desc, self.run) } else { NONE });
        self.timer = step.evaluate(desc.timer(self.on), cx);
        self.wait = step.evaluate(&desc.start, cx).max(0.0);
    }

    pub fn switch(&mut self, desc: &EmitterDesc, step: Step, cx: &EvalContext, on: bool) {
        (self.on, self.timer, self.wait) = (on, step.evaluate(desc.timer(on), cx), 0.0);
    }

    /// Starts the spawner again, switched on and with a new random key.
    pub fn redraw(&mut self, desc: &EmitterDesc, step: Step, now: &EvalContext) {
        let cx = EvalContext::at(now.time, child_key(self.run, !now.step_key), self.key);
        self.rewind(desc, step, &cx);
        self.switch(desc, step, &cx, true);
    }

    pub fn births_left(&self) -> u32 {
        if self.limit == NONE { NONE } else { self.limit.saturating_sub(self.made) }
    }

    pub fn start(desc: &EmitterDesc, step: Step, emitter: u32, cx: &EvalContext) -> Self {
        let mut spawner = Self { emitter, key: cx.step_key, ..Self::default() };
        spawner.rewind(desc, step, cx);
        spawner
    }

    /// Takes the whole particles out of `carry`. `slack` is added before rounding down.
    fn take_whole(&mut self, slack: f32) -> f32 {
        let whole = (self.carry + slack).floor().max(0.0);
        self.carry -= whole;
        whole
    }

    /// Sets the wait for the burst after the one in this step.
    fn await_burst(&mut self, desc: &EmitterDesc, step: Step, cx: &EvalContext) {
        let pause = step.evaluate(&desc.pause, cx).max(cx.dt);
        self.timer -= pause;
        let finished = desc.has_timer(true) && self.timer <= cx.dt * InstanceFrame::SLACK;
        let last = finished || !desc.has_timer(false);
        self.wait = if last { FOR_EVER } else { (self.span_start + pause - cx.dt).max(0.0) };
    }

    /// How many particles the spawner asks for in its `span`, while it is on.
    fn count(&mut self, mode: EmissionMode, amount: f32, lagged: bool, step: Step) -> f32 {
        let data = &step.inputs.instance_data;
        let speed = self.speed * step.frame.inverse_effect_scale(step.template.space);
        let rate = match mode {
            EmissionMode::Burst | EmissionMode::LaggedBurst => {
                return data.thinned(amount.floor());
            }
            EmissionMode::SingleBurst if std::mem::replace(&mut self.spent, true) => return 0.0,
            EmissionMode::SingleBurst => return data.thinned(amount.floor()),
            EmissionMode::Distance => amount * data.quality * speed,
            EmissionMode::Rate | EmissionMode::LaggedRate => amount * data.quality,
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

    /// Advances the spawner by one step, and returns how many particles it asks for. The spawner may use only the first
    /// `allowed` seconds of the step. `factor` multiplies its amount.
    pub fn request(
        &mut self,
        desc: &EmitterDesc,
        step: Step,
        now: &EvalContext,
        allowed: f32,
        factor: f32,
    ) -> u32 {
        let step_key = child_key(self.key, now.step_key);
        let cx = EvalContext { step_key, particle_key: self.key, ..*now };
        let (span_start, span) = (self.wait, allowed - self.wait);
        self.wait = (span_start - cx.dt).max(0.0);
        if span <= cx.dt * InstanceFrame::SLACK {
            return 0;
        }
        let (on, mode) = (self.on, desc.mode);
        let timed = desc.has_timer(on);
        let brief = desc.has_timer(true) && desc.longest_duration <= cx.dt;
        let whole_steps = mode == EmissionMode::LaggedRate;
        (self.span_start, self.accrued) = (span_start, 0.0);
        self.span = if timed && !whole_steps { self.timer.clamp(0.0, span) } else { span };

        if mode == EmissionMode::Distance {
            let moves_for =
                if self.carrier.is_some() { cx.dt } else { step.frame.seconds_on_path(step.round) };
            self.span = (moves_for - span_start).clamp(0.0, self.span);
        }
        let amount = (step.evaluate(&desc.amount, &cx) * factor).max(0.0);
        let asked = if on { self.count(mode, amount, whole_steps && !brief, step) } else { 0.0 };
        if on && mode == EmissionMode::Burst {
            self.await_burst(desc, step, &cx);
        } else {
            self.timer -= span;
            if (on && mode == EmissionMode::LaggedBurst) || (timed && self.timer <= 0.0) {
                self.on = !on;
                self.timer = step.evaluate(desc.timer(self.on), &cx);
                if whole_steps && !brief {
                    self.carry = 1.0;
                }
            }
        }
        (asked as u32).min(limits::BIRTHS_PER_STEP).min(self.births_left())
    }

    /// Returns how many particles a `Distance` emitter asks for along its instance's travelled stretch, outside any
    /// step. Its timers stand still.
    pub fn request_along(&mut self, desc: &EmitterDesc, step: Step, factor: f32) -> u32 {
        if !self.on || self.wait > 0.0 {
            return 0;
        }
        let cx = EvalContext::at(
            step.frame.time_after(1),
            child_key(self.key, step.frame.taken),
            self.key,
        );
        let amount = (step.evaluate(&desc.amount, &cx) * factor).max(0.0);
        (self.span_start, self.span, self.speed) =
            (0.0, 1.0, step.inputs.instance_data.correction.travelled);
        let asked = self.count(EmissionMode::Distance, amount, false, step);
        (asked as u32).min(limits::BIRTHS_PER_STEP).min(self.births_left())
    }
}
