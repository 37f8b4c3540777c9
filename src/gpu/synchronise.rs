//! Brings the GPU's tables in line with the places that instances have been given.

use std::collections::BTreeSet;
use std::mem::offset_of;
use std::ops::Range;

use glam::Vec4;
use wgpu::{Buffer, BufferUsages, CommandEncoder};

use super::berth::{Berth, Tenant};
use super::rows::{self, BLOCK, PAGE, bytes};
use super::{Pool, Simulation, Table, Uploader};
use crate::host::{Frame, World};
use crate::{compile::NONE, cpu};

/// What a run of pages held in one buffer, on its way to another place in it.
struct Parcel {
    contents: Table,
    bytes: u64,
    target: Buffer,
    offset: u64,
}

/// Returns where `rows` start.
fn append<T: Copy>(table: &mut Vec<T>, rows: &[T]) -> u32 {
    table.extend(rows);
    (table.len() - rows.len()) as u32
}

impl Simulation {
    /// Uploads this update's frames and whatever has changed. Returns whether anything has.
    pub(super) fn synchronise(
        &mut self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        frames: &[Frame],
        world: &World,
    ) -> bool {
        let first_field = !self.nudging && !world.is_empty();
        self.nudging |= first_field;
        let outgrown = std::mem::take(&mut self.outgrown) || first_field;
        if outgrown {
            self.lay_out(encoder, uploader);
        }
        let (device, tables) = (&self.device, &mut self.tables);
        let ample = |bytes: u64| bytes.next_power_of_two().min(Table::largest(device));
        let replaced = outgrown
            | tables.frames.make_room(device, ample(size_of_val(frames) as u64))
            | tables.world_grids.make_room(device, size_of_val(world.grids()) as u64)
            | tables.owners.grow(device, encoder, ample(bytes::<rows::Owner>(self.rows.owner)))
            | tables.sources.grow(device, encoder, ample(bytes::<rows::Source>(self.rows.source)))
            | tables.tallies.grow(device, encoder, ample(bytes::<cpu::Tally>(self.rows.tally)))
            | tables.events.grow(device, encoder, ample(bytes::<cpu::Event>(self.rows.event)))
            | tables.outbox.make_room(device, self.outbox.bytes());
        if replaced {
            self.version += 1;
            self.planning = self.kernels.bind(device, tables);
            self.governing = self.governors.as_ref().map(|kernels| kernels.bind(device, tables));
            self.pools.iter_mut().for_each(|pool| pool.bind(device, tables));
        }

        uploader.write(encoder, &tables.frames.buffer, 0, frames);
        if self.grids_version.replace(world.grids_version) != Some(world.grids_version) {
            uploader.write(encoder, &tables.world_grids.buffer, 0, world.grids());
        }
        let changed = std::mem::take(&mut self.changed);
        self.rehouse(encoder, uploader, &changed);
        outgrown || !changed.is_empty()
    }

    /// Places the pools one after another in new tables. Rows refer to pages within their own
    /// pool, so moving a pool is a plain copy.
    fn lay_out(&mut self, encoder: &mut CommandEncoder, uploader: &mut Uploader) {
        let total = |each: fn(&Pool) -> u32| {
            self.pools.iter().map(|pool| pool.runs.room() * each(pool)).sum::<u32>()
        };
        // One row more of either kind, since a run's count is read from the row after it.
        let (pages, marks, beacons) =
            (total(|_| 1) + 1, total(Pool::marks) + 1, total(Pool::beacons));
        let (pools, scanned) = (self.pools.len() as u32, (pages + marks).next_multiple_of(BLOCK));
        self.placed = rows::Round { pools, pages, scanned, beacons, ..self.placed };
        let (device, tables) = (&self.device, &mut self.tables);
        let old_pages = tables.pages.replace(device, bytes::<rows::Page>(scanned));
        tables.in_use.make_room(device, bytes::<[u32; 2]>(pages));
        tables.free_slots.make_room(device, bytes::<u32>(pages * PAGE));
        tables.beacons.make_room(device, bytes::<rows::Beacon>(beacons));

        let (mut constants, mut schedules, mut rules, mut orders) =
            (vec![], vec![], vec![], vec![]);
        let (mut next_page, mut next_mark, mut next_beacon) = (0, pages, 0);
        for pool in &mut self.pools {
            let take = |next: &mut u32, each: u32| match each {
                0 => NONE,
                _ => std::mem::replace(next, *next + each * pool.runs.room()),
            };
            let row = rows::Pool {
                first_page: take(&mut next_page, 1),
                first_mark: take(&mut next_mark, pool.marks()),
                first_beacon: take(&mut next_beacon, pool.beacons()),
                first_constant: append(&mut constants, &pool.program.constants),
                first_schedule: append(&mut schedules, &pool.program.schedules),
                first_rule: append(&mut rules, &pool.program.triggers.rules),
                first_order: append(&mut orders, &pool.program.orders),
                ..pool.unplaced_row()
            };
            if pool.is_placed() {
                let [from, to, size] = [pool.row.first_page, row.first_page, pool.row.page_count]
                    .map(bytes::<rows::Page>);
                encoder.copy_buffer_to_buffer(&old_pages, from, &tables.pages.buffer, to, size);
            }
            pool.row = row;
            let vec4s = u64::from(pool.slots()) * u64::from(pool.program.layout.columns());
            pool.columns.grow(device, encoder, bytes::<Vec4>(vec4s));
            if self.nudging && pool.program.channels != 0 {
                pool.nudges.grow(device, encoder, bytes::<Vec4>(pool.slots() * Pool::NUDGES));
            }
        }

        let rows: Vec<_> = self.pools.iter().map(|pool| pool.row).collect();
        for (table, contents) in [
            (&mut tables.pools, bytemuck::cast_slice::<_, u8>(&rows)),
            (&mut tables.constants, bytemuck::cast_slice(&constants)),
            (&mut tables.schedules, bytemuck::cast_slice(&schedules)),
            (&mut tables.rules, bytemuck::cast_slice(&rules)),
            (&mut tables.orders, bytemuck::cast_slice(&orders)),
        ] {
            table.make_room(device, contents.len() as u64);
            uploader.write(encoder, &table.buffer, 0, contents);
        }
        tables.counters.grow(device, encoder, bytes::<rows::Counters>(pools));
        tables.arguments.make_room(device, bytes::<rows::Arguments>(pools));
    }

    /// One berth's new pages may be another's old ones, so all move out before any moves in.
    fn rehouse(
        &mut self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        changed: &BTreeSet<(u32, u32)>,
    ) {
        let berths = changed.iter().map(|&(pool, berth)| {
            let pool = &self.pools[pool as usize];
            (pool, &pool.berths[berth as usize])
        });
        let stays = |berth: &Berth| {
            berth.settled && berth.tenant.as_ref().is_some_and(|t| t.pages == berth.placed)
        };
        let moving = || berths.clone().filter(|(_, berth)| !stays(berth));
        let parcels: Vec<_> =
            moving().flat_map(|(pool, berth)| self.pack(encoder, pool, berth)).collect();
        for (pool, berth) in moving() {
            self.empty_pages(encoder, uploader, pool, berth.placed.clone(), 0);
        }
        for (pool, berth) in moving() {
            let pages = berth.tenant.as_ref().map_or(0..0, |tenant| tenant.pages.clone());
            self.empty_pages(encoder, uploader, pool, pages, berth.rows.owner);
        }
        for Parcel { contents, bytes, target, offset } in &parcels {
            encoder.copy_buffer_to_buffer(&contents.buffer, 0, target, *offset, *bytes);
        }
        berths.for_each(|(pool, berth)| self.write_owner(encoder, uploader, pool, berth));

        for &(pool, berth) in changed {
            let berth = &mut self.pools[pool as usize].berths[berth as usize];
            berth.placed = berth.tenant.as_ref().map_or(0..0, |tenant| tenant.pages.clone());
            berth.settled = berth.tenant.is_some();
        }
    }

    /// Copies out what a berth's tenant has on the GPU, if anything. WebGPU cannot copy within one
    /// buffer. Slots and ranks count from an owner's first page, so nothing else needs changing.
    fn pack(&self, encoder: &mut CommandEncoder, pool: &Pool, berth: &Berth) -> Vec<Parcel> {
        let Some(tenant) = berth.tenant.as_ref().filter(|_| berth.settled) else {
            return Vec::new();
        };
        let nudges = if self.nudging && pool.program.channels != 0 { Pool::NUDGES } else { 0 };
        let buffers = [
            (&self.tables.pages, pool.row.first_page, bytes::<rows::Page>(1u32)),
            (&pool.columns, 0, bytes::<Vec4>(PAGE * pool.program.layout.columns())),
            (&pool.nudges, 0, bytes::<Vec4>(PAGE * nudges)),
        ];
        let pack = |(table, first, page_bytes): (&Table, u32, u64)| {
            let at = |page: u32| u64::from(first + page) * page_bytes;
            let bytes = berth.placed.len() as u64 * page_bytes;
            let mut contents = Table::new(&self.device, "motes move", BufferUsages::empty());
            contents.make_room(&self.device, bytes);
            encoder.copy_buffer_to_buffer(
                &table.buffer,
                at(berth.placed.start),
                &contents.buffer,
                0,
                bytes,
            );
            Parcel { contents, bytes, target: table.buffer.clone(), offset: at(tenant.pages.start) }
        };
        buffers.into_iter().filter(|(.., page_bytes)| *page_bytes > 0).map(pack).collect()
    }

    fn empty_pages(
        &self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        pool: &Pool,
        run: Range<u32>,
        owner: u32,
    ) {
        let pages = vec![rows::Page { owner, ..rows::Page::default() }; run.len()];
        uploader.write(encoder, &self.tables.pages.buffer, pool.row.first_page + run.start, &pages);
    }

    /// `plan` starts a new tenant's sources. One that stays keeps what the GPU wrote in its row.
    fn write_owner(
        &self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        pool: &Pool,
        berth: &Berth,
    ) {
        let row =
            berth.tenant.clone().map(|Tenant { instance, attachments, seed, quota, pages }| {
                rows::Owner {
                    instance: instance.index() as u32,
                    generation: instance.generation(),
                    attachments,
                    pool: pool.index,
                    seed,
                    quota,
                    first_page: pages.start,
                    page_count: pages.len() as u32,
                    first_source: berth.rows.source,
                    first_tally: berth.rows.tally,
                    first_event: berth.rows.event,
                    ..rows::Owner::default()
                }
            });
        let row = [row.unwrap_or_default()];
        let words: &[u32] = bytemuck::cast_slice(&row);
        let written =
            if berth.settled { offset_of!(rows::Owner, carriers) / 4 } else { words.len() };
        let first = berth.rows.owner * words.len() as u32;
        uploader.write(encoder, &self.tables.owners.buffer, first, &words[..written]);
    }
}
