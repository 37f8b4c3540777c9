//! The state of a population, which is one running copy of one template of an instance, and how its frame follows from
//! the instance's. Twin: `shaders/abi/population.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::{InstanceFrame, SpawnTint, gpu_struct};
use crate::math::magnitude;

gpu_struct! {
    /// A carried system's own time, as of this round.
    #[derive(Default, Pod, Zeroable)]
    struct ChildClock {
        /// Whether this clock is in use. If it is not, the population uses its instance's clock.
        runs: u32,
        /// Whether the system takes no step in this round.
        skips_round: u32,
        /// Seconds that have passed but that no step has covered yet.
        owed: f32,
        /// The number of steps taken, including this round's.
        taken: u32,
        /// The number of steps since `epoch`, including this round's.
        since_epoch: u32,
        /// The system's time, in seconds, when the step length last changed.
        epoch: f32,
        /// The length of the last step, in seconds.
        length: f32,
        /// The inverse of `length`.
        rate: f32,
    }
}

gpu_struct! {
    /// What changes about a population as it runs. Every field is zero at the start.
    #[derive(Default, Pod, Zeroable)]
    struct PopulationState {
        /// For a carried copy: its position at the start of this step.
        departure: Vec3,
        /// For a carried copy: `ON_CARRIER` while it has a carrier, 1 in the step after that, and 0 when it is free.
        carrier_state: u32,
        /// For a carried copy: its position at the end of this step.
        arrival: Vec3,
        /// For a carried copy: its carrier's random key.
        key: u32,
        /// The population's position in its first step.
        origin: Vec3,
        /// The number of steps that the population has begun, counted up to 2.
        started: u32,
        /// The mean position of the particles, as the last step left them.
        centre: Vec3,
        /// The number of carriers that the population's neighbour slots list.
        listed: u32,
        /// For a carried copy: its carrier's latest position, which the copy may take several steps to reach.
        destination: Vec3,
        /// The population's first row in the neighbour table.
        first_neighbour: u32,
        clock: ChildClock,
        /// The phase of each affector that sways, in turns.
        oscillators: Vec4,
        /// The speed of each affector that sways, in turns per second.
        oscillator_speeds: Vec4,
        /// A bit for each emitter that a trigger has asked `count_spawns` to switch.
        switched: u64,
        /// A bit for each emitter that is to be switched on, and not off.
        switched_on: u64,
        /// A bit for each emitter whose kind of particle has no room left.
        full: u64,
        /// A bit for each affector that is switched the other way from how it starts.
        flipped_affectors: u64,
        /// A bit for each trigger that is switched the other way from how it starts.
        flipped_triggers: u32,
        /// Whether the template is switched the other way from how it starts.
        flipped: u32,
        /// A bit for each trigger that can fire no more.
        spent: u32,
        /// A bit for each trigger that checks its condition in this step.
        awake: u32,
        /// Whether a trigger has stopped the population.
        stopped: u32,
        /// Whether an emitter with `redraws` has restarted in this step, which clears the older particles.
        clears_on_restart: u32,
        /// Whether the population had particles in the last step.
        had_particles: u32,
        /// Whether a trigger may still have an effect while no particle is alive.
        may_trigger: u32,
        /// For a carried copy: its carrier's spawn tint.
        spawn_tint: SpawnTint,
        /// Whether the instance has jumped since the last step, and taken the particles that follow it along.
        followers_jumped: u32,
        /// What `update_children` has counted in this step, on its way to `listed`.
        newly_listed: u32,
    }
}

impl PopulationState {
    pub const ON_CARRIER: u32 = 2;
    pub const CLEARS_OLDER: u32 = 1;
    pub const CLEARS_ALL: u32 = 2;

    /// The frame of a carried copy. Its path spans one step, so that it does not depend on an update's step count.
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
        let path = self.arrival - self.departure;
        (frame.start, frame.end, frame.path_steps, frame.path_offset) =
            (self.departure, self.arrival, 1.0, round);
        (frame.skipped_velocity, frame.skipped_seconds) = Default::default();
        frame.translation = self.arrival - path * (frame.rewind * frame.rate);
        (frame.velocity, frame.speed) = (path * frame.rate, magnitude(path) * frame.rate);
        let start = if timing.paced != 0 { instance.length } else { 0.0 };
        [frame.start_rotation, frame.end_rotation] =
            [start, instance.length].map(|seconds| instance.pose_within(round, seconds).rotation);
        frame
    }

    /// The population's frame in a round. `rewind` is in seconds, and is 0 unless the frame is for drawing.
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
        let out_of_range =
            config.far >= 0.0 && !(config.near..config.far).contains(&frame.distance.max(0.0));
        let off = config.starts_off != self.flipped || out_of_range;
        let ended = self.stopped != 0 || (carried && self.carrier_state != Self::ON_CARRIER);
        frame.retired |= u32::from(off || ended);
        frame.cleared =
            if ended { Self::CLEARS_ALL } else { self.clears_on_restart * Self::CLEARS_OLDER };
        frame.hidden = (off && config.freezes != 0).into();
        if ((frame.hidden != 0 || self.clock.skips_round != 0) && !ended)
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

    /// The population's frame after the update, as it is drawn.
    pub fn shown_frame(&self, instance: &InstanceFrame, config: &TemplateConfig) -> InstanceFrame {
        self.frame_of(instance, config, instance.due.saturating_sub(1), instance.rewind)
    }
}

gpu_struct! {
    /// A template's settings for the shared kernels, such as how a population's frame follows from its instance's.
    #[derive(Default, Pod, Zeroable)]
    struct TemplateConfig {
        /// Whether the template uses its [`PopulationState`].
        stateful: u32,
        /// Whether the template's populations are copies on carriers.
        carried: u32,
        starts_off: u32,
        /// Whether the particles are hidden and take no steps while the template is off.
        freezes: u32,
        /// For a level of detail: the camera distance from which the template is on.
        near: f32,
        /// The camera distance from which the template is off again. Negative if it is not a level of detail.
        far: f32,
        /// The first of the constants that hold the speeds of the affectors that sway.
        first_oscillator: u32,
        /// The number of affectors that sway.
        oscillators: u32,
        /// Multiplies how far a velocity takes a particle.
        velocity_scale: f32,
        /// Seconds for which a dead particle's trail stays. With 0, a lingering particle does not count as alive.
        linger_seconds: f32,
        /// The neighbour grid's cells per unit of distance.
        cells_per_unit: f32,
        /// The number of buckets in the neighbour grid, which is a power of two, or 0 if there is no grid.
        buckets: u32,
        /// The radii of the first `Gather`, `Avoid` and `Match`, which share one search. That of a missing one is 0.
        summed_radii: Vec3,
        /// Whether the template has so many particles that larger ones can stand in for those that are left out.
        numerous: u32,
        timing: ChildTiming,
    }
}

gpu_struct! {
    /// A carried system's [`Pace`](crate::effect::Pace), combined with the paces of all the systems that carry it. Step
    /// lengths are in the system's own seconds.
    #[derive(PartialEq, Pod, Zeroable)]
    struct ChildTiming {
        /// Whether the system takes part in extra rounds.
        paced: u32,
        /// The number of warm-up steps, during which the system is hidden.
        warm_steps: u32,
        /// The system's seconds in one second of the instance.
        scale: f32,
        inverse_scale: f32,
        /// The length of a step, or 0 if the system steps when the instance does.
        step: f32,
        /// The inverse of `step`.
        rate: f32,
        /// The length of a warm-up step.
        warm_step: f32,
        /// The inverse of `warm_step`.
        warm_rate: f32,
    }
}

impl Default for ChildTiming {
    fn default() -> Self {
        Self { scale: 1.0, inverse_scale: 1.0, ..Self::zeroed() }
    }
}
