//! An emitter's settings, as the kernel that counts births reads them.

use bytemuck::NoUninit;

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
    /// A [`Value`] whose numbers have moved to the table.
    #[derive(Default, NoUninit)]
    struct ScalarDesc {
        form: CurveKind,
        /// Its first constant.
        at: u32,
        /// Segments of a curve.
        count: u32,
        /// A [`Clock`]. A random value on [`Clock::Random`] is drawn once for each particle.
        clock: u32,
        /// Sets its random numbers apart from all others of the particle.
        draw: u32,
        /// The constant with the range and the index of a parameter that multiplies it, or 0.
        dial: u32,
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
        duration: ScalarDesc,
        pause: ScalarDesc,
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
        hold: u32,
        /// Most carriers of those emitters.
        hold_quota: u32,
        /// For that first one, if it carries templates: units from its own to the first copy and
        /// from copy to copy, how many templates there are, and whether they are a system.
        first_copy: u32,
        copy_stride: u32,
        copy_units: u32,
        own_clock: u32,
        /// On the system's clock, from when on it never asks for a particle. Negative if it never does.
        quiet_after: f32,
        /// Whether it needs the host's points.
        supplied: u32,
    }
}
