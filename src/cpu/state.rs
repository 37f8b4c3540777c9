//! Twin of `shaders/shared/state.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::exact::magnitude;
use crate::{
    compile::{Regime, Tempo},
    host::{Dye, Frame},
    twin::twin,
};

twin! {
    /// A carried system's own time. Its twin says what the fields mean.
    #[derive(Default, Pod, Zeroable)]
    struct OwnClock {
        runs: u32,
        rests: u32,
        owed: f32,
        taken: u32,
        since_epoch: u32,
        epoch: f32,
        length: f32,
        rate: f32,
    }
}

twin! {
    /// What changes about a unit. Its twin says what the fields mean.
    #[derive(Default, Pod, Zeroable)]
    struct State {
        departure: Vec3,
        riding: u32,
        arrival: Vec3,
        key: u32,
        origin: Vec3,
        started: u32,
        centre: Vec3,
        listed: u32,
        goal: Vec3,
        first_beacon: u32,
        clock: OwnClock,
        swings: Vec4,
        swing_speeds: Vec4,
        switched: u64,
        switched_on: u64,
        full: u64,
        flipped_affectors: u64,
        flipped_triggers: u32,
        flipped: u32,
        spent: u32,
        awake: u32,
        stopped: u32,
        wipes: u32,
        held: u32,
        expectant: u32,
        dye: Dye,
        padding: u64,
    }
}

impl State {
    pub const RIDING: u32 = 2;
    pub const CLEARS_ELDERS: u32 = 1;
    pub const CLEARS_ALL: u32 = 2;

    fn on_carrier(&self, instance: &Frame, tempo: &Tempo, round: u32, rewind: f32) -> Frame {
        let (mut frame, clock) = (*instance, self.clock);
        frame.rewind = if tempo.step != 0.0 { 0.0 } else { rewind * tempo.scale };
        if clock.runs != 0 {
            (frame.length, frame.rate, frame.epoch) = (clock.length, clock.rate, clock.epoch);
            (frame.period, frame.phase_step) = (1e30, 0);
            frame.turning *= tempo.inverse_scale;
        }
        let way = self.arrival - self.departure;
        (frame.start, frame.end, frame.way_steps, frame.way_after) =
            (self.departure, self.arrival, 1.0, round);
        frame.translation = self.arrival - way * (frame.rewind * frame.rate);
        (frame.velocity, frame.speed) = (way * frame.rate, magnitude(way) * frame.rate);
        let opening = if tempo.paced != 0 { instance.length } else { 0.0 };
        [frame.start_rotation, frame.end_rotation] =
            [opening, instance.length].map(|seconds| instance.pose_within(round, seconds).rotation);
        frame
    }

    /// The unit's frame in a round. `rewind` is 0, unless it is for showing.
    pub fn frame_of(&self, instance: &Frame, regime: &Regime, round: u32, rewind: f32) -> Frame {
        let carried = regime.carried != 0;
        let mut frame = if carried {
            self.on_carrier(instance, &regime.tempo, round, rewind)
        } else {
            *instance
        };
        let elsewhere =
            regime.far >= 0.0 && !(regime.near..regime.far).contains(&frame.distance.max(0.0));
        let off = regime.starts_off != self.flipped || elsewhere;
        let over = self.stopped != 0 || (carried && self.riding != Self::RIDING);
        frame.retired |= u32::from(off || over);
        frame.cleared = if over { Self::CLEARS_ALL } else { self.wipes * Self::CLEARS_ELDERS };
        frame.hidden = (off && regime.freezes != 0).into();
        if ((frame.hidden != 0 || self.clock.rests != 0) && !over) || (carried && self.riding == 0)
        {
            frame.due = 0;
        }
        if self.clock.runs != 0 {
            let counted = frame.due.min(round + 1);
            [frame.taken, frame.since_epoch] =
                [self.clock.taken, self.clock.since_epoch].map(|steps| steps.wrapping_sub(counted));
            frame.hidden |= u32::from(self.clock.taken < regime.tempo.warm_steps);
        }
        frame
    }

    /// The unit's frame after the update.
    pub fn shown_frame(&self, instance: &Frame, regime: &Regime) -> Frame {
        self.frame_of(instance, regime, instance.due.saturating_sub(1), instance.rewind)
    }
}
