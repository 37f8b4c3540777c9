//! Counts, bounds and GPU times, read back without waiting.

use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use motes::wgpu::{self, BufferUsages, CommandEncoder};
use motes::{
    Bounds, Counts, Effect, EffectId, Error, Gpu, Instance, ParticleState, Particles, PassTime,
    Readback,
};

use web_time::Instant;

use crate::view::editing::PartCounts;

/// An engine that uses more GPU memory than this is not sampled, since a sample reads back every particle of an instance.
const SAMPLED_BYTES: u64 = 32 << 20;
/// The interval between frames that are timed, since those are slower than the rest.
const INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Stats {
    pub counts: Counts,
    pub parts: PartCounts,
    pub bounds: Vec<Bounds>,
    /// The pass times of the last timed frame that had a step. Empty on an adapter that has no timestamps.
    pub passes: Vec<PassTime>,
    pub drawing: Duration,
    /// A frame's wall time in seconds, smoothed.
    pub frame: f32,
    pending_counts: Option<Readback<Counts>>,
    pending_template_counts: Option<Readback<Vec<u32>>>,
    pending_bounds: Option<Readback<Vec<(Instance, Bounds)>>>,
    pending_passes: Option<Readback<Vec<PassTime>>>,
    pending_draw_time: Option<Receiver<Duration>>,
    pending_sample: Option<Readback<Vec<ParticleState>>>,
    timed: Option<Instant>,
    sampled: Option<Instant>,
}

/// Passes a readback's result to `store`, if it has arrived.
fn collect<T: 'static>(
    pending: &mut Option<Readback<T>>,
    store: impl FnOnce(T),
) -> Result<(), Error> {
    if let Some(result) = pending.as_mut().map_or(Ok(None), Readback::try_take)? {
        *pending = None;
        store(result);
    }
    Ok(())
}

impl Stats {
    /// Call this before a frame. If the frame is to be timed, it returns the queries for its render pass.
    pub fn begin(
        &mut self,
        gpu: &Gpu,
        particles: &mut Particles,
        elapsed: f32,
    ) -> Result<Option<wgpu::QuerySet>, Error> {
        collect(&mut self.pending_counts, |counts| self.counts = counts)?;
        collect(&mut self.pending_template_counts, |counts| self.parts.templates = counts)?;
        collect(&mut self.pending_bounds, |all| {
            self.bounds = all.into_iter().map(|entry| entry.1).collect()
        })?;
        collect(&mut self.pending_passes, |passes| {
            if passes.iter().any(|pass| pass.name == "update") || self.passes.is_empty() {
                self.passes = passes;
            }
        })?;
        self.drawing = self
            .pending_draw_time
            .as_ref()
            .and_then(|receiver| receiver.try_recv().ok())
            .unwrap_or(self.drawing);
        self.frame += (elapsed - self.frame) * 0.1;

        let due = self.pending_passes.is_none()
            && self.timed.is_none_or(|last| last.elapsed() > INTERVAL);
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

    /// Now and then, reads an instance's particles to count those of each emitter.
    pub fn sample_emitters(
        &mut self,
        encoder: &mut CommandEncoder,
        particles: &mut Particles,
        effect: &Effect,
        instance: Instance,
    ) -> Result<(), Error> {
        collect(&mut self.pending_sample, |sample| {
            let count = |at| sample.iter().filter(|particle| particle.emitter == at).count() as u32;
            self.parts.sampled_emitters = (0..effect.emitters.len()).map(count).collect();
        })?;
        if self.pending_sample.is_some()
            || self.sampled.is_some_and(|last| last.elapsed() < INTERVAL)
        {
            return Ok(());
        }
        self.sampled = Some(Instant::now());
        if PartCounts::needs_sample(effect) && particles.usage().gpu_bytes <= SAMPLED_BYTES {
            self.pending_sample = Some(particles.read_particles(encoder, instance)?);
        } else {
            self.parts.sampled_emitters.clear();
        }
        Ok(())
    }

    pub fn request(
        &mut self,
        encoder: &mut CommandEncoder,
        (particles, effect): (&mut Particles, Option<EffectId>),
        bounds: bool,
        timed: bool,
    ) -> Result<(), Error> {
        if timed {
            self.pending_passes = Some(particles.read_timings(encoder)?);
        }
        self.pending_counts.get_or_insert_with(|| particles.read_counts(encoder));
        if let Some(effect) = effect.filter(|_| self.pending_template_counts.is_none()) {
            self.pending_template_counts = Some(particles.read_template_counts(encoder, effect)?);
        }
        if bounds && self.pending_bounds.is_none() {
            self.pending_bounds = Some(particles.read_bounds(encoder)?);
        }
        Ok(())
    }

    /// Reads back the time of the render pass that wrote `queries`. Call this after that pass.
    pub fn request_draw_time(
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
        self.pending_draw_time = Some(receiver);
    }
}
