//! Twin of `shaders/shared/events.wgsl`, which says what the fields mean.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};

use super::{SpawnTint, gpu_struct};

gpu_struct! {
    /// A particle as a trigger found it, in the world.
    #[derive(Default, Pod, Zeroable)]
    struct ParticleEvent {
        position: Vec3,
        mass: f32,
        velocity: Vec3,
        life_left: f32,
        /// Of what it struck, or zero.
        normal: Vec3,
        lifetime: f32,
        colour: Vec4,
        orientation: Quat,
        size: Vec3,
        cell: u32,
        /// NONE if there is no particle.
        emitter: u32,
        number: u32,
        key: u32,
        /// Among its population's.
        slot: u32,
        spawn_tint: SpawnTint,
        padding: glam::UVec2,
    }
}

gpu_struct! {
    /// What one trigger of one unit did in the last step.
    #[derive(Default, Pod, Zeroable)]
    struct TriggerCounters {
        /// Of the particles that were marked, it fired for `fired` from the `first` on.
        first: u32,
        fired: u32,
        /// The first `queued` of those have events, from `first_event` on.
        queued: u32,
        first_event: u32,
        /// Whether it fired for the unit as a whole.
        without_particle: u32,
        /// Particles marked since the start.
        seen: u32,
    }
}

gpu_struct! {
    /// An event on its way to the host.
    #[derive(Default, Pod, Zeroable)]
    struct HostEvent {
        event: ParticleEvent,
        instance: u32,
        generation: u32,
        pool: u32,
        population: u32,
        trigger: u32,
        /// Of its instance, from 0.
        step: u32,
        /// Among its trigger's in that step.
        turn: u32,
        stops: u32,
    }
}
