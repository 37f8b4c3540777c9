//! What one camera sees.

use std::collections::HashMap;

use bytemuck::Zeroable;

use super::batch::Batch;
use super::bounds::Culler;
use super::splat::Sums;
use super::{Painter, Target};
use crate::abi::{Environment, ViewUniform};
use crate::sim::collision_maps::depth_view;
use crate::sim::{Pipelines, uniform};
use crate::{Error, Fog, Lighting, Usage};

/// The quads that one camera sees, made by [`Particles::view`](crate::Particles::view).
/// Several views can show the same step.
pub struct View {
    pub(crate) engine: u32,
    /// With its index among the painter's.
    pub(super) target: (Target, usize),
    pub(super) view_uniform: wgpu::Buffer,
    pub(super) environment: Environment,
    pub(super) scene_depth: Option<wgpu::TextureView>,
    pub(super) culler: Option<Culler>,
    /// For the painter's drawables, one for each segment.
    pub(super) batches: HashMap<u64, Vec<Batch>>,
    /// For those that the last `prepare` splatted.
    pub(super) sums: HashMap<u64, Sums>,
    /// Those that the last `prepare` expanded, in draw order.
    pub(super) prepared: Vec<u64>,
    /// Those of them that are lights.
    pub(super) lights: Vec<u64>,
    pub(super) dispatches: u32,
    pub(super) draws: u32,
}

impl Painter {
    pub fn view(
        &mut self,
        pipelines: &mut Pipelines,
        engine: u32,
        target: Target,
    ) -> Result<View, Error> {
        let (environment, scene_depth, batches, sums, prepared, lights) = Default::default();
        Ok(View {
            engine,
            target: (target, self.add_target(pipelines, target)?),
            view_uniform: uniform(
                &pipelines.device,
                "motes view_uniform",
                bytemuck::bytes_of(&ViewUniform::zeroed()),
            ),
            culler: target.culls.then(|| Culler::new(pipelines)).transpose()?,
            environment,
            scene_depth,
            batches,
            sums,
            prepared,
            lights,
            dispatches: 0,
            draws: 0,
        })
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
        if self.target.0.scene_samples != Some(texture.sample_count()) {
            return Err(Error::InvalidArgument(
                "the texture's samples are not those of `Target::with_scene_depth`",
            ));
        } else if self.scene_depth.as_ref().is_none_or(|view| view.texture() != texture) {
            self.scene_depth = Some(depth_view(texture)?);
            self.batches.values_mut().flatten().for_each(Batch::invalidate);
        }
        Ok(())
    }

    /// Sets the light on meshes and [`lit`](crate::effect::Pass::lit) materials, from the next `prepare` on.
    /// With `None`, as at first, a mesh has its own and the rest are unlit.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a negative colour, or a number that is not finite.
    pub fn set_lighting(&mut self, lighting: Option<Lighting>) -> Result<(), Error> {
        self.environment.set_lighting(lighting)
    }

    /// Sets the fog, from the next `prepare` on.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a number that is out of range, or a target made without [`Target::with_fog`].
    pub fn set_fog(&mut self, fog: Option<Fog>) -> Result<(), Error> {
        if fog.is_some() && !self.target.0.fog {
            return Err(Error::InvalidArgument(
                "the view's target was made without `Target::with_fog`",
            ));
        }
        self.environment.set_fog(fog, self.target.0.is_linear())
    }

    /// A storage buffer for each [`Light`](crate::effect::Light) that was playing at the last
    /// `prepare`, which may replace it. Each has the number of its lights as a `u32`, and from byte
    /// 16 on, that many [`ParticleLight`](crate::ParticleLight)s.
    pub fn lights(&self) -> impl Iterator<Item = &wgpu::Buffer> {
        self.lights
            .iter()
            .flat_map(|serial| &self.batches[serial])
            .map(|batch| &batch.records.buffer)
    }

    /// What the last `prepare` and a `draw` of it cost, and the buffers that the view holds.
    pub fn usage(&self) -> Usage {
        Usage {
            dispatches: self.dispatches,
            draws: self.draws,
            gpu_bytes: self.view_uniform.size()
                + self.batches.values().flatten().map(Batch::bytes).sum::<u64>(),
            screen_bytes: self.sums.values().map(|sums| sums.table.buffer.size()).sum(),
            ..Usage::default()
        }
    }
}
