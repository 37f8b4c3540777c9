//! Moves instances into their pages and rows, and out of them.

use std::mem::offset_of;

use wgpu::{Buffer, BufferUsages, CommandEncoder};

use super::buffer::column_bytes;
use super::ledger::{Berth, Lease};
use super::{Simulation, Table, Uploader};
use crate::abi;
use crate::abi::bytes;
use crate::instances::{Host, Playing};
use crate::math::child_key;

/// What a run of pages held in one buffer, on its way to another place.
struct Parcel {
    contents: Table,
    columns: u64,
    /// This and `offset` are within each column.
    bytes: u64,
    target: Buffer,
    offset: u64,
}

impl Simulation {
    /// One berth's new pages may be another's old ones, so all move out before any moves in. Returns
    /// whether any has.
    pub(super) fn rehouse(
        &mut self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        host: &Host,
    ) -> bool {
        let changed = std::mem::take(&mut self.ledger.changed);
        let mut vacated = std::mem::take(&mut self.ledger.vacated_pages);
        for run in std::mem::take(&mut self.ledger.vacated_populations) {
            // To the buffer's very end, which can be within a row that has been trimmed.
            let populations = &self.tables.populations.buffer;
            let [start, end] = [run.start, run.end]
                .map(|row| bytes::<abi::PopulationRow>(row).min(populations.size()));
            encoder.clear_buffer(populations, start, Some(end - start));
        }
        let leases = || changed.iter().filter_map(|&seat| self.ledger.leases[seat].as_ref());
        let moving =
            || leases().flat_map(|lease| &lease.berths).filter(|berth| berth.pages != berth.placed);
        let parcels: Vec<_> = moving().flat_map(|berth| self.pack(encoder, berth)).collect();
        vacated.extend(moving().map(|berth| (berth.pool, berth.placed.clone())));
        for (pool, run) in &vacated {
            let row = &self.ledger.lot(*pool).row;
            // The pool may have shrunk.
            let [start, end] = [run.start, run.end]
                .map(|page| bytes::<abi::Page>(row.first_page + page.min(row.page_count)));
            encoder.clear_buffer(&self.tables.pages.buffer, start, Some(end - start));
        }
        for berth in moving() {
            let pages = vec![
                abi::Page { population: berth.rows[0], ..abi::Page::default() };
                berth.pages.len()
            ];
            uploader.write(
                encoder,
                &self.tables.pages.buffer,
                self.ledger.lot(berth.pool).row.first_page + berth.pages.start,
                &pages,
            );
        }
        for Parcel { contents, columns, bytes, target, offset } in parcels {
            for nth in 0..columns {
                let to = nth * column_bytes(&target, columns) + offset;
                encoder.copy_buffer_to_buffer(&contents.buffer, nth * bytes, &target, to, bytes);
            }
        }
        for (lease, playing) in
            leases().filter_map(|lease| Some((lease, host.get(lease.instance).ok()?)))
        {
            self.write_populations(encoder, uploader, lease, playing);
        }
        for seat in changed {
            let Some(lease) = &mut self.ledger.leases[seat] else { continue };
            (lease.settled, lease.retuned) = (true, false);
            lease.berths.iter_mut().for_each(|berth| berth.placed = berth.pages.clone());
        }
        !vacated.is_empty()
    }

    /// Copies out what a berth has on the GPU, if anything. WebGPU cannot copy within one buffer. Slots and
    /// ranks count from an population's first page, so nothing else needs changing.
    fn pack(&self, encoder: &mut CommandEncoder, berth: &Berth) -> Vec<Parcel> {
        let (lot, segments, mut parcels) =
            (self.ledger.lot(berth.pool), &self.pool(berth.pool).segments, Vec::new());
        let mut pack = |[source, target]: [(&Table, u32); 2],
                        count: u32,
                        (page_bytes, columns): (u64, u64)| {
            let [from, offset, bytes] =
                [source.1, target.1, count].map(|pages| u64::from(pages) * page_bytes / columns);
            if bytes > 0 {
                let mut contents = Table::new(&self.device, "motes move", BufferUsages::empty());
                contents.make_room(&self.device, bytes * columns);
                let (source, target) = (&source.0.buffer, target.0.buffer.clone());
                for nth in 0..columns {
                    let from = nth * column_bytes(source, columns) + from;
                    encoder.copy_buffer_to_buffer(
                        source,
                        from,
                        &contents.buffer,
                        nth * bytes,
                        bytes,
                    );
                }
                parcels.push(Parcel { contents, columns, bytes, target, offset });
            }
        };
        let (starts, length, mut done) =
            ([berth.placed.start, berth.pages.start], lot.segment_pages, 0);
        pack(
            starts.map(|page| (&self.tables.pages, lot.row.first_page + page)),
            berth.placed.len() as u32,
            (bytes::<abi::Page>(1u32), 1),
        );
        while done < berth.placed.len() as u32 {
            // As far as neither end leaves its segment.
            let [from, to] = starts.map(|page| page + done);
            let count = (berth.placed.end - from).min(length - (from % length).max(to % length));
            for (table, shape) in lot.shapes(self.ledger.has_world_fields).into_iter().enumerate() {
                pack(
                    [from, to].map(|page| {
                        (&segments[(page / length) as usize].tables[table], page % length)
                    }),
                    count,
                    shape,
                );
            }
            done += count;
        }
        parcels
    }

    /// `plan` starts a new instance's sources. One that is settled keeps what the GPU wrote in its rows.
    fn write_populations(
        &self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        lease: &Lease,
        playing: &Playing,
    ) {
        let units = || lease.berths.iter().zip(playing.effect.unit_templates());
        let rows = units().zip(0..).map(|((berth, template), unit)| abi::PopulationRow {
            instance: lease.instance.index() as u32,
            generation: lease.instance.generation(),
            attachments: playing.attachments(template),
            pool: berth.pool as u32,
            seed: child_key(playing.seed, unit),
            quota: playing.quota(template),
            first_page: berth.pages.start,
            page_count: berth.pages.len() as u32,
            first_source: berth.rows[1],
            first_counter: berth.rows[2],
            first_event: berth.rows[3],
            overridden: (!playing.overrides.is_empty()).into(),
            ..abi::PopulationRow::default()
        });
        let populations = &self.tables.populations.buffer;
        if lease.settled {
            for (row, index) in rows.zip(lease.rows[0].clone()) {
                uploader.write_at(
                    encoder,
                    populations,
                    bytes::<abi::PopulationRow>(index),
                    &bytemuck::bytes_of(&row)[..offset_of!(abi::PopulationRow, carriers)],
                );
            }
        } else {
            uploader.write(encoder, populations, lease.rows[0].start, &rows.collect::<Vec<_>>());
        }
        for (berth, template) in
            units().filter(|_| !playing.overrides.is_empty() && (lease.retuned || !lease.settled))
        {
            for (&emitter, row) in template.emitter_indices.iter().zip(berth.rows[1]..) {
                let offset =
                    bytes::<abi::SpawnerRow>(row) + offset_of!(abi::SpawnerRow, overrides) as u64;
                uploader.write_at(
                    encoder,
                    &self.tables.sources.buffer,
                    offset,
                    bytemuck::bytes_of(&playing.overrides[emitter]),
                );
            }
        }
    }
}
