//! Turns frame times into steps.
//!
//! What every update calls is inlined, so that the short update of a resting instance builds no whole frame.

use crate::abi::InstanceFrame;
use crate::compile::CompiledEffect;
use crate::effect::{Stepping, Timeline, WarmUp};
use crate::limits;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StepClock {
    /// All steps taken so far.
    taken: u32,
    /// How many of them belong to the warm-up.
    warmed: u32,
    /// Steps since the start or the last replay, without the warm-up.
    since: u32,
    /// How many of those came before the effect was last given another timing, and are therefore counted in `time`.
    retimed: u32,
    /// Seconds in those steps.
    played: f64,
    /// Seconds of frame time that no step has covered. Negative when the steps are ahead.
    owed: f64,
    /// Seconds of the warm-up and of variable steps so far.
    time: f64,
    /// The length of the last warm-up step or variable step.
    length: f32,
    /// The position on a looping timeline, where 2³² is a whole loop.
    phase: u32,
    /// The position at the start of the last step.
    last_phase: u32,
    /// Whether `owed` comes from a seek.
    seeking: bool,
    /// Whether the next step starts a replay.
    replays: bool,
}

impl StepClock {
    /// Frame times are rounded, so a time within this fraction of a step counts as reaching the step.
    const SLACK: f64 = 1e-3;
    /// Running ahead by a longer step than this would show births and deaths visibly early.
    const LONGEST_INTERPOLATED: f32 = 0.05;

    /// The timing of an update of `dt` × `scale` seconds. With `interpolate`, steps run ahead of the
    /// frame time and the picture is wound back. Without it, a step waits until it is wholly due.
    #[inline(always)]
    pub fn advance(
        &mut self,
        stepping: Stepping,
        dt: f32,
        scale: f32,
        interpolate: bool,
    ) -> InstanceFrame {
        let Some(length) = stepping.length() else {
            let length = (dt.min(limits::CATCH_UP) * scale).min(limits::CATCH_UP);
            return self.variable(u32::from(length > 0.0), length);
        };
        self.owed += f64::from(dt.min(limits::CATCH_UP.max(length))) * f64::from(scale);
        let due = Self::steps_in(self.owed, length, interpolate);
        self.owed -= f64::from(due.saturating_sub(limits::STEPS_PER_UPDATE)) * f64::from(length);
        self.fixed(due.min(limits::STEPS_PER_UPDATE), length, interpolate)
    }

    /// The timing of up to `most` steps of a warm-up or a seek, or `None` if there is neither.
    pub fn catch_up(
        &mut self,
        effect: &CompiledEffect,
        most: u32,
        interpolate: bool,
    ) -> Option<InstanceFrame> {
        if let Some(warm_up) = effect.warm_up.filter(|warm_up| self.warmed < warm_up.steps()) {
            let (taken, due) = (self.warmed, (warm_up.steps() - self.warmed).min(most));
            (self.taken, self.warmed, self.length) = (taken + due, taken + due, warm_up.step);
            self.time = f64::from(self.warmed) * f64::from(warm_up.step);
            return Some(InstanceFrame {
                due,
                length: warm_up.step,
                taken,
                since_epoch: taken,
                ..InstanceFrame::default()
            });
        } else if !self.seeking {
            return None;
        }
        let left = Self::steps_in(
            self.owed,
            effect.stepping.length().unwrap_or(Stepping::STANDARD),
            interpolate || effect.stepping.length().is_none(),
        );
        self.seeking = left > most;
        Some(match effect.stepping.length() {
            Some(length) => self.fixed(left.min(most), length, interpolate),
            None => {
                let (due, length) = (left.min(most), self.owed / f64::from(left.max(1)));
                self.owed = f64::from(left - due) * length;
                self.variable(due, length as f32)
            }
        })
    }

    pub fn is_behind(&self, warm_up: Option<WarmUp>) -> bool {
        self.seeking || warm_up.is_some_and(|warm_up| self.warmed < warm_up.steps())
    }

    /// Seconds since the start or the last replay, without the warm-up. During a seek, the time reached.
    pub fn time(&self) -> f64 {
        (self.played + if self.seeking { 0.0 } else { self.owed }).max(0.0)
    }

    /// Whether more steps have been taken than are needed to reach `seconds`.
    pub fn is_past(&self, stepping: Stepping, seconds: f64, interpolate: bool) -> bool {
        stepping
            .length()
            .filter(|_| self.retimed == 0)
            .map_or(seconds + Self::SLACK * f64::from(Stepping::STANDARD) < self.played, |length| {
                Self::steps_in(seconds, length, interpolate) < self.since
            })
    }

    /// Keeps the effect's time as it is, when `new` takes over from `old` with another timing.
    pub fn retime(&mut self, old: &CompiledEffect, new: &CompiledEffect) {
        if !self.is_behind(old.warm_up) && self.taken > 0 {
            self.warmed = u32::MAX;
        }
        let fixed_steps = f64::from(self.since.wrapping_sub(self.retimed));
        let seconds = self.time + fixed_steps * f64::from(old.stepping.length().unwrap_or(0.0));
        let seconds = seconds * f64::from(old.time_scale);
        if (old.stepping, old.time_scale) != (new.stepping, new.time_scale) {
            (self.time, self.retimed) = (seconds / f64::from(new.time_scale), self.since);
        }
        if let Some(lap) =
            new.timeline.filter(|timeline| timeline.looping && old.timeline != new.timeline)
        {
            let in_lap = match old.timeline.filter(|timeline| timeline.looping) {
                Some(old) => f64::from(self.phase) / 2f64.powi(32) * f64::from(old.length),
                None => seconds,
            };
            // A lap that is already over starts again with the next step.
            let share = in_lap / f64::from(lap.length);
            (self.phase, self.last_phase) =
                if share < 1.0 { ((share * 2f64.powi(32)) as u32, 0) } else { (0, u32::MAX) };
        }
    }

    pub fn seek(&mut self, seconds: f64) {
        (self.owed, self.seeking) = (seconds - self.played, true);
    }

    /// Sets the effect's time back to 0 for the next step. Returns false if it was still 0.
    pub fn replay(&mut self) -> bool {
        let Self { taken, warmed, length, owed, seeking, since, .. } = *self;
        if since > 0 {
            *self = Self {
                taken,
                warmed,
                length,
                owed: if seeking { 0.0 } else { owed },
                replays: true,
                ..Self::default()
            };
        }
        since > 0
    }

    /// Steps from the start of the latest `timing` until the clock has played for `seconds`.
    pub fn steps_until(&self, seconds: f64, timing: &InstanceFrame) -> u32 {
        // Warm-up steps do not count.
        let counted = timing.due.min(self.since);
        let left =
            (seconds - self.played) / f64::from(timing.length).max(1e-9) + f64::from(counted);
        ((left - Self::SLACK).ceil() as u32).saturating_add(timing.due - counted)
    }

    /// Places the latest frame on the effect's timeline.
    #[inline(always)]
    pub fn on_timeline(
        &mut self,
        frame: InstanceFrame,
        timeline: Option<Timeline>,
    ) -> InstanceFrame {
        let frame = self.on_loop(frame, timeline);
        let replays = frame.due > 0 && std::mem::take(&mut self.replays);
        if replays { InstanceFrame { starts_loop: InstanceFrame::REPLAY, ..frame } } else { frame }
    }

    #[inline(always)]
    fn on_loop(&mut self, frame: InstanceFrame, timeline: Option<Timeline>) -> InstanceFrame {
        let period = timeline.map_or(f32::MAX, |timeline| timeline.length);
        if !timeline.is_some_and(|timeline| timeline.looping) {
            return InstanceFrame { period, ..frame };
        }
        let share = f64::from(frame.length) / f64::from(period);
        let (phase, phase_step) = (self.phase, ((share * 2f64.powi(32)).round() as u32).max(1));
        self.phase = phase.wrapping_add(phase_step.wrapping_mul(frame.due));
        let frame = InstanceFrame { period, phase, phase_step, ..frame };
        let Some(last) = frame.due.checked_sub(1) else { return frame };
        let before = std::mem::replace(&mut self.last_phase, frame.phase_after(last));
        // A step as long as the loop goes all the way round.
        let starts_loop = frame.phase_after(0) < before || phase_step == u32::MAX;
        InstanceFrame { starts_loop: starts_loop.into(), ..frame }
    }

    /// Seconds by which the steps are ahead of the frame time. Negative if they are behind.
    pub fn lead(&self) -> f32 {
        if self.seeking { 0.0 } else { -self.owed as f32 }
    }

    /// The fixed steps that are due after `seconds`.
    fn steps_in(seconds: f64, length: f32, interpolate: bool) -> u32 {
        let steps = seconds / f64::from(length);
        let ahead = interpolate && length <= Self::LONGEST_INTERPOLATED;
        (if ahead { (steps - Self::SLACK).ceil() } else { steps + Self::SLACK }) as u32
    }

    #[inline(always)]
    fn fixed(&mut self, due: u32, length: f32, interpolate: bool) -> InstanceFrame {
        self.owed -= f64::from(due) * f64::from(length);
        let ahead = -self.owed > Self::SLACK * f64::from(length);
        let rewind = if interpolate && ahead { -self.owed as f32 } else { 0.0 };
        InstanceFrame {
            since_epoch: self.since.wrapping_sub(self.retimed),
            rewind,
            ..self.take(due, length)
        }
    }

    #[inline(always)]
    fn variable(&mut self, due: u32, length: f32) -> InstanceFrame {
        self.length = if due > 0 { length } else { self.length };
        let frame = self.take(due, self.length);
        self.time += f64::from(due) * f64::from(self.length);
        frame
    }

    #[inline(always)]
    fn take(&mut self, due: u32, length: f32) -> InstanceFrame {
        let frame = InstanceFrame {
            due,
            length,
            taken: self.taken,
            epoch: self.time as f32,
            ..InstanceFrame::default()
        };
        (self.taken, self.since) = (self.taken.wrapping_add(due), self.since.wrapping_add(due));
        self.played += f64::from(due) * f64::from(length);
        frame
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_is_sixty_steps_at_any_frame_rate() {
        for rate in 4..=360 {
            for interpolate in [false, true] {
                let mut clock = StepClock::default();
                let mut advance =
                    || clock.advance(Stepping::Standard, 1.0 / rate as f32, 1.0, interpolate).due;
                assert_eq!((0..rate).map(|_| advance()).sum::<u32>(), 60, "at {rate} Hz");
            }
        }
    }

    #[test]
    fn the_picture_shows_the_frame_time() {
        let mut clock = StepClock::default();
        for frames in 1..500 {
            let frame = clock.advance(Stepping::Standard, 1.0 / 144.0, 1.0, true);
            let shown = (frame.taken + frame.due) as f32 / 60.0 - frame.rewind;
            assert!((shown - frames as f32 / 144.0).abs() < 2e-5, "frame {frames}");
            assert!((0.0..frame.length).contains(&frame.rewind));
        }
    }

    #[test]
    fn uneven_steps_open_each_lap_once() {
        let (mut clock, timeline) = (StepClock::default(), Some(Timeline::new(1.0, true)));
        let (mut seconds, mut laps) = (0.0, 0);
        for step in 0..20_000 {
            let dt = 0.008 + (step * 7 % 18) as f32 * 0.001;
            let frame = clock.advance(Stepping::Variable, dt, 1.0, true);
            laps += clock.on_timeline(frame, timeline).starts_loop;
            assert!((-0.001..1.001).contains(&(seconds - f64::from(laps))), "step {step}");
            seconds += f64::from(dt);
        }
    }

    #[test]
    fn a_long_step_waits_until_it_is_due() {
        let mut clock = StepClock::default();
        let frames = [(); 4].map(|()| clock.advance(Stepping::Fixed(1.0), 0.25, 1.0, true));
        assert_eq!(
            frames.map(|frame| (frame.due, frame.rewind)),
            [0, 0, 0, 1].map(|due| (due, 0.0))
        );
    }

    #[test]
    fn a_long_frame_is_not_made_up_later() {
        let mut clock = StepClock::default();
        assert_eq!(clock.advance(Stepping::Standard, 60.0, 1.0, false).due, 15);
        assert_eq!(clock.advance(Stepping::Standard, 0.0, 1.0, false).due, 0);
        let mut clock = StepClock::default();
        assert_eq!(
            clock.advance(Stepping::Fixed(1e-4), 0.2, 1.0, false).due,
            limits::STEPS_PER_UPDATE
        );
        assert_eq!(clock.advance(Stepping::Fixed(1e-4), 0.0, 1.0, false).due, 0);
    }
}
