//! Lays the pools out in the shared tables, after any pool has been added, resized or removed.

use super::pool::Pool;
use super::tables::Tables;
use super::{Allocator, PoolInfo};
use crate::abi::{self, BLOCK, MERGED_POOLS, NONE, PAGE, bytes};
use crate::gpu::Recorder;

/// Appends `rows` to `table`, and returns the index of the first.
fn append<T: Copy>(table: &mut Vec<T>, rows: &[T]) -> u32 {
    table.extend(rows);
    (table.len() - rows.len()) as u32
}

/// Places the pools one after another in new tables. Rows number pages from the start of their own
/// pool, so moving a pool is a plain copy.
pub(super) fn lay_out(
    gpu: &mut Recorder,
    tables: &mut Tables,
    allocator: &mut Allocator,
    pools: &mut [Option<Pool>],
) {
    let device = gpu.device;
    // Pages and marks each get one extra row, because a range's count is read from the row after it.
    let pages = allocator.total_rows(|_| 1) as u32 + 1;
    let marks = allocator.total_rows(PoolInfo::mark_rows) as u32 + 1;
    let neighbour_pages = allocator.total_rows(PoolInfo::neighbour_pages) as u32;
    let scanned = (pages + marks).next_multiple_of(BLOCK);
    let mut rows = vec![abi::PoolRow::default(); allocator.pools.len()];
    tables.sizes =
        abi::Round { pools: rows.len() as u32, pages, scanned, neighbour_pages, ..tables.sizes };
    let old_pages = tables.pages.replace(device, bytes::<abi::Page>(scanned));
    tables.pages_in_use.set_size(device, bytes::<[u32; 2]>(pages));
    tables.free_slots.set_size(device, bytes::<u32>(pages * PAGE));
    // A binding must hold at least one element.
    tables.neighbour_pages.set_size(device, bytes::<abi::NeighbourPage>(neighbour_pages.max(1)));

    let (mut constants, mut emitters, mut triggers, mut actions) = (vec![], vec![], vec![], vec![]);
    let (mut next_page, mut next_mark, mut next_neighbour) = (0, pages, 0);
    for (index, (info, pool)) in allocator.pools.iter_mut().zip(pools).enumerate() {
        let (Some(info), Some(pool)) = (info, pool) else { continue };
        let take = |next: &mut u32, per_page: u32| match per_page {
            0 => NONE,
            _ => std::mem::replace(next, *next + per_page * info.pages.capacity()),
        };
        let has_own_grid = info.template.has_own_grid();
        let row = abi::PoolRow {
            first_page: take(&mut next_page, 1),
            first_mark: take(&mut next_mark, info.mark_rows()),
            first_neighbour: if has_own_grid {
                0
            } else {
                take(&mut next_neighbour, PAGE * info.neighbour_pages())
            },
            first_constant: append(&mut constants, &info.template.constants),
            first_emitter: append(&mut emitters, &info.template.emitter_descs),
            first_trigger: append(&mut triggers, &info.template.triggers.trigger_descs),
            first_action: append(&mut actions, &info.template.actions),
            second_row: rows.len() as u32,
            ..info.row_without_offsets()
        };
        let kept_pages = info.row.page_count.min(row.page_count);
        let [from, to, size] =
            [info.row.first_page, row.first_page, kept_pages].map(bytes::<abi::Page>);
        if size > 0 {
            gpu.encoder.copy_buffer_to_buffer(&old_pages, from, &tables.pages, to, size);
        }
        (info.row, rows[index]) = (row, row);
        pool.resize(gpu, info, index as u32, allocator.has_world_fields);
        for segment in pool.segments.iter().skip(1) {
            let segment_start = segment.pages.start;
            // A grid of its own starts with the segment's first slot.
            let first_neighbour =
                row.first_neighbour.wrapping_sub(segment_start * PAGE * u32::from(has_own_grid));
            rows.push(abi::PoolRow { segment_start, first_neighbour, ..row });
        }
    }
    // The counters never shrink, so that the totals of dropped births outlast their pools.
    let counters = bytes::<abi::Counters>(rows.len() as u64).max(tables.counters.size());
    tables.counters.resize(device, gpu.encoder, counters);
    tables.arguments.grow(device, bytes::<abi::DispatchArguments>(rows.len() as u64));
    // A merged dispatch binds a whole window of rows.
    rows.resize(rows.len().next_multiple_of(MERGED_POOLS as usize), Default::default());
    for (table, contents) in [
        (&mut tables.pools, bytemuck::cast_slice::<_, u8>(&rows)),
        (&mut tables.constants, bytemuck::cast_slice(&constants)),
        (&mut tables.emitter_descs, bytemuck::cast_slice(&emitters)),
        (&mut tables.triggers, bytemuck::cast_slice(&triggers)),
        (&mut tables.actions, bytemuck::cast_slice(&actions)),
    ] {
        table.replace(device, contents.len() as u64);
        gpu.write(table, 0, contents);
    }
}
