//! Simulation on the GPU: tables, pools, kernels and the order of their dispatches.

mod allocator;
mod arena;
mod budget;
mod collision_maps;
mod convert;
mod events;
mod host_volumes;
mod inspect;
mod kernels;
mod layout;
mod merging;
mod points;
mod pool;
mod pool_info;
mod relocate;
mod rows;
pub(crate) mod shaders;
mod simulation;
mod snapshot;
mod step;
mod tables;

pub(crate) use allocator::Allocator;
pub(crate) use convert::conversion_kernels;
pub(crate) use inspect::{read_counts, read_particles, read_pool_counts};
#[cfg(test)]
pub(crate) use kernels::update_entry_points;
pub(crate) use merging::{
    KernelFamily, MergeCandidate, MergedDispatch, MergedKernels, MergedMember, are_in_one_window,
    group_members, most_packed_bytes, table_window,
};
pub use points::Points;
pub(crate) use pool::PoolSegment;
pub(crate) use pool_info::PoolInfo;
pub(crate) use simulation::{BuiltPools, Simulation};
pub(crate) use snapshot::GpuSnapshot;
