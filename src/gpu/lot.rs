//! What a technique takes of the GPU's memory.

use std::sync::Arc;

use glam::Vec4;

use super::rows::{self, PAGE, bytes};
use super::runs::Runs;
use crate::compile::{Look, NONE, Program};
use crate::effect::{Sharing, Sorting};

/// Rows of the owners, the sources, the tallies and the events: how many, or where they start.
pub(super) type Rows = [u32; 4];

/// The book-keeping of a pool.
#[derive(Clone)]
pub(crate) struct Lot {
    pub program: Arc<Program>,
    pub(super) runs: Runs,
    /// Units that have pages in it.
    pub(super) tenants: u32,
    /// The most pages in one binding.
    pub(super) segment_pages: u32,
    /// Its row as last uploaded.
    pub row: rows::Pool,
}

impl Lot {
    /// vec4s that each slot has for the host's fields.
    const NUDGES: u32 = 2;

    /// `largest` is the most bytes in a binding.
    pub(super) fn new(program: Arc<Program>, largest: u64) -> Self {
        let mut lot = Self {
            program,
            runs: Runs::default(),
            tenants: 0,
            segment_pages: 0,
            row: rows::Pool::default(),
        };
        // A view's lights follow a row with their number.
        let header = bytes::<Vec4>(lot.program.looks.iter().any(Look::is_lamp));
        lot.segment_pages = ((largest - header) / lot.widest_page()) as u32;
        lot
    }

    /// Whether any instance plays it, and the last update gave it a place in the shared tables.
    pub fn is_playing(&self) -> bool {
        self.tenants > 0 && self.row.page_count > 0
    }

    /// What each unit gets.
    pub(super) fn rows_each(&self) -> Rows {
        let Program { schedules, capacity, triggers, .. } = &*self.program;
        [
            1,
            schedules.len() as u32 + self.program.inlets() + capacity.carriers,
            triggers.rules.len() as u32,
            triggers.events,
        ]
    }

    /// Marks for each page.
    pub(super) fn marks(&self) -> u32 {
        if self.program.triggers.watch_particles() {
            self.program.triggers.rules.len() as u32
        } else {
            0
        }
    }

    /// Beacons for each page.
    pub(super) fn beacons(&self) -> u32 {
        if self.program.sights.beacons() { PAGE } else { 0 }
    }

    /// For the columns and for the nudges: a page's bytes in that table, and how many runs the table is cut into.
    pub(super) fn shapes(&self, nudging: bool) -> [(u64, u64); 2] {
        let columns = self.program.layout.columns();
        let nudges = if nudging && self.program.channels != 0 { Self::NUDGES } else { 0 };
        [(columns, columns.into()), (nudges, 1)]
            .map(|(vec4s, runs)| (bytes::<Vec4>(PAGE * vec4s), runs))
    }

    /// Bytes that a page has in the largest buffer: the columns, or a view's records.
    pub(super) fn widest_page(&self) -> u64 {
        let records = self.program.looks.iter().map(Look::record_length);
        bytes::<Vec4>(PAGE * records.fold(self.program.layout.columns(), u32::max))
    }

    /// Bytes that it has in all buffers, with those of one view.
    pub(super) fn page_cost(&self, nudging: bool) -> u64 {
        let shown = self
            .program
            .looks
            .iter()
            .map(|look| look.record_length() + u32::from(look.sorting != Sorting::None));
        let lists = bytes::<[u32; 2]>(1u32) + bytes::<u32>(PAGE);
        let shared =
            bytes::<rows::Page>(1 + self.marks()) + bytes::<rows::Beacon>(self.beacons()) + lists;
        self.shapes(nudging).iter().map(|(page_bytes, _)| page_bytes).sum::<u64>()
            + bytes::<Vec4>(PAGE * shown.sum::<u32>())
            + shared
    }

    /// Its row, with the places of its parts of the shared tables yet to be set.
    pub(super) fn unplaced_row(&self) -> rows::Pool {
        let program = &self.program;
        rows::Pool {
            page_count: self.runs.room(),
            emitters: program.schedules.len() as u32,
            inlets: program.inlets(),
            carriers: program.capacity.carriers,
            proportional: (program.sharing == Sharing::Proportional).into(),
            columns: program.layout.columns(),
            space: program.space as u32,
            order: program.order as u32,
            channels: program.channels,
            state_column: program.layout.state_column().unwrap_or(NONE),
            triggers: program.triggers.rules.len() as u32,
            orders: program.orders.len() as u32,
            centred: program.sights.centre.into(),
            regime: program.regime,
            segment_pages: self.segment_pages,
            first_point: program.grids.len() as u32 * 4,
            ..rows::Pool::default()
        }
    }
}
