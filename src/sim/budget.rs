//! How far pools and tables may grow: the device's limits, and the host's budget.

use std::ops::Range;

use super::arena::Arena;
use super::rows::RowTable;
use super::{Allocator, PoolInfo};
use crate::abi::{BLOCK, InstanceData, InstanceTiming, NeighbourPage, PAGE, bytes};
use crate::error::{Error, check_limit};
use crate::limits;

/// Names one of the allocator's arenas.
#[derive(Clone, Copy)]
pub(super) enum ArenaId {
    Rows(RowTable),
    /// The pages of the pool with this index.
    Pages(usize),
}

/// The most threads in a one-dimensional dispatch. Kernels over pages and populations are such dispatches.
pub(super) const MAX_THREADS: u64 = 65_535 * 64;

impl Allocator {
    /// Bytes in all the buffers that grow with instances, in the engine and in one view.
    pub fn reserved(&self) -> u64 {
        let pools = (0..self.pools.len()).filter(|&pool| self.pools[pool].is_some());
        let arenas = RowTable::ALL.map(ArenaId::Rows).into_iter().chain(pools.map(ArenaId::Pages));
        arenas.map(|id| u64::from(self.arena(id).capacity()) * self.cost(id)).sum()
    }

    /// Shrinks each arena to its last allocated range.
    pub fn trim(&mut self) {
        // Pages and rows that wait to be moved must still exist when the next update copies them.
        let mut gpu_ends = vec![0; self.pools.len()];
        for population in self.instances.iter().flatten().flat_map(|alloc| &alloc.populations) {
            gpu_ends[population.pool] = population.gpu_pages.end.max(gpu_ends[population.pool]);
        }
        for (info, end) in self.pools.iter_mut().zip(gpu_ends) {
            self.needs_layout |= info.as_mut().is_some_and(|info| info.pages.trim(end));
        }
        for table in RowTable::ALL {
            let gpu_end =
                self.instances.iter().flatten().map(|alloc| alloc.gpu_rows[table].end).max();
            self.needs_layout |= self.rows[table].trim(gpu_end.unwrap_or(0));
        }
    }

    /// Allocates `count` rows or pages. The arena grows if it must, within the limits and the budget.
    pub(super) fn allocate(&mut self, id: ArenaId, count: u32) -> Result<Range<u32>, Error> {
        if let Some(range) = self.arena_mut(id).allocate(count) {
            return Ok(range);
        }
        if let ArenaId::Pages(pool) = id {
            self.check_binding(self.pool(pool), count)?;
        }
        let needed = self.arena(id).end_from(self.arena(id).end(), count);
        // Growing by half keeps copies rare. If that breaks a limit, it grows only as far as needed.
        let generous = needed.max(u64::from(self.arena(id).capacity()) * 3 / 2);
        let capacity = match self.check_capacity(id, generous) {
            Ok(()) => generous,
            Err(_) => self.check_capacity(id, needed).map(|()| needed)?,
        };
        self.needs_layout = true;
        self.arena_mut(id).grow_to(capacity as u32);
        Ok(self.arena_mut(id).allocate(count).unwrap_or_default())
    }

    /// Checks that an arena may grow to `capacity`.
    fn check_capacity(&self, id: ArenaId, capacity: u64) -> Result<(), Error> {
        let growth = capacity - u64::from(self.arena(id).capacity());
        match id {
            ArenaId::Rows(table) => {
                let bursts = if table.holds_bursts() { limits::BURSTS as u64 } else { 0 };
                self.check_table(table.description(), table.row_bytes(), capacity + bursts)?;
            }
            ArenaId::Pages(pool) => {
                let rows = |per_page: fn(&PoolInfo) -> u32| {
                    self.total_rows(per_page) + growth * u64::from(per_page(self.pool(pool)))
                };
                self.check_table("pages", bytes::<u32>(PAGE), rows(|info| 1 + info.mark_rows()))?;
                let neighbours = rows(PoolInfo::neighbour_pages);
                self.check_table(
                    "pages of particles that others see",
                    bytes::<NeighbourPage>(1u32),
                    neighbours,
                )?;
            }
        }
        self.check_budget(growth * self.cost(id))
    }

    /// The rows that all pools take in a table that has `per_page` rows for each page.
    pub(super) fn total_rows(&self, per_page: fn(&PoolInfo) -> u32) -> u64 {
        let rows = |info: &PoolInfo| u64::from(info.pages.capacity()) * u64::from(per_page(info));
        self.pools.iter().flatten().map(rows).sum()
    }

    pub(super) fn check_budget(&self, more_bytes: u64) -> Result<(), Error> {
        let (needed, allowed) = (self.reserved() + more_bytes, self.budget);
        if needed <= allowed { Ok(()) } else { Err(Error::MemoryBudget { needed, allowed }) }
    }

    /// Checks that a population can have `pages`. One that cannot be split must fit them in one binding.
    pub(super) fn check_binding(&self, info: &PoolInfo, pages: u32) -> Result<(), Error> {
        if info.segment_pages >= if info.template.can_span_segments() { 1 } else { pages } {
            return Ok(());
        }
        let what = format!(
            "{}, whose birth order, carriers or neighbours keep each instance in one buffer, in bytes,",
            info.template.label
        );
        let needed = info.largest_page_bytes() * u64::from(pages);
        Err(Error::DeviceLimit { what, needed, allowed: self.max_binding })
    }

    pub(super) fn check_instances(&self, count: u64) -> Result<(), Error> {
        self.check_table("instances", bytes::<InstanceData>(1u32), count)
    }

    fn check_table(&self, what: &str, row_bytes: u64, needed: u64) -> Result<(), Error> {
        // One block is held back, because the page table is rounded up to whole blocks.
        let allowed = (self.max_binding / row_bytes).min(MAX_THREADS) - u64::from(BLOCK);
        check_limit(needed, allowed, || format!("the table of {what}, in rows,"))
    }

    /// Bytes for each row or page of an arena.
    fn cost(&self, id: ArenaId) -> u64 {
        match id {
            // Each population is charged for an instance's row too, since no instance has fewer than one.
            ArenaId::Rows(table) => {
                table.row_bytes()
                    + bytes::<InstanceData>(table == RowTable::Populations)
                    + bytes::<InstanceTiming>(table == RowTable::Populations)
            }
            ArenaId::Pages(pool) => self.pool(pool).page_cost(self.has_world_fields),
        }
    }

    fn arena(&self, id: ArenaId) -> &Arena {
        match id {
            ArenaId::Rows(table) => &self.rows[table],
            ArenaId::Pages(pool) => &self.pool(pool).pages,
        }
    }

    fn arena_mut(&mut self, id: ArenaId) -> &mut Arena {
        match id {
            ArenaId::Rows(table) => &mut self.rows[table],
            ArenaId::Pages(pool) => &mut self.pool_mut(pool).pages,
        }
    }
}
