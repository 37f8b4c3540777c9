//! Which pages of a pool each instance has.

use std::ops::Range;

use range_alloc::RangeAllocator;

use crate::{Instance, cpu::Attachments};

/// One of a pool's berths. An instance has one for each of its units.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub pool: usize,
    pub berth: u32,
}

/// Rows of the shared tables: how many, or where a berth's start.
#[derive(Clone, Copy, Default)]
pub(super) struct Rows {
    pub owner: u32,
    pub source: u32,
    pub tally: u32,
    pub event: u32,
}

/// A unit's rows in the shared tables. It outlasts its tenants.
#[derive(Clone)]
pub(super) struct Berth {
    pub rows: Rows,
    pub tenant: Option<Tenant>,
    /// The pages that the GPU knows as this berth's.
    pub placed: Range<u32>,
    /// Whether what is in those is the present tenant's.
    pub settled: bool,
}

#[derive(Clone)]
pub(super) struct Tenant {
    pub instance: Instance,
    pub attachments: Attachments,
    pub seed: u32,
    pub quota: u32,
    pub pages: Range<u32>,
}

/// Hands out runs of a pool's pages.
pub(super) struct Runs(Option<RangeAllocator<u32>>);

impl Runs {
    pub fn new() -> Self {
        Self(None)
    }

    /// Pages in the pool, once the next update has run.
    pub fn room(&self) -> u32 {
        self.0.as_ref().map_or(0, |runs| runs.initial_range().end)
    }

    /// A run of `count` pages, in a pool that may grow to `most`. If there is none, the size that
    /// the pool would need.
    pub fn take(&mut self, count: u32, most: u32) -> Result<Range<u32>, u64> {
        if let Some(run) = self.0.as_mut().and_then(|runs| runs.allocate_range(count).ok()) {
            return Ok(run);
        }
        let last = self.0.as_ref().and_then(|runs| runs.allocated_ranges().last());
        let needed = u64::from(last.map_or(0, |run| run.end)) + u64::from(count);
        if needed > most.into() {
            return Err(needed);
        }
        // Growing by half keeps copies rare, but must not be what breaks a limit.
        let room = (self.room() + self.room() / 2).clamp(needed as u32, most);
        let runs = self.0.get_or_insert_with(|| RangeAllocator::new(0..room));
        if runs.initial_range().end < room {
            runs.grow_to(room);
        }
        runs.allocate_range(count).map_err(|_| needed)
    }

    pub fn give_back(&mut self, run: Range<u32>) {
        if let Some(runs) = &mut self.0 {
            runs.free_range(run);
        }
    }
}
