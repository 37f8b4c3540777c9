//! How many particles a technique can come to hold. Scripts often declare 10,000 and use 50.

use crate::effect::{Counting, Emitter, Stepping, Technique};
use crate::limits;

/// The lesser of the quota and what rates, lives and bursts can reach. Carriers come on top.
pub(super) fn reach(technique: &Technique, stepping: Stepping) -> u32 {
    if technique.emitters.iter().any(|emitter| emitter.emits.is_some()) {
        return technique.quota;
    }
    let steps = match stepping.length().map(f64::from) {
        Some(length) => Steps { shortest: length, usual: length, longest: length },
        None => Steps { shortest: 0.0, usual: 1e-3, longest: limits::CATCH_UP.into() },
    };
    let reach: f64 = technique.emitters.iter().map(|emitter| steps.reach(emitter)).sum();
    reach.ceil().min(technique.quota.into()) as u32
}

/// Bounds on the length of a step, in seconds.
struct Steps {
    shortest: f64,
    /// The shortest that is likely to go on for a whole life.
    usual: f64,
    longest: f64,
}

impl Steps {
    /// The longest that an `f32` countdown from `seconds` can last, with a step at either end.
    fn countdown(&self, seconds: f32) -> f64 {
        // Each subtraction can lose half a unit in the last place, and at worst the whole step.
        let seconds = f64::from(seconds.max(0.0));
        let loss = seconds * f64::from(f32::EPSILON) / self.usual;
        if loss < 0.5 { seconds / (1.0 - loss) + 2.0 * self.longest } else { 1e30 }
    }

    /// Most births from one emitter within the life of one of its particles.
    fn reach(&self, emitter: &Emitter) -> f64 {
        let schedule = &emitter.schedule;
        let rate = f64::from(schedule.rate.bounds().1.max(0.0));
        let life = self.countdown(emitter.life.bounds().1);
        let stops = schedule.duration.is_some() || schedule.counting == Counting::Burst;
        let repeat = schedule.delay.as_ref().filter(|_| stops);
        let windows = repeat.map_or(1.0, |delay| {
            // A countdown can run fast too, but at most twice as fast.
            let period = (f64::from(delay.bounds().0) / 2.0).max(2.0 * self.shortest);
            (life / period.max(1e-30)).floor() + 1.0
        });
        let time_on = match (&schedule.duration, repeat) {
            (Some(duration), None) => life.min(self.countdown(duration.bounds().1)),
            _ => life,
        };
        match schedule.counting {
            Counting::SingleBurst => rate,
            Counting::Burst => rate * windows,
            // The carry, and the particle that opens a window.
            Counting::Prorated | Counting::Lagged => rate * time_on + 2.0 + windows,
        }
    }
}
