//! A batch: one renderer's quads in one segment of its pool, as one view sees them.

use std::mem::offset_of;
use std::ops::Range;

use glam::Vec4;
use wgpu::{
    BindGroup, BindingResource, Buffer, BufferUsages, CommandEncoder, RenderPass, TextureView,
};

use super::layouts::draw_group;
use super::material::MaterialPass;
use crate::compile::Geometry;

use super::sort::Sorter;
use super::splat::AccumBuffer;
use super::{Drawable, ParticleRenderer, SimulationRef, Target};
use crate::abi::{self, DrawRow, PAGE, arguments_of, bytes};
use crate::gpu::{BoundKernel, Device, GrowableBuffer, KernelPass, NamedBuffer, Recorder, whole};
use crate::instances::Instance;
use crate::sim::{PoolSegment, Simulation};

pub(super) struct DrawBatch {
    pub records: GrowableBuffer,
    /// The sorted order. For a splatted renderer, which is never sorted, the fallback mask.
    order: GrowableBuffer,
    /// A row for the whole segment, and then one for each of `instances`. Later updates do not change
    /// them, so they always match the records.
    draws: GrowableBuffer,
    /// The instance of each population that has its own draw, in ascending order of instance index.
    instances: Vec<Instance>,
    pub slots: u32,
    sorter: Option<Sorter>,
    bound: Option<BoundBatch>,
    /// Present if the batch is splatted in this frame.
    splat: Option<BoundSplat>,
}

struct BoundBatch {
    /// The [`Simulation::version`] that it was bound for.
    version: u64,
    size_draws: BoundKernel,
    expand: BoundKernel,
    /// Group 0 for a host's own pipeline.
    host_group: BindGroup,
    /// Group 0 for each pass of the material.
    pass_groups: Vec<BindGroup>,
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
    pub target: &'a Target,
    pub target_index: usize,
    pub view_uniform: &'a Buffer,
    pub scene_depth: Option<&'a TextureView>,
    /// Present if the batch is to be splatted.
    pub accum: Option<&'a AccumBuffer>,
    /// The time that animated textures show.
    pub seconds: f64,
}

impl DrawBatch {
    pub fn new(device: &Device, drawable: &Drawable) -> Self {
        let name = |what| format!("{} {what}", drawable.template.label);
        let draws_usage = BufferUsages::UNIFORM | BufferUsages::INDIRECT;
        Self {
            records: GrowableBuffer::new(device, &name("records")),
            order: GrowableBuffer::new(device, &name("order")),
            draws: GrowableBuffer::with_usage(device, &name("draws"), 0, draws_usage),
            instances: Vec::new(),
            slots: 0,
            sorter: drawable.sort.as_ref().map(|_| Sorter::new(device)),
            bound: None,
            splat: None,
        }
    }

    /// The buffers that a shader needs to read the records.
    pub fn record_buffers<'a>(
        &'a self,
        drawable: &'a Drawable,
        view_uniform: &'a Buffer,
    ) -> Vec<NamedBuffer<'a>> {
        vec![
            first_draw(&self.draws),
            whole("view_uniform", view_uniform),
            whole("billboard", &drawable.uniform),
            whole("records", &self.records),
            whole("order", &self.order),
            // Every draw has the same layout, so one with no mesh binds a placeholder.
            whole("vertices", drawable.mesh.as_ref().map_or(&self.records, |mesh| &mesh.vertices)),
        ]
    }

    /// The buffers that the kernels which write the records may bind.
    fn kernel_buffers<'a>(&'a self, context: &BatchContext<'a>) -> Vec<NamedBuffer<'a>> {
        let simulation = context.sim.simulation;
        let mut buffers =
            simulation.pool(context.drawable.pool).buffers(&simulation.tables, context.segment);
        buffers.extend(self.record_buffers(context.drawable, context.view_uniform));
        buffers.push(whole("draws", &self.draws));
        buffers
    }

    /// Writes a draw for the whole segment and one for each of the `populations` that has pages in it,
    /// and binds the kernels.
    pub fn prepare(
        &mut self,
        gpu: &mut Recorder,
        context: &BatchContext,
        populations: &[(Instance, Range<u32>)],
    ) {
        let BatchContext { sim, drawable, segment, target, accum, .. } = *context;
        let (renderer, first_page) = (drawable.renderer(), sim.pool_info(drawable).row.first_page);
        let clipped = populations.iter().map(|(instance, pages)| (*instance, segment.clip(pages)));
        let (instances, ranges): (Vec<_>, Vec<_>) =
            clipped.filter(|(_, pages)| !pages.is_empty()).unzip();
        let rows = ranges.len() as u32 + 1;
        let strip_indices =
            if renderer.billboard().is_some() { 0 } else { 6 * renderer.quads_each() };
        (self.instances, self.slots) = (instances, segment.pages.len() as u32 * PAGE);
        let both_windings = sim.pool_info(drawable).work.is_mirrored
            || matches!(&renderer.geometry, Geometry::Model(model) if model.may_mirror);
        let draw = |pages: &Range<u32>| DrawRow {
            first_page: first_page + pages.start,
            end_page: first_page + pages.end,
            indices: drawable
                .mesh
                .as_ref()
                .map_or(strip_indices, |mesh| mesh.index_count(both_windings)),
            both_windings: both_windings.into(),
            culled: (target.culls && renderer.is_bounded()).into(),
            rows,
            first_group: self.slots,
            fallback: accum.is_some().into(),
            brightest: accum.map_or(0.0, |accum| accum.brightest),
            ..DrawRow::default()
        };
        let draws: Vec<_> = [&segment.pages].into_iter().chain(&ranges).map(draw).collect();
        let replaced = self.draws.grow(gpu.device, bytes::<DrawRow>(rows.next_power_of_two()));
        gpu.write(&self.draws, 0, &draws);
        if replaced
            || self.bound.as_ref().is_none_or(|bound| bound.version != sim.simulation.version)
        {
            self.bind(gpu.device, context);
        }
        self.splat = self.bind_splat(gpu.device, context);
        if self.splat.is_some() {
            gpu.encoder.clear_buffer(&self.order, 0, None);
        }
    }

    /// This runs in every frame, since the accumulation buffer and the texture frames may have changed.
    fn bind_splat(&self, device: &Device, context: &BatchContext) -> Option<BoundSplat> {
        let pipelines = &context.drawable.targets[context.target_index];
        let (accum, splat, pass) =
            (context.accum?, pipelines.splat.as_ref()?, pipelines.passes.first()?);
        let mut buffers = self.kernel_buffers(context);
        buffers.extend([
            whole("fallback_mask", &self.order),
            whole("accum", &accum.buffer),
            whole("shading", &pass.uniform),
        ]);
        let names =
            [["texture_0", "sampler_0"], ["texture_1", "sampler_1"], ["texture_2", "sampler_2"]];
        let layers = pass.layers.iter().zip(names).flat_map(|(layer, [texture, sampler])| {
            [
                (
                    texture,
                    BindingResource::TextureView(&layer.frame_at(context.seconds).texture.view),
                ),
                (sampler, BindingResource::Sampler(&layer.sampler)),
            ]
        });
        let depth =
            context.scene_depth.map(|view| ("scene_depth", BindingResource::TextureView(view)));
        Some(BoundSplat {
            splat: splat.splat.bind_with(
                device,
                &buffers,
                &layers.chain(depth).collect::<Vec<_>>(),
            ),
            size_fallback: splat.size_fallback.bind(device, &buffers),
        })
    }

    /// Sizes the buffers for `slots`, and makes the bind groups.
    fn bind(&mut self, device: &Device, context: &BatchContext) {
        let BatchContext { drawable, target, view_uniform, scene_depth, .. } = *context;
        let (renderer, pipelines) = (drawable.renderer(), &drawable.targets[context.target_index]);
        let header = u64::from(renderer.is_light());
        let record_rows = u64::from(self.slots) * u64::from(renderer.record_length());
        self.records.set_size(device, bytes::<Vec4>(header + record_rows));
        if let (Some(sorter), Some(kernels)) = (&mut self.sorter, &drawable.sort) {
            let pairs = self.slots * (1 + u32::from(target.separate_instances));
            self.order.set_size(device, bytes::<[u32; 2]>(pairs));
            let regroup = pipelines.regroup.as_ref();
            sorter.bind(device, kernels, regroup, first_draw(&self.draws), &self.order, self.slots);
        } else if pipelines.splat.is_some() {
            let blocks = (self.slots / PAGE).div_ceil(abi::FALLBACK_BLOCK);
            self.order.set_size(device, bytes::<[u32; 2]>(blocks * (abi::FALLBACK_BLOCK + 1)));
        }
        let (records, all) =
            (self.record_buffers(drawable, view_uniform), self.kernel_buffers(context));
        let layouts = &context.renderer.builder.layouts;
        let pass_group = |pass: &MaterialPass| {
            let buffers = [&records[..], &[whole("shading", &pass.uniform)]].concat();
            draw_group(
                device,
                layouts.material(pass.scene_samples),
                &buffers,
                pass.scene_samples.and(scene_depth),
            )
        };
        self.bound = Some(BoundBatch {
            version: context.sim.simulation.version,
            size_draws: context.renderer.size_draws.bind(device, &all),
            expand: pipelines.expand.bind(device, &all),
            host_group: draw_group(device, &layouts.host, &records, None),
            pass_groups: pipelines.passes.iter().map(pass_group).collect(),
        });
    }

    /// Has the next [`DrawBatch::prepare`] bind again.
    pub fn invalidate(&mut self) {
        self.bound.iter_mut().for_each(|bound| bound.version = u64::MAX);
    }

    /// Records the kernels that write the records and their order.
    pub fn expand(&self, pass: &mut KernelPass, simulation: &Simulation, segment: &PoolSegment) {
        let Some(bound) = &self.bound else { return };
        let (arguments, per_page) =
            (&simulation.tables.arguments, arguments_of!(segment.row, per_page));
        let per_tile = offset_of!(DrawRow, tiles_x) as u64;
        if let Some(BoundSplat { splat, size_fallback }) = &self.splat {
            pass.indirect(splat, arguments, per_page);
            pass.threads(size_fallback, 1);
            pass.indirect(&bound.expand, &self.draws, per_tile);
            return;
        }
        pass.threads(&bound.size_draws, self.instances.len() as u32 + 1);
        pass.indirect(&bound.expand, arguments, per_page);
        if let Some(sorter) = &self.sorter {
            sorter.sort(pass, &self.draws, per_tile);
            if !self.instances.is_empty() {
                sorter.regroup(pass, &self.draws, per_tile);
            }
        }
    }

    /// Copies the number of lights to the start of their buffer, after they have been expanded.
    pub fn write_light_count(&self, encoder: &mut CommandEncoder) {
        let count = offset_of!(DrawRow, count) as u64;
        encoder.copy_buffer_to_buffer(&self.draws, count, &self.records, 0, 4);
    }

    /// The draw rows of one instance, or the row that draws all.
    pub fn rows_of(&self, instance: Option<Instance>) -> Range<u32> {
        instance.map_or(0..1, |instance| {
            let start = self.instances.partition_point(|other| *other < instance);
            let end = self.instances.partition_point(|other| *other <= instance);
            start as u32 + 1..end as u32 + 1
        })
    }

    /// Draws with the pipeline that is set, which is that of the material's `nth` pass, or else the host's own.
    pub fn draw(&self, pass: &mut RenderPass, nth: Option<usize>, rows: Range<u32>) {
        let Some(bound) = &self.bound else { return };
        let group = nth.map_or(&bound.host_group, |nth| &bound.pass_groups[nth]);
        for offset in rows.map(bytes::<DrawRow>) {
            pass.set_bind_group(0, group, &[offset as u32]);
            pass.draw_indexed_indirect(&self.draws, offset);
        }
    }

    pub fn bytes(&self) -> u64 {
        let sorter = self.sorter.as_ref().map_or(0, Sorter::bytes);
        self.records.size() + self.order.size() + self.draws.size() + sorter
    }
}

/// The first draw row, as a uniform. A draw selects its own row with a dynamic offset.
fn first_draw(buffer: &Buffer) -> NamedBuffer<'_> {
    let size = wgpu::BufferSize::new(abi::UNIFORM_STRIDE);
    ("batch", wgpu::BufferBinding { buffer, offset: 0, size })
}
