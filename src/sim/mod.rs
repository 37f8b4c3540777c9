//! Simulation on the GPU: tables, pools, kernels and the order of their dispatches.

mod allocator;
mod arena;
mod budget;
mod calls;
mod collision_maps;
mod events;
mod gates;
mod inspect;
mod kernels;
mod layout;
mod points;
mod pool;
mod pool_info;
mod relocate;
mod rows;
mod simulation;
mod snapshot;
pub(crate) mod source;
mod step;
mod tables;
#[cfg(test)]
mod tests;

pub(crate) use allocator::Allocator;
pub(crate) use inspect::{read_counts, read_particles};
pub use points::Points;
pub(crate) use pool::PoolSegment;
pub(crate) use pool_info::PoolInfo;
pub(crate) use simulation::{BuiltPools, Simulation};
pub(crate) use snapshot::GpuSnapshot;
