//! What one camera sees.

use super::distortion::DistortionTextures;
use super::lighting::{SunShadow, ViewLighting};
use super::schedule::Schedule;
use crate::instances::PointLight;
use std::collections::HashMap;

use bytemuck::Zeroable;

use super::batch::DrawBatch;
use super::bounds::CullPass;
use super::merged::MergedExpansions;
use super::order::DrawOrder;
use super::reduced::ReducedPasses;
use super::splat::AccumBuffer;
use super::{DrawableBuilder, Target};
use crate::abi::{Environment, ViewUniform};
use crate::error::Error;
use crate::gpu::{Owned, depth_view, texture_size, uniform};
use crate::instances::{Camera, Fog, Lighting};

/// The quads that one camera sees, made by [`Particles::view`](crate::Particles::view).
/// Several views can show the same step.
pub struct View {
    pub(crate) engine: u32,
    pub(super) target: Target,
    /// The target's index in each drawable's list of pipelines.
    pub(super) target_index: usize,
    pub(super) uniform: Owned<wgpu::Buffer>,
    pub(super) environment: Environment,
    pub(super) mask: u32,
    /// Whether the host may draw ranges of depths after the next `prepare`.
    pub(super) uses_depth_ranges: bool,
    /// What the last `prepare` wrote to `uniform`.
    pub(super) camera: ViewUniform,
    pub(super) last_camera: Option<Camera>,
    pub(super) order: DrawOrder,
    pub(super) lighting: ViewLighting,
    /// Present once the view has been distorted.
    pub(super) distortion: Option<DistortionTextures>,
    /// Present if its target can reduce the resolution.
    pub(super) reduced: Option<ReducedPasses>,
    pub(super) scene_depth: Option<wgpu::TextureView>,
    pub(super) cull: Option<CullPass>,
    /// By each drawable's serial number, a batch for each segment of its pool.
    pub(super) batches: HashMap<u64, Vec<DrawBatch>>,
    pub(super) merged: MergedExpansions,
    /// One for each drawable that the last `prepare` splatted.
    pub(super) accums: HashMap<u64, AccumBuffer>,
    /// The drawables that the last `prepare` expanded, by layer and then in the order of their effects.
    pub(super) prepared: Vec<u64>,
    /// The draws of those that are ordered among other instances.
    pub(super) schedule: Schedule,
    /// The prepared drawables that are lights.
    pub(super) lights: Vec<u64>,
    pub(crate) dispatches: u32,
    pub(crate) draws: u32,
}

/// The parts of a view that its batches bind.
#[derive(Clone, Copy)]
pub(super) struct ViewResources<'a> {
    pub target: &'a Target,
    pub target_index: usize,
    pub uniform: &'a wgpu::Buffer,
    pub is_left_handed: bool,
    pub order: &'a DrawOrder,
    pub scene_lights: &'a wgpu::Buffer,
    pub scene_depth: Option<&'a wgpu::TextureView>,
}

impl View {
    pub(super) fn resources(&self) -> ViewResources<'_> {
        ViewResources {
            target: &self.target,
            target_index: self.target_index,
            uniform: &self.uniform,
            is_left_handed: self.camera.handedness < 0.0,
            order: &self.order,
            scene_lights: &self.lighting.buffer,
            scene_depth: self.scene_depth.as_ref(),
        }
    }

    /// The size of the last camera's viewport, in pixels.
    pub(super) fn viewport(&self) -> [u32; 2] {
        [self.camera.width as u32, self.camera.height as u32]
    }

    /// Whether the viewport has a known place within any scene depth.
    pub(super) fn lies_within_scene_depth(&self) -> bool {
        let mut places = self.scene_depth.iter().zip(&self.last_camera);
        places.all(|(depth, camera)| camera.lies_within(texture_size(depth.texture())))
    }

    /// Whether any scene depth is as large as the viewport.
    pub(super) fn matches_scene_depth(&self) -> bool {
        self.scene_depth.iter().all(|depth| texture_size(depth.texture()) == self.viewport())
    }

    pub(super) fn new(
        builder: &DrawableBuilder,
        engine: u32,
        target: Target,
        target_index: usize,
    ) -> Result<Self, Error> {
        let pipelines = &builder.pipelines;
        Ok(Self {
            engine,
            target,
            target_index,
            uniform: uniform(pipelines.device(), "motes view", &[0; size_of::<ViewUniform>()]),
            environment: Environment::default(),
            mask: u32::MAX,
            uses_depth_ranges: target.depth_ranges,
            camera: Zeroable::zeroed(),
            last_camera: None,
            order: DrawOrder::new(pipelines.device()),
            lighting: ViewLighting::new(pipelines.device(), target.cascades),
            distortion: None,
            reduced: target
                .can_reduce()
                .then(|| ReducedPasses::new(builder, &target))
                .transpose()?,
            scene_depth: None,
            cull: target.culls.then(|| CullPass::new(pipelines)).transpose()?,
            batches: HashMap::new(),
            merged: MergedExpansions::default(),
            accums: HashMap::new(),
            prepared: Vec::new(),
            schedule: Schedule::default(),
            lights: Vec::new(),
            dispatches: 0,
            draws: 0,
        })
    }

    /// Sets the depth that [soft](crate::effect::Soft) particles fade against, from the next
    /// `prepare` on. It must be as large as the target. On wgpu's GL back end, give a copy of the
    /// depth attachment, and make that copy with a shader.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] unless it is a depth or `R32Float` texture that can be bound, with
    /// the samples of [`Target::with_scene_depth`].
    pub fn set_scene_depth(&mut self, texture: &wgpu::Texture) -> Result<(), Error> {
        if self.target.scene_samples != Some(texture.sample_count()) {
            return Err(Error::InvalidArgument(
                "the texture's samples are not those of `Target::with_scene_depth`",
            ));
        } else if self.scene_depth.as_ref().is_none_or(|view| view.texture() != texture) {
            self.scene_depth = Some(depth_view(texture, 0)?);
            self.order.invalidate();
        }
        Ok(())
    }

    /// Shows only the instances whose [masks](crate::Controls::set_view_mask) share a bit with this one, from the next
    /// `prepare` on. All bits are set at first.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a target made without [`Target::with_masks`].
    pub fn set_mask(&mut self, mask: u32) -> Result<(), Error> {
        if !self.target.masks {
            return Err(Error::InvalidArgument(
                "the view's target was made without `Target::with_masks`",
            ));
        }
        self.mask = mask;
        Ok(())
    }

    /// Says whether [ranges of depths](crate::Selection::depths) will be drawn after the next `prepare`, as is assumed at
    /// first. If not, a view that was made for them and for [`Splats::Auto`](crate::Splats::Auto) or `Always` can splat.
    pub fn set_uses_depth_ranges(&mut self, uses_ranges: bool) {
        self.uses_depth_ranges = uses_ranges && self.target.depth_ranges;
    }

    /// Sets the light on meshes and [`lit`](crate::effect::Pass::lit) materials, from the next `prepare` on.
    /// With `None`, the default, a mesh has its own lighting and everything else is unlit.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a negative colour, or a number that is not finite.
    pub fn set_lighting(&mut self, lighting: Option<Lighting>) -> Result<(), Error> {
        self.environment.set_lighting(lighting)
    }

    /// Sets the host's point and spot lights, from the next `prepare` on. They fall on what the [lighting](View::set_lighting) does.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for more than [`HOST_LIGHTS`](crate::limits::HOST_LIGHTS), or a number that is out of range.
    pub fn set_lights(&mut self, lights: &[PointLight]) -> Result<(), Error> {
        self.lighting.set_lights(lights)
    }

    /// Sets the shadow map that keeps the sun off lit particles, from the next `prepare` on. Draw it before the particles.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a texture that [`SunShadow::map`] does not allow, a number that is not
    /// finite, or cascades that the target does not allow.
    pub fn set_sun_shadow(&mut self, shadow: Option<SunShadow>) -> Result<(), Error> {
        self.lighting.set_shadow(shadow)
    }

    /// Sets the fog, from the next `prepare` on.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a number that is out of range, or a target made without [`Target::with_fog`].
    pub fn set_fog(&mut self, fog: Option<Fog>) -> Result<(), Error> {
        if fog.is_some() && !self.target.fog {
            return Err(Error::InvalidArgument(
                "the view's target was made without `Target::with_fog`",
            ));
        }
        self.environment.set_fog(fog, self.target.is_linear())
    }

    /// A storage buffer for each [`Light`](crate::effect::Light) that was playing at the last
    /// `prepare`. Any `prepare` may replace the buffers. Each has the number of its lights as a `u32`, and from byte
    /// 16 on, that many [`ParticleLight`](crate::ParticleLight)s.
    pub fn lights(&self) -> impl Iterator<Item = &wgpu::Buffer> {
        self.lights
            .iter()
            .flat_map(|serial| &self.batches[serial])
            .map(|batch| batch.records.buffer())
    }

    /// Bytes in its buffers, apart from the accumulation buffers.
    pub(crate) fn buffer_bytes(&self) -> u64 {
        let records = self.batches.values().flatten().map(|batch| batch.records.size());
        self.uniform.size()
            + self.lighting.buffer.size()
            + self.order.bytes()
            + self.merged.bytes()
            + records.sum::<u64>()
    }

    pub(crate) fn screen_bytes(&self) -> u64 {
        let accums: u64 = self.accums.values().map(|accum| accum.buffer.size()).sum();
        accums
            + self.reduced.as_ref().map_or(0, ReducedPasses::bytes)
            + self.distortion.as_ref().map_or(0, DistortionTextures::bytes)
    }
}
