//! Brings the GPU's tables to the sizes and places that the ledger says.

use wgpu::CommandEncoder;

use super::room::TABLES;
use super::{Lot, Simulation, Table, Uploader};
use crate::abi;
use crate::abi::{BLOCK, NONE, PAGE, bytes};
use crate::instances::Host;

/// Returns where `rows` start.
fn append<T: Copy>(table: &mut Vec<T>, rows: &[T]) -> u32 {
    table.extend(rows);
    (table.len() - rows.len()) as u32
}

impl Simulation {
    /// Uploads this update's seats and whatever has changed, and makes room for so many `bursts`.
    /// Returns whether the counts and lists on the GPU are now out of date.
    pub(super) fn synchronise(
        &mut self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        host: &mut Host,
        bursts: usize,
    ) -> bool {
        let outgrown = std::mem::take(&mut self.ledger.outgrown);
        if outgrown {
            self.lay_out(encoder, uploader);
        }
        let mut replaced = outgrown
            | self.supply_points(encoder, host)
            | self.tables.collision_maps.refresh(&self.device, encoder, uploader);
        if bursts as u32 > self.burst_rows {
            self.burst_rows = bursts.next_power_of_two() as u32;
        }
        let (device, tables, world) = (&self.device, &mut self.tables, &host.world);
        let shared = [
            &mut tables.populations,
            &mut tables.sources,
            &mut tables.trigger_counters,
            &mut tables.events,
        ];
        for (index, table) in shared.into_iter().enumerate() {
            let rows = self.ledger.rows[index].room() + self.burst_rows * (index as u32 % 2);
            replaced |= table.resize(device, encoder, u64::from(rows) * TABLES[index].1 as u64);
        }
        (self.placed.populations, self.placed.sources) =
            (self.ledger.rows[0].room(), self.ledger.rows[1].room());
        let seats = host.seats.len().next_power_of_two() as u64;
        replaced |= tables.seats.make_room(
            device,
            bytes::<crate::abi::InstanceData>(seats).min(Table::largest(device)),
        ) | tables.busy.make_room(device, bytes::<u32>(seats))
            | tables.bounds.make_room(device, bytes::<[u32; 6]>(seats))
            | tables.world_grids.make_room(device, size_of_val(world.grids()) as u64)
            | tables.outbox.make_room(device, self.outbox.bytes());
        if replaced {
            self.version += 1;
            self.planning = self.kernels.bind(device, tables);
            self.governing = self.governors.as_ref().map(|kernels| kernels.bind(device, tables));
            self.pools.iter_mut().flatten().for_each(|pool| pool.bind(device, tables));
        }
        uploader.write(encoder, &tables.seats.buffer, 0, &host.seats);
        if self.grids_version.replace(world.grids_version) != Some(world.grids_version) {
            uploader.write(encoder, &tables.world_grids.buffer, 0, world.grids());
        }
        outgrown | self.rehouse(encoder, uploader, host)
    }

    /// Places the pools one after another in new tables. Rows refer to pages within their own pool, so
    /// moving a pool is a plain copy.
    fn lay_out(&mut self, encoder: &mut CommandEncoder, uploader: &mut Uploader) {
        let (device, tables, ledger) = (&self.device, &mut self.tables, &mut self.ledger);
        let total = |each: fn(&Lot) -> u32| {
            ledger.lots.iter().flatten().map(|lot| lot.runs.room() * each(lot)).sum::<u32>()
        };
        // One row more of either kind, since a run's count is read from the row after it.
        let (pages, marks, neighbour_slots) =
            (total(|_| 1) + 1, total(Lot::marks) + 1, total(Lot::neighbour_slots));
        let (pools, scanned) = (ledger.lots.len() as u32, (pages + marks).next_multiple_of(BLOCK));
        self.placed = abi::Round { pools, pages, scanned, neighbour_slots, ..self.placed };
        let old_pages = tables.pages.replace(device, bytes::<abi::Page>(scanned));
        tables.in_use.fit(device, bytes::<[u32; 2]>(pages));
        tables.free_slots.fit(device, bytes::<u32>(pages * PAGE));
        tables.neighbour_slots.fit(device, bytes::<abi::NeighbourSlot>(neighbour_slots));

        let (mut constants, mut emitter_descs, mut rules, mut orders) =
            (vec![], vec![], vec![], vec![]);
        let (mut next_page, mut next_mark, mut next_beacon) = (0, pages, 0);
        let mut rows = vec![abi::PoolRow::default(); pools as usize];
        for (index, (lot, pool)) in ledger.lots.iter_mut().zip(&mut self.pools).enumerate() {
            let (Some(lot), Some(pool)) = (lot, pool) else { continue };
            let take = |next: &mut u32, each: u32| match each {
                0 => NONE,
                _ => std::mem::replace(next, *next + each * lot.runs.room()),
            };
            let row = abi::PoolRow {
                first_page: take(&mut next_page, 1),
                first_mark: take(&mut next_mark, lot.marks()),
                first_neighbour: take(&mut next_beacon, lot.neighbour_slots()),
                first_constant: append(&mut constants, &lot.template.constants),
                first_emitter: append(&mut emitter_descs, &lot.template.emitter_descs),
                first_trigger: append(&mut rules, &lot.template.triggers.rules),
                first_action: append(&mut orders, &lot.template.orders),
                second_row: rows.len() as u32,
                ..lot.unplaced_row()
            };
            let [from, to, size] =
                [lot.row.first_page, row.first_page, lot.row.page_count.min(row.page_count)]
                    .map(bytes::<abi::Page>);
            if size > 0 {
                encoder.copy_buffer_to_buffer(&old_pages, from, &tables.pages.buffer, to, size);
            }
            (lot.row, rows[index]) = (row, row);
            pool.resize(device, encoder, lot, index as u32, ledger.has_world_fields);
            rows.extend(
                pool.segments
                    .iter()
                    .skip(1)
                    .map(|segment| abi::PoolRow { segment_start: segment.pages.start, ..row }),
            );
        }
        for (table, contents) in [
            (&mut tables.pools, bytemuck::cast_slice::<_, u8>(&rows)),
            (&mut tables.constants, bytemuck::cast_slice(&constants)),
            (&mut tables.emitter_descs, bytemuck::cast_slice(&emitter_descs)),
            (&mut tables.rules, bytemuck::cast_slice(&rules)),
            (&mut tables.orders, bytemuck::cast_slice(&orders)),
        ] {
            table.replace(device, contents.len() as u64);
            uploader.write(encoder, &table.buffer, 0, contents);
        }
        // The counts of what was dropped outlast their pools.
        let counters = bytes::<abi::Counters>(rows.len() as u64).max(tables.counters.buffer.size());
        tables.counters.resize(device, encoder, counters);
        tables.arguments.make_room(device, bytes::<abi::DispatchArguments>(rows.len() as u64));
    }
}
