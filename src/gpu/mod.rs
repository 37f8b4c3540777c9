//! Simulation on the GPU: tables, pools, kernels and the order of their dispatches.

mod berth;
mod buffer;
mod calls;
mod device;
mod gates;
mod inspect;
mod kernel;
mod outbox;
mod pool;
mod readback;
pub(crate) mod rows;
mod simulation;
pub(crate) mod source;
mod step;
mod synchronise;
mod tables;
#[cfg(test)]
mod tests;
mod upload;

pub(crate) use berth::Place;
pub(crate) use buffer::{Table, storage, uniform};
pub use device::Gpu;
pub(crate) use inspect::Inspection;
pub(crate) use kernel::{Bindings, Bound, Kernel, Pipelines, Recorder, Resource, whole};
pub(crate) use pool::Pool;
pub use readback::Readback;
pub(crate) use simulation::Simulation;
pub(crate) use upload::{SubmitWatch, Uploader};
