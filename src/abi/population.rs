//! Twin of `shaders/shared/state.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::{InstanceFrame, SpawnTint, gpu_struct};
use crate::math::magnitude;

gpu_struct! {
    /// A carried system's own time, as of this round.
    #[derive(Default, Pod, Zeroable)]
    struct ChildClock {
        /// 0 if the unit has its instance's.
        runs: u32,
        /// Whether it has no step in this round.
        rests: u32,
        /// Seconds that no step has covered.
        owed: f32,
        /// Steps in all, and since `epoch`, with this one.
        taken: u32,
        since_epoch: u32,
        epoch: f32,
        /// Of the last step.
        length: f32,
        rate: f32,
    }
}

gpu_struct! {
    /// All zero at a start.
    #[derive(Default, Pod, Zeroable)]
    struct PopulationState {
        /// For a copy: where its carrier is as this step starts and ends.
        departure: Vec3,
        /// RIDING while it has a carrier, 1 in the step after, and 0 when it is free.
        carrier_state: u32,
        arrival: Vec3,
        /// Its carrier's.
        key: u32,
        /// Where it was at its first step.
        origin: Vec3,
        /// Steps that it has begun, up to 2.
        started: u32,
        /// Of its particles, as the last step left them.
        centre: Vec3,
        /// Carriers in its beacons' list.
        listed: u32,
        /// Where its carrier has got to, which may take a copy several steps.
        goal: Vec3,
        first_neighbour: u32,
        clock: ChildClock,
        /// For each affector that sways, its phase in turns, and turns per second.
        oscillators: Vec4,
        oscillator_speeds: Vec4,
        /// A bit for each emitter: whether `plan` is to switch it, whether on, and whether its kind of
        /// particle has no room.
        switched: u64,
        switched_on: u64,
        full: u64,
        /// Set bits are parts that are not as they start.
        flipped_affectors: u64,
        flipped_triggers: u32,
        flipped: u32,
        /// A bit for each trigger: whether it can fire no more, and whether it checks in this step.
        spent: u32,
        awake: u32,
        stopped: u32,
        /// Whether an emitter has begun to redraw in this step.
        clears_on_restart: u32,
        /// Whether there were particles in the last step.
        held: u32,
        /// Whether a trigger may yet bring something about with no particle alive.
        may_trigger: u32,
        /// Its carrier's.
        spawn_tint: SpawnTint,
        padding: u64,
    }
}

impl PopulationState {
    pub const ON_CARRIER: u32 = 2;
    pub const CLEARS_OLDER: u32 = 1;
    pub const CLEARS_ALL: u32 = 2;

    fn on_carrier(
        &self,
        instance: &InstanceFrame,
        timing: &ChildTiming,
        round: u32,
        rewind: f32,
    ) -> InstanceFrame {
        let (mut frame, clock) = (*instance, self.clock);
        frame.rewind = if timing.step != 0.0 { 0.0 } else { rewind * timing.scale };
        if clock.runs != 0 {
            (frame.length, frame.rate, frame.epoch) = (clock.length, clock.rate, clock.epoch);
            (frame.period, frame.phase_step) = (1e30, 0);
            frame.turning *= timing.inverse_scale;
        }
        let way = self.arrival - self.departure;
        (frame.start, frame.end, frame.path_steps, frame.path_offset) =
            (self.departure, self.arrival, 1.0, round);
        frame.translation = self.arrival - way * (frame.rewind * frame.rate);
        (frame.velocity, frame.speed) = (way * frame.rate, magnitude(way) * frame.rate);
        let opening = if timing.paced != 0 { instance.length } else { 0.0 };
        [frame.start_rotation, frame.end_rotation] =
            [opening, instance.length].map(|seconds| instance.pose_within(round, seconds).rotation);
        frame
    }

    /// The unit's frame in a round. `rewind` is 0, unless it is for showing.
    pub fn frame_of(
        &self,
        instance: &InstanceFrame,
        config: &TemplateConfig,
        round: u32,
        rewind: f32,
    ) -> InstanceFrame {
        let carried = config.carried != 0;
        let mut frame = if carried {
            self.on_carrier(instance, &config.timing, round, rewind)
        } else {
            *instance
        };
        let elsewhere =
            config.far >= 0.0 && !(config.near..config.far).contains(&frame.distance.max(0.0));
        let off = config.starts_off != self.flipped || elsewhere;
        let over = self.stopped != 0 || (carried && self.carrier_state != Self::ON_CARRIER);
        frame.retired |= u32::from(off || over);
        frame.cleared =
            if over { Self::CLEARS_ALL } else { self.clears_on_restart * Self::CLEARS_OLDER };
        frame.hidden = (off && config.freezes != 0).into();
        if ((frame.hidden != 0 || self.clock.rests != 0) && !over)
            || (carried && self.carrier_state == 0)
        {
            frame.due = 0;
        }
        if self.clock.runs != 0 {
            let counted = frame.due.min(round + 1);
            [frame.taken, frame.since_epoch] =
                [self.clock.taken, self.clock.since_epoch].map(|steps| steps.wrapping_sub(counted));
            frame.hidden |= u32::from(self.clock.taken < config.timing.warm_steps);
        }
        frame
    }

    /// The unit's frame after the update.
    pub fn shown_frame(&self, instance: &InstanceFrame, config: &TemplateConfig) -> InstanceFrame {
        self.frame_of(instance, config, instance.due.saturating_sub(1), instance.rewind)
    }
}

gpu_struct! {
    /// How a unit's frame follows from its instance's.
    #[derive(Default, Pod, Zeroable)]
    struct TemplateConfig {
        /// Whether it has any use for its [`PopulationState`](crate::PopulationState).
        stateful: u32,
        carried: u32,
        starts_off: u32,
        freezes: u32,
        /// A level of detail's distances. `far` is negative if it is none.
        near: f32,
        far: f32,
        /// The constants with the speeds of the affectors that sway.
        first_oscillator: u32,
        oscillators: u32,
        /// Multiplies how far a velocity takes a particle.
        velocity_scale: f32,
        /// Seconds for which a dead particle's trail stays.
        linger_seconds: f32,
        /// The neighbour grid's cells per unit, and its number of buckets, which is 0 if there is no grid.
        cells_per_unit: f32,
        buckets: u32,
        timing: ChildTiming,
    }
}

gpu_struct! {
    /// A [`Pace`] together with those of all that carries it. Each length is in the system's own
    /// seconds, and has its inverse beside it.
    #[derive(PartialEq, Pod, Zeroable)]
    struct ChildTiming {
        /// Whether it takes part in extra rounds.
        paced: u32,
        warm_steps: u32,
        /// Its seconds in one of the instance's.
        scale: f32,
        inverse_scale: f32,
        /// 0 if it steps when the instance does.
        step: f32,
        rate: f32,
        warm_step: f32,
        warm_rate: f32,
    }
}

impl Default for ChildTiming {
    fn default() -> Self {
        Self { scale: 1.0, inverse_scale: 1.0, ..Self::zeroed() }
    }
}
