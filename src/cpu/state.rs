//! Twin of `shaders/shared/state.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::exact::magnitude;
use crate::{compile::Regime, host::Frame, twin::twin};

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
        epoch: f32,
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
        clocked: u32,
        first_beacon: u32,
        listed: u32,
        padding: u64,
    }
}

impl State {
    pub const RIDING: u32 = 2;
    pub const CLEARS_ELDERS: u32 = 1;
    pub const CLEARS_ALL: u32 = 2;

    /// The unit's frame in a round. `rewind` is 0, unless it is for showing.
    pub fn frame_of(&self, instance: &Frame, regime: &Regime, round: u32, rewind: f32) -> Frame {
        let (mut frame, carried) = (*instance, regime.carried != 0);
        if carried {
            let way = self.arrival - self.departure;
            frame.start = way * -(round as f32) + self.departure;
            frame.end = way * frame.due as f32 + frame.start;
            frame.translation = self.arrival - way * (rewind * frame.rate);
            (frame.velocity, frame.speed) = (way * frame.rate, magnitude(way) * frame.rate);
            if self.clocked != 0 {
                (frame.epoch, frame.period, frame.phase_step) = (frame.epoch - self.epoch, 1e30, 0);
            }
        }
        let elsewhere =
            regime.far >= 0.0 && !(regime.near..regime.far).contains(&frame.distance.max(0.0));
        let off = regime.starts_off != self.flipped || elsewhere;
        let over = self.stopped != 0 || (carried && self.riding != Self::RIDING);
        frame.retired |= u32::from(off || over);
        frame.cleared = if over { Self::CLEARS_ALL } else { self.wipes * Self::CLEARS_ELDERS };
        frame.hidden = (off && regime.freezes != 0).into();
        if (frame.hidden != 0 && !over) || (carried && self.riding == 0) {
            frame.due = 0;
        }
        frame
    }

    /// The unit's frame after the update.
    pub fn shown_frame(&self, instance: &Frame, regime: &Regime) -> Frame {
        self.frame_of(instance, regime, instance.due.saturating_sub(1), instance.rewind)
    }
}
