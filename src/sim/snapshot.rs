//! The GPU's part of a snapshot: the allocator, and a copy of each buffer that lasts from step to step.

use wgpu::Buffer;

use super::points::SuppliedPoints;
use super::{Allocator, Simulation};
use crate::gpu::{BufferRange, Owned, Recorder, SubmitWatch};
use crate::instances::Instances;

pub(crate) struct GpuSnapshot {
    allocator: Allocator,
    points: SuppliedPoints,
    tables: [Owned<Buffer>; 6],
    /// For each pool, the buffers of each segment.
    pools: Vec<Vec<[BufferRange; 2]>>,
    /// Notices if the encoder that makes the copies is dropped.
    pub watch: SubmitWatch,
}

impl GpuSnapshot {
    pub fn take(gpu: &mut Recorder, simulation: &mut Simulation, allocator: &Allocator) -> Self {
        let watch = SubmitWatch::default();
        watch.watch(gpu.encoder);
        let pools = simulation.pools.iter().map(|pool| {
            let segments = pool.iter().flat_map(|pool| &pool.segments);
            segments.map(|segment| segment.buffers().map(|buffer| buffer.duplicate(gpu))).collect()
        });
        Self {
            allocator: allocator.clone(),
            points: simulation.points.clone(),
            pools: pools.collect(),
            tables: simulation
                .tables
                .persistent()
                .map(|table| table.duplicate(gpu.device, gpu.encoder)),
            watch,
        }
    }

    /// Whether the effects that were playing in `instances` still have the same pools.
    pub fn fits(&self, instances: &Instances, allocator: &Allocator) -> bool {
        instances
            .iter()
            .all(|(state, _)| allocator.has_same_pools(&self.allocator, state.effect_id))
    }

    /// Copies the snapshot back. The next update lays the tables out again.
    pub fn restore(
        &self,
        gpu: &mut Recorder,
        simulation: &mut Simulation,
        allocator: &mut Allocator,
    ) {
        allocator.restore(&self.allocator);
        simulation.points.clone_from(&self.points);
        for (table, saved) in simulation.tables.persistent().into_iter().zip(&self.tables) {
            table.copy_from(gpu.device, gpu.encoder, saved);
        }
        for (index, (pool, saved)) in simulation.pools.iter_mut().zip(&self.pools).enumerate() {
            let is_same = allocator.has_same_pool(&self.allocator, index);
            let Some(pool) = pool.as_mut().filter(|_| is_same) else { continue };
            pool.set_segment_count(gpu.device, allocator.pool(index), saved.len());
            let buffers = pool.segments.iter_mut().flat_map(|segment| segment.buffers_mut());
            for (buffer, saved) in buffers.zip(saved.as_flattened()) {
                buffer.copy_from(gpu, saved);
            }
        }
    }
}
