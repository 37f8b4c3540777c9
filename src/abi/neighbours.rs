//! The copies through which particles read each other, and the neighbour grid's lists.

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
        /// The position of the particle's cargo at the end of this step.
        ahead: Vec3,
        key: u32,
        emitter: u32,
        rank: u32,
        /// A random number from 0 to 1. A crowded bucket lists only the particles with low priorities.
        priority: f32,
        /// Whether the slot holds a live particle.
        present: u32,
    }
}

gpu_struct! {
    /// One row of the neighbour table. The same index serves as a particle's slot, as a bucket of the grid and as a
    /// place in two lists of the population. A *link* is a row's index plus 1, or 0 for none.
    #[derive(Pod, Zeroable)]
    struct NeighbourSlot {
        entry: NeighbourEntry,
        /// In a page's first row: the sum of the page's positions in `xyz`, and their number in `w`.
        sum: Vec4,
        /// For a bucket: the number of particles in it.
        crowd: super::Atomic,
        /// For a bucket: the head of its list of sampled particles, in the order that threads inserted them.
        latest: super::Atomic,
        /// For a bucket: the head of the same list in slot order.
        first: u32,
        /// For a particle: a link to its bucket.
        bucket: u32,
        /// For a particle: the next link in the list that starts at `latest`.
        earlier: u32,
        /// For a particle: the next link in the list that starts at `first`.
        next: u32,
        /// In a population's n-th row: the slot of its n-th oldest particle.
        ranked: u32,
        /// In a population's n-th row: the slot of its n-th carrier.
        carrier: u32,
    }
}
