//! Triggers and their actions, as the kernels that serve every effect read them.

use bytemuck::NoUninit;

use super::gpu_struct;

/// What a trigger fires for.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit)]
pub(crate) enum TriggerScope {
    Particles,
    /// The template as a whole, whenever the trigger checks.
    Template,
    /// Particles or, while there are none, the template. Firing for the template queues no event.
    Either,
    /// The template, when its last particle has gone.
    Emptiness,
}

/// A [`Test`](crate::effect::Test) without its threshold.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit)]
pub(crate) enum CompareOp {
    Absent,
    Below,
    Above,
    At,
}

gpu_struct! {
    /// When a trigger checks its condition, and where its events go.
    #[derive(NoUninit)]
    struct TriggerDesc {
        scope: TriggerScope,
        enabled: u32,
        once: u32,
        /// Checks per second, or 0 to check in every step.
        rate: f32,
        /// The probability of firing for the template as a whole. Each particle makes its own draw in `update`.
        chance: f32,
        /// How the system's clock must compare with `time`, in seconds.
        comparison: CompareOp,
        time: f32,
        /// The trigger counts the particles that it marks from 0, and fires only for those from `least` on.
        least: u32,
        /// The count before which the trigger stops firing.
        most: u32,

        /// The most events that the trigger can queue in a step.
        capacity: u32,
        /// The bits [`TriggerDesc::NOTIFIES`] and [`TriggerDesc::STOPS`].
        notifies: u32,
        /// The time on the system's clock until which the trigger can have an effect while no particle is alive.
        /// Negative if it never can.
        active_until: f32,
    }
}

impl TriggerDesc {
    /// The trigger's events are sent to the host.
    pub const NOTIFIES: u32 = 1;
    /// The trigger has a `Stop` action, so the host is told when it fires.
    pub const STOPS: u32 = 2;
}

/// What an action does: spawn particles, switch one kind of part, or stop the population.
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
    /// A trigger's action, as seen from the population that it acts on.
    #[derive(NoUninit)]
    struct GpuAction {
        /// The offset from this population to the trigger's population. The addition wraps, so it can go backwards.
        sender: u32,
        trigger: u32,
        kind: ActionKind,
        /// The index of the emitter, affector or trigger in its template.
        index: u32,
        /// For a spawn, the births for each event. For an emitter, whether it is switched on. For any other part,
        /// whether it is switched the other way from how it starts.
        value: u32,
        /// For a spawn: a bit for each [`Inherited`](crate::effect::Inherited), and the bit [`GpuAction::AT_EVENT`].
        inherits: u32,
    }
}

impl GpuAction {
    /// The index of the bit in `inherits` that places the emitter at the event's position.
    pub const AT_EVENT: u32 = 31;
}
