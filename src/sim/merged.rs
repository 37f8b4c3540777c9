//! Merged dispatches, in which one kernel serves the small pools of several templates.
//!
//! The pools' columns are packed into one buffer, and their constants into one table. Other kernels bind a pool's range
//! of that buffer, so they need not know.

use std::collections::HashMap;

use glam::Vec4;
use wgpu::{Buffer, BufferBinding, BufferSize};

use super::Allocator;
use super::column_buffer::ColumnBuffer;
use super::mergeable::MergeableKernel;
use super::pool::{Pool, PoolSegment};
use super::tables::Tables;
use crate::abi::{MERGED_POOLS, MergedPool, NONE, PoolRow, bytes};
use crate::gpu::{
    BoundKernel, Device, GrowableBuffer, Kernel, KernelPass, Owned, Recorder, uniform, whole,
};
use crate::limits;

/// The most bytes that are packed. They are all copied whenever one of the pools grows.
const MOST_PACKED_BYTES: u64 = 32 << 20;

/// Idle pools are dispatched with the rest, so pools run apart unless at least one in this many is busy.
const MOST_POOLS_PER_BUSY: usize = 4;

pub(super) struct MergedDispatch {
    kind: MergeableKernel,
    kernel: Kernel,
    /// The pools' indices, in order. They are all in one run of [`MERGED_POOLS`] rows of the table of pools.
    pools: Vec<usize>,
    /// One for each page of each pool.
    workgroups: u32,
    members: Owned<Buffer>,
    constants: Owned<Buffer>,
    bound: Option<BoundKernel>,
}

/// Pools that can share a dispatch, by their indices.
struct PoolGroup {
    kind: MergeableKernel,
    /// The merged variant of their kernel.
    kernel: Kernel,
    pools: Vec<usize>,
    /// The rows in all their tables of constants.
    constants: usize,
}

/// Merges what can be merged, after the pools have been laid out. Each segment is told which dispatches it is part of.
pub(super) fn merge(
    gpu: &mut Recorder,
    allocator: &Allocator,
    pools: &mut [Option<Pool>],
) -> Vec<MergedDispatch> {
    let most_bytes = GrowableBuffer::max_bytes(gpu.device).min(MOST_PACKED_BYTES);
    let groups = group(allocator, pools, most_bytes);
    for (index, pool) in pools.iter_mut().enumerate() {
        let dispatch_of = |kind| {
            groups.iter().position(|group| group.kind == kind && group.pools.contains(&index))
        };
        for segment in pool.iter_mut().flat_map(|pool| &mut pool.segments) {
            segment.merged = MergeableKernel::ALL.map(dispatch_of);
        }
    }
    pack(gpu, pools);
    groups.into_iter().map(|group| MergedDispatch::new(gpu.device, group, pools)).collect()
}

/// Groups the small pools by their kernels, until their buffers add up to `most_bytes`.
fn group(allocator: &Allocator, pools: &[Option<Pool>], most_bytes: u64) -> Vec<PoolGroup> {
    let is_dispatched =
        |kind| kind != MergeableKernel::ApplyWorldFields || allocator.has_world_fields;
    let candidates = pools.iter().flatten().flat_map(|pool| pool.mergeable.iter());
    #[allow(clippy::mutable_key_type, reason = "a pipeline is hashed by its identity")]
    let variants: HashMap<_, _> = candidates
        .filter(|(kind, _)| is_dispatched(*kind))
        .filter_map(|(_, candidate)| Some((&candidate.pipeline, candidate.merged.as_ref()?)))
        .collect();
    let emits_last = |index| allocator.pool(index).template.emits_last();
    let (mut groups, mut packed_bytes) = (Vec::<PoolGroup>::new(), 0);
    for (index, pool) in pools.iter().enumerate() {
        let Some(pool) = pool else { continue };
        let Some(segment) = pool.segments.first().filter(|segment| segment.is_small()) else {
            continue;
        };
        let mergeable: Vec<_> = pool
            .mergeable
            .iter()
            .filter_map(|(kind, candidate)| {
                Some((kind, *variants.get(&candidate.pipeline)?, candidate.constants.len()))
            })
            .collect();
        let bytes: u64 = segment.buffers().map(ColumnBuffer::size).iter().sum();
        if mergeable.is_empty() || packed_bytes + bytes > most_bytes {
            continue;
        }
        packed_bytes += bytes;
        for (kind, kernel, constants) in mergeable {
            let has_room = |group: &&mut PoolGroup| {
                group.kernel.pipeline() == kernel.pipeline()
                    && first_row(group.pools[0]) == first_row(index)
                    && emits_last(group.pools[0]) == emits_last(index)
                    && group.constants + constants <= limits::CONSTANTS
            };
            match groups.iter_mut().find(has_room) {
                Some(group) => {
                    group.pools.push(index);
                    group.constants += constants;
                }
                None => groups.push(PoolGroup {
                    kind,
                    kernel: kernel.clone(),
                    pools: vec![index],
                    constants,
                }),
            }
        }
    }
    groups.retain(|group| group.pools.len() > 1);
    groups
}

/// Packs the buffers of the segments that are part of a merged dispatch, and unpacks the others.
fn pack(gpu: &mut Recorder, pools: &mut [Option<Pool>]) {
    let (mut columns, mut world_motion) = (Vec::new(), Vec::new());
    for segment in pools.iter_mut().flatten().flat_map(|pool| &mut pool.segments) {
        if segment.merged.iter().any(Option::is_some) {
            columns.push(&mut segment.columns);
            world_motion.push(&mut segment.world_motion);
        } else {
            segment.buffers_mut().into_iter().for_each(|buffer| buffer.unpack(gpu));
        }
    }
    ColumnBuffer::pack(gpu, "packed columns", &mut columns);
    ColumnBuffer::pack(gpu, "packed world motion", &mut world_motion);
}

/// The first row of the run of the table of pools that a dispatch binds, if it has this pool.
fn first_row(pool: usize) -> u32 {
    pool as u32 / MERGED_POOLS * MERGED_POOLS
}

/// A merged pool, and its only segment.
fn member(pools: &[Option<Pool>], index: usize) -> (&Pool, &PoolSegment) {
    let pool = pools[index].as_ref().expect("removing a pool merges the others anew");
    (pool, &pool.segments[0])
}

impl MergedDispatch {
    fn new(device: &Device, group: PoolGroup, pools: &[Option<Pool>]) -> Self {
        let PoolGroup { kind, kernel, pools: indices, .. } = group;
        let mut members =
            [MergedPool { first_group: NONE, ..Default::default() }; MERGED_POOLS as usize];
        let (mut constants, mut workgroups) = (Vec::new(), 0);
        for (row, &index) in members.iter_mut().zip(&indices) {
            let (pool, segment) = member(pools, index);
            let [first_column, first_world_motion] = segment
                .buffers()
                .map(|buffer| (buffer.slice().offset() / bytes::<Vec4>(1u32)) as u32);
            *row = MergedPool {
                first_group: workgroups,
                row: index as u32 - first_row(index),
                first_constant: constants.len() as u32,
                first_column,
                first_world_motion,
                ..Default::default()
            };
            constants
                .extend(pool.mergeable.get(kind).iter().flat_map(|candidate| &candidate.constants));
            workgroups += segment.pages.len() as u32;
        }
        // The shader declares its table with the greatest length.
        let is_bound = kernel.variables().any(|name| name == "shared_constants");
        constants.resize(if is_bound { limits::CONSTANTS } else { 1 }, Vec4::ZERO);
        Self {
            kind,
            kernel,
            pools: indices,
            workgroups,
            members: uniform(device, "motes merged pools", bytemuck::cast_slice(&members)),
            constants: uniform(device, "motes merged constants", bytemuck::cast_slice(&constants)),
            bound: None,
        }
    }

    pub fn bind(&mut self, device: &Device, tables: &Tables, pools: &[Option<Pool>]) {
        let [columns, world_motion] =
            member(pools, self.pools[0]).1.buffers().map(ColumnBuffer::slice);
        let [offset, size] = [first_row(self.pools[0]), MERGED_POOLS].map(bytes::<PoolRow>);
        let mut buffers = tables.shared();
        buffers.extend([
            (
                "merged_pool_rows",
                BufferBinding { buffer: &tables.pools, offset, size: BufferSize::new(size) },
            ),
            whole("merged_pools", &self.members),
            whole("shared_constants", &self.constants),
            whole("columns", columns.buffer()),
            whole("world_motion", world_motion.buffer()),
            whole("emitter_descs", &tables.emitter_descs),
        ]);
        if self.kind == MergeableKernel::ApplyWorldFields {
            buffers.extend(tables.world());
        }
        self.bound =
            Some(self.kernel.bind_with(device, &buffers, &tables.collision_maps.textures()));
    }

    /// Whether it costs less than dispatching this many of its pools one by one.
    pub fn is_worthwhile(&self, busy_pools: usize) -> bool {
        busy_pools > 1 && busy_pools * MOST_POOLS_PER_BUSY >= self.pools.len()
    }

    pub fn run(&self, pass: &mut KernelPass) {
        self.bound.iter().for_each(|kernel| pass.folded_groups(kernel, self.workgroups));
    }

    pub fn bytes(&self) -> u64 {
        self.members.size() + self.constants.size()
    }
}
