//! Counts, bounds and GPU times, read back without waiting.

use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use motes::wgpu::{self, BufferUsages, CommandEncoder};
use motes::{Bounds, Counts, Error, Gpu, Instance, Particles, PassTime, Readback};

/// Between timed frames, which are slower than the rest.
const INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Meter {
    pub counts: Counts,
    pub bounds: Vec<Bounds>,
    /// Of the last timed frame that had a step. Empty on an adapter that has no timestamps.
    pub passes: Vec<PassTime>,
    pub drawing: Duration,
    /// Seconds of a frame on the wall, smoothed.
    pub frame: f32,
    asked_counts: Option<Readback<Counts>>,
    asked_bounds: Option<Readback<Vec<(Instance, Bounds)>>>,
    asked_passes: Option<Readback<Vec<PassTime>>>,
    asked_drawing: Option<Receiver<Duration>>,
    timed: Option<Instant>,
}

/// Moves a result to `place` if it has come.
fn collect<T: 'static>(
    asked: &mut Option<Readback<T>>,
    place: impl FnOnce(T),
) -> Result<(), Error> {
    if let Some(result) = asked.as_mut().map_or(Ok(None), Readback::try_take)? {
        *asked = None;
        place(result);
    }
    Ok(())
}

impl Meter {
    /// Before a frame. If it is to be timed, gives the queries for its render pass.
    pub fn begin(
        &mut self,
        gpu: &Gpu,
        particles: &mut Particles,
        elapsed: f32,
    ) -> Result<Option<wgpu::QuerySet>, Error> {
        collect(&mut self.asked_counts, |counts| self.counts = counts)?;
        collect(&mut self.asked_bounds, |all| {
            self.bounds = all.into_iter().map(|own| own.1).collect()
        })?;
        collect(&mut self.asked_passes, |passes| {
            if passes.iter().any(|pass| pass.name == "update") || self.passes.is_empty() {
                self.passes = passes;
            }
        })?;
        self.drawing =
            self.asked_drawing.as_ref().and_then(|own| own.try_recv().ok()).unwrap_or(self.drawing);
        self.frame += (elapsed - self.frame) * 0.1;

        let due =
            self.asked_passes.is_none() && self.timed.is_none_or(|last| last.elapsed() > INTERVAL);
        Ok((due && particles.start_timing().is_ok()).then(|| {
            self.timed = Some(Instant::now());
            let queries = wgpu::QuerySetDescriptor {
                label: Some("drawing"),
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            };
            gpu.device.create_query_set(&queries)
        }))
    }

    pub fn ask(
        &mut self,
        encoder: &mut CommandEncoder,
        particles: &mut Particles,
        bounds: bool,
        timed: bool,
    ) -> Result<(), Error> {
        if timed {
            self.asked_passes = Some(particles.read_timings(encoder)?);
        }
        self.asked_counts.get_or_insert_with(|| particles.read_counts(encoder));
        if bounds && self.asked_bounds.is_none() {
            self.asked_bounds = Some(particles.read_bounds(encoder)?);
        }
        Ok(())
    }

    /// After the render pass that wrote `queries`.
    pub fn ask_drawing(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        queries: &wgpu::QuerySet,
    ) {
        let buffer = |usage| {
            let descriptor = wgpu::BufferDescriptor {
                label: Some("drawing"),
                size: 16,
                usage,
                mapped_at_creation: false,
            };
            gpu.device.create_buffer(&descriptor)
        };
        let resolved = buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        let readable = buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        encoder.resolve_query_set(queries, 0..2, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &readable, 0, None);

        let ((sender, receiver), tick) = (channel(), f64::from(gpu.queue.get_timestamp_period()));
        encoder.map_buffer_on_submit(&readable.clone(), wgpu::MapMode::Read, .., move |mapped| {
            if let Some(bytes) = mapped.ok().and_then(|()| readable.get_mapped_range(..).ok()) {
                let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&bytes);
                let _ = sender
                    .send(Duration::from_nanos((end.saturating_sub(start) as f64 * tick) as u64));
            }
        });
        self.asked_drawing = Some(receiver);
    }
}
