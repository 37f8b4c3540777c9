//! An emitter's timing as the timeline shows and changes it. Times are the effect's own seconds.

use motes::effect::{Emission, Emitter, Value};

/// A track shows no more repeats than this.
const MOST_SPANS: usize = 200;
/// Dragged times are whole multiples of this.
const SNAP: f32 = 0.01;

/// What of a track is dragged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Grip {
    /// The first span or burst, which moves all the others.
    Start,
    /// The end of the duration.
    End,
    /// The second span or burst, which sets the pause.
    Repeat,
}

/// A random time counts as the middle of its range.
pub struct Track {
    pub is_burst: bool,
    pub start: f32,
    pub duration: Option<f32>,
    pause: Option<f32>,
}

impl Track {
    pub fn of(emitter: &Emitter) -> Self {
        let [duration, pause] =
            [&emitter.duration, &emitter.pause].map(|time| time.as_ref().map(|time| time.at(0.0)));
        let wait = if emitter.starts_on { 0.0 } else { pause.unwrap_or(f32::INFINITY) };
        let is_burst = matches!(
            emitter.emission,
            Emission::Burst(_) | Emission::LaggedBurst(_) | Emission::SingleBurst(_)
        );
        Self { is_burst, start: emitter.start.at(0.0) + wait, duration, pause }
    }

    /// The first and the last second of each time that the emitter is on before `length`. A burst's two are equal.
    pub fn spans(&self, length: f32) -> Vec<[f32; 2]> {
        let duration = self.duration.unwrap_or(f32::INFINITY);
        let (width, last) = if self.is_burst {
            (0.0, length.min(self.start + duration))
        } else {
            (duration, length)
        };
        let next = |start: &f32| {
            self.pause.map(|pause| start + (width + pause).max(SNAP)).filter(|next| *next < last)
        };
        let starts = std::iter::successors(Some(self.start).filter(|start| *start <= length), next);
        starts.take(MOST_SPANS).map(|start| [start, length.min(start + width)]).collect()
    }
}

/// Moves a grip to `seconds`. An end that is dragged past the timeline's `length` is removed.
pub fn drag(emitter: &mut Emitter, grip: Grip, seconds: f32, length: f32) {
    let track = Track::of(emitter);
    let (time, to) = match grip {
        Grip::Start => (emitter.start.at(0.0) + seconds - track.start, &mut emitter.start),
        Grip::End if seconds > length => return emitter.duration = None,
        Grip::End => ((seconds - track.start).max(SNAP), emitter.duration.get_or_insert_default()),
        Grip::Repeat => {
            let width = track.duration.filter(|_| !track.is_burst).unwrap_or(0.0);
            ((seconds - track.start - width).max(SNAP), emitter.pause.get_or_insert_default())
        }
    };
    let snapped = |time: f32| (time.max(0.0) / SNAP).round() / SNAP.recip();
    // A curve, a parameter or an expression has no one time to move.
    match to {
        Value::Fixed(old) => *old = snapped(time),
        Value::Random { min, max } => {
            let shift = (time - min.midpoint(*max)).max(-min.min(*max));
            (*min, *max) = (snapped(*min + shift), snapped(*max + shift));
        }
        _ => {}
    }
}
