//! The slots that all instances of one technique share, and the kernels that work on them.

use std::ops::Range;

use glam::Vec4;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device};

use super::{
    Bound, Kernel, Lot, Pipelines, Resource, Table, source, storage, tables::Tables, uniform, whole,
};
use crate::Error;
use crate::compile::{Program, Stage};

pub(crate) struct Pool {
    /// As many as it takes to keep each within a binding.
    pub segments: Vec<Segment>,
    constants: Buffer,
    /// Its own, and then the host's points.
    pub(super) grids: Buffer,
    kernels: Stepping<Kernel>,
}

/// A run of a pool's pages, with buffers of its own.
pub(crate) struct Segment {
    /// In the table of pools, and in that of arguments.
    pub row: u32,
    pub pages: Range<u32>,
    /// Its columns, and its nudges.
    pub(super) tables: [Table; 2],
    pub(super) bound: Option<Stepping<Bound>>,
}

/// The kernels that step a technique, as [`Kernel`]s or [`Bound`].
pub(super) struct Stepping<K> {
    pub emit: K,
    pub nudge: K,
    pub update: K,
    pub publish: Option<K>,
    pub act: Option<K>,
    pub close_ranks: Option<K>,
    /// In order.
    pub chains: Vec<K>,
    pub lay_trails: Option<K>,
    pub pace_carriers: Option<K>,
}

impl Stepping<Kernel> {
    fn new(pipelines: &mut Pipelines, program: &Program) -> Result<Self, Error> {
        let (emit, nudge, update) =
            (source::emit(program), source::nudge(), source::update(program));
        let (emit, nudge) = (pipelines.kernel(&emit, "emit")?, pipelines.kernel(&nudge, "nudge")?);
        let lay_trails = program
            .remembers()
            .then(|| pipelines.kernel(&source::lay_trails(program), "lay_trails"))
            .transpose()?;
        let mut optional = |needed: bool, entry_point| {
            needed.then(|| pipelines.kernel(&update, entry_point)).transpose()
        };
        let chains = [
            optional(program.sights.chained, "line_up")?,
            optional(program.pulls_chains(), "pull_chains")?,
            optional(
                program.chain.iter().any(|call| matches!(call.stage, Stage::Align { .. })),
                "align_all",
            )?,
        ];
        Ok(Self {
            emit,
            nudge,
            publish: optional(program.sights.shows, "publish")?,
            act: optional(program.triggers.watch_particles(), "act")?,
            close_ranks: optional(program.ranked(), "close_ranks")?,
            chains: chains.into_iter().flatten().collect(),
            lay_trails,
            pace_carriers: optional(program.paces_carriers(), "pace_carriers")?,
            update: pipelines.kernel(&update, "update")?,
        })
    }
}

impl Segment {
    /// The part of a run of the pool's pages that is in it, which may be empty.
    pub fn share_of(&self, run: &Range<u32>) -> Range<u32> {
        let within = |page: u32| page.clamp(self.pages.start, self.pages.end);
        within(run.start)..within(run.end)
    }
}

impl Pool {
    pub fn new(pipelines: &mut Pipelines, program: &Program) -> Result<Self, Error> {
        let (device, label) = (&pipelines.device.clone(), format!("motes {}", program.label));
        let mut constants = program.constants.clone();
        constants.resize(source::constant_count(program), Vec4::ZERO);
        Ok(Self {
            segments: Vec::new(),
            constants: uniform(device, &label, bytemuck::cast_slice(&constants)),
            grids: storage(device, &label, bytemuck::cast_slice(&program.grids)),
            kernels: Stepping::new(pipelines, program)?,
        })
    }

    /// Makes it `count` segments, of which any new ones are empty.
    pub(super) fn divide(&mut self, device: &Device, program: &Program, count: usize) {
        let table = |what| {
            Table::new(device, format!("motes {} {what}", program.label), BufferUsages::empty())
        };
        self.segments.resize_with(count, || Segment {
            row: 0,
            pages: 0..0,
            tables: ["columns", "nudges"].map(table),
            bound: None,
        });
    }

    /// Gives it the pages that its lot's row says, and keeps what is in those. `index` is that row's.
    pub(super) fn resize(
        &mut self,
        device: &Device,
        encoder: &mut CommandEncoder,
        lot: &Lot,
        index: u32,
        nudging: bool,
    ) {
        let (row, length) = (&lot.row, lot.segment_pages);
        self.divide(device, &lot.program, row.page_count.div_ceil(length) as usize);
        for (segment, nth) in self.segments.iter_mut().zip(0..) {
            segment.row = if nth == 0 { index } else { row.second_row + nth - 1 };
            segment.pages = nth * length..row.page_count.min((nth + 1) * length);
            for (table, (each, columns)) in segment.tables.iter_mut().zip(lot.shapes(nudging)) {
                table.resize_columns(device, encoder, segment.pages.len() as u64 * each, columns);
            }
        }
    }

    /// All that a kernel of this technique may bind for one segment, grids aside.
    pub fn resources<'a>(&'a self, tables: &'a Tables, segment: &'a Segment) -> Vec<Resource<'a>> {
        let [columns, nudges] = &segment.tables;
        let own = [
            tables.pool(segment.row),
            whole("constants", &self.constants),
            whole("columns", &columns.buffer),
            whole("nudges", &nudges.buffer),
        ];
        tables.shared().into_iter().chain(own).collect()
    }

    pub(super) fn bind(&mut self, device: &Device, tables: &Tables) {
        for nth in 0..self.segments.len() {
            let resources = self.resources(tables, &self.segments[nth]);
            let own = [&resources[..], &[whole("grids", &self.grids)]].concat();
            let (bind, kernels) = (
                |kernel: &Kernel| kernel.bind_with(device, &own, &tables.reliefs.textures()),
                &self.kernels,
            );
            let bound = Stepping {
                emit: bind(&kernels.emit),
                nudge: kernels.nudge.bind(device, &[&resources[..], &tables.world()].concat()),
                update: bind(&kernels.update),
                close_ranks: kernels.close_ranks.as_ref().map(bind),
                publish: kernels.publish.as_ref().map(bind),
                act: kernels.act.as_ref().map(bind),
                chains: kernels.chains.iter().map(bind).collect(),
                lay_trails: kernels.lay_trails.as_ref().map(bind),
                pace_carriers: kernels.pace_carriers.as_ref().map(bind),
            };
            self.segments[nth].bound = Some(bound);
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        let tables =
            self.segments.iter().flat_map(|segment| &segment.tables).map(|table| &table.buffer);
        tables.chain([&self.constants, &self.grids]).map(Buffer::size).sum()
    }
}
