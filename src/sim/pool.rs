//! A pool: the particle slots that all instances of one template share.

use std::ops::Range;

use wgpu::Buffer;

use super::PoolInfo;
use super::kernels::TemplateKernels;
use super::tables::Tables;
use crate::abi::{NeighbourSlot, PAGE, bytes};
use crate::compile::CompiledTemplate;
use crate::error::Error;
use crate::gpu::{
    BoundKernel, Device, GrowableBuffer, Kernel, NamedBuffer, Owned, Pipelines, Recorder, storage,
    whole,
};

pub(crate) struct Pool {
    /// As many as it takes to keep each within a binding.
    pub segments: Vec<PoolSegment>,
    /// The template's vector grids, followed by the host's points.
    pub(super) grids: Owned<Buffer>,
    kernels: TemplateKernels<Kernel>,
    /// The names of the host's textures that the kernels bind.
    host_volumes: Vec<String>,
}

/// A range of a pool's pages, with buffers of its own.
pub(crate) struct PoolSegment {
    /// Its row in the table of pools, and in the table of dispatch arguments.
    pub row: u32,
    pub pages: Range<u32>,
    /// The particles' stored attributes.
    pub(super) columns: GrowableBuffer,
    /// The motion that world fields have given each particle.
    pub(super) world_motion: GrowableBuffer,
    /// The neighbour slots, if the template has a grid of its own.
    pub(super) grid: Option<GrowableBuffer>,
    pub(super) bound: Option<TemplateKernels<BoundKernel>>,
}

impl PoolSegment {
    /// The part of a range of the pool's pages that is in this segment. It may be empty.
    pub fn clip(&self, pages: &Range<u32>) -> Range<u32> {
        let clamp = |page: u32| page.clamp(self.pages.start, self.pages.end);
        clamp(pages.start)..clamp(pages.end)
    }

    /// The buffers that hold its particles.
    pub(super) fn buffers(&self) -> [&GrowableBuffer; 2] {
        [&self.columns, &self.world_motion]
    }

    pub(super) fn buffers_mut(&mut self) -> [&mut GrowableBuffer; 2] {
        [&mut self.columns, &mut self.world_motion]
    }
}

impl Pool {
    /// A pool with no pages.
    pub(super) fn new(pipelines: &Pipelines, template: &CompiledTemplate) -> Result<Self, Error> {
        let (device, label) = (pipelines.device(), format!("motes {}", template.label));
        Ok(Self {
            segments: Vec::new(),
            grids: storage(device, &label, bytemuck::cast_slice(&template.grids)),
            kernels: TemplateKernels::new(pipelines, template)?,
            host_volumes: template.host_volumes.clone(),
        })
    }

    /// Any new segments are empty.
    pub(super) fn set_segment_count(&mut self, device: &Device, info: &PoolInfo, count: usize) {
        let buffer = |what| GrowableBuffer::new(device, &format!("{} {what}", info.template.label));
        self.segments.resize_with(count, || PoolSegment {
            row: 0,
            pages: 0..0,
            columns: buffer("columns"),
            world_motion: buffer("world motion"),
            grid: info.template.has_own_grid().then(|| buffer("grid")),
            bound: None,
        });
    }

    /// Resizes the buffers to the page count in `info`, and keeps the particles. `index` is the pool's.
    pub(super) fn resize(
        &mut self,
        gpu: &mut Recorder,
        info: &PoolInfo,
        index: u32,
        has_world_fields: bool,
    ) {
        let (row, length) = (&info.row, info.segment_pages);
        self.set_segment_count(gpu.device, info, row.page_count.div_ceil(length) as usize);
        for (segment, nth) in self.segments.iter_mut().zip(0..) {
            segment.row = if nth == 0 { index } else { row.second_row + nth - 1 };
            segment.pages = nth * length..row.page_count.min((nth + 1) * length);
            let pages = segment.pages.len() as u64;
            if let Some(grid) = &mut segment.grid {
                grid.set_size(gpu.device, bytes::<NeighbourSlot>(pages * u64::from(PAGE)));
            }
            for (buffer, page) in
                segment.buffers_mut().into_iter().zip(info.page_layouts(has_world_fields))
            {
                buffer.resize_columns(gpu.device, gpu.encoder, pages * page.bytes, page.columns);
            }
        }
    }

    /// All the buffers that the template's kernels may bind for one segment, apart from grids.
    pub fn buffers<'a>(
        &'a self,
        tables: &'a Tables,
        segment: &'a PoolSegment,
    ) -> Vec<NamedBuffer<'a>> {
        let mut buffers = tables.shared();
        if let Some(grid) = &segment.grid {
            buffers.retain(|(name, _)| *name != "neighbour_slots");
            buffers.push(whole("neighbour_slots", grid));
        }
        buffers.extend([
            tables.pool_uniform(segment.row),
            whole("columns", &segment.columns),
            whole("world_motion", &segment.world_motion),
        ]);
        buffers
    }

    pub(super) fn bind(&mut self, device: &Device, tables: &Tables) {
        for nth in 0..self.segments.len() {
            let buffers = self.buffers(tables, &self.segments[nth]);
            self.segments[nth].bound =
                Some(self.kernels.bind(device, tables, &buffers, &self.grids, &self.host_volumes));
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        let particles = self
            .segments
            .iter()
            .flat_map(|segment| segment.buffers().into_iter().chain(&segment.grid))
            .map(|buffer| buffer.size());
        particles.sum::<u64>() + self.grids.size()
    }
}
