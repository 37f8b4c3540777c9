//! What one camera sees.

use bytemuck::Zeroable;
use wgpu::{CommandEncoder, RenderPass};

use super::{Painter, Target, batch::Batch};
use crate::gpu::rows::{Corners, PAGE};
use crate::gpu::{Inspection, Pipelines, Recorder, Simulation, Uploader, source, uniform};
use crate::{Camera, Error, Readback, Usage, host::Viewpoint};

/// The quads that one camera sees, made by [`Particles::view`](crate::Particles::view).
/// Several views can show the same step.
pub struct View {
    pub(crate) engine: u32,
    /// An index into the painter's targets.
    target: usize,
    viewpoint: wgpu::Buffer,
    /// One for each of the painter's drawables.
    batches: Vec<Batch>,
    /// Those that the last `prepare` expanded, in draw order.
    prepared: Vec<usize>,
    /// Those of them that are lights.
    lamps: Vec<usize>,
    dispatches: u32,
    draws: u32,
}

impl Painter {
    pub fn view(
        &mut self,
        pipelines: &mut Pipelines,
        engine: u32,
        target: Target,
    ) -> Result<View, Error> {
        let zeros = Viewpoint::zeroed();
        Ok(View {
            engine,
            target: self.add_target(pipelines, target)?,
            viewpoint: uniform(&pipelines.device, "motes viewpoint", bytemuck::bytes_of(&zeros)),
            batches: Vec::new(),
            prepared: Vec::new(),
            lamps: Vec::new(),
            dispatches: 0,
            draws: 0,
        })
    }

    pub fn prepare(
        &self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
        simulation: &Simulation,
        view: &mut View,
        camera: &Camera,
    ) -> Result<(), Error> {
        let viewpoint = Viewpoint::new(camera, self.targets[view.target].is_linear())?;
        uploader.write(encoder, &view.viewpoint, 0, &[viewpoint]);
        let new = &self.drawables[view.batches.len()..];
        view.batches.extend(new.iter().map(|drawable| Batch::new(&simulation.device, drawable)));

        view.prepared.clear();
        view.prepared.extend((0..self.drawables.len()).filter(|&index| {
            let pool = &simulation.pools[self.drawables[index].pool];
            pool.is_occupied() && pool.is_placed()
        }));
        view.prepared.sort_by_key(|&index| self.drawables[index].look().precedence());
        view.lamps.clear();
        view.lamps
            .extend(view.prepared.iter().filter(|&&index| self.drawables[index].look().is_lamp()));

        (view.dispatches, view.draws) = (0, 0);
        for &index in &view.prepared {
            let (batch, drawable) = (&mut view.batches[index], &self.drawables[index]);
            batch.bind(simulation, drawable, view.target, &view.viewpoint);
            batch.take_snapshot(encoder, uploader, simulation, drawable);
            view.draws += drawable.passes[view.target].len() as u32;
        }
        let mut pass = Recorder::begin(encoder, "motes expansion", &mut view.dispatches);
        for &index in &view.prepared {
            view.batches[index].expand(&mut pass, &self.drawables[index]);
        }
        Ok(())
    }

    pub fn draw(&self, pass: &mut RenderPass, view: &View, seconds: f64) {
        for &index in &view.prepared {
            match &self.drawables[index].mesh {
                Some(mesh) => {
                    pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32)
                }
                None => pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16),
            }
            view.batches[index].draw(pass, &self.drawables[index], view.target, seconds);
        }
    }

    /// For each prepared renderer in draw order, its quads in theirs, culled ones included.
    pub fn read_quads(
        &self,
        encoder: &mut CommandEncoder,
        pipelines: &mut Pipelines,
        simulation: &Simulation,
        view: &View,
    ) -> Result<Readback<Vec<Vec<Corners>>>, Error> {
        let mut inspection = Inspection::new(&simulation.device, encoder);
        for &index in view.prepared.iter().filter(|index| !view.lamps.contains(index)) {
            let drawable = &self.drawables[index];
            let kernel =
                pipelines.kernel(&source::inspect_quads(drawable.look()), "inspect_quads")?;
            let resources = view.batches[index].resources(simulation, drawable, &view.viewpoint);
            let pages =
                simulation.pools[drawable.pool].slots() / PAGE * drawable.look().quads_each();
            inspection.list::<Corners>(&kernel, &resources, 0..pages, 0);
        }
        Ok(inspection.finish(|corners: &Corners| corners.present != 0))
    }
}

impl View {
    /// A storage buffer for each [`Light`](crate::effect::Light) that was playing at the last
    /// `prepare`, which may replace it. Each has the number of its lights as a `u32`, and from byte
    /// 16 on, that many [`ParticleLight`](crate::ParticleLight)s.
    pub fn lights(&self) -> impl Iterator<Item = &wgpu::Buffer> {
        self.lamps.iter().map(|&index| &self.batches[index].records.buffer)
    }

    /// What the last `prepare` and a `draw` of it cost, and the buffers that the view holds.
    pub fn usage(&self) -> Usage {
        Usage {
            dispatches: self.dispatches,
            draws: self.draws,
            gpu_bytes: self.viewpoint.size() + self.batches.iter().map(Batch::bytes).sum::<u64>(),
            pipelines: 0,
        }
    }
}
