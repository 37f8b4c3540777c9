//! Simulation on the GPU: tables, pools, kernels and the order of their dispatches.

mod buffer;
mod calls;
pub(crate) mod collision_maps;
#[cfg(not(target_arch = "wasm32"))]
mod device;
mod gates;
mod inspect;
mod keepsake;
mod kernel;
mod ledger;
mod lot;
mod outbox;
mod points;
mod pool;
pub(crate) mod readback;
mod rehouse;
mod room;
mod runs;
mod simulation;
pub(crate) mod source;
mod step;
mod stopwatch;
mod synchronise;
mod tables;
#[cfg(test)]
mod tests;
mod upload;

pub(crate) use buffer::{Table, check_device, storage, uniform};
#[cfg(not(target_arch = "wasm32"))]
pub use device::Gpu;
pub(crate) use inspect::Inspection;
pub(crate) use keepsake::Keepsake;
pub(crate) use kernel::{Bound, Kernel, Pipelines, Recorder, Resource, analyse, whole};
pub(crate) use ledger::Ledger;
pub(crate) use lot::Lot;
pub use points::Points;
pub(crate) use pool::{Pool, Segment};
pub use readback::Readback;
pub(crate) use simulation::Simulation;
pub use stopwatch::PassTime;
pub(crate) use upload::{SubmitWatch, Uploader};
