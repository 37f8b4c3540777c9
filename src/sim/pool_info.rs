//! The bookkeeping for a pool: its pages, and what each of them costs.

use std::sync::Arc;

use glam::Vec4;

use super::arena::Arena;
use super::budget::MAX_THREADS;
use crate::abi::{self, NONE, PAGE, bytes};
use crate::compile::{CompiledRenderer, CompiledTemplate, Geometry};
use crate::effect::Sharing;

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
    pub work: PoolWork,
}

/// The most that any of a pool's instances needs in the latest update.
#[derive(Clone, Copy, Default)]
pub(crate) struct PoolWork {
    pub steps: u32,
    /// The bits of [`abi::Correction::kinds`].
    pub corrections: u32,
    pub has_travelled: bool,
    pub is_mirrored: bool,
    /// Whether the host's fields have anything to do, and the extra rounds after each step.
    pub has_world_fields: bool,
    pub substeps: u32,
    /// How many instances there are, and the index of the last.
    pub instances: u32,
    pub last_instance: u32,

    /// The [busy bits](CompiledTemplate::busy_bits) of the templates that may have particles, if known.
    pub busy: Option<u32>,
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
        let segment_pages = ((max_binding - header) / template.largest_page_bytes()) as u32;
        // One dispatch has a thread for each slot of a ribbon or of a neighbour grid.
        let has_ribbon = template
            .renderers
            .iter()
            .any(|renderer| matches!(renderer.geometry, Geometry::Ribbon(_)));
        let is_one_dispatch = has_ribbon || template.neighbours.grid;
        let segment_pages =
            segment_pages.min(if is_one_dispatch { MAX_THREADS as u32 / PAGE } else { u32::MAX });
        let pages = Arena::new((!template.can_span_segments()).then_some(segment_pages));
        Self {
            template,
            pages,
            users: 0,
            segment_pages,
            row: Default::default(),
            work: PoolWork::default(),
        }
    }

    /// Whether any instance uses the pool, and the last update gave it a place in the shared tables.
    pub fn is_active(&self) -> bool {
        self.users > 0 && self.row.page_count > 0
    }

    /// Whether the pool was empty and had nothing more to emit in the GPU's last report. Views skip it. A level of detail
    /// never counts, since the camera can show its frozen particles again at any time.
    pub fn has_nothing_to_draw(&self) -> bool {
        self.template.config.far < 0.0
            && self.work.busy.is_some_and(|busy| busy & self.template.busy_bits() == 0)
    }

    /// Extra rows of the page table for each page, in which each trigger marks the particles that fire it.
    pub(super) fn mark_rows(&self) -> u32 {
        let triggers = &self.template.triggers;
        if triggers.tests_particles() { triggers.trigger_descs.len() as u32 } else { 0 }
    }

    /// Pages of the shared neighbour table for each page.
    pub(super) fn neighbour_pages(&self) -> u32 {
        u32::from(self.template.neighbours.neighbour_slots() && !self.template.has_own_grid())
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

    /// Bytes that a page takes in the largest buffer.
    pub(super) fn largest_page_bytes(&self) -> u64 {
        self.template.largest_page_bytes()
    }

    /// Bytes that a page takes in all the buffers of the engine and of one view.
    pub(super) fn page_cost(&self, has_world_fields: bool) -> u64 {
        let particles: u64 =
            self.page_layouts(has_world_fields).iter().map(|page| page.bytes).sum();
        let renderers = || self.template.renderers.iter();
        let records =
            bytes::<Vec4>(PAGE * renderers().map(CompiledRenderer::record_length).sum::<u32>());
        // A particle whose order shows has an entry in the view's order, a copy of it for sorting, and its owner.
        let shows_order =
            |renderer: &&CompiledRenderer| renderer.needs_birth_order && !renderer.is_light();
        let entries = bytes::<[[u32; 2]; 3]>(PAGE * renderers().filter(shows_order).count() as u32);
        let lists = bytes::<[u32; 2]>(1u32) + bytes::<u32>(PAGE);
        let tables = bytes::<abi::Page>(1 + self.mark_rows())
            + bytes::<abi::NeighbourPage>(self.template.neighbours.neighbour_slots())
            + bytes::<abi::GridPage>(self.template.neighbours.grid);
        particles + records + entries + lists + tables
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
            followers: template.followers(),
            busy_bits: template.busy_bits(),
            point_columns: template.layout.point_columns(),
            first_node: template.layout.strip_column() + 1,
            nodes: template.trail().map_or(0, |trail| trail.nodes + 1),
            ..abi::PoolRow::default()
        }
    }
}
