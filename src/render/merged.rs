//! Merges the expansion of small pools. The records of their batches are packed into one buffer.

use std::collections::BTreeMap;

use super::batch::DrawBatch;
use super::{Drawable, SimulationRef, View};
use crate::abi::{DrawRow, MERGED_POOLS, MergedBatch, bytes};
use crate::gpu::{BufferRange, Device, GrowableBuffer, KernelPass, Recorder, whole};
use crate::sim::{
    MergedDispatch, MergedMember, PoolSegment, are_in_one_window, group_members, most_packed_bytes,
    table_window,
};

/// A view's merged dispatches of `expand`.
#[derive(Default)]
pub(super) struct MergedExpansions {
    /// Those beyond the first `used` keep their buffers, so that effects which come and go allocate nothing.
    expansions: Vec<MergedExpansion>,
    used: usize,
    /// The serial numbers of the drawables that they expand, in ascending order.
    drawables: Vec<u64>,
}

struct MergedExpansion {
    dispatch: MergedDispatch,
    /// A [`MergedBatch`] for each member.
    batches: GrowableBuffer,
    /// What it was bound for: the order's version, and its first member's drawable, draw row and choice of kernel.
    bound_for: Option<(u64, u64, u32, bool)>,
}

impl MergedExpansion {
    fn new(device: &Device) -> Self {
        let (size, usage) = (bytes::<MergedBatch>(MERGED_POOLS), wgpu::BufferUsages::UNIFORM);
        Self {
            dispatch: MergedDispatch::new(device),
            batches: GrowableBuffer::with_usage(device, "merged batches", size, usage),
            bound_for: None,
        }
    }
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
        let can_merge = drawable.has_merged_expansion(view.target_index)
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

/// Sorts the view's prepared batches into merged dispatches. Their tables are written in every frame, since the host may have
/// dropped an earlier encoder.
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
    let groups = group_members(members, |(_, a), (_, b)| {
        are_in_one_window(a.row, b.row) && a.records.buffer() == b.records.buffer()
    });
    let merged = &mut view.merged;
    merged.used = groups.len();
    merged.drawables = groups.iter().flatten().map(|(_, (serial, _))| *serial).collect();
    merged.drawables.sort_unstable();
    merged.expansions.resize_with(groups.len().max(merged.expansions.len()), || {
        MergedExpansion::new(gpu.device)
    });
    for (expansion, members) in merged.expansions.iter_mut().zip(&groups) {
        let rows = members.iter().map(|(_, (serial, batch))| batch_row(&drawables[serial], batch));
        gpu.write(&expansion.batches, 0, &Vec::from_iter(rows));
        expansion.dispatch.upload(gpu, members);
        let (member, (serial, first)) = &members[0];
        let wanted = (view.order.version, *serial, first.row, first.in_order);
        if expansion.bound_for.replace(wanted) == Some(wanted) {
            continue;
        }
        let buffers = [
            table_window::<DrawRow>("merged_draws", &view.order.draws, first.row),
            whole("merged_batches", &expansion.batches),
            whole("records", first.records.buffer()),
            whole("view_uniform", &view.uniform),
            whole("order_atomics", &view.order.order),
        ];
        expansion.dispatch.bind(gpu.device, &sim.simulation.tables, member, &buffers);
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
