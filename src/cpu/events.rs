//! Twin of `shaders/shared/events.wgsl`, which says what the fields mean.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};

use crate::{host::Dye, twin::twin};

twin! {
    /// A particle as a trigger found it, in the world.
    #[derive(Default, Pod, Zeroable)]
    struct Event {
        position: Vec3,
        mass: f32,
        velocity: Vec3,
        life_left: f32,
        normal: Vec3,
        lifetime: f32,
        colour: Vec4,
        orientation: Quat,
        size: Vec3,
        cell: u32,
        emitter: u32,
        number: u32,
        key: u32,
        slot: u32,
        dye: Dye,
        padding: [u32; 2],
    }
}

twin! {
    /// What one trigger of one unit did in the last step.
    #[derive(Default, Pod, Zeroable)]
    struct Tally {
        first: u32,
        fired: u32,
        posted: u32,
        mailbox: u32,
        bare: u32,
        seen: u32,
    }
}

twin! {
    /// An event on its way to the host.
    #[derive(Default, Pod, Zeroable)]
    struct Notice {
        event: Event,
        instance: u32,
        generation: u32,
        pool: u32,
        owner: u32,
        trigger: u32,
        step: u32,
        turn: u32,
        stops: u32,
    }
}
