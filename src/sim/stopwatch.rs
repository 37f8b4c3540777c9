//! How long the GPU spends in each kernel, from timestamp queries.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use wgpu::{BufferUsages, CommandEncoder, Device, QuerySet};

use super::readback::{Readback, rows_in, stage};
use crate::Error;

/// The GPU's time in one of the engine's kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassTime {
    /// Such as `emit`, `update` or `expand`. A later release may have other kernels.
    pub name: &'static str,
    /// How often it ran, for all effects together.
    pub dispatches: u32,
    /// In all of those.
    pub time: Duration,
}

/// Dispatches in one query set, at two timestamps each.
const LAPS: usize = 1024;

struct Running {
    device: Device,
    sets: Vec<QuerySet>,
    names: Vec<&'static str>,
}

/// Clones are handles to the same one.
#[derive(Clone, Default)]
pub(crate) struct Stopwatch(Arc<Mutex<Option<Running>>>);

impl Stopwatch {
    fn running(&self) -> MutexGuard<'_, Option<Running>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn start(&self, device: &Device) -> Result<(), Error> {
        if !device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(Error::InvalidArgument("the device was made without `TIMESTAMP_QUERY`"));
        }
        *self.running() =
            Some(Running { device: device.clone(), sets: Vec::new(), names: Vec::new() });
        Ok(())
    }

    /// While it runs, the first of two queries for a dispatch.
    pub fn lap(&self, name: &'static str) -> Option<(QuerySet, u32)> {
        let mut running = self.running();
        let Running { device, sets, names } = running.as_mut()?;
        let nth = names.len() % LAPS;
        if nth == 0 {
            sets.push(device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("motes timestamps"),
                ty: wgpu::QueryType::Timestamp,
                count: 2 * LAPS as u32,
            }));
        }
        names.push(name);
        Some((sets.last()?.clone(), 2 * nth as u32))
    }

    /// `period` is the nanoseconds in a tick.
    pub fn stop(
        &self,
        encoder: &mut CommandEncoder,
        period: f32,
    ) -> Result<Readback<Vec<PassTime>>, Error> {
        let Running { device, sets, names } = self
            .running()
            .take()
            .ok_or(Error::InvalidArgument("`start_timing` has not been called"))?;
        let resolve = |(set, names): (&QuerySet, &[&str])| {
            let ticks = device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("motes timestamps"),
                size: size_of::<[u64; 2]>() as u64 * names.len() as u64,
                usage: BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            });
            encoder.resolve_query_set(set, 0..2 * names.len() as u32, &ticks, 0);
            stage(&device, encoder, &ticks)
        };
        let buffers = sets.iter().zip(names.chunks(LAPS)).map(resolve).collect();
        Ok(Readback::new(&device, encoder, buffers, move |buffers| {
            let mut passes: Vec<PassTime> = Vec::new();
            for (name, [start, end]) in
                names.into_iter().zip(buffers.iter().flat_map(|bytes| rows_in::<[u64; 2]>(bytes)))
            {
                let time = Duration::from_nanos(
                    (end.saturating_sub(start) as f64 * f64::from(period)) as u64,
                );
                match passes.iter_mut().find(|pass| pass.name == name) {
                    Some(pass) => {
                        (pass.dispatches, pass.time) = (pass.dispatches + 1, pass.time + time)
                    }
                    None => passes.push(PassTime { name, dispatches: 1, time }),
                }
            }
            passes
        }))
    }
}
