//! Records what a view needs before it is drawn: culling, expansion and sorting.

use wgpu::CommandEncoder;

use super::batch::{Batch, Setting};
use super::splat::Sums;
use super::{Painter, View};
use crate::abi::{InspectedQuad, PAGE, ViewUniform};
use crate::effect::Compare;
use crate::sim::{Inspection, Pipelines, Recorder, Simulation, Table, Uploader, source};
use crate::{Camera, Error, Readback};

impl Painter {
    /// `seconds` are those of all the engine's updates.
    pub fn prepare(
        &mut self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        simulation: &Simulation,
        view: &mut View,
        camera: &Camera,
        seconds: f64,
    ) -> Result<(), Error> {
        let (target, index) = view.target;
        if target.scene_samples.is_some() && view.scene_depth.is_none() {
            return Err(Error::InvalidArgument(
                "the view's target has a scene depth, and none is set",
            ));
        }
        view.environment.seconds = seconds as f32;
        let view_uniform = ViewUniform {
            environment: view.environment,
            ..ViewUniform::new(camera, target.is_linear())?
        };
        uploader.write(encoder, &view.view_uniform, 0, &[view_uniform]);
        self.choose(simulation, view);
        self.choose_splats(
            encoder,
            simulation,
            view,
            [view_uniform.width as u32, view_uniform.height as u32],
        );
        let mut units = Vec::new();
        if target.apart {
            units.resize(simulation.ledger.lots.len(), Vec::new());
            for lease in simulation.ledger.leases.iter().flatten() {
                for berth in &lease.berths {
                    units[berth.pool].push((lease.instance, berth.placed.clone()));
                }
            }
        }
        (view.dispatches, view.draws) = (0, view.sums.len() as u32);
        for serial in &view.prepared {
            let (drawable, batches) =
                (&self.drawables[serial], view.batches.entry(*serial).or_default());
            let segments = &simulation.pool(drawable.pool).segments;
            batches.resize_with(segments.len(), || Batch::new(&simulation.device, drawable));
            for (batch, segment) in batches.iter_mut().zip(segments) {
                let (view_uniform, scene_depth) = (&view.view_uniform, view.scene_depth.as_ref());
                let setting = Setting {
                    painter: self,
                    simulation,
                    drawable,
                    segment,
                    target: index,
                    view_uniform,
                    scene_depth,
                    sums: view.sums.get(serial),
                    seconds,
                };
                batch.plan(
                    encoder,
                    uploader,
                    setting,
                    units.get(drawable.pool).map_or(&[], Vec::as_slice),
                );
                view.draws += drawable.passes[index].len() as u32;
            }
        }
        if view.prepared.is_empty() {
            return Ok(());
        } else if target.culls {
            self.measure(encoder, simulation, &mut view.dispatches);
        }
        let mut pass = Recorder::begin(encoder, "motes expansion", &mut view.dispatches);
        view.culler
            .iter_mut()
            .for_each(|culler| culler.record(&mut pass, simulation, &view.view_uniform));
        for serial in &view.prepared {
            let segments = &simulation.pool(self.drawables[serial].pool).segments;
            view.batches[serial]
                .iter()
                .zip(segments)
                .for_each(|(batch, segment)| batch.expand(&mut pass, simulation, segment));
        }
        drop(pass);
        view.lights
            .iter()
            .flat_map(|serial| &view.batches[serial])
            .for_each(|batch| batch.write_header(encoder));
        Ok(())
    }

    /// Lists what is playing in draw order, and frees the batches of pools that have gone or shrunk.
    fn choose(&self, simulation: &Simulation, view: &mut View) {
        let lot = |serial: &u64| {
            self.drawables.get(serial).map(|drawable| simulation.ledger.lot(drawable.pool))
        };
        view.batches.retain(|serial, batches| {
            lot(serial).is_some_and(|lot| {
                lot.is_playing()
                    || batches.iter().map(|batch| batch.slots).sum::<u32>()
                        <= lot.row.page_count * PAGE
            })
        });
        view.prepared.clear();
        view.prepared.extend(
            self.drawables.keys().filter(|serial| lot(serial).is_some_and(|lot| lot.is_playing())),
        );
        view.prepared.sort_by_key(|serial| {
            (self.drawables[serial].renderer().precedence(), self.drawables[serial].effect)
        });
        view.lights.clear();
        view.lights.extend(
            view.prepared.iter().filter(|serial| self.drawables[serial].renderer().is_light()),
        );
    }

    /// Gives empty sums to the renderers that are splatted this time, and frees the others'.
    fn choose_splats(
        &self,
        encoder: &mut CommandEncoder,
        simulation: &Simulation,
        view: &mut View,
        size: [u32; 2],
    ) {
        let ((target, index), pixels) = (view.target, u64::from(size[0]) * u64::from(size[1]));
        let mut old = std::mem::take(&mut view.sums);
        // Where a smaller viewport lies in the scene's depth is not known.
        let aligned = view
            .scene_depth
            .iter()
            .all(|depth| [depth.texture().width(), depth.texture().height()] == size);
        if !aligned || Sums::bytes(size) > Table::largest(&simulation.device) {
            return;
        }
        // Opaque particles are drawn after this, and could not hide a splat.
        let occluders = target.depth.is_some()
            && view.prepared.iter().any(|serial| self.drawables[serial].renderer().writes_depth());
        for (serial, drawable) in
            view.prepared.iter().map(|serial| (serial, &self.drawables[serial]))
        {
            let Some(splatter) = drawable.splatter(index) else { continue };
            let slots =
                u64::from(simulation.ledger.lot(drawable.pool).row.page_count) * u64::from(PAGE);
            if target.splats.pay_for(drawable.template.capacity.usual_slots().into(), pixels)
                && (!occluders
                    || drawable.renderer().material.passes[0].depth_test == Compare::Always)
            {
                view.sums.insert(
                    *serial,
                    Sums::cleared(
                        old.remove(serial),
                        &simulation.device,
                        encoder,
                        splatter,
                        &view.view_uniform,
                        [slots, Sums::bytes(size)],
                    ),
                );
            }
        }
    }

    /// For each prepared renderer in draw order, its quads in theirs, hidden ones included.
    pub fn read_quads(
        &self,
        encoder: &mut CommandEncoder,
        pipelines: &mut Pipelines,
        view: &View,
    ) -> Result<Readback<Vec<Vec<InspectedQuad>>>, Error> {
        let device = pipelines.device.clone();
        let mut inspection = Inspection::new(&device, encoder);
        for serial in view.prepared.iter().filter(|serial| !view.lights.contains(serial)) {
            let Some(drawable) = self.drawables.get(serial) else { continue };
            let kernel =
                pipelines.kernel(&source::inspect_quads(drawable.renderer()), "inspect_quads")?;
            inspection.open();
            for batch in &view.batches[serial] {
                let pages = batch.slots / PAGE * drawable.renderer().quads_each();
                inspection.add::<InspectedQuad>(
                    &kernel,
                    &batch.resources(drawable, &view.view_uniform),
                    0..pages,
                    0,
                );
            }
        }
        Ok(inspection.finish(|corners: &InspectedQuad| corners.present != 0))
    }
}
