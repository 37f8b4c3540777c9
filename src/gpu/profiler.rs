//! How long the GPU spends in each kernel, from timestamp queries.

use std::time::Duration;

use wgpu::{BufferUsages, CommandEncoder, QuerySet};

use super::Device;
use super::readback::{Readback, rows_in, stage};
use crate::error::Error;

/// The GPU's time in one of the engine's kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassTime {
    /// The kernel's name, such as `emit`, `update` or `expand`. A later release may have other kernels.
    pub name: &'static str,
    /// How often it ran, for all effects together.
    pub dispatches: u32,
    /// The total time of those dispatches.
    pub time: Duration,
}

/// Dispatches in one query set, at two timestamps each.
const DISPATCHES_PER_SET: usize = 1024;

pub(crate) struct GpuProfiler {
    device: Device,
    sets: Vec<QuerySet>,
    /// The kernel of each dispatch so far.
    names: Vec<&'static str>,
}

impl GpuProfiler {
    pub fn new(device: &Device) -> Result<Self, Error> {
        if !device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(Error::InvalidArgument("the device was made without `TIMESTAMP_QUERY`"));
        }
        Ok(Self { device: device.clone(), sets: Vec::new(), names: Vec::new() })
    }

    /// The queries for a pass with one dispatch of the kernel called `name`.
    pub fn timestamps(&mut self, name: &'static str) -> wgpu::ComputePassTimestampWrites<'_> {
        let (set, nth) =
            (self.names.len() / DISPATCHES_PER_SET, self.names.len() % DISPATCHES_PER_SET);
        if nth == 0 {
            self.sets.push(self.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("motes timestamps"),
                ty: wgpu::QueryType::Timestamp,
                count: 2 * DISPATCHES_PER_SET as u32,
            }));
        }
        self.names.push(name);
        wgpu::ComputePassTimestampWrites {
            query_set: &self.sets[set],
            beginning_of_pass_write_index: Some(2 * nth as u32),
            end_of_pass_write_index: Some(2 * nth as u32 + 1),
        }
    }

    /// Reads back each kernel's total. `period` is the nanoseconds in a tick.
    pub fn finish(self, encoder: &mut CommandEncoder, period: f32) -> Readback<Vec<PassTime>> {
        let Self { device, sets, names } = self;
        encoder.on_submitted_work_done(device.hold_deletions());
        let resolve = |(set, names): (&QuerySet, &[&str])| {
            let ticks = device.own(device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("motes timestamps"),
                size: size_of::<[u64; 2]>() as u64 * names.len() as u64,
                usage: BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            }));
            encoder.resolve_query_set(set, 0..2 * names.len() as u32, &ticks, 0);
            stage(&device, encoder, &ticks)
        };
        let buffers = sets.iter().zip(names.chunks(DISPATCHES_PER_SET)).map(resolve).collect();
        Readback::new(&device, encoder, buffers, move |buffers| {
            let ticks = buffers.iter().flat_map(|bytes| rows_in::<[u64; 2]>(bytes));
            let mut passes: Vec<PassTime> = Vec::new();
            for (name, [start, end]) in names.into_iter().zip(ticks) {
                let nanoseconds = end.saturating_sub(start) as f64 * f64::from(period);
                let time = Duration::from_nanos(nanoseconds as u64);
                match passes.iter_mut().find(|pass| pass.name == name) {
                    Some(pass) => {
                        (pass.dispatches, pass.time) = (pass.dispatches + 1, pass.time + time)
                    }
                    None => passes.push(PassTime { name, dispatches: 1, time }),
                }
            }
            passes
        })
    }
}
