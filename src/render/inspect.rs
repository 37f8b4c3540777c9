//! Reads a view's quads back, for tools and tests.

use super::{ParticleRenderer, SimulationRef, Splats, View, shaders};
use crate::abi::{InspectedQuad, PAGE};
use crate::error::Error;
use crate::gpu::{Inspection, Readback, Recorder};

impl ParticleRenderer {
    /// If a view has splatted without being asked to, prepares another like it that has every quad.
    pub fn without_splats(
        &mut self,
        gpu: &mut Recorder,
        sim: SimulationRef,
        view: &View,
    ) -> Result<Option<View>, Error> {
        let has_splatted = view.target.splats == Splats::WhereSafe && !view.accums.is_empty();
        let Some(camera) = view.last_camera.filter(|_| has_splatted) else { return Ok(None) };
        let mut plain = self.view(view.engine, view.target.with_splats(Splats::Never))?;
        plain.scene_depth.clone_from(&view.scene_depth);
        plain.mask = view.mask;
        self.prepare(gpu, sim, &mut plain, &camera, 0.0)?;
        Ok(Some(plain))
    }

    /// Reads the quads of each prepared renderer, in the order in which it draws them. Hidden quads are included.
    pub fn read_quads(
        &self,
        gpu: &mut Recorder,
        view: &View,
    ) -> Result<Readback<Vec<Vec<InspectedQuad>>>, Error> {
        let mut inspection = Inspection::default();
        for serial in view.prepared.iter().filter(|serial| !view.lights.contains(serial)) {
            let Some(drawable) = self.drawables.get(serial) else { continue };
            let source = shaders::corners(drawable.renderer(), false);
            let kernel = self.builder.pipelines.kernel(&source, "inspect_quads")?;
            inspection.start_list();
            for batch in &view.batches[serial] {
                let pages = batch.slots / PAGE * drawable.renderer().quads_each();
                let buffers = batch.record_buffers(drawable, view.resources(), batch.row);
                inspection.add::<InspectedQuad>(gpu, &kernel, &buffers, 0..pages, 0);
            }
        }
        Ok(inspection.finish(gpu, |quad: &InspectedQuad| quad.present != 0))
    }
}
