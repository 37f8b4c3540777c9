//! One renderer's quads as one view sees them.

use std::mem::offset_of;

use glam::Vec4;
use wgpu::util::DrawIndexedIndirectArgs;
use wgpu::{BindGroup, Buffer, BufferUsages, CommandEncoder, Device, RenderPass, TextureView};

use super::{Drawable, material::ShadedPass, mesh::MeshBuffers, sort::Sorter};
use crate::gpu::rows::{self, arguments_of, bytes};
use crate::gpu::{Bound, Recorder, Resource, Simulation, Table, Uploader, whole};

const POOL_BYTES: u64 = size_of::<rows::Pool>() as u64;
const DRAW_BYTES: u64 = size_of::<DrawIndexedIndirectArgs>() as u64;

pub(super) struct Batch {
    pub records: Table,
    order: Table,
    /// The pool's row and then its draw arguments, as they were when the records were written.
    /// A later update changes the pool's own.
    snapshot: Table,
    sorter: Option<Sorter>,
    bound: Option<BoundBatch>,
}

struct BoundBatch {
    /// The simulation's, when this was made.
    version: u64,
    expand: Bound,
    /// One for each pass of the material.
    groups: Vec<BindGroup>,
    arguments: Buffer,
}

impl Batch {
    pub fn new(device: &Device, drawable: &Drawable) -> Self {
        let table = |what: &str, usage| {
            let label = format!("motes {} {what}", drawable.program.label);
            Table::new(device, label, usage)
        };
        let sorter = drawable.sort.as_ref().map(|_| Sorter::new(device));
        let [records, order] = ["records", "order"].map(|what| table(what, BufferUsages::empty()));
        let mut snapshot = table("snapshot", BufferUsages::UNIFORM | BufferUsages::INDIRECT);
        snapshot.make_room(device, POOL_BYTES + DRAW_BYTES);
        Self { records, order, snapshot, sorter, bound: None }
    }

    /// All that expansion or drawing may bind.
    pub fn resources<'a>(
        &'a self,
        simulation: &'a Simulation,
        drawable: &'a Drawable,
        viewpoint: &'a Buffer,
    ) -> Vec<Resource<'a>> {
        let mut resources = simulation.pools[drawable.pool].resources(&simulation.tables);
        resources.retain(|(name, _)| *name != "pool");
        resources.extend([
            whole("pool", &self.snapshot.buffer),
            whole("viewpoint", viewpoint),
            whole("billboard", &drawable.billboard),
            whole("records", &self.records.buffer),
            whole("order", &self.order.buffer),
        ]);
        resources.extend(drawable.mesh.iter().map(|mesh| whole("vertices", &mesh.vertices)));
        resources
    }

    /// Catches up with the pool's size and the simulation's buffers, if they have changed.
    pub fn bind(
        &mut self,
        simulation: &Simulation,
        drawable: &Drawable,
        target: usize,
        viewpoint: &Buffer,
        scene_depth: Option<&TextureView>,
    ) {
        if self.bound.as_ref().is_some_and(|bound| bound.version == simulation.version) {
            return;
        }
        let (device, pool) = (&simulation.device, &simulation.pools[drawable.pool]);
        let vec4s = u64::from(pool.slots()) * u64::from(drawable.look().record_length());
        self.records.make_room(device, bytes::<Vec4>(vec4s + u64::from(drawable.look().is_lamp())));
        if let (Some(sorter), Some(kernels)) = (&mut self.sorter, &drawable.sort) {
            self.order.make_room(device, bytes::<[u32; 2]>(pool.slots()));
            sorter.bind(device, kernels, simulation.tables.pool(pool.index), &self.order.buffer);
        }

        let resources = self.resources(simulation, drawable, viewpoint);
        let group = |pass: &ShadedPass| {
            let resources = [&resources[..], &[whole("shading", &pass.shading)]].concat();
            let layout = pass.pipeline.get_bind_group_layout(0);
            pass.bindings.group(
                device,
                "motes draw",
                &layout,
                &resources,
                scene_depth.map(|view| ("scene_depth", view)).as_slice(),
            )
        };
        self.bound = Some(BoundBatch {
            version: simulation.version,
            expand: drawable.expand.bind(device, &resources),
            groups: drawable.passes[target].iter().map(group).collect(),
            arguments: simulation.tables.arguments.buffer.clone(),
        });
    }

    /// The next [`Batch::bind`] starts afresh.
    pub fn invalidate(&mut self) {
        self.bound.iter_mut().for_each(|bound| bound.version = u64::MAX);
    }

    pub fn take_snapshot(
        &self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        simulation: &Simulation,
        drawable: &Drawable,
    ) {
        let (tables, snapshot) = (&simulation.tables, &self.snapshot.buffer);
        let (pools, pool) = (&tables.pools.buffer, drawable.pool as u32);
        let row = bytes::<rows::Pool>(pool);
        encoder.copy_buffer_to_buffer(pools, row, snapshot, 0, POOL_BYTES);
        let live = row + offset_of!(rows::Pool, live) as u64;
        if drawable.look().is_lamp() {
            encoder.copy_buffer_to_buffer(pools, live, &self.records.buffer, 0, 4);
        } else if drawable.look().sprite().is_some() {
            let (arguments, draw) = (&tables.arguments.buffer, arguments_of!(pool, draw));
            encoder.copy_buffer_to_buffer(arguments, draw, snapshot, POOL_BYTES, DRAW_BYTES);
        } else {
            // Each strip or mesh is an instance of the draw.
            let indices = drawable
                .mesh
                .as_ref()
                .map_or(6 * drawable.look().quads_each(), MeshBuffers::index_count);
            uploader.write(encoder, snapshot, POOL_BYTES as u32 / 4, &[indices]);
            encoder.copy_buffer_to_buffer(pools, live, snapshot, POOL_BYTES + 4, 4);
        }
    }

    pub fn expand(&self, pass: &mut Recorder, drawable: &Drawable) {
        let (Some(bound), pool) = (&self.bound, drawable.pool as u32) else { return };
        pass.indirect(&bound.expand, &bound.arguments, arguments_of!(pool, per_page));
        if let Some(sorter) = &self.sorter {
            sorter.record(pass, &bound.arguments, arguments_of!(pool, per_sort_tile));
        }
    }

    /// `seconds` picks the frames of animated textures.
    pub fn draw(&self, pass: &mut RenderPass, drawable: &Drawable, target: usize, seconds: f64) {
        let Some(bound) = &self.bound else { return };
        for (shaded, group) in drawable.passes[target].iter().zip(&bound.groups) {
            pass.set_pipeline(&shaded.pipeline);
            pass.set_bind_group(0, group, &[]);
            for (layer, index) in shaded.layers.iter().zip(1..) {
                pass.set_bind_group(index, layer.frame_at(seconds), &[]);
            }
            pass.draw_indexed_indirect(&self.snapshot.buffer, POOL_BYTES);
        }
    }

    pub fn bytes(&self) -> u64 {
        let sorter = self.sorter.as_ref().map_or(0, Sorter::bytes);
        self.records.buffer.size() + self.order.buffer.size() + self.snapshot.buffer.size() + sorter
    }
}
