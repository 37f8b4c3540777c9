//! One renderer's quads in one segment of its pool, as one view sees them.

use std::mem::offset_of;
use std::ops::Range;

use glam::Vec4;
use wgpu::{
    BindGroup, BindingResource, Buffer, BufferUsages, CommandEncoder, Device, RenderPass,
    TextureView,
};

use super::{
    Drawable, Painter, layouts, material::ShadedPass, mesh::MeshBuffers, sort::Sorter, splat::Sums,
};
use crate::Instance;
use crate::abi::{self, DrawRow, PAGE, arguments_of, bytes};
use crate::sim::{Bound, Recorder, Resource, Segment, Simulation, Table, Uploader, whole};

pub(super) struct Batch {
    pub records: Table,
    /// For the sort, or else the sieve.
    order: Table,
    /// They stay as they were when the records were written, whatever later updates do.
    draws: Table,
    /// The instance of each of those after the first, in order.
    units: Vec<Instance>,
    pub slots: u32,
    sorter: Option<Sorter>,
    bound: Option<BoundBatch>,
    /// `splat` and `size_fallback`, if it is splatted this time.
    splatting: Option<[Bound; 2]>,
}

struct BoundBatch {
    /// The simulation's, when this was made.
    version: u64,
    size: Bound,
    expand: Bound,
    /// For a host's pipeline, and for each pass of the material.
    records: BindGroup,
    groups: Vec<BindGroup>,
}

/// What a batch is made from, and for.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub painter: &'a Painter,
    pub simulation: &'a Simulation,
    pub drawable: &'a Drawable,
    pub segment: &'a Segment,
    /// An index into the painter's targets.
    pub target: usize,
    pub view_uniform: &'a Buffer,
    pub scene_depth: Option<&'a TextureView>,
    /// If it is to be splatted.
    pub sums: Option<&'a Sums>,
    /// For animated textures.
    pub seconds: f64,
}

impl Batch {
    pub fn new(device: &Device, drawable: &Drawable) -> Self {
        let table = |what: &str, usage| {
            Table::new(device, format!("motes {} {what}", drawable.template.label), usage)
        };
        let sorter = drawable.sort.as_ref().map(|_| Sorter::new(device));
        let [records, order] = ["records", "order"].map(|what| table(what, BufferUsages::empty()));
        let draws = table("draws", BufferUsages::UNIFORM | BufferUsages::INDIRECT);
        Self {
            records,
            order,
            draws,
            units: Vec::new(),
            slots: 0,
            sorter,
            bound: None,
            splatting: None,
        }
    }

    /// What it takes to read its records.
    pub fn resources<'a>(
        &'a self,
        drawable: &'a Drawable,
        view_uniform: &'a Buffer,
    ) -> Vec<Resource<'a>> {
        let first = wgpu::BufferBinding {
            buffer: &self.draws.buffer,
            offset: 0,
            size: wgpu::BufferSize::new(abi::UNIFORM_STRIDE),
        };
        vec![
            ("batch", first),
            whole("view_uniform", view_uniform),
            whole("billboard", &drawable.billboard),
            whole("records", &self.records.buffer),
            whole("order", &self.order.buffer),
            // Every draw has the same layout, so it must have something here.
            whole(
                "vertices",
                drawable.mesh.as_ref().map_or(&self.records.buffer, |mesh| &mesh.vertices),
            ),
        ]
    }

    /// Says what its draws are of: all the segment, and then each of the `units` that has pages in it.
    pub fn plan(
        &mut self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        setting: Setting,
        units: &[(Instance, Range<u32>)],
    ) {
        let Setting { painter, simulation, drawable, segment, target, .. } = setting;
        let (renderer, first_page) =
            (drawable.renderer(), simulation.ledger.lot(drawable.pool).row.first_page);
        let units = units
            .iter()
            .map(|(instance, pages)| (*instance, segment.share_of(pages)))
            .filter(|(_, pages)| !pages.is_empty());
        let (instances, runs): (Vec<_>, Vec<_>) = units.unzip();
        let (rows, strip) = (
            runs.len() as u32 + 1,
            if renderer.sprite().is_some() { 0 } else { 6 * renderer.quads_each() },
        );
        (self.units, self.slots) = (instances, segment.pages.len() as u32 * PAGE);
        let draw = |pages: &Range<u32>| DrawRow {
            first_page: first_page + pages.start,
            end_page: first_page + pages.end,
            indices: drawable.mesh.as_ref().map_or(strip, MeshBuffers::index_count),
            culled: (painter.targets[target].culls && renderer.is_bounded()).into(),
            rows,
            first_group: self.slots,
            fallback: setting.sums.is_some().into(),
            brightest: setting.sums.map_or(0.0, |sums| sums.brightest),
            ..DrawRow::default()
        };
        let draws: Vec<_> = [&segment.pages].into_iter().chain(&runs).map(draw).collect();
        let replaced =
            self.draws.make_room(&simulation.device, bytes::<DrawRow>(rows.next_power_of_two()));
        uploader.write(encoder, &self.draws.buffer, 0, &draws);
        if replaced || self.bound.as_ref().is_none_or(|bound| bound.version != simulation.version) {
            self.bind(setting);
        }
        self.splatting = self.bind_splats(setting);
        if self.splatting.is_some() {
            encoder.clear_buffer(&self.order.buffer, 0, None);
        }
    }

    /// In each frame, since the sums and the textures may be others.
    fn bind_splats(
        &self,
        Setting {
            painter,
            simulation,
            drawable,
            segment,
            target,
            view_uniform,
            scene_depth,
            sums,
            seconds,
        }: Setting,
    ) -> Option<[Bound; 2]> {
        let (sums, pass, device) = (sums?, drawable.passes[target].first()?, &simulation.device);
        let mut buffers = simulation.pool(drawable.pool).resources(&simulation.tables, segment);
        buffers.extend(self.resources(drawable, view_uniform));
        buffers.extend([
            whole("draws", &self.draws.buffer),
            whole("sieve", &self.order.buffer),
            whole("sums", &sums.table.buffer),
            whole("shading", &pass.shading),
        ]);
        let names =
            [["texture_0", "sampler_0"], ["texture_1", "sampler_1"], ["texture_2", "sampler_2"]];
        let layers = pass.layers.iter().zip(names).flat_map(|(layer, [texture, sampler])| {
            [
                (texture, BindingResource::TextureView(&layer.frame_at(seconds).1)),
                (sampler, BindingResource::Sampler(&layer.sampler)),
            ]
        });
        let textures: Vec<_> = layers
            .chain(scene_depth.map(|view| ("scene_depth", BindingResource::TextureView(view))))
            .collect();
        Some([
            pass.splatter.as_ref()?.kernel.bind_with(device, &buffers, &textures),
            painter.size_fallback.as_ref()?.bind(device, &buffers),
        ])
    }

    fn bind(
        &mut self,
        Setting {
            painter, simulation, drawable, segment, target, view_uniform, scene_depth, ..
        }: Setting,
    ) {
        let (device, renderer, layouts) =
            (&simulation.device, drawable.renderer(), &painter.materials.layouts);
        self.records.fit(
            device,
            bytes::<Vec4>(
                u64::from(self.slots) * u64::from(renderer.record_length())
                    + u64::from(renderer.is_light()),
            ),
        );
        if let (Some(mut sorter), Some(kernels)) = (self.sorter.take(), &drawable.sort) {
            self.order.fit(
                device,
                bytes::<[u32; 2]>(self.slots * (1 + u32::from(painter.targets[target].apart))),
            );
            sorter.bind(
                device,
                kernels,
                self.resources(drawable, view_uniform).swap_remove(0),
                &self.order.buffer,
                self.slots,
            );
            self.sorter = Some(sorter);
        } else if drawable.splatter(target).is_some() {
            let blocks = (self.slots / PAGE).div_ceil(abi::SIEVE_BLOCK);
            self.order.fit(device, bytes::<[u32; 2]>(blocks * (abi::SIEVE_BLOCK + 1)));
        }
        let own = self.resources(drawable, view_uniform);
        let group = |pass: &ShadedPass| {
            let resources = [&own[..], &[whole("shading", &pass.shading)]].concat();
            layouts::group(
                device,
                layouts.shaded(pass.scene_samples),
                &resources,
                pass.scene_samples.and(scene_depth),
            )
        };
        let pool = simulation.pool(drawable.pool).resources(&simulation.tables, segment);
        let all = [&pool[..], &own, &[whole("draws", &self.draws.buffer)]].concat();
        self.bound = Some(BoundBatch {
            version: simulation.version,
            size: painter.size_draws.bind(device, &all),
            expand: drawable.expand.bind(device, &all),
            records: layouts::group(device, &layouts.records, &own, None),
            groups: drawable.passes[target].iter().map(group).collect(),
        });
    }

    /// The next [`Batch::plan`] binds afresh.
    pub fn invalidate(&mut self) {
        self.bound.iter_mut().for_each(|bound| bound.version = u64::MAX);
    }

    pub fn expand(&self, pass: &mut Recorder, simulation: &Simulation, segment: &Segment) {
        let Some(bound) = &self.bound else { return };
        let (arguments, per_page) =
            (&simulation.tables.arguments.buffer, arguments_of!(segment.row, per_page));
        if let Some([splat, size]) = &self.splatting {
            pass.indirect(splat, arguments, per_page);
            pass.threads(size, 1);
            return pass.indirect(
                &bound.expand,
                &self.draws.buffer,
                offset_of!(DrawRow, tiles_x) as u64,
            );
        }
        pass.threads(&bound.size, self.units.len() as u32 + 1);
        pass.indirect(&bound.expand, arguments, per_page);
        if let Some(sorter) = &self.sorter {
            sorter.record(pass, &self.draws.buffer, offset_of!(DrawRow, tiles_x) as u64);
            if !self.units.is_empty() {
                sorter.regroup(pass, &self.draws.buffer, offset_of!(DrawRow, tiles_x) as u64);
            }
        }
    }

    /// For lights, after they are expanded.
    pub fn write_header(&self, encoder: &mut CommandEncoder) {
        encoder.copy_buffer_to_buffer(
            &self.draws.buffer,
            offset_of!(DrawRow, count) as u64,
            &self.records.buffer,
            0,
            4,
        );
    }

    /// The draws of one instance, or of all.
    pub fn rows_of(&self, instance: Option<Instance>) -> Range<u32> {
        instance.map_or(0..1, |instance| {
            let first = self.units.partition_point(|own| *own < instance);
            first as u32 + 1..self.units.partition_point(|own| *own <= instance) as u32 + 1
        })
    }

    /// With the pipeline that is set: that of the material's `nth` pass, or the host's own.
    pub fn draw(&self, pass: &mut RenderPass, nth: Option<usize>, rows: Range<u32>) {
        let Some(bound) = &self.bound else { return };
        for offset in rows.map(bytes::<DrawRow>) {
            pass.set_bind_group(
                0,
                nth.map_or(&bound.records, |nth| &bound.groups[nth]),
                &[offset as u32],
            );
            pass.draw_indexed_indirect(&self.draws.buffer, offset);
        }
    }

    pub fn bytes(&self) -> u64 {
        let sorter = self.sorter.as_ref().map_or(0, Sorter::bytes);
        self.records.buffer.size() + self.order.buffer.size() + self.draws.buffer.size() + sorter
    }
}
