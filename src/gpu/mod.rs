//! General wgpu plumbing: buffers, uploads, readback, pipelines and timing.

mod buffer;
mod buffer_range;
mod constants;
#[cfg(test)]
pub(crate) mod coverage;
mod deletion;
mod device;
mod group_layout;
mod headless;
mod inspect;
mod interface;
mod kernel;
mod once_map;
#[cfg(test)]
pub(crate) mod perturbation;
mod pipelines;
mod profiler;
mod readback;
mod recorder;
mod submit_watch;
mod texture;
mod upload;

pub(crate) use buffer::{GrowableBuffer, MIN_BUFFER_BYTES, filled, storage, uniform};
pub(crate) use buffer_range::{BufferRange, column_bytes};
pub(crate) use deletion::Owned;
pub(crate) use device::{Device, check_device};
pub(crate) use group_layout::GroupLayout;
pub use headless::Gpu;
pub(crate) use inspect::Inspection;
#[cfg(test)]
pub(crate) use interface::ShaderInterface;
pub(crate) use interface::analyse;
pub(crate) use kernel::{BoundKernel, Kernel, NamedBuffer, whole};
pub use pipelines::Pipelines;
pub(crate) use pipelines::RenderState;
pub(crate) use profiler::GpuProfiler;
pub use profiler::PassTime;
pub use readback::Readback;
pub(crate) use readback::{rows_in, stage, staging};
pub(crate) use recorder::{GpuContext, KernelPass, Recorder};
pub(crate) use submit_watch::SubmitWatch;
pub(crate) use texture::{
    blank_float_texture, depth_array_view, depth_view, float_texture, texture_size,
};
