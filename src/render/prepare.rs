//! Records what a view needs before it is drawn: culling, expansion and sorting.

use super::batch::{BatchContext, DrawBatch};
use super::shaders;
use super::splat::AccumBuffer;
use super::{ParticleRenderer, SimulationRef, View};
use crate::abi::{InspectedQuad, PAGE, ViewUniform};
use crate::effect::Compare;
use crate::error::Error;
use crate::gpu::{GrowableBuffer, Inspection, Readback, Recorder, texture_size};
use crate::instances::Camera;

impl ParticleRenderer {
    /// `seconds` is the time that animated textures show.
    pub fn prepare(
        &mut self,
        gpu: &mut Recorder,
        sim: SimulationRef,
        view: &mut View,
        camera: &Camera,
        seconds: f64,
    ) -> Result<(), Error> {
        let (device, target) = (gpu.device, view.target);
        if target.scene_samples.is_some() && view.scene_depth.is_none() {
            return Err(Error::InvalidArgument(
                "the view's target has a scene depth, and none is set",
            ));
        }

        let uniform = ViewUniform {
            environment: view.environment,
            ..ViewUniform::new(camera, target.is_linear())?
        };
        gpu.write(&view.uniform, 0, &[uniform]);
        self.choose_drawables(sim, view);
        self.choose_splats(gpu, sim, view, [uniform.width as u32, uniform.height as u32]);

        // With separate instances, each population of each pool gets a draw of its own.
        let mut populations = vec![Vec::new(); sim.allocator.pools.len()];
        if target.separate_instances {
            for alloc in sim.allocator.instances.iter().flatten() {
                for population in &alloc.populations {
                    populations[population.pool]
                        .push((alloc.instance, population.gpu_pages.clone()));
                }
            }
        }
        view.draws = view.accums.len() as u32;
        for serial in &view.prepared {
            let (drawable, batches) =
                (&self.drawables[serial], view.batches.entry(*serial).or_default());
            let segments = &sim.simulation.pool(drawable.pool).segments;
            batches.resize_with(segments.len(), || DrawBatch::new(device, drawable));
            for (batch, segment) in batches.iter_mut().zip(segments) {
                let context = BatchContext {
                    renderer: self,
                    sim,
                    drawable,
                    segment,
                    target: &target,
                    target_index: view.target_index,
                    view_uniform: &view.uniform,
                    scene_depth: view.scene_depth.as_ref(),
                    accum: view.accums.get(serial),
                    seconds,
                };
                batch.prepare(gpu, &context, &populations[drawable.pool]);
                view.draws += drawable.targets[view.target_index].passes.len() as u32;
            }
        }
        if !view.prepared.is_empty() {
            self.expand(gpu, sim, view);
        }
        view.dispatches = gpu.dispatches;
        Ok(())
    }

    fn expand(&mut self, gpu: &mut Recorder, sim: SimulationRef, view: &mut View) {
        if view.target.culls {
            self.measure_bounds(gpu, sim);
        }
        let (device, mut pass) = (gpu.device, gpu.pass("motes expansion"));
        if let Some(cull) = &mut view.cull {
            cull.record(device, &mut pass, sim.simulation, &view.uniform);
        }
        for serial in &view.prepared {
            let segments = &sim.simulation.pool(self.drawables[serial].pool).segments;
            for (batch, segment) in view.batches[serial].iter().zip(segments) {
                batch.expand(&mut pass, sim.simulation, segment);
            }
        }
        drop(pass);
        for batch in view.lights.iter().flat_map(|serial| &view.batches[serial]) {
            batch.write_light_count(gpu.encoder);
        }
    }

    /// Lists the active drawables in draw order, and frees the batches of pools that have gone or shrunk.
    fn choose_drawables(&self, sim: SimulationRef, view: &mut View) {
        let pool =
            |serial: &u64| self.drawables.get(serial).map(|drawable| sim.pool_info(drawable));
        view.batches.retain(|serial, batches| {
            let slots: u32 = batches.iter().map(|batch| batch.slots).sum();
            pool(serial).is_some_and(|pool| pool.is_active() || slots <= pool.row.page_count * PAGE)
        });
        view.prepared.clear();
        // The host reads a renderer's lights even if there are none.
        let is_shown = |serial: &&u64| {
            let is_light = self.drawables[serial].renderer().is_light();
            pool(serial).is_some_and(|pool| pool.is_active() && (is_light || !pool.is_spent()))
        };
        view.prepared.extend(self.drawables.keys().filter(is_shown));
        view.prepared.sort_by_key(|serial| {
            (self.drawables[serial].renderer().precedence(), self.drawables[serial].effect)
        });
        view.lights.clear();
        view.lights.extend(
            view.prepared.iter().filter(|serial| self.drawables[serial].renderer().is_light()),
        );
    }

    /// Gives a cleared accumulation buffer to each drawable that is splatted in this frame, and frees the rest.
    fn choose_splats(
        &self,
        gpu: &mut Recorder,
        sim: SimulationRef,
        view: &mut View,
        size: [u32; 2],
    ) {
        let (mut old, bytes) = (std::mem::take(&mut view.accums), AccumBuffer::bytes(size));
        // If the viewport is smaller than the scene's depth, its place within that is unknown.
        let matches_depth =
            view.scene_depth.iter().all(|depth| texture_size(depth.texture()) == size);
        if !matches_depth || bytes > GrowableBuffer::max_bytes(gpu.device) {
            return;
        }
        let drawables = || view.prepared.iter().map(|serial| (*serial, &self.drawables[serial]));
        // Opaque particles are drawn after the splats have been summed, so they could not hide any.
        let has_occluders = view.target.depth.is_some()
            && drawables().any(|(_, drawable)| drawable.renderer().writes_depth());
        let pixels = u64::from(size[0]) * u64::from(size[1]);
        for (serial, drawable) in drawables() {
            let Some(pipelines) = &drawable.targets[view.target_index].splat else { continue };
            let tests_depth = drawable.renderer().material.passes[0].depth_test != Compare::Always;
            if view.target.splats.pay_off(&drawable.template, pixels)
                && !(has_occluders && tests_depth)
            {
                let reused = old.remove(&serial).filter(|accum| accum.bytes == bytes);
                let mut accum = reused.unwrap_or_else(|| {
                    AccumBuffer::new(gpu.device, pipelines, &view.uniform, bytes)
                });
                accum.clear(
                    gpu.encoder,
                    pipelines,
                    u64::from(sim.pool_info(drawable).row.page_count) * u64::from(PAGE),
                );
                view.accums.insert(serial, accum);
            }
        }
    }

    /// Reads the quads of each prepared renderer, all in draw order. Hidden quads are included.
    pub fn read_quads(
        &self,
        gpu: &mut Recorder,
        view: &View,
    ) -> Result<Readback<Vec<Vec<InspectedQuad>>>, Error> {
        let mut inspection = Inspection::default();
        for serial in view.prepared.iter().filter(|serial| !view.lights.contains(serial)) {
            let Some(drawable) = self.drawables.get(serial) else { continue };
            let source = shaders::corners(drawable.renderer());
            let kernel = self.builder.pipelines.kernel(&source, "inspect_quads")?;
            inspection.start_list();
            for batch in &view.batches[serial] {
                let pages = batch.slots / PAGE * drawable.renderer().quads_each();
                let buffers = batch.record_buffers(drawable, &view.uniform);
                inspection.add::<InspectedQuad>(gpu, &kernel, &buffers, 0..pages, 0);
            }
        }
        Ok(inspection.finish(gpu, |quad: &InspectedQuad| quad.present != 0))
    }
}
