//! An emitter's settings, as the kernel that counts births reads them.

use bytemuck::NoUninit;
use glam::{UVec2, Vec4};

use super::gpu_struct;

/// Which function reads a [`ScalarDesc`].
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, NoUninit)]
pub(crate) enum CurveKind {
    #[default]
    Absent,
    Fixed,
    Random,
    Linear,
    Spline,
    Sine,
    Square,
}

gpu_struct! {
    /// A compiled [`Value`](crate::effect::Value), without the segments of its curve.
    #[derive(Default, NoUninit)]
    struct ScalarDesc {
        /// For a fixed or a random value, the least and the span. For a curve, the row of its first segment, their
        /// number, and a spline's segments per unit of input. For a wave, its frequency, phase, base and amplitude.
        numbers: Vec4,
        /// The least and the greatest value of a parameter that multiplies it, that parameter's index, and 1.
        /// All are 0 if there is none.
        parameter: Vec4,
        kind: CurveKind,
        /// A [`Clock`](crate::effect::Clock). A random value on the `Random` clock is drawn once for each particle.
        clock: u32,
        /// Sets its random numbers apart from all others of the particle.
        draw: u32,
        padding: u32,
    }
}

/// An [`Emission`] without its number.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit)]
pub(crate) enum EmissionMode {
    Rate,
    Burst,
    Distance,
    LaggedRate,
    LaggedBurst,
    SingleBurst,
}

gpu_struct! {
    /// When an emitter emits, as the planning pass reads it.
    #[derive(NoUninit)]
    struct EmitterDesc {
        amount: ScalarDesc,
                /// Seconds for which the emitter stays off.
        pause: ScalarDesc,
        /// Seconds for which the emitter stays on.
        duration: ScalarDesc,
        start: ScalarDesc,
        longest_duration: f32,
        mode: EmissionMode,
        starts_on: u32,
        /// Whether it runs only on carriers.
        emitted: u32,
        /// The emitter that its particles carry, or [`NONE`].
        emits: u32,
        /// The most births from one start, or [`NONE`].
        limit: u32,
        /// As [`affector::falloff`] gives it.
        falloff: f32,
        /// The least share of its line that each birth of a walk goes on, and how much more it may.
        least_stride: f32,
        stride_range: f32,
        redraws: u32,
        /// If its particles are carriers, the first emitter that carries the same, or else [`NONE`].
        carrier_group: u32,
        /// Most carriers of those emitters.
        carrier_quota: u32,
        /// For that first one, if it carries templates: units from its own to the first copy and
        /// from copy to copy, how many templates there are, and whether they are a system.
        first_copy: u32,
        copy_stride: u32,
        copy_populations: u32,
        own_clock: u32,
        /// On the system's clock, from when on it never asks for a particle. Negative if it never does.
        quiet_after: f32,
        /// Whether it needs the host's points.
        supplied: u32,
        padding: UVec2,
    }
}

impl EmitterDesc {
    /// The emitter's `duration` if it is `on`, and otherwise its `pause`.
    pub fn timer(&self, on: bool) -> &ScalarDesc {
        if on { &self.duration } else { &self.pause }
    }

    pub fn has_timer(&self, on: bool) -> bool {
        self.timer(on).kind != CurveKind::Absent
    }
}
