//! Runs the radix sort of `shaders/sort.wgsl`. The GPU alone knows how many keys there are.

use wgpu::{Buffer, BufferBinding, BufferUsages, Device};

use crate::abi::{DIGITS, SORT_TILE, UNIFORM_STRIDE, bytes};
use crate::sim::{Bound, Kernel, Pipelines, Recorder, Resource, Table, source, uniform, whole};
use crate::{Error, compile::CompiledRenderer, effect::Sorting};

/// An even number, so that the pairs end up where they began.
const PASSES: u64 = 4;

pub(super) struct SortKernels {
    /// `count_digits`, `scan_digits` and `scatter`.
    kernels: [Kernel; 3],
    regroup: Kernel,
    /// Each pass's `digit_shift`.
    shifts: Buffer,
}

impl SortKernels {
    pub fn for_renderer(
        pipelines: &mut Pipelines,
        renderer: &CompiledRenderer,
    ) -> Result<Option<Self>, Error> {
        (renderer.sorting != Sorting::None).then(|| Self::new(pipelines)).transpose()
    }

    fn new(pipelines: &mut Pipelines) -> Result<Self, Error> {
        let mut kernel = |entry_point| pipelines.kernel(source::SORT, entry_point);
        let kernels = [kernel("count_digits")?, kernel("scan_digits")?, kernel("scatter")?];
        let regroup = kernel("regroup")?;
        let row = |pass: u64| [pass as u32 * DIGITS.ilog2(); UNIFORM_STRIDE as usize / 4];
        let shifts: Vec<u32> = (0..PASSES).flat_map(row).collect();
        let shifts =
            uniform(&pipelines.device, "motes digit shifts", bytemuck::cast_slice(&shifts));
        Ok(Self { kernels, regroup, shifts })
    }

    pub fn bytes(&self) -> u64 {
        self.shifts.size()
    }
}

/// Sorts one buffer of (key, record) pairs in place.
pub(super) struct Sorter {
    spare: Table,
    counts: Table,
    passes: Vec<[Bound; 3]>,
    regroup: Option<Bound>,
}

impl Sorter {
    pub fn new(device: &Device) -> Self {
        Self {
            spare: Table::new(device, "motes sort pairs", BufferUsages::empty()),
            counts: Table::new(device, "motes digit counts", BufferUsages::empty()),
            passes: Vec::new(),
            regroup: None,
        }
    }

    /// Gets ready to sort as many of the first `slots` pairs as the `batch` row says.
    pub fn bind(
        &mut self,
        device: &Device,
        sort: &SortKernels,
        batch: Resource,
        pairs: &Buffer,
        slots: u32,
    ) {
        let tiles = u64::from(slots.div_ceil(SORT_TILE));
        self.spare.fit(device, bytes::<[u32; 2]>(slots));
        self.counts.fit(device, bytes::<u32>((tiles + 1) * u64::from(DIGITS)));
        let buffers = [pairs, &self.spare.buffer];
        let bind = |pass: u64| {
            let shift = BufferBinding {
                buffer: &sort.shifts,
                offset: pass * UNIFORM_STRIDE,
                size: wgpu::BufferSize::new(UNIFORM_STRIDE),
            };
            let resources = [
                batch.clone(),
                ("digit_shift", shift),
                whole("unsorted", buffers[pass as usize % 2]),
                whole("sorted", buffers[1 - pass as usize % 2]),
                whole("digit_counts", &self.counts.buffer),
            ];
            sort.kernels.each_ref().map(|kernel| kernel.bind(device, &resources))
        };
        self.passes = (0..PASSES).map(bind).collect();
        self.regroup = Some(sort.regroup.bind(device, &[batch, whole("sorted", pairs)]));
    }

    /// After [`Sorter::record`], gathers each unit's pairs, and keeps their order.
    pub fn regroup(&self, pass: &mut Recorder, arguments: &Buffer, per_tile: u64) {
        self.regroup.iter().for_each(|regroup| pass.indirect(regroup, arguments, per_tile));
        self.record(pass, arguments, per_tile);
    }

    /// `per_tile` is the offset in `arguments` of a dispatch with a workgroup for each tile.
    pub fn record(&self, pass: &mut Recorder, arguments: &Buffer, per_tile: u64) {
        for [count_digits, scan_digits, scatter] in &self.passes {
            pass.indirect(count_digits, arguments, per_tile);
            pass.threads(scan_digits, DIGITS * 64);
            pass.indirect(scatter, arguments, per_tile);
        }
    }

    pub fn bytes(&self) -> u64 {
        self.spare.buffer.size() + self.counts.buffer.size()
    }
}
