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
    /// The samples that the scene's depth must have, and the host's texture.
    scene_samples: Option<u32>,
    scene_depth: Option<wgpu::TextureView>,
    /// One for each of the painter's drawables.
    batches: Vec<Batch>,
    /// Those that the last `prepare` expanded, in draw order.
    prepared: Vec<usize>,
    /// Those of them that are lights.
    lamps: Vec<usize>,
    dispatches: u32,
    draws: u32,
}

/// A part of what a view draws. A render pass that has the scene's depth both attached and
/// [set for reading](View::set_scene_depth) must not write it, and so can draw only the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// The materials that write depth.
    Opaque,
    /// The rest.
    Blended,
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
            scene_samples: target.scene_samples,
            scene_depth: None,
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
        if view.scene_samples.is_some() && view.scene_depth.is_none() {
            return Err(Error::InvalidArgument(
                "the view's target has a scene depth, and none is set",
            ));
        }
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
            batch.bind(
                simulation,
                drawable,
                view.target,
                &view.viewpoint,
                view.scene_depth.as_ref(),
            );
            batch.take_snapshot(encoder, uploader, simulation, drawable);
            view.draws += drawable.passes[view.target].len() as u32;
        }
        let mut pass = Recorder::begin(encoder, "motes expansion", &mut view.dispatches);
        for &index in &view.prepared {
            view.batches[index].expand(&mut pass, &self.drawables[index]);
        }
        Ok(())
    }

    pub fn draw(&self, pass: &mut RenderPass, view: &View, phase: Option<Phase>, seconds: f64) {
        let wanted = |index: &&usize| {
            phase.is_none_or(|phase| {
                (phase == Phase::Opaque) == self.drawables[**index].look().writes_depth()
            })
        };
        for &index in view.prepared.iter().filter(wanted) {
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
    /// Sets the depth that [soft](crate::effect::Soft) particles fade against, from the next
    /// `prepare` on. It must be as large as the target. On wgpu's GL back end, give a copy of the
    /// depth attachment.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] unless it is a depth or `R32Float` texture that can be bound, with
    /// the samples of [`Target::with_scene_depth`].
    pub fn set_scene_depth(&mut self, texture: &wgpu::Texture) -> Result<(), Error> {
        let (format, bound) =
            (texture.format(), texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING));
        if self.scene_samples != Some(texture.sample_count()) {
            return Err(Error::InvalidArgument(
                "the texture's samples are not those of `Target::with_scene_depth`",
            ));
        } else if !bound
            || !(format.has_depth_aspect() || format == wgpu::TextureFormat::R32Float)
            || texture.dimension() != wgpu::TextureDimension::D2
        {
            return Err(Error::InvalidArgument(
                "the texture is not a 2D depth texture that can be bound",
            ));
        }
        let aspect = if format.has_depth_aspect() {
            wgpu::TextureAspect::DepthOnly
        } else {
            wgpu::TextureAspect::All
        };
        self.scene_depth = Some(texture.create_view(&wgpu::TextureViewDescriptor {
            label: Some("motes scene depth"),
            dimension: Some(wgpu::TextureViewDimension::D2),
            array_layer_count: Some(1),
            aspect,
            ..Default::default()
        }));
        self.batches.iter_mut().for_each(Batch::invalidate);
        Ok(())
    }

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
