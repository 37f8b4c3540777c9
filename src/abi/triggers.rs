//! Triggers and their actions, as the kernels that serve every effect read them.

use bytemuck::NoUninit;

use super::gpu_struct;

/// What a trigger fires for.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit)]
pub(crate) enum TriggerScope {
    Particles,
    /// The template, whenever it looks.
    Template,
    /// Particles, or while there are none the template, which then posts no event.
    Either,
    /// The template, as its last particle goes.
    Emptiness,
}

/// A [`Test`] without its number.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit)]
pub(crate) enum CompareOp {
    Absent,
    Below,
    Above,
    At,
}

gpu_struct! {
    /// When a trigger looks, and where its events go.
    #[derive(NoUninit)]
    struct TriggerDesc {
        subject: TriggerScope,
        enabled: u32,
        once: u32,
        /// Looks per second, or 0 for one in every step.
        rate: f32,
        /// For the template. Particles draw their own.
        chance: f32,
        /// With `time`, what the system's clock must be.
        relation: CompareOp,
        time: f32,
        /// It fires for those that it has counted from `least` up to `most`, starting at 0.
        least: u32,
        most: u32,
        /// Among its unit's events.
        first_event: u32,
        capacity: u32,
        /// [`TriggerDesc::NOTIFIES`] and [`TriggerDesc::STOPS`].
        notifies: u32,
        /// Until when it can bring anything about with no particle alive. Negative if it never can.
        active_until: f32,
    }
}

impl TriggerDesc {
    pub const NOTIFIES: u32 = 1;
    pub const STOPS: u32 = 2;
}

/// A [`ActionTarget`] without its numbers.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit)]
pub(crate) enum ActionKind {
    Spawn,
    Emitter,
    Affector,
    Trigger,
    Template,
    Stop,
}

gpu_struct! {
    /// An action, as the unit that it reaches sees it.
    #[derive(NoUninit)]
    struct GpuAction {
        /// From this unit to the trigger's, wrapping round.
        sender: u32,
        trigger: u32,
        kind: ActionKind,
        /// Of the part in its template.
        index: u32,
        /// Births for each event; whether an emitter is on; or whether another part is not as it starts.
        value: u32,
        /// For births: a bit for each [`Inherited`](crate::effect::Inherited), and [`GpuAction::AT_EVENT`].
        inherits: u32,
    }
}

impl GpuAction {
    pub const AT_EVENT: u32 = 31;
}
