//! A batch: one renderer's quads in one segment of its pool, as one view sees them.

use std::mem::offset_of;
use std::ops::Range;

use glam::Vec4;
use wgpu::{BindGroup, BindingResource, Buffer, CommandEncoder};

use super::indices::QuadIndices;
use super::layouts::draw_group;
use super::material::{LAYER_NAMES, MaterialPass};
use super::order::{DrawOrder, uniform_row};
use super::plan::OrderPart;
use super::splat::AccumBuffer;
use super::{Drawable, ParticleRenderer, SimulationRef, ViewResources};
use crate::abi::{DrawRow, PAGE, bytes};
use crate::compile::Geometry;
use crate::gpu::{BoundKernel, BufferRange, Device, Kernel, KernelPass, NamedBuffer, whole};
use crate::instances::Instance;
use crate::sim::{PoolSegment, Simulation};

pub(super) struct DrawBatch {
    pub records: BufferRange,
    /// The draw row of the whole batch.
    pub row: u32,
    /// The instance of each population that has its own draw, in ascending order of instance index.
    instances: Vec<Instance>,
    /// The draw row of the first of those.
    first_population_row: u32,
    pub slots: u32,
    /// Whether its draws were sized for outlines.
    pub is_outlined: bool,
    /// The [`DrawOrder::version`] that it was bound for.
    version: Option<u64>,
    expand: Option<BoundKernel>,
    /// Whether `expand` is the kernel that writes what the view's order needs.
    pub in_order: bool,
    after_expand: Option<BoundKernel>,
    /// Group 0 for each pass of the material, and then for a host's own pipeline.
    pub groups: Vec<BindGroup>,
    /// Present if the batch is splatted in this frame.
    splat: Option<BoundSplat>,
}

struct BoundSplat {
    splat: BoundKernel,
    size_fallback: BoundKernel,
}

/// All that a batch is prepared from.
pub(super) struct BatchContext<'a> {
    pub renderer: &'a ParticleRenderer,
    pub sim: SimulationRef<'a>,
    pub drawable: &'a Drawable,
    pub segment: &'a PoolSegment,
    pub view: ViewResources<'a>,
    pub part: OrderPart,
    /// The rows of the view's order that have the renderer's turns.
    pub turns: &'a Range<u32>,
    /// The [`DrawRow::draw_offset`].
    pub draw_offset: u32,
    /// Present if the batch is to be splatted, with the first row of its fallback mask.
    pub accum: Option<(&'a AccumBuffer, u32)>,
    pub is_outlined: bool,
    /// The time that animated textures show.
    pub seconds: f64,
}

/// The draw rows that the CPU writes.
#[derive(Default)]
pub(super) struct DrawRows {
    pub batches: Vec<DrawRow>,
    pub populations: Vec<DrawRow>,
}

impl BatchContext<'_> {
    /// The row that draws the whole batch, at index `row`.
    fn draw_row(&self, row: u32) -> DrawRow {
        let Self { sim, drawable, segment, view, part, accum, .. } = *self;
        let (renderer, pool) = (drawable.renderer(), sim.pool_info(drawable));
        let strip_indices =
            if renderer.billboard().is_some() { 0 } else { 6 * renderer.quads_each() };
        let both_windings = pool.work.is_mirrored
            || view.is_left_handed
            || matches!(&renderer.geometry, Geometry::Model(model) if model.may_mirror);
        DrawRow {
            first_page: pool.row.first_page + segment.pages.start,
            end_page: pool.row.first_page + segment.pages.end,
            indices: drawable
                .mesh
                .as_ref()
                .map_or(strip_indices, |mesh| mesh.index_count(both_windings)),
            quad_indices: if self.is_outlined {
                QuadIndices::PER_OUTLINE
            } else {
                QuadIndices::PER_QUAD
            },
            both_windings: both_windings.into(),
            culled: (view.target.culls && renderer.is_bounded()).into(),
            fallback: accum.is_some().into(),
            first_mask: accum.map_or(0, |(_, first_mask)| first_mask),
            brightest: accum.map_or(0.0, |(accum, _)| accum.brightest),
            batch_row: row,
            listing: part.listing,
            instance: pool.work.last_instance,
            placing: part.placing,
            rank: part.rank.map_or(0, |rank| rank.index),
            ranks: part.rank.map_or(0, |rank| rank.count),
            anchor_rank: part.rank.map_or(0, |rank| rank.anchor),
            together_ranks: part.rank.map_or(0, |rank| rank.together),
            draw_offset: self.draw_offset,
            first_turn: self.turns.start,
            turns: self.turns.len() as u32,
            most_ranks: view.order.request.most_ranks,
            has_ordered_passes: renderer.has_ordered_passes().into(),
            first_owner: view.order.first_owner(),
            first_range: view.order.first_range(),
            by_population: view.target.separate_instances.into(),
            ..DrawRow::default()
        }
    }
}

impl DrawBatch {
    pub fn new(device: &Device, drawable: &Drawable) -> Self {
        Self {
            records: BufferRange::new(device, &format!("{} records", drawable.template.label), 0),
            row: 0,
            instances: Vec::new(),
            first_population_row: 0,
            slots: 0,
            is_outlined: false,
            version: None,
            expand: None,
            in_order: false,
            after_expand: None,
            groups: Vec::new(),
            splat: None,
        }
    }

    /// Makes room for a record of each of the segment's slots.
    pub fn size_records(&mut self, device: &Device, drawable: &Drawable, segment: &PoolSegment) {
        let renderer = drawable.renderer();
        self.slots = segment.pages.len() as u32 * PAGE;
        let rows = u64::from(self.slots) * u64::from(renderer.record_length());
        if self.records.set_size(device, bytes::<Vec4>(u64::from(renderer.is_light()) + rows)) {
            self.version = None;
        }
    }

    pub fn is_splatted(&self) -> bool {
        self.splat.is_some()
    }

    /// The buffers that a shader needs to read the records, with `row` as its draw row.
    pub fn record_buffers<'a>(
        &'a self,
        drawable: &'a Drawable,
        view: ViewResources<'a>,
        row: u32,
    ) -> Vec<NamedBuffer<'a>> {
        vec![
            uniform_row("batch", &view.order.draws, row),
            whole("view_uniform", view.uniform),
            whole("billboard", &drawable.uniform),
            self.records.binding("records"),
            whole("order", &view.order.order),
            // Every draw has the same layout, so one with no vertices binds a placeholder.
            whole("vertices", drawable.vertices().unwrap_or(self.records.buffer())),
        ]
    }

    /// The buffers that the kernels which write the records may bind.
    fn kernel_buffers<'a>(&'a self, context: &BatchContext<'a>) -> Vec<NamedBuffer<'a>> {
        let BatchContext { sim: SimulationRef { simulation, .. }, drawable, view, .. } = *context;
        let mut buffers =
            simulation.pool(drawable.pool).buffers(&simulation.tables, context.segment);
        buffers.extend(self.record_buffers(drawable, view, self.row));
        buffers.push(uniform_row("draws", &view.order.draws, self.row));
        buffers.push(whole("order_atomics", &view.order.order));
        buffers.push(whole("scene_lights", view.scene_lights));
        buffers
    }

    /// Adds a draw for the whole segment and one for each of the `populations` that has pages in it,
    /// and binds the kernels.
    pub fn prepare(
        &mut self,
        device: &Device,
        context: &BatchContext,
        populations: &[(Instance, Range<u32>)],
        rows: &mut DrawRows,
    ) {
        let BatchContext { sim, drawable, segment, view, .. } = *context;
        let last_row = std::mem::replace(&mut self.row, rows.batches.len() as u32);
        let (whole_batch, first_page) =
            (context.draw_row(self.row), sim.pool_info(drawable).row.first_page);
        rows.batches.push(whole_batch);
        self.first_population_row = view.order.request.batches + rows.populations.len() as u32;
        self.instances.clear();
        for (instance, pages) in populations {
            let pages = segment.clip(pages);
            if !pages.is_empty() {
                let [first_page, end_page] = [pages.start, pages.end].map(|page| first_page + page);
                rows.populations.push(DrawRow { first_page, end_page, ..whole_batch });
                self.instances.push(*instance);
            }
        }

        self.is_outlined = context.is_outlined;
        let is_stale = self.version.replace(view.order.version) != Some(view.order.version);
        if is_stale {
            self.groups = self.draw_groups(context.renderer, drawable, view);
        }
        let was_in_order = std::mem::replace(&mut self.in_order, context.part.rank.is_some());
        if is_stale || (last_row, was_in_order) != (self.row, self.in_order) {
            let (pipelines, buffers) =
                (&drawable.targets[view.target_index], self.kernel_buffers(context));
            let bind = |kernel: &Kernel| kernel.bind(device, &buffers);
            let expand = bind(&pipelines.expand[usize::from(self.in_order)]);
            (self.expand, self.after_expand) =
                (Some(expand), pipelines.after_expand.as_ref().map(bind));
        }
        self.splat = self.bind_splat(device, context);
    }

    /// This runs in every frame, since the accumulation buffer and the textures may have changed.
    fn bind_splat(&self, device: &Device, context: &BatchContext) -> Option<BoundSplat> {
        let pipelines = &context.drawable.targets[context.view.target_index];
        let ((accum, _), splat, pass) =
            (context.accum?, pipelines.splat.as_ref()?, pipelines.passes.first()?);
        let mut buffers = self.kernel_buffers(context);
        buffers.extend([whole("accum", &accum.buffer), whole("shading", &pass.uniform)]);
        let layers = pass.resources(&context.renderer.host_textures, context.seconds);
        let depth = context
            .view
            .scene_depth
            .map(|view| ("scene_depth", BindingResource::TextureView(view)));
        let textures: Vec<_> = LAYER_NAMES.into_iter().zip(layers).chain(depth).collect();
        Some(BoundSplat {
            splat: splat.splat.bind_with(device, &buffers, &textures),
            size_fallback: splat.size_fallback.bind(device, &buffers),
        })
    }

    /// Makes [`DrawBatch::groups`]. A draw selects its own row with a dynamic offset.
    pub fn draw_groups(
        &self,
        renderer: &ParticleRenderer,
        drawable: &Drawable,
        view: ViewResources,
    ) -> Vec<BindGroup> {
        let (device, layouts) = (renderer.builder.pipelines.device(), &renderer.builder.layouts);
        let records = self.record_buffers(drawable, view, 0);
        let pass_group = |pass: &MaterialPass| {
            let buffers = [&records[..], &[whole("shading", &pass.uniform)]].concat();
            draw_group(
                device,
                layouts.batch(pass.scene_samples),
                &buffers,
                pass.scene_samples.and(view.scene_depth),
            )
        };
        let passes = drawable.targets[view.target_index].passes.iter().map(pass_group);
        passes.chain([draw_group(device, &layouts.host, &records, None)]).collect()
    }

    /// Records the kernels that write the records and their entries.
    pub fn expand(
        &self,
        pass: &mut KernelPass,
        simulation: &Simulation,
        segment: &PoolSegment,
        order: &DrawOrder,
    ) {
        let Some(expand) = &self.expand else { return };
        let tables = &simulation.tables;
        if let Some(BoundSplat { splat, size_fallback }) = &self.splat {
            segment.run_per_page(pass, splat, tables);
            pass.threads(size_fallback, 1);
            pass.indirect(expand, &order.draws, self.offset(offset_of!(DrawRow, groups_x)));
        } else {
            segment.run_per_page(pass, expand, tables);
        }
    }

    /// Records the kernel that joins a ribbon's particles, or with one thread adds a renderer's lights to the view's.
    pub fn after_expand(&self, pass: &mut KernelPass, is_light: bool) {
        self.after_expand
            .iter()
            .for_each(|kernel| pass.threads(kernel, if is_light { 1 } else { self.slots }));
    }

    /// The byte offset of a field of the batch's own draw row.
    fn offset(&self, field: usize) -> u64 {
        bytes::<DrawRow>(self.row) + field as u64
    }

    /// Copies the number of lights to the start of their buffer, after they have been expanded.
    pub fn write_light_count(&self, encoder: &mut CommandEncoder, draws: &Buffer) {
        encoder.copy_buffer_to_buffer(
            draws,
            self.offset(offset_of!(DrawRow, count)),
            self.records.buffer(),
            0,
            4,
        );
    }

    /// The draw rows of one instance.
    pub fn rows_of(&self, instance: Instance) -> Range<u32> {
        let start = self.instances.partition_point(|other| *other < instance);
        let end = self.instances.partition_point(|other| *other <= instance);
        self.first_population_row + start as u32..self.first_population_row + end as u32
    }
}
