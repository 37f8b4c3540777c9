//! A particle.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};

use super::{SpawnTint, gpu_struct};

gpu_struct! {
    /// A particle as the stages see it. Its twin says what the fields mean. Those that every step
    /// touches come first, to share cache lines.
    #[derive(Default, Pod, Zeroable)]
    struct Particle {
        position: Vec3,
        timer: f32,
        velocity: Vec3,
        lifetime: f32,
        colour: Vec4,
        size: Vec3,
        spin: f32,
        key: u32,
        rank: u32,
        fresh: u32,
        unmoved: u32,
        lingering: u32,
        flags: u32,
        spin_speed: f32,
        emitter: u32,
        drift: Vec3,
        next_cell: u32,
        birth_colour: Vec4,
        size_factor: Vec3,
        spin_offset: f32,
        heading: Vec3,
        cell: u32,
        shake: Vec3,
        blend: f32,
        world_drift: Vec3,
        ticks: u32,
        world_shake: Vec3,
        number: u32,
        course: Vec3,
        pace: f32,
        orientation: Quat,
        tumble: Vec4,
        anchor: Vec3,
        parent_key: u32,
        base: Vec3,
        parent_population: u32,
        contact: Vec3,
        parent_slot: u32,
        normal: Vec3,
        last_speed: f32,
        alive: u32,
        mass: f32,
        serial: u32,
        run: u32,
        inherits: f32,
        fired: u32,
        spawn_tint: SpawnTint,
    }
}

/// The bits of a particle's `flags`.
pub(crate) mod flags {
    pub const BORN: u32 = 1;
    pub const DIED: u32 = 2;
    pub const COLLIDED: u32 = 4;
    pub const TOUCHING: u32 = 8;
    pub const FROZEN: u32 = 16;
    pub const DOOMED: u32 = 32;
    pub const BURIED: u32 = 64;
    /// This and each higher bit put it in a chain that a trigger applies, for one step.
    pub const LINKED: u32 = 256;
}
