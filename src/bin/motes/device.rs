//! Opens the tools' GPU device, and describes its adapter.

use anyhow::Result;
use motes::{Gpu, wgpu};
use serde::{Deserialize, Serialize};

/// Opens a device with default limits, except that buffers may be as large as the adapter allows.
pub async fn request_gpu(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
) -> Result<Gpu> {
    let limits = |most: wgpu::Limits| wgpu::Limits {
        max_buffer_size: most.max_buffer_size,
        max_storage_buffer_binding_size: most.max_storage_buffer_binding_size,
        ..wgpu::Limits::default()
    };
    Ok(Gpu::open_async(instance, surface, limits).await?)
}

/// As [`request_gpu`], with no window. This blocks.
pub fn open_gpu() -> Result<Gpu> {
    pollster::block_on(request_gpu(&Gpu::instance(), None))
}

#[derive(Clone, Serialize, Deserialize)]
pub struct AdapterDescription {
    pub adapter: String,
    pub backend: String,
    pub driver: String,
}

impl AdapterDescription {
    pub fn of(gpu: &Gpu) -> Self {
        let info = gpu.adapter.get_info();
        let driver = format!("{} {}", info.driver, info.driver_info).trim().to_owned();
        Self { adapter: info.name, backend: info.backend.to_string(), driver }
    }
}
