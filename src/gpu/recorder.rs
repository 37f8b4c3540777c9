//! Records uploads and dispatches into the host's encoder.

use bytemuck::NoUninit;
use wgpu::{Buffer, CommandEncoder};

use super::profiler::GpuProfiler;
use super::upload::Uploader;
use super::{BoundKernel, Device};
use crate::abi::FOLDED_WIDTH;

/// What an engine needs to record commands, and keeps between calls.
pub(crate) struct GpuContext {
    pub device: Device,
    pub uploader: Uploader,
    /// Present while the host is timing.
    pub profiler: Option<GpuProfiler>,
}

impl GpuContext {
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), uploader: Uploader::new(device), profiler: None }
    }

    pub fn record<'a>(&'a mut self, encoder: &'a mut CommandEncoder) -> Recorder<'a> {
        let Self { device, uploader, profiler } = self;
        encoder.on_submitted_work_done(device.hold_deletions());
        Recorder { device, encoder, uploader, profiler: profiler.as_mut(), dispatches: 0 }
    }
}

/// The host's encoder for the length of one call. Dropping the recorder finishes its uploads.
pub(crate) struct Recorder<'a> {
    pub device: &'a Device,
    pub encoder: &'a mut CommandEncoder,
    /// Dispatches recorded so far.
    pub dispatches: u32,
    uploader: &'a mut Uploader,
    profiler: Option<&'a mut GpuProfiler>,
}

impl Recorder<'_> {
    /// Writes `rows` to `target`, from row `first` on.
    pub fn write<T: NoUninit>(&mut self, target: &Buffer, first: u32, rows: &[T]) {
        self.write_at(target, crate::abi::bytes::<T>(first), bytemuck::cast_slice(rows));
    }

    /// Writes `bytes` to `target`, from byte `offset` on.
    pub fn write_at(&mut self, target: &Buffer, offset: u64, bytes: &[u8]) {
        self.uploader.write(self.encoder, target, offset, bytes);
    }

    pub fn pass(&mut self, label: &'static str) -> KernelPass<'_> {
        let Self { encoder, dispatches, profiler, .. } = self;
        KernelPass { encoder, label, pass: None, dispatches, profiler: profiler.as_deref_mut() }
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        self.uploader.finish(self.encoder);
    }
}

/// A compute pass that begins at its first dispatch. While the host is timing, each dispatch gets a
/// pass of its own.
pub(crate) struct KernelPass<'a> {
    encoder: &'a mut CommandEncoder,
    label: &'static str,
    pass: Option<wgpu::ComputePass<'static>>,
    dispatches: &'a mut u32,
    profiler: Option<&'a mut GpuProfiler>,
}

impl KernelPass<'_> {
    /// Runs at least `threads` threads, in one row of workgroups.
    pub fn threads(&mut self, kernel: &BoundKernel, threads: u32) {
        self.groups(kernel, [threads.div_ceil(kernel.workgroup_size), 1]);
    }

    /// As [`KernelPass::threads`], for a kernel that finds its workgroup with `unfold`. There may be any number of them.
    pub fn folded(&mut self, kernel: &BoundKernel, threads: u32) {
        self.folded_groups(kernel, threads.div_ceil(kernel.workgroup_size));
    }

    /// As [`KernelPass::folded`], for a number of workgroups.
    pub fn folded_groups(&mut self, kernel: &BoundKernel, groups: u32) {
        self.groups(kernel, [groups.min(FOLDED_WIDTH), groups.div_ceil(FOLDED_WIDTH)]);
    }

    pub fn groups(&mut self, kernel: &BoundKernel, [x, y]: [u32; 2]) {
        let pass = self.select(kernel);
        // A browser warns of an empty dispatch.
        if x > 0 && y > 0 {
            pass.dispatch_workgroups(x, y, 1);
        }
    }

    pub fn indirect(&mut self, kernel: &BoundKernel, arguments: &Buffer, offset: u64) {
        self.select(kernel).dispatch_workgroups_indirect(arguments, offset);
    }

    fn select(&mut self, kernel: &BoundKernel) -> &mut wgpu::ComputePass<'static> {
        *self.dispatches += 1;
        let timestamp_writes =
            self.profiler.as_mut().map(|profiler| profiler.timestamps(kernel.entry_point));
        if timestamp_writes.is_some() {
            self.pass = None;
        }
        let pass = self.pass.get_or_insert_with(|| {
            let descriptor =
                wgpu::ComputePassDescriptor { label: Some(self.label), timestamp_writes };
            self.encoder.begin_compute_pass(&descriptor).forget_lifetime()
        });
        pass.set_pipeline(&kernel.pipeline);
        pass.set_bind_group(0, &kernel.group, &[]);
        pass
    }
}

impl Drop for KernelPass<'_> {
    /// Having a destructor keeps the encoder borrowed until the pass has ended.
    fn drop(&mut self) {}
}
