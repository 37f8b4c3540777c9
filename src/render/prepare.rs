//! Records what a view needs before it is drawn: culling, expansion and sorting.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use super::batch::{BatchContext, DrawBatch, DrawRows};
use super::merged::{merge_expansions, pack_records};
use super::plan::{ShownRenderers, mask_rows};
use super::schedule::Schedule;
use super::splat::AccumBuffer;
use super::target::Output;
use super::{Drawable, ParticleRenderer, SimulationRef, Splats, View};
use crate::abi::{PAGE, ViewUniform};
use crate::effect::Compare;
use crate::error::Error;
use crate::gpu::{Device, GrowableBuffer, Recorder};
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
        let target = view.target;
        if target.scene_samples.is_some() && view.scene_depth.is_none() {
            return Err(Error::InvalidArgument(
                "the view's target has a scene depth, and none is set",
            ));
        }

        let reversed_depth = target.depth.map(|_| target.reversed_depth);
        view.camera = ViewUniform {
            environment: view.environment,
            mask: view.mask,
            reduction: target.resolution.filter(|_| target.can_reduce()).map_or(1, |resolution| {
                resolution.reduction().max(sim.instances.detail().reduction)
            }),
            ..ViewUniform::new(camera, target.is_linear(), reversed_depth)?
        };
        view.last_camera = Some(*camera);
        if target.output == Output::ShadowDepth {
            view.camera.open_near_plane();
        }
        view.lighting.place_shadow(&mut view.camera);
        gpu.write(&view.uniform, 0, &[view.camera]);
        self.choose_drawables(sim, view);
        self.free_unused_distortion(view);
        let is_unused = view.camera.reduction == 1
            || !self.drawables.values().any(|drawable| drawable.renderer().is_reducible());
        view.reduced.iter_mut().for_each(|passes| passes.reset(is_unused));
        let drawables: Vec<_> =
            view.prepared.iter().map(|serial| &self.drawables[serial]).collect();
        let has_lit =
            target.draws_colour() && drawables.iter().any(|drawable| drawable.renderer().is_lit());
        if has_lit {
            view.lighting.prepare(gpu, &self.builder, view.camera.origin);
        }
        let shown = ShownRenderers::new(drawables, target, sim);
        // Splats leave no marks, so reduced particles could not be put in front of them.
        let needs_quads = (self.reduces(view) && shown.shows_order)
            || view.uses_depth_ranges
            || (target.splats == Splats::WhereSafe
                && self.has_host_pipelines.load(Ordering::Relaxed));
        choose_splats(gpu, &shown, view, needs_quads);
        self.size_records(gpu, &shown, view);
        self.prepare_batches(gpu, &shown, view, seconds);
        merge_expansions(gpu, sim, &self.drawables, view);
        if !view.prepared.is_empty() {
            self.expand(gpu, sim, view, has_lit);
        }
        view.dispatches = gpu.dispatches;
        Ok(())
    }

    /// Gives each shown drawable a batch for each segment of its pool, with room for its records.
    fn size_records(&self, gpu: &mut Recorder, shown: &ShownRenderers, view: &mut View) {
        for (serial, drawable) in view.prepared.iter().zip(&shown.drawables) {
            let segments = &shown.sim.simulation.pool(drawable.pool).segments;
            let batches = view.batches.entry(*serial).or_default();
            batches.resize_with(segments.len(), || DrawBatch::new(gpu.device, drawable));
            for (batch, segment) in batches.iter_mut().zip(segments) {
                batch.size_records(gpu.device, drawable, segment);
            }
        }
        if pack_records(gpu, shown.sim, &self.drawables, view) {
            view.order.invalidate();
        }
    }

    /// Writes the draw rows, and binds all the kernels.
    fn prepare_batches(
        &self,
        gpu: &mut Recorder,
        shown: &ShownRenderers,
        view: &mut View,
        seconds: f64,
    ) {
        let (device, sim) = (gpu.device, shown.sim);
        // With separate instances, each population of each pool gets a draw of its own.
        let mut populations = vec![Vec::new(); sim.allocator.pools.len()];
        if shown.target.separate_instances {
            for alloc in sim.allocator.instances.iter().flatten() {
                for population in &alloc.populations {
                    populations[population.pool]
                        .push((alloc.instance, population.gpu_pages.clone()));
                }
            }
        }
        let splatted: Vec<_> =
            view.prepared.iter().map(|serial| view.accums.contains_key(serial)).collect();
        let parts = shown.parts(device, &splatted);
        let schedule = Schedule::new(shown, &splatted, &view.camera);
        let mut request = shown.request(&parts, &splatted, &schedule);
        for drawable in &shown.drawables {
            for segment in &sim.simulation.pool(drawable.pool).segments {
                let within = populations[drawable.pool]
                    .iter()
                    .filter(|(_, pages)| !segment.clip(pages).is_empty());
                request.population_rows += within.count() as u32;
            }
        }
        view.order.begin(gpu, sim.simulation, request);
        view.order.write_turns(gpu, &schedule.turns);
        let kernels = shown
            .drawables
            .iter()
            .find_map(|drawable| drawable.targets[view.target_index].order.as_ref());
        view.order.bind(device, sim.simulation, &view.uniform, &self.size_draws, kernels);

        let (mut batches, mut rows) = (std::mem::take(&mut view.batches), DrawRows::default());
        let (mut next_turn, mut next_mask) = (view.order.first_turn(), view.order.first_mask());
        view.draws = 0;
        for (nth, (serial, drawable)) in view.prepared.iter().zip(&shown.drawables).enumerate() {
            let turns = next_turn..next_turn + schedule.turns[nth].len() as u32;
            next_turn = turns.end;
            let (segments, accum) =
                (&sim.simulation.pool(drawable.pool).segments, view.accums.get(serial));
            let is_outlined = is_outlined(device, sim, view, drawable);
            let batches = batches.entry(*serial).or_default();
            for ((batch, segment), nth_segment) in batches.iter_mut().zip(segments).zip(0..) {
                let accum = accum.map(|accum| (accum, next_mask));
                next_mask += accum.map_or(0, |_| mask_rows(segment.pages.len() as u32));
                let context = BatchContext {
                    renderer: self,
                    sim,
                    drawable,
                    segment,
                    view: view.resources(),
                    part: parts[nth],
                    turns: &turns,
                    draw_offset: shown.ordered_segments(nth).min(nth_segment),
                    accum,
                    is_outlined,
                    seconds,
                };
                batch.prepare(device, &context, &populations[drawable.pool], &mut rows);
            }
            let draws = segments.len() * drawable.renderer().material.passes.len()
                + usize::from(accum.is_some());
            view.draws += draws as u32 * (turns.len() as u32 * schedule.slices).max(1);
        }
        (view.batches, view.schedule) = (batches, schedule);
        gpu.write(&view.order.draws, 0, &[rows.batches, rows.populations].concat());
    }

    /// Lights are gathered only if the view `has_lit` particles.
    fn expand(&mut self, gpu: &mut Recorder, sim: SimulationRef, view: &mut View, has_lit: bool) {
        if view.target.culls {
            self.measure_bounds(gpu, sim);
        }
        let (device, mut pass) = (gpu.device, gpu.pass("motes expansion"));
        if let Some(cull) = &mut view.cull {
            cull.record(device, &mut pass, sim.simulation, &view.uniform);
        }
        view.order.size_draws(&mut pass);
        view.merged.run(&mut pass);
        for serial in &view.prepared {
            let segments = &sim.simulation.pool(self.drawables[serial].pool).segments;
            for (batch, segment) in view.batches[serial].iter().zip(segments) {
                if !view.merged.expands(*serial) {
                    batch.expand(&mut pass, sim.simulation, segment, &view.order);
                }
                let is_light = self.drawables[serial].renderer().is_light();
                if has_lit || !is_light {
                    batch.after_expand(&mut pass, is_light);
                }
            }
        }
        view.order.sort(&mut pass);
        drop(pass);
        for batch in view.lights.iter().flat_map(|serial| &view.batches[serial]) {
            batch.write_light_count(gpu.encoder, &view.order.draws);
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
        let target = view.target;
        let unmasked: Option<BTreeSet<_>> = target.masks.then(|| {
            let shown = sim.instances.iter().filter(|(_, data)| data.view_mask & view.mask != 0);
            shown.map(|(state, _)| Some(state.effect_id)).collect()
        });
        // The host reads a renderer's lights even if there are none.
        let is_shown = |serial: &&u64| {
            let renderer = self.drawables[serial].renderer();
            target.shows(renderer)
                && unmasked
                    .as_ref()
                    .is_none_or(|effects| effects.contains(&self.drawables[serial].effect))
                && pool(serial).is_some_and(|pool| {
                    pool.is_active() && (renderer.is_light() || !pool.has_nothing_to_draw())
                })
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
}

/// Whether a drawable's quads are cut to their outlines in this frame. A pool with very many particles for the view's
/// size must have small ones, whose vertices cost more than their pixels.
fn is_outlined(device: &Device, sim: SimulationRef, view: &View, drawable: &Drawable) -> bool {
    let pixels = view.viewport().map(u64::from).iter().product::<u64>().max(256 * 256);
    let slots = u64::from(sim.pool_info(drawable).row.page_count * PAGE);
    // A shadow is looked up at the vertices, so moving those would change it.
    let is_shadowed = drawable.renderer().is_lit() && view.camera.environment.shadow_sign != 0.0;
    let are_few = slots * device.tuning.row().pixels_per_outline <= pixels;
    drawable.outlines.is_some() && view.target.draws_colour() && are_few && !is_shadowed
}

/// Gives a cleared accumulation buffer to each drawable that is splatted in this frame, and frees the rest.
fn choose_splats(gpu: &mut Recorder, shown: &ShownRenderers, view: &mut View, needs_quads: bool) {
    let size = view.viewport();
    let (mut old, bytes) = (std::mem::take(&mut view.accums), AccumBuffer::bytes(size));
    if needs_quads
        || !view.lies_within_scene_depth()
        || bytes > GrowableBuffer::max_bytes(gpu.device)
    {
        return;
    }
    // Opaque particles are drawn after the splats have been summed, so they could not hide any.
    let has_occluders = view.target.depth.is_some()
        && shown.drawables.iter().any(|drawable| drawable.renderer().writes_depth());
    // The splat kernel has no room to bind lights and shadows.
    let has_lights = view.lighting.has_any() || !view.lights.is_empty();
    let (pixels, shows_order) = (u64::from(size[0]) * u64::from(size[1]), shown.shows_order);
    for (serial, drawable) in view.prepared.iter().zip(&shown.drawables) {
        let Some(pipelines) = &drawable.targets[view.target_index].splat else { continue };
        let tests_depth = drawable.renderer().material.passes[0].depth_test != Compare::Always;
        let pool = shown.sim.pool_info(drawable);
        // A renderer's splats take one place in the order, which cannot be right for several instances.
        let needs_places = shows_order && pool.work.instances > 1;

        let needs_quads = needs_places
            || (has_occluders && tests_depth)
            || (has_lights && drawable.renderer().is_lit());
        if view.target.splats.pay_off(&drawable.template, pixels, gpu.device.tuning) && !needs_quads
        {
            let reused = old.remove(serial).filter(|accum| accum.bytes == bytes);
            let mut accum = reused
                .unwrap_or_else(|| AccumBuffer::new(gpu.device, pipelines, &view.uniform, bytes));
            accum.clear(gpu.encoder, pipelines, u64::from(pool.row.page_count) * u64::from(PAGE));
            view.accums.insert(*serial, accum);
        }
    }
}
