//! What a template takes of the GPU's memory.

use std::sync::Arc;

use glam::Vec4;

use super::runs::Runs;
use crate::abi;
use crate::abi::{NONE, PAGE, bytes};
use crate::compile::{CompiledRenderer, CompiledTemplate};
use crate::effect::{Sharing, Sorting};

/// Rows of the populations, the sources, the tallies and the events: how many, or where they start.
pub(super) type Rows = [u32; 4];

/// The book-keeping of a pool.
#[derive(Clone)]
pub(crate) struct Lot {
    pub template: Arc<CompiledTemplate>,
    pub(super) runs: Runs,
    /// Units that have pages in it.
    pub(super) tenants: u32,
    /// The most pages in one binding.
    pub(super) segment_pages: u32,
    /// Its row as last uploaded.
    pub row: abi::PoolRow,
}

impl Lot {
    /// vec4s that each slot has for the host's fields.
    const NUDGES: u32 = 2;

    /// `largest` is the most bytes in a binding.
    pub(super) fn new(template: Arc<CompiledTemplate>, largest: u64) -> Self {
        let mut lot = Self {
            template,
            runs: Runs::default(),
            tenants: 0,
            segment_pages: 0,
            row: abi::PoolRow::default(),
        };
        // A view's lights follow a row with their number.
        let header = bytes::<Vec4>(lot.template.renderers.iter().any(CompiledRenderer::is_light));
        lot.segment_pages = ((largest - header) / lot.widest_page()) as u32;
        lot
    }

    /// Whether any instance plays it, and the last update gave it a place in the shared tables.
    pub fn is_playing(&self) -> bool {
        self.tenants > 0 && self.row.page_count > 0
    }

    /// What each unit gets.
    pub(super) fn rows_each(&self) -> Rows {
        let CompiledTemplate { emitter_descs, capacity, triggers, .. } = &*self.template;
        [
            1,
            emitter_descs.len() as u32 + self.template.event_spawners() + capacity.carriers,
            triggers.rules.len() as u32,
            triggers.events,
        ]
    }

    /// Marks for each page.
    pub(super) fn marks(&self) -> u32 {
        if self.template.triggers.watch_particles() {
            self.template.triggers.rules.len() as u32
        } else {
            0
        }
    }

    /// Beacons for each page.
    pub(super) fn neighbour_slots(&self) -> u32 {
        if self.template.neighbours.neighbour_slots() { PAGE } else { 0 }
    }

    /// For the columns and for the nudges: a page's bytes in that table, and how many runs the table is cut into.
    pub(super) fn shapes(&self, has_world_fields: bool) -> [(u64, u64); 2] {
        let columns = self.template.layout.columns();
        let world_motion =
            if has_world_fields && self.template.channels != 0 { Self::NUDGES } else { 0 };
        [(columns, columns.into()), (world_motion, 1)]
            .map(|(vec4s, runs)| (bytes::<Vec4>(PAGE * vec4s), runs))
    }

    /// Bytes that a page has in the largest buffer: the columns, or a view's records.
    pub(super) fn widest_page(&self) -> u64 {
        let records = self.template.renderers.iter().map(CompiledRenderer::record_length);
        bytes::<Vec4>(PAGE * records.fold(self.template.layout.columns(), u32::max))
    }

    /// Bytes that it has in all buffers, with those of one view.
    pub(super) fn page_cost(&self, has_world_fields: bool) -> u64 {
        let shown = self.template.renderers.iter().map(|renderer| {
            renderer.record_length() + u32::from(renderer.sorting != Sorting::None)
        });
        let lists = bytes::<[u32; 2]>(1u32) + bytes::<u32>(PAGE);
        let shared = bytes::<abi::Page>(1 + self.marks())
            + bytes::<abi::NeighbourSlot>(self.neighbour_slots())
            + lists;
        self.shapes(has_world_fields).iter().map(|(page_bytes, _)| page_bytes).sum::<u64>()
            + bytes::<Vec4>(PAGE * shown.sum::<u32>())
            + shared
    }

    /// Its row, with the places of its parts of the shared tables yet to be set.
    pub(super) fn unplaced_row(&self) -> abi::PoolRow {
        let template = &self.template;
        abi::PoolRow {
            page_count: self.runs.room(),
            emitters: template.emitter_descs.len() as u32,
            event_spawners: template.event_spawners(),
            carriers: template.capacity.carriers,
            proportional: (template.sharing == Sharing::Proportional).into(),
            columns: template.layout.columns(),
            space: template.space as u32,
            order: template.order as u32,
            channels: template.channels,
            state_column: template.layout.state_column().unwrap_or(NONE),
            triggers: template.triggers.rules.len() as u32,
            orders: template.orders.len() as u32,
            centred: template.neighbours.centre.into(),
            config: template.config,
            segment_pages: self.segment_pages,
            first_point: template.grids.len() as u32 * 4,
            ..abi::PoolRow::default()
        }
    }
}
