//! The events that triggers produce, and the counters that locate them.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};

use super::{SpawnTint, gpu_struct};

gpu_struct! {
    /// A particle as it was when a trigger fired for it, in world space.
    #[derive(Default, Pod, Zeroable)]
    struct ParticleEvent {
        position: Vec3,
        mass: f32,
        velocity: Vec3,
        life_left: f32,
        /// The normal of the surface that the particle hit, or zero.
        normal: Vec3,
        lifetime: f32,
        colour: Vec4,
        orientation: Quat,
        size: Vec3,
        cell: u32,
        /// The particle's emitter, or [`NONE`](super::NONE) if the event has no particle.
        emitter: u32,
        number: u32,
        key: u32,
        /// The particle's slot within its population.
        slot: u32,
        spawn_tint: SpawnTint,
        /// A bit for each of the numbers in `attributes` at which one of the particle's own starts.
        attribute_mask: u32,
        padding: u32,
        /// The attributes that the effect's particles inherit.
        attributes: [Vec4; crate::limits::INHERITED_NUMBERS / 4],
    }
}

gpu_struct! {
    /// What one trigger of one population did in the last step.
    #[derive(Default, Pod, Zeroable)]
    struct TriggerCounters {
        /// Among the marked particles, oldest first, the index of the first that the trigger fired for.
        first: u32,
        /// How many times the trigger fired.
        fired: u32,
        /// How many of those firings, from the first on, found room for an event.
        queued: u32,
        /// The row of the first of those events, among the population's.
        first_event: u32,
        /// Whether the trigger fired for the population as a whole.
        without_particle: u32,
        /// How many particles the trigger has marked since the start.
        seen: u32,
    }
}

gpu_struct! {
    /// An event on its way to the host.
    #[derive(Default, Pod, Zeroable)]
    struct HostEvent {
        event: ParticleEvent,
        instance: u32,
        /// The generation of the instance's handle.
        generation: u32,
        pool: u32,
        population: u32,
        trigger: u32,
        /// The instance's step in which the trigger fired, counted from 0.
        step: u32,
        /// The event's index among its trigger's events in that step.
        event_index: u32,
        /// Whether the trigger has stopped its system.
        stops: u32,
    }
}
