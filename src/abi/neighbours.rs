//! What particles can see of each other.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::gpu_struct;

gpu_struct! {
    /// A particle as the last step left it.
    #[derive(Default, Pod, Zeroable)]
    struct NeighbourEntry {
        position: Vec3,
        mass: f32,
        velocity: Vec3,
        radius: f32,
        /// Where what it carries is at the end of this step.
        ahead: Vec3,
        key: u32,
        emitter: u32,
        rank: u32,
        /// From 0 to 1. In a crowd, the low ones are the sample.
        priority: f32,
        present: u32,
    }
}

gpu_struct! {
    #[derive(Pod, Zeroable)]
    struct NeighbourSlot {
        entry: NeighbourEntry,
        /// In a page's first: the sum of its positions, and their number.
        sum: Vec4,
        /// As a bucket of the neighbour grid: its particles, and the list of those in the sample, as it
        /// happened to be made and then in the order of slots.
        crowd: super::Atomic,
        latest: super::Atomic,
        first: u32,
        /// As a particle: its bucket, and its links in those two lists.
        bucket: u32,
        earlier: u32,
        next: u32,
        /// As the n-th of its unit: the slots of the n-th oldest particle, and of the n-th carrier.
        ranked: u32,
        carrier: u32,
    }
}
