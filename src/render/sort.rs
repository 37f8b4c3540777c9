//! A radix sort. Its dispatches are indirect, because only the GPU knows how many keys there are.

use wgpu::{Buffer, BufferBinding};

use crate::abi::{DIGITS, SORT_TILE, UNIFORM_STRIDE, bytes};
use crate::error::Error;
use crate::gpu::{
    BoundKernel, Device, GrowableBuffer, Kernel, KernelPass, NamedBuffer, Owned, Pipelines,
    uniform, whole,
};
use crate::wgsl::ShaderVariant;

/// An even number, so that the pairs end up in the buffer where they began.
const PASSES: u64 = 4;

pub(super) struct SortKernels {
    /// `count_digits`, `scan_digits` and `scatter`.
    kernels: [Kernel; 3],
    /// Each pass's `digit_shift`.
    shifts: Owned<Buffer>,
}

impl SortKernels {
    pub fn new(pipelines: &Pipelines) -> Result<Self, Error> {
        let kernel = |entry_point| pipelines.kernel(&ShaderVariant::default(), entry_point);
        let kernels = [kernel("count_digits")?, kernel("scan_digits")?, kernel("scatter")?];
        let row = |pass: u64| [pass as u32 * DIGITS.ilog2(); UNIFORM_STRIDE as usize / 4];
        let shifts: Vec<u32> = (0..PASSES).flat_map(row).collect();
        let shifts =
            uniform(pipelines.device(), "motes digit shifts", bytemuck::cast_slice(&shifts));
        Ok(Self { kernels, shifts })
    }

    pub fn bytes(&self) -> u64 {
        self.shifts.size()
    }
}

/// Sorts one buffer of (key, record) pairs in place.
pub(super) struct Sorter {
    spare: GrowableBuffer,
    counts: GrowableBuffer,
    passes: Vec<[BoundKernel; 3]>,
    regroup: Option<BoundKernel>,
}

impl Sorter {
    pub fn new(device: &Device) -> Self {
        Self {
            spare: GrowableBuffer::new(device, "sort pairs"),
            counts: GrowableBuffer::new(device, "digit counts"),
            passes: Vec::new(),
            regroup: None,
        }
    }

    /// Binds the kernels to sort up to `slots` pairs. The `batch` row has the actual number.
    pub fn bind(
        &mut self,
        device: &Device,
        sort: &SortKernels,
        regroup: Option<&Kernel>,
        batch: NamedBuffer,
        pairs: &Buffer,
        slots: u32,
    ) {
        let tiles = u64::from(slots.div_ceil(SORT_TILE));
        self.spare.set_size(device, bytes::<[u32; 2]>(slots));
        self.counts.set_size(device, bytes::<u32>((tiles + 1) * u64::from(DIGITS)));
        let buffers = [pairs, &*self.spare];
        let bind = |pass: u64| {
            let shift = BufferBinding {
                buffer: &sort.shifts,
                offset: pass * UNIFORM_STRIDE,
                size: wgpu::BufferSize::new(UNIFORM_STRIDE),
            };
            let named = [
                batch.clone(),
                ("digit_shift", shift),
                whole("unsorted", buffers[pass as usize % 2]),
                whole("sorted", buffers[1 - pass as usize % 2]),
                whole("digit_counts", &self.counts),
            ];
            sort.kernels.each_ref().map(|kernel| kernel.bind(device, &named))
        };
        self.passes = (0..PASSES).map(bind).collect();
        self.regroup = regroup.map(|kernel| kernel.bind(device, &[batch, whole("sorted", pairs)]));
    }

    /// After [`Sorter::sort`], groups the pairs by population, and keeps the order within each.
    pub fn regroup(&self, pass: &mut KernelPass, arguments: &Buffer, per_tile: u64) {
        self.regroup.iter().for_each(|regroup| pass.indirect(regroup, arguments, per_tile));
        self.sort(pass, arguments, per_tile);
    }

    /// `per_tile` is the offset in `arguments` of a dispatch with a workgroup for each tile.
    pub fn sort(&self, pass: &mut KernelPass, arguments: &Buffer, per_tile: u64) {
        for [count_digits, scan_digits, scatter] in &self.passes {
            pass.indirect(count_digits, arguments, per_tile);
            pass.threads(scan_digits, DIGITS * 64);
            pass.indirect(scatter, arguments, per_tile);
        }
    }

    pub fn bytes(&self) -> u64 {
        self.spare.size() + self.counts.size()
    }
}
