//! Merges the expansion of small pools. The records of their batches are packed into one buffer.

use std::collections::BTreeMap;

use super::batch::DrawBatch;
use super::{Drawable, SimulationRef, View};
use crate::abi::{DrawRow, MERGED_POOLS, MergedBatch, bytes};
use crate::gpu::{BufferRange, GrowableBuffer, KernelPass, Recorder, SubmitWatch, whole};
use crate::sim::{MergedMember, MergedDispatch, PoolSegment, group, merged_rows, most_packed_bytes};

/// A view's merged dispatches of `expand`.
#[derive(Default)]
pub(super) struct MergedExpansions {
    /// Those beyond the first `used` keep their buffers, so that effects which come and go allocate nothing.
    expansions: Vec<MergedExpansion>,
    used: usize,
    /// What they were assigned for: the order's version, and each batch's drawable, draw row and kernel.
    assigned: (u64, Vec<(u64, u32, bool)>),
    /// The serial numbers of the drawables that they expand, in ascending order.
    drawables: Vec<u64>,
    /// Notices if the encoder that wrote their tables is dropped.
    watch: SubmitWatch,
}

struct MergedExpansion {
    dispatch: MergedDispatch,
    /// A [`MergedBatch`] for each member.
    batches: GrowableBuffer,
}

impl MergedExpansions {
    pub fn expands(&self, serial: u64) -> bool {
        self.drawables.binary_search(&serial).is_ok()
    }

    pub fn run(&self, pass: &mut KernelPass) {
        self.expansions[..self.used].iter().for_each(|expansion| expansion.dispatch.run(pass));
    }

    pub fn bytes(&self) -> u64 {
        self.expansions.iter().map(|merged| merged.dispatch.bytes() + merged.batches.size()).sum()
    }
}

/// Packs the records of the batches that can be merged, as far as there is room, and unpacks the others. Returns whether
/// any have moved.
pub(super) fn pack_records(
    gpu: &mut Recorder,
    sim: SimulationRef,
    drawables: &BTreeMap<u64, Drawable>,
    view: &mut View,
) -> bool {
    let mut batches: Vec<_> = view.batches.iter_mut().collect();
    batches.sort_unstable_by_key(|(serial, _)| **serial);
    let (mut packed, mut room, mut have_moved) = (Vec::new(), most_packed_bytes(gpu.device), false);
    for (serial, batches) in batches {
        let drawable = &drawables[serial];
        let mut candidates = drawable.targets[view.target_index].candidates.iter().flatten();
        let can_merge = candidates.any(|candidate| candidate.has_merged_kernel())
            && sim.simulation.pool(drawable.pool).segments.iter().any(PoolSegment::is_packed);
        for batch in batches {
            if can_merge && batch.records.size() <= room {
                room -= batch.records.size();
                packed.push(&mut batch.records);
            } else {
                have_moved |= batch.records.unpack(gpu);
            }
        }
    }
    have_moved | BufferRange::pack(gpu, "packed records", &mut packed)
}

/// Sorts the view's prepared batches into merged dispatches, unless they are as they were in the last frame.
pub(super) fn merge_expansions(
    gpu: &mut Recorder,
    sim: SimulationRef,
    drawables: &BTreeMap<u64, Drawable>,
    view: &mut View,
) {
    let members = view.prepared.iter().filter_map(|serial| {
        let batch = view.batches[serial].first().filter(|batch| !batch.is_splatted())?;
        let drawable = &drawables[serial];
        let candidates = drawable.targets[view.target_index].candidates.as_ref()?;
        let segment = sim.simulation.pool(drawable.pool).segments.first()?;
        let member = MergedMember::new(segment, &candidates[usize::from(batch.in_order)])?;
        Some((member, (*serial, batch)))
    });
    let members: Vec<_> = members.collect();
    let batches = members.iter().map(|(_, (serial, batch))| (*serial, batch.row, batch.in_order));
    let (merged, assigned) = (&mut view.merged, (view.order.version, batches.collect()));
    if !merged.watch.take() && assigned == merged.assigned {
        return;
    }
    merged.watch.watch(gpu.encoder);

    // A dispatch binds one run of the draw rows.
    let first_row = |batch: &DrawBatch| batch.row / MERGED_POOLS * MERGED_POOLS;
    let groups = group(members, |(_, a), (_, b)| {
        first_row(a) == first_row(b) && a.records.buffer() == b.records.buffer()
    });
    (merged.assigned, merged.used) = (assigned, groups.len());
    merged.drawables = groups.iter().flatten().map(|(_, (serial, _))| *serial).collect();
    merged.drawables.sort_unstable();
    merged.expansions.resize_with(groups.len().max(merged.expansions.len()), || MergedExpansion {
        dispatch: MergedDispatch::new(gpu.device),
        batches: GrowableBuffer::with_usage(
            gpu.device,
            "merged batches",
            bytes::<MergedBatch>(MERGED_POOLS),
            wgpu::BufferUsages::UNIFORM,
        ),
    });
    for (expansion, members) in merged.expansions.iter_mut().zip(&groups) {
        let rows = members.iter().map(|(_, (serial, batch))| batch_row(&drawables[serial], batch));
        gpu.write(&expansion.batches, 0, &Vec::from_iter(rows));
        let (_, (_, first)) = members[0];
        let buffers = [
            merged_rows::<DrawRow>("merged_draws", &view.order.draws, first_row(first)),
            whole("merged_batches", &expansion.batches),
            whole("records", first.records.buffer()),
            whole("view_uniform", &view.uniform),
            whole("order_atomics", &view.order.order),
        ];
        let members = members.iter().map(|(member, _)| member);
        expansion.dispatch.assign(gpu, &sim.simulation.tables, members, &buffers);
    }
}

fn batch_row(drawable: &Drawable, batch: &DrawBatch) -> MergedBatch {
    let settings = &drawable.renderer().billboard;
    MergedBatch {
        direction: settings.direction,
        stretch: settings.stretch,
        up: settings.up,
        linear: settings.linear,
        draw_row: batch.row % MERGED_POOLS,
        first_record_row: batch.records.first_row(),
        ..Default::default()
    }
}
