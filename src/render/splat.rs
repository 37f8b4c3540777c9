//! Splats: a compute rasteriser that sums small additive quads in an accumulation buffer.

use super::shaders;
use wgpu::{BindGroup, Buffer, CommandEncoder, RenderPass, RenderPipeline, TextureFormat};

use super::state::composite_state;
use super::{DrawableBuilder, Target};
use crate::abi::{ACCUM_TILE, Tuning};
use crate::compile::{CompiledRenderer, CompiledTemplate};
use crate::effect::{Blend, BlendFactor, BlendOperation, Compare, Pass, Sorting};
use crate::error::Error;
use crate::gpu::{Device, GrowableBuffer, Kernel};

/// Whether a view adds small additive billboards up in a compute pass, which is several times faster than
/// drawing them. Each particle goes to splats or to quads by its size on the screen, and the picture is the same.
/// `docs/scene.md` says which materials can be splatted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Splats {
    /// As [`Splats::Auto`], but only for the renderers whose splats ask nothing more of the host. They must not need the
    /// scene's depth or change the target's alpha. Nothing is splatted once the host has called
    /// [`expanded`](crate::Particles::expanded).
    #[default]
    WhereSafe,
    /// Every particle is drawn as a quad.
    Never,
    /// Splats particles up to 6 pixels across, where there are many: one instance of their template must
    /// have room for at least 4,096, and for one to every 16 pixels of the view.
    Auto,
    /// Splats particles up to 32 pixels across, however few there are.
    Always,
}

impl Splats {
    /// [`Splats::Auto`] treats a smaller view as having this many pixels. So it never splats a small
    /// template, and no splat kernel is built for one.
    const LEAST_PIXELS: u64 = 256 * 256;

    /// Whether splatting a template saves more than it costs to clear and composite every pixel. Only one
    /// instance's slots count, so that more instances do not add dispatches and draws.
    pub(super) fn pay_off(self, template: &CompiledTemplate, pixels: u64, tuning: Tuning) -> bool {
        match self {
            Self::Never => false,
            Self::WhereSafe | Self::Auto => {
                u64::from(template.capacity.usual_slots()) * tuning.row().pixels_per_splat
                    >= pixels.max(Self::LEAST_PIXELS)
            }
            Self::Always => true,
        }
    }
}

impl Target {
    fn splat_config(&self, tuning: Tuning) -> shaders::SplatConfig {
        use TextureFormat::*;
        let rounds = matches!(self.format, Rgba8Unorm | Bgra8Unorm);
        shaders::SplatConfig {
            samples: self.samples,
            scene_samples: self.scene_samples,
            depth: self.depth.map(|_| self.reversed_depth),
            fog: self.fog,
            masks: self.masks,
            // Finer units overflow into the high word more often. The darkest step of sRGB is 1/3,295.
            units: if rounds {
                255
            } else if self.format.is_srgb() {
                2048
            } else {
                4096
            },
            rounds,
            clamps: !self.is_float(),
            widest: if self.splats == Splats::Always { 32 } else { tuning.row().widest_splat },
        }
    }

    /// A renderer's only pass, if this target can splat it.
    fn splat_pass<'a>(&self, renderer: &'a CompiledRenderer) -> Option<&'a Pass> {
        let ([pass], Some(_), Sorting::None) =
            (&renderer.material.passes[..], renderer.billboard(), renderer.sorting)
        else {
            return None;
        };
        let adds = pass.blend.operation == BlendOperation::Add
            && pass.blend.target == BlendFactor::One
            && matches!(pass.blend.source, BlendFactor::One | BlendFactor::SourceAlpha);
        let testable = self.depth.is_none()
            || pass.depth_test == Compare::Always
            || (self.scene_samples.is_some()
                && matches!(pass.depth_test, Compare::Less | Compare::LessEqual));
        let only_ranges = self.depth_ranges && self.splats == Splats::WhereSafe;
        let allowed = !self.separate_instances && !only_ranges && [1, 4].contains(&self.samples);
        let is_plain = !pass.depth_write && pass.shader.is_none() && !renderer.is_modified();
        let reads_depth = (self.depth.is_some() && pass.depth_test != Compare::Always)
            || (self.scene_samples.is_some() && renderer.reads_scene_depth);
        let keeps_alpha = pass.alpha_blend == Blend::new(BlendFactor::Zero, BlendFactor::One);
        let is_wanted = self.splats != Splats::WhereSafe || (keeps_alpha && !reads_depth);
        (allowed && self.draws_colour() && adds && testable && is_plain && is_wanted)
            .then_some(pass)
    }
}

/// The pipelines that splat one renderer to one target.
pub(super) struct SplatPipelines {
    pub splat: Kernel,
    /// Sizes the draw of the particles that are too large to splat.
    pub size_fallback: Kernel,
    composite: RenderPipeline,
    /// The accumulated value that stands for a light of 1.
    units: u32,
}

impl SplatPipelines {
    /// Returns `None` if the renderer would never be splatted, whatever the viewport.
    pub fn new(
        builder: &DrawableBuilder,
        template: &CompiledTemplate,
        renderer: &CompiledRenderer,
        target: &Target,
    ) -> Result<Option<Self>, Error> {
        let tuning = builder.pipelines.device().tuning;
        let Some(pass) =
            target.splat_pass(renderer).filter(|_| target.splats.pay_off(template, 0, tuning))
        else {
            return Ok(None);
        };
        let (pipelines, config) = (&builder.pipelines, target.splat_config(tuning));
        let groups = [Some(&builder.layouts.composite)];
        Ok(Some(Self {
            splat: pipelines.kernel(&shaders::splat(template, renderer, pass, config), "splat")?,
            size_fallback: pipelines.kernel(&shaders::sizing(), "size_fallback")?,
            composite: pipelines.render_pipeline(
                &shaders::composite(config.units),
                &composite_state(target),
                &groups,
            )?,
            units: config.units,
        }))
    }
}

/// The light that one renderer's splats add to each pixel of a view.
pub(super) struct AccumBuffer {
    pub buffer: GrowableBuffer,
    /// The size that it was made for.
    pub bytes: u64,
    group: BindGroup,
    /// The most light that one splat may add to a pixel.
    pub brightest: f32,
}

impl AccumBuffer {
    /// The size for a viewport: four words for each pixel, in whole square tiles.
    pub fn bytes(size: [u32; 2]) -> u64 {
        let [width, height] = size.map(|side| u64::from(side).next_multiple_of(ACCUM_TILE.into()));
        width * height * 16
    }

    pub fn new(
        device: &Device,
        pipelines: &SplatPipelines,
        view_uniform: &Buffer,
        bytes: u64,
    ) -> Self {
        let buffer = GrowableBuffer::with_size(device, "accumulated splats", bytes);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("motes composite"),
            layout: &pipelines.composite.get_bind_group_layout(0),
            entries: &[(12, view_uniform), (30, &*buffer)].map(|(binding, buffer)| {
                wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
            }),
        });
        Self { buffer, bytes, group, brightest: 0.0 }
    }

    /// Clears it for a frame with up to `slots` particles.
    pub fn clear(&mut self, encoder: &mut CommandEncoder, pipelines: &SplatPipelines, slots: u64) {
        encoder.clear_buffer(&self.buffer, 0, None);
        // Each count in a pixel's high word is at least 1,024 units, and a particle adds to that word once,
        // plus a carry. This cap keeps the word below 2³² even if all particles fall on one pixel. It also
        // keeps a splat below 2²² units, which the shader's rounding needs.
        let counts = ((1 << 31) / slots.max(1)).min(1 << 12).saturating_sub(2);
        self.brightest = counts as f32 * 1024.0 / pipelines.units as f32;
    }

    /// Sets the pipeline and the bind group with which a draw of three vertices adds the sums to the target.
    pub fn select(&self, pass: &mut RenderPass, pipelines: &SplatPipelines) {
        pass.set_pipeline(&pipelines.composite);
        pass.set_bind_group(0, &self.group, &[]);
    }
}
