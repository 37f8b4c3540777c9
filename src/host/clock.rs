//! Turns frame times into steps.

use super::Frame;
use crate::effect::{Stepping, Timeline, WarmUp};
use crate::limits;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clock {
    taken: u32,
    /// Steps of the warm-up among those.
    warmed: u32,
    /// Seconds of frame time that no step has covered. Negative when the steps are ahead.
    owed: f64,
    /// Seconds of the warm-up and of variable steps so far, and the last such step's length.
    time: f64,
    length: f32,
    /// How far round a looping timeline it is, and was at the start of the last step.
    phase: u32,
    last_phase: u32,
}

impl Clock {
    /// Frame times come rounded, so one within this fraction of a step counts as reaching it.
    const SLACK: f64 = 1e-3;
    /// Running ahead by a longer step than this would show births and deaths visibly early.
    const LONGEST_INTERPOLATED: f32 = 0.05;

    /// The timing of an update of `dt` seconds. With `interpolate`, steps run ahead of the frame
    /// time and the picture is wound back; without, they wait until they are wholly due.
    pub fn advance(&mut self, stepping: Stepping, dt: f32, interpolate: bool) -> Frame {
        let frame = match stepping.length() {
            Some(length) => {
                self.fixed(length, dt, interpolate && length <= Self::LONGEST_INTERPOLATED)
            }
            None => self.variable(dt),
        };
        self.taken = self.taken.wrapping_add(frame.due);
        frame
    }

    /// The timing of the next steps of a warm-up, until it is over. There are at most `most`.
    pub fn warm(&mut self, warm_up: Option<WarmUp>, most: u32) -> Option<Frame> {
        let warm_up = warm_up.filter(|warm_up| self.warmed < warm_up.steps())?;
        let (taken, due) = (self.warmed, (warm_up.steps() - self.warmed).min(most));
        (self.taken, self.warmed, self.length) = (taken + due, taken + due, warm_up.step);
        self.time = f64::from(self.warmed) * f64::from(warm_up.step);
        Some(Frame { due, length: warm_up.step, taken, since_epoch: taken, ..Frame::default() })
    }

    /// Places a frame that [`Clock::advance`] gave on the effect's timeline.
    pub fn on_timeline(&mut self, frame: Frame, timeline: Option<Timeline>) -> Frame {
        let period = timeline.map_or(f32::MAX, |timeline| timeline.length);
        if !timeline.is_some_and(|timeline| timeline.looping) {
            return Frame { period, ..frame };
        }
        let share = f64::from(frame.length) / f64::from(period);
        let (phase, phase_step) = (self.phase, ((share * 2f64.powi(32)).round() as u32).max(1));
        self.phase = phase.wrapping_add(phase_step.wrapping_mul(frame.due));
        let frame = Frame { period, phase, phase_step, ..frame };
        let Some(last) = frame.due.checked_sub(1) else { return frame };
        let before = std::mem::replace(&mut self.last_phase, frame.phase_after(last));
        // A step as long as the lap goes all the way round.
        let opens_lap = frame.phase_after(0) < before || phase_step == u32::MAX;
        Frame { opens_lap: opens_lap.into(), ..frame }
    }

    /// Seconds by which the steps are ahead of the frame time. Negative if they are behind.
    pub fn lead(&self) -> f32 {
        -self.owed as f32
    }

    fn fixed(&mut self, length: f32, dt: f32, interpolate: bool) -> Frame {
        let step = f64::from(length);
        self.owed += f64::from(dt.min(limits::CATCH_UP.max(length)));
        let steps = self.owed / step;
        let due = if interpolate { (steps - Self::SLACK).ceil() } else { steps + Self::SLACK };
        let due = due as u32;
        self.owed -= f64::from(due) * step;
        let ahead = -self.owed > Self::SLACK * step;
        Frame {
            due: due.min(limits::STEPS_PER_UPDATE),
            length,
            taken: self.taken,
            since_epoch: self.taken.wrapping_sub(self.warmed),
            epoch: self.time as f32,
            rewind: if interpolate && ahead { -self.owed as f32 } else { 0.0 },
            ..Frame::default()
        }
    }

    fn variable(&mut self, dt: f32) -> Frame {
        let epoch = self.time as f32;
        if dt > 0.0 {
            self.length = dt.min(limits::CATCH_UP);
            self.time += f64::from(self.length);
        }
        let due = u32::from(dt > 0.0);
        Frame { due, length: self.length, taken: self.taken, epoch, ..Frame::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_is_sixty_steps_at_any_frame_rate() {
        for rate in 4..=360 {
            for interpolate in [false, true] {
                let mut clock = Clock::default();
                let mut advance =
                    || clock.advance(Stepping::Standard, 1.0 / rate as f32, interpolate).due;
                assert_eq!((0..rate).map(|_| advance()).sum::<u32>(), 60, "at {rate} Hz");
            }
        }
    }

    #[test]
    fn the_picture_shows_the_frame_time() {
        let mut clock = Clock::default();
        for frames in 1..500 {
            let frame = clock.advance(Stepping::Standard, 1.0 / 144.0, true);
            let shown = (frame.taken + frame.due) as f32 / 60.0 - frame.rewind;
            assert!((shown - frames as f32 / 144.0).abs() < 2e-5, "frame {frames}");
            assert!((0.0..frame.length).contains(&frame.rewind));
        }
    }

    #[test]
    fn uneven_steps_open_each_lap_once() {
        let (mut clock, timeline) = (Clock::default(), Some(Timeline::new(1.0, true)));
        let (mut seconds, mut laps) = (0.0, 0);
        for step in 0..20_000 {
            let dt = 0.008 + (step * 7 % 18) as f32 * 0.001;
            let frame = clock.advance(Stepping::Variable, dt, true);
            laps += clock.on_timeline(frame, timeline).opens_lap;
            assert!((-0.001..1.001).contains(&(seconds - f64::from(laps))), "step {step}");
            seconds += f64::from(dt);
        }
    }

    #[test]
    fn a_long_step_waits_until_it_is_due() {
        let mut clock = Clock::default();
        let frames = [(); 4].map(|()| clock.advance(Stepping::Fixed(1.0), 0.25, true));
        assert_eq!(
            frames.map(|frame| (frame.due, frame.rewind)),
            [0, 0, 0, 1].map(|due| (due, 0.0))
        );
    }

    #[test]
    fn a_long_frame_is_not_made_up_later() {
        let mut clock = Clock::default();
        assert_eq!(clock.advance(Stepping::Standard, 60.0, false).due, 15);
        assert_eq!(clock.advance(Stepping::Standard, 0.0, false).due, 0);
        let mut clock = Clock::default();
        assert_eq!(clock.advance(Stepping::Fixed(1e-4), 0.2, false).due, limits::STEPS_PER_UPDATE);
        assert_eq!(clock.advance(Stepping::Fixed(1e-4), 0.0, false).due, 0);
    }
}
