//! The copies through which particles read each other, and the neighbour grid.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3, Vec4};

use super::{Atomic, PAGE, gpu_struct};

const SLOTS: usize = PAGE as usize;

/// The threads of a workgroup share one search if their last bucket is at most this many after their first.
pub(crate) const WIDEST_SHARED_SEARCH: u32 = 8;
/// With fewer buckets, the runs of such a search could overlap, and count a neighbour twice.
pub(crate) const FEWEST_SHARED_BUCKETS: u32 = 256;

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
        /// How many particles it stands for in the grid, or 0 if it is not in its bucket's sample.
        weight: f32,
        /// Whether the slot holds a live particle.
        present: u32,
    }
}

gpu_struct! {
    /// One row of the neighbour table. The same index serves as a particle's slot and as a place in two lists of the
    /// population. `sum_neighbours` writes the vectors, each within its own one of the `summed_radii`.
    #[derive(Pod, Zeroable)]
    struct NeighbourSlot {
        entry: NeighbourEntry,
        /// The mean offset to the particle's neighbours.
        mean_offset: Vec3,
        /// In a population's n-th row: the slot of its n-th oldest particle.
        ranked: u32,
        /// The sum of the offsets to the particle's neighbours.
        total_offset: Vec3,
        /// In a population's n-th row: the slot of its n-th carrier.
        carrier: u32,
        /// The neighbours' mean velocity, less the particle's own.
        relative_velocity: Vec3,
        /// 1 if any neighbour went into that mean, and otherwise 0.
        has_velocity: f32,
    }
}

gpu_struct! {
    /// A particle in the order of the grid's buckets.
    #[derive(Pod, Zeroable)]
    struct SortedParticle {
        position: Vec3,
        /// The particle's row in the neighbour table, plus 1. It is 0 beyond the last particle.
        link: u32,
    }
}

gpu_struct! {
    /// 64 rows of the neighbour table. What a search reads in bulk has arrays of its own, to fill whole cache lines.
    #[derive(Pod, Zeroable)]
    struct NeighbourPage {
        slots: [NeighbourSlot; SLOTS],
        /// A segment's sampled particles by bucket, and then the others by bucket.
        sorted: [SortedParticle; SLOTS],
        /// For each bucket, the index in the segment's `sorted` at which its sample ends.
        bucket_ends: [u32; SLOTS],
        position_sum: Vec3,
        /// The number of particles in that sum.
        count: f32,
    }
}

gpu_struct! {
    /// What the counting sort works with, for 64 slots and 64 buckets. Indices count from the start of the segment, and
    /// a pair of counts is of the sampled particles and of the others.
    #[derive(Pod, Zeroable)]
    struct GridPage {
        /// The velocity and the weight of each [`SortedParticle`].
        velocities: [Vec4; SLOTS],
        /// For each bucket, the number of its particles.
        crowds: [Atomic; SLOTS],
        counts: [[Atomic; 2]; SLOTS],
        /// For each bucket, the counts of the page's earlier buckets.
        starts: [UVec2; SLOTS],
        /// For each slot, its bucket plus 1, or 0 if it has no particle.
        buckets: [u32; SLOTS],
        /// For each slot, a random number from 0 to 1. A crowded bucket's sample has the particles with low ones.
        priorities: [f32; SLOTS],
        /// For each slot, the count in its bucket when its thread arrived.
        arrivals: [u32; SLOTS],
        /// The sampled slots by bucket, and within a bucket in the order of arrival.
        arrived: [u32; SLOTS],
        /// The counts of all earlier pages.
        before: UVec2,
        /// The first slot and bucket of the population, and the length in the world of one of its effect's units.
        first_slot: u32,
        scale: f32,
    }
}
