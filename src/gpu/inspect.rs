//! Runs kernels that copy rows out of GPU buffers, and reads the rows back. For tools and tests.

use std::ops::Range;

use bytemuck::Pod;
use glam::UVec4;
use wgpu::Buffer;

use super::{
    GrowableBuffer, Kernel, NamedBuffer, Readback, Recorder, rows_in, stage, uniform, whole,
};
use crate::abi::{PAGE, bytes};

/// Several lists of rows, each written by a kernel with a `window` and an `inspected` binding.
#[derive(Default)]
pub(crate) struct Inspection {
    /// The staging buffers of each list.
    lists: Vec<Vec<Buffer>>,
}

impl Inspection {
    /// The bytes that one dispatch writes at most, which is far below the limit on a binding.
    const WINDOW_BYTES: usize = 64 << 20;
    /// The pages that one dispatch takes at most, which keeps small rows within the limit on workgroups.
    const WINDOW_PAGES: usize = 4096;

    pub fn start_list(&mut self) {
        self.lists.push(Vec::new());
    }

    /// Adds a row for each slot of `pages` to the current list.
    pub fn add<Row>(
        &mut self,
        gpu: &mut Recorder,
        kernel: &Kernel,
        buffers: &[NamedBuffer],
        pages: Range<u32>,
        instance: u32,
    ) {
        let Some(list) = self.lists.last_mut() else { return };
        let most_pages =
            (Self::WINDOW_BYTES / size_of::<Row>() / PAGE as usize).min(Self::WINDOW_PAGES);
        for first in pages.clone().step_by(most_pages) {
            let slots = (pages.end - first).min(most_pages as u32) * PAGE;
            let window = UVec4::new(first, instance, 0, 0);
            let window = uniform(gpu.device, "motes window", bytemuck::bytes_of(&window));
            let output = GrowableBuffer::with_size(gpu.device, "inspection", bytes::<Row>(slots));
            let extra = [whole("window", &window), whole("inspected", &output)];
            let bound = kernel.bind(gpu.device, &[buffers, &extra].concat());
            gpu.pass("motes inspection").threads(&bound, slots);
            list.push(stage(gpu.device, gpu.encoder, &output));
        }
    }

    /// Reads the lists back, with only the rows that are `wanted`.
    pub fn finish<Row: Pod>(
        self,
        gpu: &Recorder,
        wanted: fn(&Row) -> bool,
    ) -> Readback<Vec<Vec<Row>>> {
        let lengths: Vec<_> = self.lists.iter().map(Vec::len).collect();
        Readback::new(gpu.device, gpu.encoder, self.lists.concat(), move |buffers| {
            let mut buffers = buffers.iter();
            let list = |length| {
                buffers
                    .by_ref()
                    .take(length)
                    .flat_map(|bytes| rows_in(bytes))
                    .filter(wanted)
                    .collect()
            };
            lengths.into_iter().map(list).collect()
        })
    }
}
