//! A radix sort. Its dispatches are indirect, because only the GPU knows how many keys there are.

use wgpu::Buffer;

use super::order::uniform_row;
use crate::abi::{DIGITS, SORT_TILE, UNIFORM_STRIDE, bytes};
use crate::error::Error;
use crate::gpu::{
    BoundKernel, Device, GrowableBuffer, Kernel, KernelPass, NamedBuffer, Owned, Pipelines,
    uniform, whole,
};
use crate::wgsl::ShaderVariant;

/// The digits of a key.
const PASSES: u32 = 4;

/// `count_digits`, `scan_digits` and `scatter`.
pub(super) struct SortKernels([Kernel; 3]);

impl SortKernels {
    pub fn new(pipelines: &Pipelines) -> Result<Self, Error> {
        let kernel = |entry_point| pipelines.kernel(&ShaderVariant::default(), entry_point);
        Ok(Self([kernel("count_digits")?, kernel("scan_digits")?, kernel("scatter")?]))
    }
}

/// Sorts one buffer of (key, entry) pairs. Each pass moves them between that buffer and a scratch one.
pub(super) struct Sorter {
    scratch: GrowableBuffer,
    counts: GrowableBuffer,
    /// Each pass's `digit_shift`.
    shifts: Owned<Buffer>,
    /// The passes for pairs that start in their own buffer, and for pairs that start in the scratch one.
    passes: [Vec<[BoundKernel; 3]>; 2],
}

impl Sorter {
    /// Binds the kernels to sort up to `most` pairs. `header` has the actual number, and the arguments of a dispatch
    /// with a workgroup for each tile.
    pub fn new(
        device: &Device,
        kernels: &SortKernels,
        header: &Buffer,
        pairs: &Buffer,
        most: u32,
    ) -> Self {
        let row = |pass: u32| [pass * DIGITS.ilog2(); UNIFORM_STRIDE as usize / 4];
        let shifts: Vec<u32> = (0..PASSES).flat_map(row).collect();
        let shifts = uniform(device, "motes digit shifts", bytemuck::cast_slice(&shifts));
        let scratch = GrowableBuffer::with_size(device, "sort pairs", bytes::<[u32; 2]>(most));
        let count_rows = (most.div_ceil(SORT_TILE) + 1) * DIGITS;
        let counts = GrowableBuffer::with_size(device, "digit counts", bytes::<u32>(count_rows));
        let bind = |pass: u32, start: u32| {
            let (buffers, source) = ([pairs, &*scratch], (start + pass) as usize % 2);
            let named = [
                whole("view_order", header),
                uniform_row("digit_shift", &shifts, pass),
                whole("unsorted", buffers[source]),
                whole("sorted", buffers[1 - source]),
                whole("digit_counts", &counts),
            ];
            kernels.0.each_ref().map(|kernel| kernel.bind(device, &named))
        };
        // Both lists end with the pairs in their own buffer.
        let passes =
            [0, 1].map(|start| (0..PASSES - start).map(|pass| bind(pass, start)).collect());
        Self { scratch, counts, shifts, passes }
    }

    /// The buffers in which other kernels prepare [`Sorter::scan_counts`] and [`Sorter::sort_scratch`].
    pub fn scratch_buffers(&self) -> [NamedBuffer<'_>; 2] {
        [whole("sorted", &self.scratch), whole("digit_counts", &self.counts)]
    }

    pub fn sort(&self, pass: &mut KernelPass, header: &Buffer) {
        record(pass, header, &self.passes[0]);
    }

    /// Sorts the pairs of the scratch buffer into their own, by the low three bytes of their keys. Those are below `keys`.
    pub fn sort_scratch(&self, pass: &mut KernelPass, header: &Buffer, keys: u32) {
        record(pass, header, &self.passes[1][..if keys <= DIGITS { 1 } else { 3 }]);
    }

    /// Sums each tile's first `columns` counts over the earlier tiles.
    pub fn scan_counts(&self, pass: &mut KernelPass, columns: u32) {
        let [_, scan_digits, _] = &self.passes[0][0];
        pass.groups(scan_digits, [columns, 1]);
    }

    pub fn bytes(&self) -> u64 {
        self.scratch.size() + self.counts.size() + self.shifts.size()
    }
}

fn record(pass: &mut KernelPass, header: &Buffer, passes: &[[BoundKernel; 3]]) {
    for [count_digits, scan_digits, scatter] in passes {
        pass.indirect(count_digits, header, 0);
        pass.groups(scan_digits, [DIGITS, 1]);
        pass.indirect(scatter, header, 0);
    }
}
