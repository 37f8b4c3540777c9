//! Twin of `shaders/particle.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::{exact::ratio, value::Moment};
use crate::twin::twin;

twin! {
    /// A particle as the stages see it.
    #[derive(Default, Pod, Zeroable)]
    struct Particle {
        position: Vec3,
        /// Seconds left to live.
        ttl: f32,
        velocity: Vec3,
        lifetime: f32,
        colour: Vec4,
        birth_colour: Vec4,
        size: Vec2,
        spin: f32,
        spin_speed: f32,
        /// The unit direction that it was launched in.
        heading: Vec3,
        cell: u32,
        emitter: u32,
        /// Births from its emitter before it.
        number: u32,
        key: u32,
        /// Older particles alive in its instance. Only the GPU keeps this.
        rank: u32,
        /// Whether it was emitted in this step and has yet to be updated in it.
        fresh: u32,
        /// Whether it has yet to move.
        unmoved: u32,
        /// Set only in readbacks.
        alive: u32,
        padding: u32,
    }
}

impl Particle {
    /// Its emitter and birth number, which no other particle of its technique has.
    pub fn identity(&self) -> (u32, u32) {
        (self.emitter, self.number)
    }
}

/// The moment `lag` seconds before the particle's present age.
pub(super) fn moment_of(p: &Particle, dt: f32, time: f32, lag: f32, key: u32) -> Moment {
    let age = (p.lifetime - p.ttl - lag).max(0.0);
    Moment { dt, time, age, life: ratio(age, p.lifetime), key }
}
