//! Applies the allocator's changes on the GPU: clears what was freed, moves particles and rows to
//! their new places, and writes the rows of new and changed instances.

use std::mem::offset_of;
use std::ops::Range;

use wgpu::{Buffer, BufferSlice};

use super::allocator::{InstanceAlloc, PopulationAlloc};
use super::pool_info::PageLayout;
use super::rows::RowTable;
use super::tables::Tables;
use super::{Allocator, Simulation};
use crate::abi::{Page, PopulationRow, SpawnerRow, bytes};
use crate::gpu::column_bytes;
use crate::gpu::{GrowableBuffer, Recorder};
use crate::instances::{InstanceState, Instances};
use crate::math::child_key;

/// Pages or rows on their way to another place. WebGPU cannot copy within one buffer, so they wait in a second.
struct PendingCopy {
    contents: GrowableBuffer,
    target: Buffer,
    columns: u64,
    /// Bytes to copy in each column.
    size: u64,
    /// Where the first column's bytes go in the target.
    offset: u64,
    /// Bytes from one column of the target to the next.
    stride: u64,
}

impl PendingCopy {
    /// Copies `count` pages out of the source. Each end is a range of a buffer, and a page in that range.
    fn start(
        gpu: &mut Recorder,
        [(source, from), (target, to)]: [(BufferSlice, u32); 2],
        count: u32,
        PageLayout { bytes, columns }: PageLayout,
    ) -> Option<Self> {
        let [from, offset, size] =
            [from, to, count].map(|pages| u64::from(pages) * bytes / columns);
        (size > 0).then(|| {
            let contents = GrowableBuffer::with_size(gpu.device, "moved pages", size * columns);
            for nth in 0..columns {
                let from = source.offset() + nth * column_bytes(source, columns) + from;
                gpu.encoder.copy_buffer_to_buffer(
                    source.buffer(),
                    from,
                    &contents,
                    nth * size,
                    size,
                );
            }
            let (offset, stride) = (target.offset() + offset, column_bytes(target, columns));
            Self { contents, target: target.buffer().clone(), columns, size, offset, stride }
        })
    }

    fn finish(self, gpu: &mut Recorder) {
        let Self { contents, target, columns, size, offset, stride } = self;
        for nth in 0..columns {
            let to = offset + nth * stride;
            gpu.encoder.copy_buffer_to_buffer(&contents, nth * size, &target, to, size);
        }
    }
}

/// Returns whether any page was freed or moved.
pub(super) fn relocate(
    gpu: &mut Recorder,
    simulation: &Simulation,
    instances: &Instances,
    allocator: &mut Allocator,
) -> bool {
    let (tables, dirty) = (&simulation.tables, std::mem::take(&mut allocator.dirty));
    let mut freed_pages = std::mem::take(&mut allocator.freed_pages);
    let mut freed_populations = std::mem::take(&mut allocator.freed_populations);
    let changed = || dirty.iter().filter_map(|&index| allocator.instances[index].as_ref());
    let populations = || changed().flat_map(|alloc| &alloc.populations);
    // One population's new place may be another's old one, so all are copied out before any is copied in.
    let moving: Vec<_> = populations().filter(|alloc| alloc.pages != alloc.gpu_pages).collect();
    let mut copies: Vec<_> =
        moving.iter().flat_map(|alloc| copy_out(gpu, simulation, allocator, alloc)).collect();
    let regrouped: Vec<_> = changed().filter(|alloc| alloc.has_moved_rows()).collect();
    for alloc in &regrouped {
        copies.extend(alloc.populations.iter().flat_map(|alloc| copy_rows_out(gpu, tables, alloc)));
        freed_populations.push(alloc.gpu_rows.populations.clone());
    }
    for rows in freed_populations {
        // The table may have been trimmed, so the range is clipped to the end of the buffer.
        let table = &tables.rows.populations;
        let [start, end] =
            [rows.start, rows.end].map(|row| bytes::<PopulationRow>(row).min(table.size()));
        gpu.encoder.clear_buffer(table, start, Some(end - start));
    }
    for Range { start, end } in regrouped.iter().map(|alloc| alloc.rows.spawners.clone()) {
        let [start, size] = [start, end - start].map(bytes::<SpawnerRow>);
        gpu.encoder.clear_buffer(&tables.rows.spawners, start, Some(size));
    }
    freed_pages.extend(moving.iter().map(|alloc| (alloc.pool, alloc.gpu_pages.clone())));
    for (pool, pages) in &freed_pages {
        // The pool may have shrunk.
        let row = &allocator.pool(*pool).row;
        let [start, end] = [pages.start, pages.end]
            .map(|page| bytes::<Page>(row.first_page + page.min(row.page_count)));
        gpu.encoder.clear_buffer(&tables.pages, start, Some(end - start));
    }
    for alloc in moving {
        let empty = Page { population: alloc.rows.first_row.populations, ..Page::default() };
        let first = allocator.pool(alloc.pool).row.first_page + alloc.pages.start;
        gpu.write(&tables.pages, first, &vec![empty; alloc.pages.len()]);
    }
    copies.into_iter().for_each(|copy| copy.finish(gpu));
    for alloc in regrouped.iter().flat_map(|alloc| &alloc.populations) {
        let (first, owner) =
            (allocator.pool(alloc.pool).row.first_page, alloc.rows.first_row.populations);
        for page in alloc.pages.clone() {
            let offset = bytes::<Page>(first + page) + offset_of!(Page, population) as u64;
            gpu.write_at(&tables.pages, offset, bytemuck::bytes_of(&owner));
        }
    }

    for index in dirty {
        let Some(alloc) = &mut allocator.instances[index] else { continue };
        if let Ok(state) = instances.get(alloc.instance) {
            write_rows(gpu, tables, alloc, state);
        }
        (alloc.uploaded, alloc.settings_changed, alloc.gpu_rows) =
            (true, false, alloc.rows.clone());
        for alloc in &mut alloc.populations {
            (alloc.gpu_pages, alloc.gpu_rows) = (alloc.pages.clone(), Some(alloc.rows));
        }
    }
    !freed_pages.is_empty()
}

/// Starts to move the pages that a population has on the GPU, if it has any. Slots and ranks count from
/// the population's first page, so the contents need no change.
fn copy_out(
    gpu: &mut Recorder,
    simulation: &Simulation,
    allocator: &Allocator,
    alloc: &PopulationAlloc,
) -> Vec<PendingCopy> {
    let (info, segments) = (allocator.pool(alloc.pool), &simulation.pool(alloc.pool).segments);
    let (starts, total) =
        ([alloc.gpu_pages.start, alloc.pages.start], alloc.gpu_pages.len() as u32);
    let ends = starts.map(|page| (simulation.tables.pages.slice(..), info.row.first_page + page));
    let page_rows = PageLayout { bytes: bytes::<Page>(1u32), columns: 1 };
    let mut copies = Vec::from_iter(PendingCopy::start(gpu, ends, total, page_rows));
    let (length, mut done) = (info.segment_pages, 0);
    while done < total {
        // Each copy stops where either the source or the target reaches the end of a segment.
        let [from, to] = starts.map(|page| page + done);
        let count = (total - done).min(length - (from % length).max(to % length));
        let [sources, targets] = [from, to].map(|page| {
            segments[(page / length) as usize]
                .buffers()
                .map(|buffer| (buffer.slice(), page % length))
        });
        let layouts = info.page_layouts(allocator.has_world_fields);
        for (ends, layout) in sources.into_iter().zip(targets).zip(layouts) {
            copies.extend(PendingCopy::start(gpu, ends.into(), count, layout));
        }
        done += count;
    }
    copies
}

/// Starts to move the rows that a population has on the GPU, if it has any. Rows refer to each other by offsets, so
/// their contents need no change.
fn copy_rows_out(gpu: &mut Recorder, tables: &Tables, alloc: &PopulationAlloc) -> Vec<PendingCopy> {
    let runs = alloc.gpu_rows.iter().flat_map(|old| old.runs()).zip(alloc.rows.runs());
    let copy = |((table, from), (_, to)): ((RowTable, Range<u32>), (_, Range<u32>))| {
        let ends = [from.start, to.start].map(|row| (tables.rows[table].slice(..), row));
        PendingCopy::start(
            gpu,
            ends,
            from.len().min(to.len()) as u32,
            PageLayout { bytes: table.row_bytes(), columns: 1 },
        )
    };
    runs.filter_map(copy).collect()
}

/// Writes an instance's population rows and emitter overrides. The GPU initialises its spawners.
fn write_rows(gpu: &mut Recorder, tables: &Tables, alloc: &InstanceAlloc, state: &InstanceState) {
    let populations = || alloc.populations.iter().zip(state.effect.population_templates());
    let rows = populations().map(|(population, template)| PopulationRow {
        instance: alloc.instance.index() as u32,
        generation: alloc.instance.generation(),
        attachments: state.attachments(template),
        pool: population.pool as u32,
        seed: child_key(state.seed, population.ordinal),
        quota: state.quota(template),
        first_page: population.pages.start,
        page_count: population.pages.len() as u32,
        first_spawner: population.rows.first_row.spawners,
        first_counter: population.rows.first_row.trigger_counters,
        first_event: population.rows.first_row.events,
        event_rows: population.rows.events,
        carrier_rows: population.rows.carriers,
        overridden: (!state.overrides.is_empty()).into(),
        ..PopulationRow::default()
    });
    if alloc.uploaded {
        // The fields from `carriers` on belong to the GPU, and must be kept.
        for (row, population) in rows.zip(&alloc.populations) {
            let size = population
                .gpu_rows
                .map_or(size_of_val(&row), |_| offset_of!(PopulationRow, carriers));
            let offset = bytes::<PopulationRow>(population.rows.first_row.populations);
            gpu.write_at(&tables.rows.populations, offset, &bytemuck::bytes_of(&row)[..size]);
        }
    } else {
        gpu.write(
            &tables.rows.populations,
            alloc.rows.populations.start,
            &rows.collect::<Vec<_>>(),
        );
    }
    if !state.overrides.is_empty() && (alloc.settings_changed || !alloc.uploaded) {
        for (population, template) in populations() {
            for (&emitter, row) in
                template.emitter_indices.iter().zip(population.rows.first_row.spawners..)
            {
                let offset = bytes::<SpawnerRow>(row) + offset_of!(SpawnerRow, overrides) as u64;
                gpu.write_at(
                    &tables.rows.spawners,
                    offset,
                    bytemuck::bytes_of(&state.overrides[emitter]),
                );
            }
        }
    }
}
