//! Measures each instance's bounding box, and culls the instances that a view cannot see.

use super::shaders;
use glam::Vec3;
use wgpu::{Buffer, Device};

use super::{Drawable, ParticleRenderer, SimulationRef};
use crate::abi::{BLOCK, ViewUniform, arguments_of};
use crate::compile::{CompiledRenderer, CompiledTemplate};
use crate::error::Error;
use crate::gpu::{
    BoundKernel, Kernel, KernelPass, Owned, Pipelines, Readback, Recorder, rows_in, stage, uniform,
    whole,
};
use crate::instances::{Bounds, Instance};
use crate::sim::Simulation;

/// Bound kernels that last until the simulation replaces a buffer.
#[derive(Default)]
struct CachedBindings {
    version: Option<u64>,
    bound: Vec<BoundKernel>,
}

impl CachedBindings {
    fn get(
        &mut self,
        simulation: &Simulation,
        bind: impl FnOnce() -> Vec<BoundKernel>,
    ) -> &[BoundKernel] {
        if self.version.replace(simulation.version) != Some(simulation.version) {
            self.bound = bind();
        }
        &self.bound
    }
}

/// Grows each instance's box to hold what one renderer draws.
pub(super) struct BoundsPass {
    kernel: Kernel,
    /// All zeros. The kernel binds a view only because it shares code with expansion.
    view_uniform: Owned<Buffer>,
    /// One for each segment.
    bindings: CachedBindings,
}

impl BoundsPass {
    pub fn new(
        pipelines: &Pipelines,
        template: &CompiledTemplate,
        renderer: &CompiledRenderer,
    ) -> Result<Self, Error> {
        Ok(Self {
            kernel: pipelines.kernel(&shaders::geometry(template, renderer), "measure_bounds")?,
            view_uniform: uniform(
                pipelines.device(),
                "motes unused view",
                &[0; size_of::<ViewUniform>()],
            ),
            bindings: CachedBindings::default(),
        })
    }
}

/// A scan that counts only the particles of the instances that one view can see.
pub(super) struct CullPass {
    kernels: [Kernel; 2],
    bindings: CachedBindings,
}

impl CullPass {
    pub fn new(pipelines: &Pipelines) -> Result<Self, Error> {
        let kernel = |entry_point| pipelines.kernel(&shaders::cull(), entry_point);
        let kernels = [kernel("scan_blocks")?, kernel("scan_table")?];
        Ok(Self { kernels, bindings: CachedBindings::default() })
    }

    pub fn record(
        &mut self,
        device: &Device,
        pass: &mut KernelPass,
        simulation: &Simulation,
        view_uniform: &Buffer,
    ) {
        let bound = self.bindings.get(simulation, || {
            let mut buffers = simulation.tables.shared();
            buffers.push(whole("view_uniform", view_uniform));
            self.kernels.iter().map(|kernel| kernel.bind(device, &buffers)).collect()
        });
        for (kernel, threads) in bound.iter().zip([simulation.tables.sizes.scanned / BLOCK, 1]) {
            pass.threads(kernel, threads);
        }
    }
}

impl ParticleRenderer {
    /// Measures the instances' bounds, unless that has been done since the last update.
    pub(super) fn measure_bounds(&mut self, gpu: &mut Recorder, sim: SimulationRef) {
        if std::mem::replace(&mut self.bounds_are_current, true) {
            return;
        }
        let (device, tables) = (gpu.device, &sim.simulation.tables);
        gpu.encoder.clear_buffer(&tables.bounds, 0, None);
        let mut pass = gpu.pass("motes bounds");
        for drawable in
            self.drawables.values_mut().filter(|drawable| sim.pool_info(drawable).is_active())
        {
            let Drawable { pool, uniform, bounds: Some(bounds), .. } = drawable else { continue };
            let pool = sim.simulation.pool(*pool);
            let bind = |segment| {
                let mut buffers = pool.buffers(tables, segment);
                buffers.extend([
                    whole("view_uniform", &bounds.view_uniform),
                    whole("billboard", uniform),
                ]);
                bounds.kernel.bind(device, &buffers)
            };
            let bound =
                bounds.bindings.get(sim.simulation, || pool.segments.iter().map(bind).collect());
            for (kernel, segment) in bound.iter().zip(&pool.segments) {
                pass.indirect(kernel, &tables.arguments, arguments_of!(segment.row, per_page));
            }
        }
    }

    pub fn read_bounds(
        &mut self,
        gpu: &mut Recorder,
        sim: SimulationRef,
    ) -> Result<Readback<Vec<(Instance, Bounds)>>, Error> {
        for drawable in self.drawables.values_mut() {
            drawable.build_bounds_pass(&self.builder.pipelines)?;
        }
        self.measure_bounds(gpu, sim);
        let instances: Vec<_> = (sim.allocator.instances.iter())
            .map(|alloc| Some(alloc.as_ref().filter(|alloc| alloc.uploaded)?.instance))
            .collect();
        let staged = stage(gpu.device, gpu.encoder, &sim.simulation.tables.bounds);
        Ok(Readback::new(gpu.device, gpu.encoder, vec![staged], |buffers| {
            // The shader stores floats as integers that sort in the same order, and negates the least
            // corner, so that `atomicMax` grows the box. Zero means that nothing was drawn.
            let float =
                |bits: u32| f32::from_bits(if bits >> 31 != 0 { bits ^ 1 << 31 } else { !bits });
            let corner = |bits: [u32; 3]| Vec3::from(bits.map(float));
            let rows = instances.into_iter().zip(rows_in::<[[u32; 3]; 2]>(buffers[0]));
            rows.filter(|(_, [max, _])| max[0] != 0)
                .filter_map(|(instance, [max, min])| {
                    Some((instance?, Bounds { min: -corner(min), max: corner(max) }))
                })
                .collect()
        }))
    }
}
