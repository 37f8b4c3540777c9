//! A pool: the particle slots that all instances of one template share.

use std::ops::Range;

use wgpu::Buffer;

use super::PoolInfo;
use super::kernels::TemplateKernels;
use super::merging::{MergedKernels, StepCandidates, StepKernel};
use super::tables::Tables;
use crate::abi::{GridPage, NeighbourPage, PAGE, arguments_of, bytes};
use crate::compile::CompiledTemplate;
use crate::error::Error;
use crate::gpu::{
    BoundKernel, BufferRange, Device, GrowableBuffer, Kernel, KernelPass, NamedBuffer, Owned,
    Pipelines, Recorder, storage, whole,
};

pub(crate) struct Pool {
    /// As many as it takes to keep each within a binding.
    pub segments: Vec<PoolSegment>,
    /// The template's vector grids, followed by the host's points.
    pub(super) grids: Owned<Buffer>,
    kernels: TemplateKernels<Kernel>,
    /// The names of the host's textures that the kernels bind.
    host_volumes: Vec<String>,
    pub(super) step_kernels: StepCandidates,
}

/// A range of a pool's pages, with buffers of its own.
pub(crate) struct PoolSegment {
    /// Its row in the table of pools, and in the table of dispatch arguments.
    pub row: u32,
    pub pages: Range<u32>,
    /// The threads for all its pages, if it is the whole of a small pool. Running them all costs less than an indirect dispatch, which wgpu
    /// precedes with one of its own that checks the arguments.
    direct_threads: Option<u32>,
    /// The particles' stored attributes.
    pub(super) columns: BufferRange,
    /// The motion that world fields have given each particle.
    pub(super) world_motion: BufferRange,
    /// The neighbour table, if the template has one of its own.
    pub(super) neighbours: Option<GrowableBuffer>,
    /// What the counting sort works with, if the template has a neighbour grid.
    pub(super) grid: Option<GrowableBuffer>,
    pub(super) bound: Option<TemplateKernels<BoundKernel>>,
    /// For each [`StepKernel`], the index of the merged dispatch that this segment is part of.
    pub(super) merged: [Option<usize>; StepKernel::ALL.len()],
}

impl PoolSegment {
    /// The part of a range of the pool's pages that is in this segment. It may be empty.
    pub fn clip(&self, pages: &Range<u32>) -> Range<u32> {
        let clamp = |page: u32| page.clamp(self.pages.start, self.pages.end);
        clamp(pages.start)..clamp(pages.end)
    }

    /// Whether it is the whole of a pool that is small enough to be dispatched whole.
    pub(super) fn is_small(&self) -> bool {
        self.direct_threads.is_some()
    }

    /// Whether its columns share a buffer with other pools'.
    pub fn is_packed(&self) -> bool {
        self.columns.is_packed()
    }

    /// Runs a kernel over the pages in use.
    pub fn run_per_page(&self, pass: &mut KernelPass, kernel: &BoundKernel, tables: &Tables) {
        match self.direct_threads {
            Some(threads) => pass.folded(kernel, threads),
            None => pass.indirect(kernel, &tables.arguments, arguments_of!(self.row, per_page)),
        }
    }

    /// Runs a kernel with a thread for each of this round's births.
    pub(super) fn run_per_birth(
        &self,
        pass: &mut KernelPass,
        kernel: &BoundKernel,
        tables: &Tables,
    ) {
        match self.direct_threads {
            Some(_) => pass.folded(kernel, self.pages.end * PAGE),
            None => pass.indirect(kernel, &tables.arguments, arguments_of!(self.row, per_birth)),
        }
    }

    /// The buffers that hold its particles.
    pub(super) fn buffers(&self) -> [&BufferRange; 2] {
        [&self.columns, &self.world_motion]
    }

    /// The buffers of its own through which its particles find each other. Each round starts by clearing them.
    pub(super) fn neighbour_buffers(&self) -> impl Iterator<Item = &GrowableBuffer> {
        self.neighbours.iter().chain(&self.grid)
    }

    pub(super) fn buffers_mut(&mut self) -> [&mut BufferRange; 2] {
        [&mut self.columns, &mut self.world_motion]
    }
}

impl Pool {
    /// A pool with no pages.
    pub(super) fn new(
        pipelines: &Pipelines,
        merged: &MergedKernels,
        template: &CompiledTemplate,
    ) -> Result<Self, Error> {
        let (device, label) = (pipelines.device(), format!("motes {}", template.label));
        let kernels = TemplateKernels::new(pipelines, template)?;
        Ok(Self {
            segments: Vec::new(),
            grids: storage(device, &label, bytemuck::cast_slice(&template.grids)),
            step_kernels: StepCandidates::new(pipelines, merged, template, &kernels)?,
            kernels,
            host_volumes: template.host_volumes.clone(),
        })
    }

    /// Any new segments are empty.
    pub(super) fn set_segment_count(&mut self, device: &Device, info: &PoolInfo, count: usize) {
        let name = |what| format!("{} {what}", info.template.label);
        let buffer = |what| GrowableBuffer::new(device, &name(what));
        self.segments.resize_with(count, || PoolSegment {
            row: 0,
            pages: 0..0,
            direct_threads: None,
            columns: BufferRange::new(device, &name("columns"), 0),
            world_motion: BufferRange::new(device, &name("world motion"), 0),
            neighbours: info.template.has_own_grid().then(|| buffer("neighbours")),
            grid: info.template.neighbours.grid.then(|| buffer("grid")),
            bound: None,
            merged: Default::default(),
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
            let (pages, tuning) = (segment.pages.len() as u32, gpu.device.tuning.row());
            segment.direct_threads = (row.page_count <= tuning.most_direct_pages.min(length))
                .then(|| pages * tuning.threads_per_page);
            let pages = u64::from(pages);
            if let Some(grid) = &mut segment.grid {
                grid.set_size(gpu.device, bytes::<GridPage>(pages));
            }
            if let Some(neighbours) = &mut segment.neighbours {
                neighbours.set_size(gpu.device, bytes::<NeighbourPage>(pages));
            }
            for (buffer, page) in
                segment.buffers_mut().into_iter().zip(info.page_layouts(has_world_fields))
            {
                buffer.resize(gpu, pages * page.bytes, page.columns);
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
        if let Some(neighbours) = &segment.neighbours {
            buffers.retain(|(name, _)| *name != "neighbour_pages");
            buffers.push(whole("neighbour_pages", neighbours));
        }
        buffers.extend(segment.grid.iter().map(|grid| whole("grid_pages", grid)));
        buffers.extend([
            tables.pool_uniform(segment.row),
            segment.columns.binding("columns"),
            segment.world_motion.binding("world_motion"),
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
        let particles = self.segments.iter().flat_map(PoolSegment::buffers).map(BufferRange::size);
        let neighbours = self.segments.iter().flat_map(PoolSegment::neighbour_buffers);
        particles.chain(neighbours.map(|buffer| buffer.size())).sum::<u64>() + self.grids.size()
    }
}
