//! The slots that all instances of one template share, and the kernels that work on them.

use std::ops::Range;

use glam::Vec4;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device};

use super::{
    Bound, Kernel, Lot, Pipelines, Resource, Table, source, storage, tables::Tables, uniform, whole,
};
use crate::Error;
use crate::compile::{CompiledTemplate, Stage};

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

/// The kernels that step a template, as [`Kernel`]s or [`Bound`].
pub(super) struct Stepping<K> {
    pub emit: K,
    pub nudge: K,
    pub update: K,
    pub publish: Option<K>,
    pub act: Option<K>,
    pub compact_order: Option<K>,
    /// In order.
    pub chains: Vec<K>,
    pub update_trails: Option<K>,
    pub measure_carriers: Option<K>,
}

impl Stepping<Kernel> {
    fn new(pipelines: &mut Pipelines, template: &CompiledTemplate) -> Result<Self, Error> {
        let (emit, nudge, update) =
            (source::emit(template), source::nudge(), source::update(template));
        let (emit, nudge) = (pipelines.kernel(&emit, "emit")?, pipelines.kernel(&nudge, "nudge")?);
        let update_trails = template
            .remembers()
            .then(|| pipelines.kernel(&source::update_trails(template), "update_trails"))
            .transpose()?;
        let mut optional = |needed: bool, entry_point| {
            needed.then(|| pipelines.kernel(&update, entry_point)).transpose()
        };
        let chains = [
            optional(template.neighbours.chained, "index_by_age")?,
            optional(template.pulls_chains(), "pull_chains")?,
            optional(
                template.chain.iter().any(|call| matches!(call.stage, Stage::Align { .. })),
                "align_all",
            )?,
        ];
        Ok(Self {
            emit,
            nudge,
            publish: optional(template.neighbours.shows, "publish")?,
            act: optional(template.triggers.watch_particles(), "act")?,
            compact_order: optional(template.ranked(), "compact_order")?,
            chains: chains.into_iter().flatten().collect(),
            update_trails,
            measure_carriers: optional(template.measures_carriers(), "measure_carriers")?,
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
    pub fn new(pipelines: &mut Pipelines, template: &CompiledTemplate) -> Result<Self, Error> {
        let (device, label) = (&pipelines.device.clone(), format!("motes {}", template.label));
        let mut constants = template.constants.clone();
        constants.resize(source::constant_count(template), Vec4::ZERO);
        Ok(Self {
            segments: Vec::new(),
            constants: uniform(device, &label, bytemuck::cast_slice(&constants)),
            grids: storage(device, &label, bytemuck::cast_slice(&template.grids)),
            kernels: Stepping::new(pipelines, template)?,
        })
    }

    /// Makes it `count` segments, of which any new ones are empty.
    pub(super) fn divide(&mut self, device: &Device, template: &CompiledTemplate, count: usize) {
        let table = |what| {
            Table::new(device, format!("motes {} {what}", template.label), BufferUsages::empty())
        };
        self.segments.resize_with(count, || Segment {
            row: 0,
            pages: 0..0,
            tables: ["columns", "world_motion"].map(table),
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
        has_world_fields: bool,
    ) {
        let (row, length) = (&lot.row, lot.segment_pages);
        self.divide(device, &lot.template, row.page_count.div_ceil(length) as usize);
        for (segment, nth) in self.segments.iter_mut().zip(0..) {
            segment.row = if nth == 0 { index } else { row.second_row + nth - 1 };
            segment.pages = nth * length..row.page_count.min((nth + 1) * length);
            for (table, (each, columns)) in
                segment.tables.iter_mut().zip(lot.shapes(has_world_fields))
            {
                table.resize_columns(device, encoder, segment.pages.len() as u64 * each, columns);
            }
        }
    }

    /// All that a kernel of this template may bind for one segment, grids aside.
    pub fn resources<'a>(&'a self, tables: &'a Tables, segment: &'a Segment) -> Vec<Resource<'a>> {
        let [columns, world_motion] = &segment.tables;
        let own = [
            tables.pool(segment.row),
            whole("constants", &self.constants),
            whole("columns", &columns.buffer),
            whole("world_motion", &world_motion.buffer),
        ];
        tables.shared().into_iter().chain(own).collect()
    }

    pub(super) fn bind(&mut self, device: &Device, tables: &Tables) {
        for nth in 0..self.segments.len() {
            let resources = self.resources(tables, &self.segments[nth]);
            let own = [&resources[..], &[whole("grids", &self.grids)]].concat();
            let (bind, kernels) = (
                |kernel: &Kernel| kernel.bind_with(device, &own, &tables.collision_maps.textures()),
                &self.kernels,
            );
            let bound = Stepping {
                emit: bind(&kernels.emit),
                nudge: kernels.nudge.bind(device, &[&resources[..], &tables.world()].concat()),
                update: bind(&kernels.update),
                compact_order: kernels.compact_order.as_ref().map(bind),
                publish: kernels.publish.as_ref().map(bind),
                act: kernels.act.as_ref().map(bind),
                chains: kernels.chains.iter().map(bind).collect(),
                update_trails: kernels.update_trails.as_ref().map(bind),
                measure_carriers: kernels.measure_carriers.as_ref().map(bind),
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
