//! Building effects, which is slow and can be done on any thread, and installing them, which is fast.

use super::Particles;
use crate::compile::{CompiledEffect, compile};
use crate::effect::Effect;
use crate::error::Error;
use crate::gpu::check_device;
use crate::instances::{Controls, EffectId};
use crate::render::{Drawable, DrawableBuilder, Target};
use crate::sim::{BuiltPools, conversion_kernels};

/// Builds effects for one engine, on any thread, while that engine plays.
/// [`Particles::effect_builder`] makes it.
#[derive(Clone)]
pub struct EffectBuilder {
    engine: u32,
    drawables: DrawableBuilder,
}

/// An effect with its pipelines, textures and meshes, ready for [`Particles::install`].
#[must_use]
pub struct BuiltEffect {
    engine: u32,
    compiled: CompiledEffect,
    pools: BuiltPools,
    drawables: Vec<Drawable>,
}

impl EffectBuilder {
    /// Does all the slow work of adding an effect. It compiles the effect, builds its pipelines for the
    /// targets of the engine's views so far, and uploads its textures and meshes. The engine is not changed.
    ///
    /// # Errors
    /// [`Error::InvalidEffect`], [`Error::DeviceLost`], or [`Error::DeviceLimit`] for a texture that is too large.
    pub fn build(&self, effect: &Effect) -> Result<BuiltEffect, Error> {
        pollster::block_on(self.build_with_pauses(effect, async || {}))
    }

    /// As [`EffectBuilder::build`], for a host with one thread, such as a web page. It awaits `pause` after each template and
    /// each renderer, so that frames can play in between.
    ///
    /// # Errors
    /// As [`EffectBuilder::build`].
    pub async fn build_with_pauses(
        &self,
        effect: &Effect,
        mut pause: impl AsyncFnMut(),
    ) -> Result<BuiltEffect, Error> {
        let pipelines = &self.drawables.pipelines;
        check_device(pipelines.device())?;
        let compiled = compile(effect)?;
        let pools =
            BuiltPools::new(pipelines, &self.drawables.merged_kernels, &compiled, &mut pause)
                .await?;
        let mut drawables = self.drawables.build(&compiled)?;
        for drawable in drawables.chunks_mut(1) {
            pause().await;
            self.drawables.build_missing_targets(drawable)?;
        }
        Ok(BuiltEffect { engine: self.engine, compiled, pools, drawables })
    }

    /// Builds the pipelines that draw an effect to a target which no view has yet. [`Particles::view`] then finds them, and
    /// has little left to do.
    ///
    /// # Errors
    /// As [`EffectBuilder::build`] and [`Particles::view`].
    pub fn build_for_target(&self, effect: &Effect, target: Target) -> Result<(), Error> {
        check_device(self.drawables.pipelines.device())?;
        self.drawables.build_ahead(&compile(effect)?, &target)
    }

    /// Lets the small pools of the effects built so far share dispatches, even if they need different kernels. That
    /// pays when many different small effects play at once. It compiles most of their kernels again, so call it once they
    /// have all been built and your views exist. It takes effect in the next update, and changes no particle.
    ///
    /// # Errors
    /// [`Error::DeviceLost`].
    pub fn fuse_kernels(&self) -> Result<(), Error> {
        let DrawableBuilder { pipelines, merged_kernels, .. } = &self.drawables;
        check_device(pipelines.device())?;
        merged_kernels.fuse(pipelines)
    }
}

/// Effects.
impl Particles {
    /// Makes an effect ready to spawn. This is [`EffectBuilder::build`] followed by [`Particles::install`],
    /// so it builds pipelines and uploads textures.
    ///
    /// # Errors
    /// [`Error::InvalidEffect`], [`Error::DeviceLost`], or [`Error::DeviceLimit`] if even one instance would not fit.
    pub fn add(&mut self, effect: &Effect) -> Result<EffectId, Error> {
        self.install(self.effect_builder().build(effect)?)
    }

    /// Replaces an effect, in its running instances too. They keep their handles, seeds and transforms, and
    /// the settings whose names both effects have. They also keep their particles and their time if only numbers
    /// differ, or the two effects store the same attributes. Otherwise those that have not finished restart. So do
    /// those whose particles fill more than one binding, if the edit changes what a particle stores.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::MemoryBudget`], or as [`Particles::add`]. The old effect then plays on.
    pub fn replace(&mut self, id: EffectId, effect: &Effect) -> Result<(), Error> {
        self.controls.instances.effect(id)?;
        self.install_replacing(id, self.effect_builder().build(effect)?)
    }

    /// A handle that builds effects for this engine, and can be sent to another thread.
    pub fn effect_builder(&self) -> EffectBuilder {
        EffectBuilder {
            engine: self.controls.instances.engine,
            drawables: self.renderer.builder.clone(),
        }
    }

    /// Makes a built effect ready to spawn. This is fast enough for any frame. The exception is when a
    /// [view](Particles::view) with a new target has been made since the build: this then builds the
    /// pipelines for that target.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if it was built for another engine, [`Error::DeviceLost`], or
    /// [`Error::DeviceLimit`] if even one instance would not fit.
    pub fn install(&mut self, effect: BuiltEffect) -> Result<EffectId, Error> {
        let id = self.controls.instances.new_effect_id();
        self.set_effect(id, effect).map(|()| id)
    }

    /// As [`Particles::replace`], with an effect that is already built. If the edit changes what particles store, as
    /// more nodes in a trail do, this builds a pipeline that converts them.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::MemoryBudget`], or as [`Particles::install`]. The old effect then plays on.
    pub fn install_replacing(&mut self, id: EffectId, effect: BuiltEffect) -> Result<(), Error> {
        self.controls.instances.effect(id)?;
        self.set_effect(id, effect)
    }

    fn set_effect(&mut self, id: EffectId, effect: BuiltEffect) -> Result<(), Error> {
        let BuiltEffect { engine, compiled, pools, mut drawables } = effect;
        let Controls { instances, storage: allocator } = &mut self.controls;
        if engine != instances.engine {
            return Err(Error::InvalidArgument(
                "the effect was built by another engine's `EffectBuilder`",
            ));
        }
        check_device(&self.gpu.device)?;
        self.renderer.builder.build_missing_targets(&mut drawables)?;
        let keeps_particles =
            instances.keeps_particles(id, &compiled) && allocator.can_convert(id, &compiled);
        let conversions = match keeps_particles {
            true => conversion_kernels(
                &self.renderer.builder.pipelines,
                instances.effect(id)?,
                &compiled,
            )?,
            false => Vec::new(),
        };
        // Only a replacement can fail after the allocator has changed.
        let rollback =
            (instances.effect(id).is_ok() && !keeps_particles).then(|| allocator.clone());
        let allocated = if keeps_particles {
            Ok(())
        } else {
            allocator.remove_effect(id, &instances.handles_of(id));
            allocator.add_effect(id, &compiled)
        };
        if let Err(error) =
            allocated.and_then(|()| instances.set_effect(allocator, id, compiled, keeps_particles))
        {
            rollback.into_iter().for_each(|before| *allocator = before);
            return Err(error);
        }
        self.simulation.install(&self.gpu.device, allocator, id, pools, conversions);
        self.renderer.install(id, drawables, &allocator.effect_pools[&id]);
        Ok(())
    }

    /// Records empty dispatches and draws that make the driver finish compiling the pipelines built so far.
    /// Software and GL drivers otherwise compile each at its first use, which can stall a first frame or a
    /// first burst for seconds. With other drivers this records nothing.
    ///
    /// The driver compiles when it runs the encoder, and later work waits for that, so call this while
    /// loading. It leaves out splats, and the pipelines that read the scene's depth or a height map.
    ///
    /// # Errors
    /// [`Error::DeviceLost`].
    pub fn precompile(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<(), Error> {
        check_device(&self.gpu.device)?;
        let (pipelines, gpu) = (&self.renderer.builder.pipelines, &mut self.gpu.record(encoder));
        if pipelines.driver_compiles_lazily() {
            pipelines.precompile_kernels(gpu);
            self.renderer.precompile(gpu);
        }
        Ok(())
    }

    /// Removes an effect with all its instances, and frees its buffers and textures. Each view frees its
    /// share in its next `prepare`, and the next update frees its part of any buffer that small pools share. Pipelines are
    /// kept, for effects of the same structure.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn remove(&mut self, id: EffectId) -> Result<(), Error> {
        let Controls { instances, storage: allocator } = &mut self.controls;
        instances.remove_effect(allocator, id)?;
        allocator.remove_effect(id, &[]);
        self.simulation.drop_removed_pools(allocator);
        self.renderer.install(id, Vec::new(), &[]);
        Ok(())
    }
}
