//! Owns the simulation's buffers and kernels, and keeps them in step with the allocator.

use super::Allocator;
use super::collision_maps::CopyKernels;
use super::convert::PendingConversion;
use super::events::EventQueue;
use super::kernels::{CountingKernels, StatefulKernels};
use super::layout::lay_out;
use super::merging::{MergedKernels, MergedStep, merge, pack};
use super::points::SuppliedPoints;
use super::pool::Pool;
use super::pool_info::PoolWork;
use super::relocate::relocate;
use super::step::StepRecorder;
use super::tables::Tables;
use crate::compile::{CompiledEffect, SpawnFeatures};
use crate::error::Error;
use crate::gpu::{BoundKernel, Kernel, Pipelines, Recorder, SubmitWatch};
use crate::instances::{BurstRequest, EffectId, Instances};

pub(crate) struct Simulation {
    pub tables: Tables,
    /// By the allocator's pool indices.
    pub(super) pools: Vec<Option<Pool>>,
    pub(super) merged: Vec<MergedStep>,
    /// The pools that views can expand in merged dispatches, and that must therefore be packed too.
    pub merged_by_views: Vec<usize>,
    pub events: EventQueue,
    pub points: SuppliedPoints,
    conversions: Vec<PendingConversion>,
    /// Notices if an encoder that has changed the particles is dropped.
    pub watch: SubmitWatch,
    /// Changes whenever a buffer is replaced, so that views know to bind again.
    pub version: u64,
    /// These have the highest features that any effect has needed so far.
    counting_kernels: (SpawnFeatures, CountingKernels<Kernel>),
    pub(super) counting: CountingKernels<BoundKernel>,
    /// These come with the first effect that has a stateful template.
    stateful_kernels: Option<StatefulKernels<Kernel>>,
    pub(super) stateful: Option<StatefulKernels<BoundKernel>>,
}

/// An effect's pools, and the shared kernels that they need, ready for [`Simulation::install`].
pub(crate) struct BuiltPools {
    pools: Vec<Pool>,
    counting_kernels: (SpawnFeatures, CountingKernels<Kernel>),
    stateful_kernels: Option<StatefulKernels<Kernel>>,
    copy_kernels: Option<CopyKernels>,
}

impl BuiltPools {
    /// Awaits `pause` after each template.
    pub async fn new(
        pipelines: &Pipelines,
        merged: &MergedKernels,
        effect: &CompiledEffect,
        pause: &mut impl AsyncFnMut(),
    ) -> Result<Self, Error> {
        let templates = || effect.templates.iter();
        let features = templates()
            .map(|template| template.spawn_features())
            .max()
            .unwrap_or(SpawnFeatures::Basic);
        let is_stateful = templates().any(|template| template.is_stateful());
        let mut sweeps = templates().flat_map(|template| &template.ops.sweep.scene);
        let reads_maps = sweeps.any(|(sweep, _)| sweep.collision_maps.contains(&true));
        let mut pools = Vec::new();
        for template in &effect.templates {
            pools.push(Pool::new(pipelines, merged, template)?);
            pause().await;
        }
        Ok(Self {
            pools,
            counting_kernels: (features, CountingKernels::new(pipelines, features)?),
            stateful_kernels: is_stateful
                .then(|| StatefulKernels::new(pipelines, features))
                .transpose()?,
            copy_kernels: reads_maps.then(|| CopyKernels::new(pipelines)).transpose()?,
        })
    }
}

impl Simulation {
    pub fn new(pipelines: &Pipelines) -> Result<Self, Error> {
        let (tables, counting_kernels) = (
            Tables::new(pipelines.device()),
            CountingKernels::new(pipelines, SpawnFeatures::Basic)?,
        );
        Ok(Self {
            counting: counting_kernels.bind(pipelines.device(), &tables),
            counting_kernels: (SpawnFeatures::Basic, counting_kernels),
            tables,
            pools: Vec::new(),
            merged: Vec::new(),
            merged_by_views: Vec::new(),
            events: EventQueue::default(),
            points: SuppliedPoints::default(),
            conversions: Vec::new(),
            watch: SubmitWatch::default(),
            version: 0,
            stateful_kernels: None,
            stateful: None,
        })
    }

    /// Puts an effect's pools at the indices that the allocator gave them. If there is an entry of
    /// `conversions` for each, they take over the particles of the pools that they replace.
    pub fn install(
        &mut self,
        device: &crate::gpu::Device,
        allocator: &Allocator,
        id: EffectId,
        built: BuiltPools,
        conversions: Vec<Option<Kernel>>,
    ) {
        self.drop_removed_pools(allocator);
        let mut conversions = conversions.into_iter();
        for (&index, mut pool) in allocator.effect_pools[&id].iter().zip(built.pools) {
            match self.pools[index].take().zip(conversions.next()) {
                Some((old, None)) => pool.segments = old.segments,
                Some((old, Some(kernel))) => self.conversions.extend(PendingConversion::new(
                    device,
                    &self.tables,
                    &kernel,
                    (index, allocator.pool(index)),
                    old,
                    &mut pool,
                )),
                None => self.conversions.retain(|conversion| conversion.pool != index),
            }
            self.pools[index] = Some(pool);
        }
        if built.counting_kernels.0 > self.counting_kernels.0 {
            self.counting_kernels = built.counting_kernels;
        }
        self.stateful_kernels = self.stateful_kernels.take().or(built.stateful_kernels);
        let maps = &mut self.tables.collision_maps;
        maps.kernels = maps.kernels.take().or(built.copy_kernels);
    }

    /// Records the conversions that replacing effects has left. This must come before any other use of the pools.
    pub fn convert(&mut self, gpu: &mut Recorder) {
        if !self.conversions.is_empty() {
            self.watch.watch(gpu.encoder);
        }
        self.conversions.drain(..).for_each(|conversion| conversion.record(gpu, &self.tables));
    }

    /// Frees the pools that the allocator no longer has.
    pub fn drop_removed_pools(&mut self, allocator: &Allocator) {
        self.pools.resize_with(allocator.pools.len(), || None);
        for (pool, info) in self.pools.iter_mut().zip(&allocator.pools) {
            pool.take_if(|_| info.is_none());
        }
        self.conversions.retain(|conversion| self.pools[conversion.pool].is_some());
    }

    /// Panics if the pool's effect was removed.
    pub fn pool(&self, index: usize) -> &Pool {
        self.pools[index].as_ref().expect("every pool that the allocator has is installed")
    }

    /// Records the instances' corrections and the host's `bursts`, and then `rounds` rounds of steps.
    pub fn step(
        &mut self,
        gpu: &mut Recorder,
        instances: &mut Instances,
        allocator: &mut Allocator,
        bursts: &[BurstRequest],
        rounds: u32,
    ) {
        note_work(allocator, instances);
        self.events.choose_capacity(allocator, rounds);
        let counts_are_stale = self.synchronise(gpu, instances, allocator, bursts.len() as u32);
        let collects = rounds > 0 && self.events.start_collecting(gpu, &self.tables);
        let steps = StepRecorder { simulation: self, allocator };
        if counts_are_stale {
            steps.recount(gpu);
        }
        steps.corrections(gpu);
        steps.travel(gpu);
        if !bursts.is_empty() {
            steps.bursts(gpu, bursts);
        }
        steps.rounds(gpu, instances, rounds, collects);
    }

    /// Brings the buffers up to date with the allocator and the instances. Returns whether the counts
    /// and lists on the GPU are now stale.
    fn synchronise(
        &mut self,
        gpu: &mut Recorder,
        instances: &mut Instances,
        allocator: &mut Allocator,
        bursts: u32,
    ) -> bool {
        let (device, tables) = (gpu.device, &mut self.tables);
        let needs_layout = std::mem::take(&mut allocator.needs_layout);
        if needs_layout {
            lay_out(gpu, tables, allocator, &mut self.pools);
            pack(gpu, allocator, &mut self.pools, &self.merged_by_views);
        }
        // The points come before the instances' data, since they set fields of it.
        let replaced = needs_layout
            | self.points.upload(gpu, instances, allocator, &mut self.pools)
            | tables.collision_maps.refresh(gpu, instances.world.shift)
            | std::mem::take(&mut tables.host_volumes.have_changed)
            | tables.resize_rows(gpu, allocator, bursts)
            | tables.upload(gpu, instances)
            | tables.host_events.grow(device, self.events.buffer_bytes());
        if replaced {
            self.version += 1;
            self.counting = self.counting_kernels.1.bind(device, tables);
            self.stateful =
                self.stateful_kernels.as_ref().map(|kernels| kernels.bind(device, tables));
            self.pools.iter_mut().flatten().for_each(|pool| pool.bind(device, tables));
            self.merged = merge(gpu, tables, allocator, &mut self.pools);
        }
        gpu.pass("motes timing").folded(&self.counting.copy_timing, tables.timing_rows);
        needs_layout | relocate(gpu, self, instances, allocator)
    }

    /// Ends an update: counts each pool's particles, and flags the instances that have not finished.
    pub fn detect_finished(&self, gpu: &mut Recorder) {
        let Tables { busy, sizes, .. } = &self.tables;
        gpu.encoder.clear_buffer(busy, 0, None);
        gpu.pass("motes detect finished")
            .folded(&self.counting.detect_finished, sizes.populations.max(sizes.pools));
    }

    pub fn bytes(&self) -> u64 {
        let tables =
            self.tables.all().into_iter().filter(|(name, _)| *name != "writable_instances");
        let tables = tables.map(|(_, binding)| binding.buffer.size());
        let pools = self.pools.iter().flatten().map(Pool::bytes);
        tables.chain(pools).chain(self.merged.iter().map(MergedStep::bytes)).sum()
    }
}

/// Notes in each pool what its instances need in this update.
fn note_work(allocator: &mut Allocator, instances: &Instances) {
    let effects: Vec<_> = instances.effects().map(|(id, _)| id).collect();
    let mut works = vec![PoolWork::default(); effects.len()];
    for instance in instances.work() {
        let Ok(nth) = effects.binary_search(&instance.effect) else { continue };
        let work = &mut works[nth];
        work.steps = work.steps.max(instance.steps);
        *work.busy.get_or_insert(0) |= instance.busy;
        (work.instances, work.last_instance) = (work.instances + 1, instance.index);
        if instance.steps > 0 {
            work.has_world_fields |= instance.has_world_fields;
            work.substeps = work.substeps.max(instance.substeps);
        }
        work.corrections |= instance.corrections;
        work.has_travelled |= instance.has_travelled;
        work.is_mirrored |= instance.is_mirrored;
    }
    for (id, work) in effects.iter().zip(works) {
        for &pool in &allocator.effect_pools[id] {
            allocator.pools[pool].iter_mut().for_each(|info| info.work = work);
        }
    }
}
