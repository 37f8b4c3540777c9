//! The bookkeeping for a pool: its pages, and what each of them costs.

use std::sync::Arc;

use glam::Vec4;

use super::arena::Arena;
use super::rows::PerTable;
use crate::abi::{self, NONE, PAGE, bytes};
use crate::compile::{CompiledRenderer, CompiledTemplate};
use crate::effect::{Sharing, Sorting};

#[derive(Clone)]
pub(crate) struct PoolInfo {
    pub template: Arc<CompiledTemplate>,
    pub(super) pages: Arena,
    /// How many populations use the pool.
    pub(super) users: u32,
    /// The most pages that fit in one binding.
    pub(super) segment_pages: u32,
    /// The pool's row as last uploaded.
    pub row: abi::PoolRow,
}

/// How one buffer stores pages.
#[derive(Clone, Copy)]
pub(super) struct PageLayout {
    /// Bytes that a page takes, in all columns together.
    pub bytes: u64,
    /// How many equal columns the buffer is divided into.
    pub columns: u64,
}

impl PoolInfo {
    /// `max_binding` is the most bytes in a binding.
    pub(super) fn new(template: Arc<CompiledTemplate>, max_binding: u64) -> Self {
        // A view's buffer of lights starts with a row that counts them.
        let header = bytes::<Vec4>(template.renderers.iter().any(CompiledRenderer::is_light));
        let (pages, users, segment_pages, row) = Default::default();
        let info = Self { template, pages, users, segment_pages, row };
        Self { segment_pages: ((max_binding - header) / info.largest_page_bytes()) as u32, ..info }
    }

    /// Whether any instance uses the pool, and the last update gave it a place in the shared tables.
    pub fn is_active(&self) -> bool {
        self.users > 0 && self.row.page_count > 0
    }

    pub(super) fn rows_per_population(&self) -> PerTable<u32> {
        let CompiledTemplate { emitter_descs, capacity, triggers, .. } = &*self.template;
        PerTable {
            populations: 1,
            spawners: emitter_descs.len() as u32
                + self.template.event_spawners()
                + capacity.carriers,
            trigger_counters: triggers.trigger_descs.len() as u32,
            events: triggers.events,
        }
    }

    /// Extra rows of the page table for each page, in which each trigger marks the particles that fire it.
    pub(super) fn mark_rows(&self) -> u32 {
        let triggers = &self.template.triggers;
        if triggers.tests_particles() { triggers.trigger_descs.len() as u32 } else { 0 }
    }

    /// Neighbour slots for each page.
    pub(super) fn neighbour_slots(&self) -> u32 {
        if self.template.neighbours.neighbour_slots() { PAGE } else { 0 }
    }

    /// The layout of each of [`PoolSegment::buffers`](super::PoolSegment::buffers).
    pub(super) fn page_layouts(&self, has_world_fields: bool) -> [PageLayout; 2] {
        let columns = self.template.layout.columns();
        let uses_fields = has_world_fields && self.template.channels != 0;
        let attributes =
            PageLayout { bytes: bytes::<Vec4>(PAGE * columns), columns: columns.into() };
        let bytes = if uses_fields { bytes::<[Vec4; 2]>(PAGE) } else { 0 };
        [attributes, PageLayout { bytes, columns: 1 }]
    }

    /// Bytes that a page takes in the largest buffer, which holds either the columns or a view's records.
    pub(super) fn largest_page_bytes(&self) -> u64 {
        let records = self.template.renderers.iter().map(CompiledRenderer::record_length);
        bytes::<Vec4>(PAGE * records.fold(self.template.layout.columns(), u32::max))
    }

    /// Bytes that a page takes in all the buffers of the engine and of one view.
    pub(super) fn page_cost(&self, has_world_fields: bool) -> u64 {
        let particles: u64 =
            self.page_layouts(has_world_fields).iter().map(|page| page.bytes).sum();
        let view_rows = self.template.renderers.iter().map(|renderer| {
            renderer.record_length() + u32::from(renderer.sorting != Sorting::None)
        });
        let lists = bytes::<[u32; 2]>(1u32) + bytes::<u32>(PAGE);
        let tables = bytes::<abi::Page>(1 + self.mark_rows())
            + bytes::<abi::NeighbourSlot>(self.neighbour_slots());
        particles + bytes::<Vec4>(PAGE * view_rows.sum::<u32>()) + lists + tables
    }

    /// The pool's row, without its offsets into the shared tables.
    pub(super) fn row_without_offsets(&self) -> abi::PoolRow {
        let template = &self.template;
        abi::PoolRow {
            page_count: self.pages.capacity(),
            emitters: template.emitter_descs.len() as u32,
            event_spawners: template.event_spawners(),
            carriers: template.capacity.carriers,
            proportional: (template.sharing == Sharing::Proportional).into(),
            columns: template.layout.columns(),
            space: template.space as u32,
            order: template.order as u32,
            channels: template.channels,
            state_column: template.layout.state_column().unwrap_or(NONE),
            triggers: template.triggers.trigger_descs.len() as u32,
            actions: template.actions.len() as u32,
            needs_centre: template.neighbours.centre.into(),
            config: template.config,
            segment_pages: self.segment_pages,
            first_point: template.grids.len() as u32 * 4,
            ..abi::PoolRow::default()
        }
    }
}
