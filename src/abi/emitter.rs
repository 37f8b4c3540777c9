//! An emitter's settings, as the `count_spawns` kernel reads them.

use bytemuck::NoUninit;
use glam::{Vec3, Vec4};

use super::gpu_struct;

/// The kind of a [`ScalarDesc`], which selects the function that evaluates it.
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
        /// For a fixed or a random value: the minimum and the span. For a curve: the row of its first segment, and
        /// the number of segments. For a wave: its frequency, phase, base and
        /// amplitude.
        numbers: Vec4,
        /// If a parameter multiplies the value: the parameter's minimum, its maximum, its index, and 1. Otherwise all
        /// four are 0.
        parameter: Vec4,
        kind: CurveKind,
        /// A [`Clock`](crate::effect::Clock). A random value on the `Random` clock is drawn once for each particle.
        clock: u32,
        /// The index of the value's random draw, which keeps it independent of the particle's other draws.
        draw: u32,
        padding: u32,
    }
}

/// An [`Emission`](crate::effect::Emission) without its amount.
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

/// What of their instance an emitter's particles [follow](crate::effect::Follow).
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit)]
pub(crate) enum FollowKind {
    Nothing,
    Point,
    Transform,
    /// A point that changes. [`EmitterDesc::followed_point`] has the indices of its numbers among the parameters.
    VaryingPoint,
}

gpu_struct! {
    /// The settings that decide when an emitter emits, and how many particles.
    #[derive(NoUninit)]
    struct EmitterDesc {
        /// Particles per second, per burst or per unit of distance, depending on `mode`.
        amount: ScalarDesc,
        /// Seconds for which the emitter stays off.
        pause: ScalarDesc,
        /// Seconds for which the emitter stays on.
        duration: ScalarDesc,
        /// Seconds before the emitter starts.
        start: ScalarDesc,
        /// The upper bound of `duration`, in seconds.
        longest_duration: f32,
        mode: EmissionMode,
        starts_on: u32,
        /// Whether the emitter runs only on carriers.
        emitted: u32,
        /// The emitter that this emitter's particles carry, or [`NONE`](super::NONE).
        emits: u32,
        /// The most births from one start, or [`NONE`](super::NONE).
        limit: u32,
        /// How the amount changes with the camera's distance. See
        /// [`InstanceFrame::falloff`](super::InstanceFrame::falloff).
        falloff: f32,
        /// In a walk along a line, the smallest share of the line by which each birth advances.
        least_stride: f32,
        /// The largest random amount that is added to `least_stride`.
        stride_range: f32,
        /// Whether the emitter clears the template's particles and restarts when it would switch off.
        redraws: u32,
        /// If the emitter's particles are carriers, the first emitter with the same cargo. Otherwise
        /// [`NONE`](super::NONE). Emitters with the same cargo form a *carrier group*.
        carrier_group: u32,
        /// The most carriers that the carrier group may have at once.
        carrier_quota: u32,
        /// The offset from the emitter's population to the first carried copy, in populations. This field and the next
        /// three are set only for the first emitter of a group that carries templates.
        first_copy: u32,
        /// The number of populations from the start of one copy to the start of the next.
        copy_stride: u32,
        /// The number of templates in a copy.
        copy_populations: u32,
        /// Whether each copy is a system with a clock of its own.
        own_clock: u32,
        /// The time on the system's clock, in seconds, from which `amount` is never above 0. Negative if `amount` is
        /// never above 0 at all.
        quiet_after: f32,
        /// Whether the emitter needs points that the host supplies.
        supplied: u32,
        /// The number of copies that the group has.
        copies: u32,
        padding: u32,
        /// The point of the instance that the particles follow, if they follow one.
        followed_point: Vec3,
        follows: FollowKind,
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
