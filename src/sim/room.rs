//! How far pools and tables may grow: the device's limits, and the host's budget.

use std::ops::Range;

use super::runs::Runs;
use super::{Ledger, Lot};
use crate::abi::{BLOCK, InstanceData, PAGE, bytes};
use crate::{Error, abi, limits};

/// What runs are taken of.
#[derive(Clone, Copy)]
pub(super) enum Store {
    /// One of the [`Rows`](super::lot::Rows).
    Rows(usize),
    /// A pool's.
    Pages(usize),
}

/// What each of those tables has, and the bytes in a row.
pub(super) const TABLES: [(&str, usize); 4] = [
    ("templates of instances", size_of::<abi::PopulationRow>()),
    ("emitters", size_of::<abi::SpawnerRow>()),
    ("triggers", size_of::<crate::abi::TriggerCounters>()),
    ("events, which triggers' `capacity` sets,", size_of::<crate::abi::ParticleEvent>()),
];

/// The most threads in a dispatch of one dimension, as those over pages and populations are.
const WIDEST_DISPATCH: u64 = 65_535 * 64;

impl Ledger {
    /// Bytes in all that grows with instances, in the engine and in one view.
    pub fn reserved(&self) -> u64 {
        let pools =
            (0..self.lots.len()).filter(|&pool| self.lots[pool].is_some()).map(Store::Pages);
        (0..TABLES.len())
            .map(Store::Rows)
            .chain(pools)
            .map(|store| u64::from(self.runs(store).room()) * self.cost(store))
            .sum()
    }

    /// Gives up the room that follows the last of what is in use.
    pub fn trim(&mut self) {
        let mut ends: Vec<_> =
            self.lots.iter().map(|lot| lot.as_ref().map_or(0, |lot| lot.runs.end())).collect();
        for berth in self.leases.iter().flatten().flat_map(|lease| &lease.berths) {
            // One that is to move must still be there to be moved.
            ends[berth.pool] = ends[berth.pool].max(berth.placed.end);
        }
        let pools = self
            .lots
            .iter_mut()
            .zip(ends)
            .filter_map(|(lot, end)| Some((&mut lot.as_mut()?.runs, end)));
        for (runs, end) in self
            .rows
            .iter_mut()
            .map(|runs| {
                let end = runs.end();
                (runs, end)
            })
            .chain(pools)
        {
            if end < runs.room() {
                (*runs, self.outgrown) = (runs.with_room(end), true);
            }
        }
    }

    /// A run of `count`, for which the store grows if it must and may.
    pub(super) fn take(&mut self, store: Store, count: u32) -> Result<Range<u32>, Error> {
        if let Some(run) = self.runs_mut(store).take(count) {
            return Ok(run);
        }
        let (room, needed) = (
            u64::from(self.runs(store).room()),
            u64::from(self.runs(store).end()) + u64::from(count),
        );
        // Growing by half keeps copies rare, but must not be what breaks a limit.
        let ample = needed.max(room + room / 2);
        let room = self
            .check(store, ample)
            .map(|()| ample)
            .or_else(|_| self.check(store, needed).map(|()| needed))?;
        self.outgrown = true;
        self.runs_mut(store).grow_to(room as u32);
        Ok(self.runs_mut(store).take(count).unwrap_or_default())
    }

    /// Whether a store may have so much room.
    fn check(&self, store: Store, room: u64) -> Result<(), Error> {
        let more = room - u64::from(self.runs(store).room());
        match store {
            // Sources and events also have a row for each of the host's bursts.
            Store::Rows(table) => self.check_table(
                TABLES[table].0,
                TABLES[table].1,
                room + limits::BURSTS as u64 * (table as u64 % 2),
            )?,
            Store::Pages(pool) => {
                self.check_binding(self.lot(pool), room)?;
                let total = |each: fn(&Lot) -> u32| {
                    let all: u64 = self
                        .lots
                        .iter()
                        .flatten()
                        .map(|lot| u64::from(lot.runs.room()) * u64::from(each(lot)))
                        .sum();
                    all + more * u64::from(each(self.lot(pool)))
                };
                self.check_table(
                    "pages",
                    size_of::<[u32; PAGE as usize]>(),
                    total(|lot| 1 + lot.marks()),
                )?;
                self.check_table(
                    "particles that others see",
                    size_of::<abi::NeighbourSlot>(),
                    total(Lot::neighbour_slots),
                )?;
            }
        }
        let (needed, allowed) = (self.reserved() + more * self.cost(store), self.budget);
        if needed <= allowed { Ok(()) } else { Err(Error::MemoryBudget { needed, allowed }) }
    }

    pub(super) fn check_binding(&self, lot: &Lot, pages: u64) -> Result<(), Error> {
        if lot.segment_pages
            >= if lot.template.is_divisible() { 1 } else { pages.min(u32::MAX.into()) as u32 }
        {
            return Ok(());
        }
        let label = &lot.template.label;
        let what = format!(
            "{label}, whose birth order, carriers or neighbours keep all its instances in one buffer, in bytes of that,"
        );
        Err(Error::DeviceLimit { what, needed: lot.widest_page() * pages, allowed: self.largest })
    }

    pub(super) fn check_seats(&self, seats: u64) -> Result<(), Error> {
        self.check_table("instances", size_of::<InstanceData>(), seats)
    }

    fn check_table(&self, what: &str, row_bytes: usize, needed: u64) -> Result<(), Error> {
        // The page table is rounded up to whole blocks.
        let allowed = (self.largest / row_bytes as u64).min(WIDEST_DISPATCH) - u64::from(BLOCK);
        if needed <= allowed {
            Ok(())
        } else {
            Err(Error::DeviceLimit {
                what: format!("the table of {what}, in rows,"),
                needed,
                allowed,
            })
        }
    }

    /// Bytes for each row or page. There are no more seats than populations.
    fn cost(&self, store: Store) -> u64 {
        match store {
            Store::Rows(table) => TABLES[table].1 as u64 + bytes::<InstanceData>(table == 0),
            Store::Pages(pool) => self.lot(pool).page_cost(self.has_world_fields),
        }
    }

    fn runs(&self, store: Store) -> &Runs {
        match store {
            Store::Rows(table) => &self.rows[table],
            Store::Pages(pool) => &self.lot(pool).runs,
        }
    }

    fn runs_mut(&mut self, store: Store) -> &mut Runs {
        match store {
            Store::Rows(table) => &mut self.rows[table],
            Store::Pages(pool) => &mut self.lot_mut(pool).runs,
        }
    }
}
