//! Builds the pipelines, buffers and textures that draw each renderer of an effect.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use wgpu::Buffer;

use super::bounds::BoundsPass;
use super::distortion::DistortionPipelines;
use super::layouts::{DrawLayouts, texture_group};
use super::material::{MaterialPass, check_textures};
use super::mesh::MeshBuffers;
use super::order::OrderKernels;
use super::outline::outline_rows;
use super::reduced::REDRAWN;
use super::shaders::ExpandConfig;
use super::splat::SplatPipelines;
use super::texture::TextureCache;
use super::{Target, shaders};
use crate::compile::{CompiledEffect, CompiledRenderer, CompiledTemplate, Rank};
use crate::effect::Sorting;
use crate::error::Error;
use crate::gpu::{Kernel, Owned, Pipelines, float_texture, storage, uniform};
use crate::instances::EffectId;
use crate::sim::{KernelFamily, MergeCandidate, MergedKernels};
use crate::sync::lock;

/// One renderer of one template.
pub(crate) struct Drawable {
    /// The effect and the pool index are set when it is installed.
    pub(super) effect: Option<EffectId>,
    pub(super) pool: usize,
    pub(super) template: Arc<CompiledTemplate>,
    pub(super) renderer_index: usize,
    /// Keeps it among the users of its kernels.
    label: Arc<str>,
    pub(super) uniform: Owned<Buffer>,
    pub(super) mesh: Option<MeshBuffers>,
    /// The outlines of a billboard's cells, if they save anything.
    pub(super) outlines: Option<Owned<Buffer>>,
    /// Its rank in a target with no depth attachment, and in one that has one.
    ranks: [Option<Rank>; 2],
    /// Built once a view culls, or the host asks for bounds.
    pub(super) bounds: Option<BoundsPass>,
    /// By the index that [`DrawableBuilder::add_target`] returns.
    pub(super) targets: Vec<TargetPipelines>,
}

/// What draws one renderer to one target.
pub(super) struct TargetPipelines {
    /// For frames in which the renderer has no part in the view's order, and for those in which it has. A software driver
    /// pays even for code that it skips.
    pub expand: [Kernel; 2],
    /// For each of those kernels. Lights have none, since the host reads their records as whole buffers.
    pub candidates: Option<[MergeCandidate; 2]>,
    pub passes: Vec<MaterialPass>,
    pub splat: Option<SplatPipelines>,
    /// Present if the renderer can make a view sort.
    pub order: Option<OrderKernels>,
    /// What follows `expand`: joining a ribbon's particles, or adding lights to the view's.
    pub after_expand: Option<Kernel>,
    /// Present if the renderer distorts.
    pub distortion: Option<DistortionPipelines>,
}

impl Drawable {
    pub(super) fn renderer(&self) -> &CompiledRenderer {
        &self.template.renderers[self.renderer_index]
    }

    /// What its shaders bind as `vertices`.
    pub(super) fn vertices(&self) -> Option<&Buffer> {
        self.mesh
            .as_ref()
            .map(|mesh| &mesh.vertices)
            .or(self.outlines.as_ref())
            .map(|buffer| &**buffer)
    }

    /// Whether it has a merged `expand` for the target with this index.
    pub(super) fn has_merged_expansion(&self, target_index: usize) -> bool {
        self.targets[target_index]
            .candidates
            .iter()
            .flatten()
            .any(MergeCandidate::has_merged_kernel)
    }

    /// Its rank, if views with this target order it among other instances.
    pub(super) fn rank(&self, target: &Target) -> Option<Rank> {
        self.ranks[usize::from(target.depth.is_some())].filter(|_| target.orders_instances())
    }

    pub(super) fn build_bounds_pass(&mut self, pipelines: &Pipelines) -> Result<(), Error> {
        if self.bounds.is_none() && !self.renderer().is_light() {
            self.bounds = Some(BoundsPass::new(pipelines, &self.template, self.renderer())?);
        }
        Ok(())
    }

    pub(super) fn bytes(&self) -> u64 {
        let passes = self.targets.iter().flat_map(|target| &target.passes);

        let mesh = self.vertices().map_or(0, Buffer::size)
            + self.mesh.as_ref().map_or(0, |mesh| mesh.indices.size());
        self.uniform.size() + mesh + passes.map(|pass| pass.uniform.size()).sum::<u64>()
    }
}

/// A target, and the label of a drawable that has been built for it.
type LabelForTarget = (Target, Arc<str>);

/// Builds drawables on any thread. Clones share their textures and their list of targets.
#[derive(Clone)]
pub(crate) struct DrawableBuilder {
    pub pipelines: Pipelines,
    pub merged_kernels: Arc<MergedKernels>,
    pub(super) layouts: DrawLayouts,
    pub(super) textures: Arc<TextureCache>,
    /// A texture of one float, which is 1. Lit passes bind it if the host has no shadow map.
    pub(super) white_texel: wgpu::TextureView,
    /// Group 3 of a reducible pass that is to draw every pixel.
    pub(super) all_redrawn: wgpu::BindGroup,
    /// The targets of all the engine's views so far. The list only grows.
    targets: Arc<Mutex<Vec<Target>>>,
    /// The labels of what has been built ahead, which keep it among the users of its kernels until a view has that target.
    built_ahead: Arc<Mutex<HashSet<LabelForTarget>>>,
}

impl DrawableBuilder {
    pub(super) fn new(pipelines: &Pipelines) -> Self {
        let queue = pipelines.queue();
        let (device, layouts) = (pipelines.device(), DrawLayouts::new(pipelines.device()));
        let white_texel =
            float_texture(device, queue, [1, 1], &[1.0]).create_view(&Default::default());
        Self {
            pipelines: pipelines.clone(),
            all_redrawn: texture_group(
                device,
                &layouts.redrawn,
                None,
                REDRAWN.into_iter().zip([&white_texel; 2]),
            ),
            layouts,
            textures: Arc::new(TextureCache::new(pipelines.device(), queue)),
            targets: Arc::default(),
            built_ahead: Arc::default(),
            merged_kernels: Arc::default(),
            white_texel,
        }
    }

    pub(super) fn targets(&self) -> Vec<Target> {
        lock(&self.targets).clone()
    }

    /// Builds a drawable for each of an effect's renderers. They have no targets yet.
    pub fn build(&self, effect: &CompiledEffect) -> Result<Vec<Drawable>, Error> {
        let device = self.pipelines.device();
        let (mut drawables, ranks) =
            (Vec::new(), [false, true].map(|has_depth| effect.ranks(has_depth)));
        for template in &effect.templates {
            for (renderer_index, renderer) in template.renderers.iter().enumerate() {
                check_textures(device, renderer)?;

                drawables.push(Drawable {
                    effect: None,
                    pool: 0,
                    template: template.clone(),
                    renderer_index,
                    label: format!("{} {renderer_index}", template.label).into(),
                    uniform: uniform(
                        device,
                        "motes renderer",
                        bytemuck::bytes_of(&renderer.billboard),
                    ),
                    mesh: renderer.mesh().map(|surface| MeshBuffers::new(device, surface)),
                    outlines: outline_rows(renderer)
                        .map(|rows| storage(device, "motes outlines", bytemuck::cast_slice(&rows))),
                    ranks: ranks.each_ref().map(|ranks| ranks[template.index][renderer_index]),
                    bounds: None,
                    targets: Vec::new(),
                });
            }
        }
        Ok(drawables)
    }

    /// Builds the pipelines for the targets that have been added since `drawables` were built.
    pub fn build_missing_targets(&self, drawables: &mut [Drawable]) -> Result<(), Error> {
        let targets = self.targets();
        for drawable in drawables {
            for target in &targets[drawable.targets.len()..] {
                let built = self.build_for(drawable, target)?;
                drawable.targets.push(built);
            }
        }
        Ok(())
    }

    /// Leaves the pipelines that draw an effect to a further target in the cache.
    pub fn build_ahead(&self, effect: &CompiledEffect, target: &Target) -> Result<(), Error> {
        target.check(self.pipelines.device())?;
        for drawable in &mut self.build(effect)? {
            self.build_for(drawable, target)?;
            if !lock(&self.targets).contains(target) {
                lock(&self.built_ahead).insert((*target, drawable.label.clone()));
            }
        }
        Ok(())
    }

    /// Returns a target's index. If the target is new, this builds its pipelines for the `installed` drawables.
    pub(super) fn add_target<'a>(
        &self,
        target: Target,
        installed: impl Iterator<Item = &'a mut Drawable>,
    ) -> Result<usize, Error> {
        if let Some(index) = lock(&self.targets).iter().position(|known| *known == target) {
            return Ok(index);
        }
        target.check(self.pipelines.device())?;
        lock(&self.built_ahead).retain(|(ahead, _)| *ahead != target);
        // Nothing is stored until all have been built, so that a failure leaves the indices in step.
        let built = installed.map(|drawable| Ok((self.build_for(drawable, &target)?, drawable)));
        for (pipelines, drawable) in built.collect::<Result<Vec<_>, Error>>()? {
            drawable.targets.push(pipelines);
        }
        let mut targets = lock(&self.targets);
        targets.push(target);
        Ok(targets.len() - 1)
    }

    fn build_for(
        &self,
        drawable: &mut Drawable,
        target: &Target,
    ) -> Result<TargetPipelines, Error> {
        // A host that draws ranges of depths reads the bounds, to learn which ranges are empty.
        if target.culls || target.depth_ranges {
            drawable.build_bounds_pass(&self.pipelines)?;
        }
        let renderer = drawable.renderer();
        let is_shown = target.shows(renderer);
        let passes = (0..renderer.material.passes.len())
            .filter(|_| is_shown)
            .map(|nth| MaterialPass::new(self, renderer, nth, target));

        let splat = SplatPipelines::new(self, &drawable.template, renderer, target)?;
        let expand = |in_order| {
            let (culls, masks, linear) = (target.culls, target.masks, target.is_linear());
            let config = ExpandConfig { culls, masks, splats: splat.is_some(), linear, in_order };
            let shader = shaders::expand(&drawable.template, renderer, config);
            let kernel = self.pipelines.kernel(&shader, "expand")?;
            let family = KernelFamily::Expansion { culls, masks, linear, in_order };
            let add = || {
                self.merged_kernels.add(&self.pipelines, &drawable.label, &kernel, family, &shader)
            };
            let candidate = (is_shown && !renderer.is_light()).then(add).transpose()?;
            Ok::<_, Error>((kernel, candidate))
        };
        let (is_sorted, is_ranked) =
            (renderer.sorting != Sorting::None, drawable.rank(target).is_some());
        let always = is_sorted || (is_ranked && renderer.blend_family().is_none());
        let sorts =
            target.draws_colour() && (is_sorted || (is_ranked && renderer.may_show_order()));
        let usual = expand(always)?;
        let in_order = if is_ranked && !always { expand(true)? } else { usual.clone() };
        let after_expand = match shaders::ribbon_joints(renderer) {
            Some(shader) => Some((shader, "join_ribbons")),
            None => renderer.is_light().then(|| (Default::default(), "gather_lights")),
        };
        Ok(TargetPipelines {
            after_expand: after_expand
                .filter(|_| is_shown)
                .map(|(shader, entry)| self.pipelines.kernel(&shader, entry))
                .transpose()?,
            distortion: (is_shown && renderer.material.distorts())
                .then(|| DistortionPipelines::new(&self.pipelines, target))
                .transpose()?,
            expand: [usual.0, in_order.0],
            candidates: usual.1.zip(in_order.1).map(Into::into),
            passes: passes.collect::<Result<_, _>>()?,
            splat,
            order: sorts
                .then(|| OrderKernels::new(&self.pipelines, target.orders_instances()))
                .transpose()?,
        })
    }
}
