//! What the host's render pass draws to.

use wgpu::{
    Device, Features, TextureFormat, TextureFormatFeatureFlags, TextureSampleType, TextureUsages,
};

use super::{Resolution, Splats};
use crate::compile::CompiledRenderer;
use crate::error::Error;

/// The attachments of the render pass that a [`View`](crate::View) is drawn in, and what the view must be able to do.
///
/// sRGB and floating-point formats blend in linear light. Other formats blend encoded values, as
/// Ogre does. Each effect's colours are converted to suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub(super) output: Output,
    pub(super) format: TextureFormat,
    pub(super) depth: Option<TextureFormat>,
    pub(super) reversed_depth: bool,
    pub(super) samples: u32,
    pub(super) scene_samples: Option<u32>,
    pub(super) fog: bool,
    pub(super) culls: bool,
    pub(super) masks: bool,
    pub(super) cascades: bool,
    pub(super) separate_instances: bool,
    pub(super) depth_ranges: bool,
    /// `None` leaves the number to the view.
    pub(super) slices: Option<u32>,
    pub(super) splats: Splats,
    /// `None` if its views can draw only at full resolution.
    pub(super) resolution: Option<Resolution>,
}

/// What a view's draws write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Output {
    #[default]
    Colour,
    ShadowDepth,
    ReactiveMask,
}

impl Target {
    /// The most that [`Target::with_slices`] takes.
    pub const MOST_SLICES: u32 = 256;

    /// One colour attachment, with no depth and no multisampling.
    pub fn new(format: TextureFormat) -> Self {
        Self {
            output: Output::Colour,
            format,
            depth: None,
            reversed_depth: false,
            samples: 1,
            scene_samples: None,
            fog: false,
            culls: false,
            masks: false,
            cascades: false,
            separate_instances: false,
            depth_ranges: false,
            slices: None,
            splats: Splats::WhereSafe,
            resolution: None,
        }
    }

    /// A shadow map: one depth attachment in which 0 is nearest, and no colour. Its view draws the materials that write
    /// depth or have [`CastShadow`](crate::effect::Modifier::CastShadow). Prepare it with the light's camera.
    /// If that is orthographic, particles before its near plane are flattened onto it, so they still cast shadows.
    pub fn shadow_map(depth: TextureFormat) -> Self {
        Self {
            output: Output::ShadowDepth,
            ..Self::new(TextureFormat::Rgba16Float).with_depth(depth)
        }
    }

    /// A reactive mask for temporal anti-aliasing, such as an `R8Unorm` texture that is cleared to 0. Its view draws how
    /// much the particles change each pixel, from 0 to 1, and writes no depth.
    pub fn reactive_mask(format: TextureFormat) -> Self {
        Self { output: Output::ReactiveMask, ..Self::new(format) }
    }

    /// With a depth attachment in which 0 is nearest.
    #[must_use]
    pub fn with_depth(self, format: TextureFormat) -> Self {
        Self { depth: Some(format), reversed_depth: false, ..self }
    }

    /// With a depth attachment in which 1 is nearest.
    #[must_use]
    pub fn with_reversed_depth(self, format: TextureFormat) -> Self {
        Self { depth: Some(format), reversed_depth: true, ..self }
    }

    /// With this many samples a pixel.
    #[must_use]
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// With a texture of the scene's depth, of this many samples a pixel, for
    /// [soft](crate::effect::Soft) particles. Give it to [`View::set_scene_depth`](crate::View::set_scene_depth).
    #[must_use]
    pub fn with_scene_depth(self, samples: u32) -> Self {
        Self { scene_samples: Some(samples), ..self }
    }

    /// Able to have [fog](crate::View::set_fog), which costs a little in each fragment.
    #[must_use]
    pub fn with_fog(self) -> Self {
        Self { fog: true, ..self }
    }

    /// Leaving out the instances whose bounds the camera cannot see. The picture is the same. Finding the
    /// bounds takes a pass over all particles in each update, so this pays where many are out of view.
    #[must_use]
    pub fn with_culling(self) -> Self {
        Self { culls: true, ..self }
    }

    /// Able to leave out instances by their [masks](crate::Controls::set_view_mask).
    #[must_use]
    pub fn with_masks(self) -> Self {
        Self { masks: true, ..self }
    }

    /// Able to read a shadow map that has [several cascades](crate::SunShadow::further_cascades). On wgpu's GL back
    /// end, its texture must then have several layers.
    #[must_use]
    pub fn with_cascades(self) -> Self {
        Self { cascades: true, ..self }
    }

    /// Able to draw [single instances](crate::Selection::instance). The host then puts instances in
    /// order itself, and particles are sorted only within each.
    #[must_use]
    pub fn with_separate_instances(self) -> Self {
        Self { separate_instances: true, ..self }
    }

    /// Able to draw [a range of depths](crate::Selection::depths). Nothing is then splatted, except in the
    /// frames for which the view is told that [no ranges](crate::View::set_uses_depth_ranges) will be drawn.
    #[must_use]
    pub fn with_depth_ranges(self) -> Self {
        Self { depth_ranges: true, ..self }
    }

    /// With this many slices, up to [`Target::MOST_SLICES`]. To draw different renderers from far to near, a view
    /// cuts its particles into slices by depth, and has a draw for each renderer in each slice. More slices keep
    /// more of the order in crowded scenes. By default a view takes as many as 512 draws allow, and at least 16.
    ///
    /// With 0, instances are not put in order, and renderers draw by layer and then in the order that their
    /// effects were added. Each renderer still sorts its own particles.
    #[must_use]
    pub fn with_slices(self, slices: u32) -> Self {
        Self { slices: Some(slices), ..self }
    }

    /// With this choice of which small additive billboards are added up in a compute pass. A target with a depth attachment needs
    /// [`Target::with_scene_depth`] for that, and the scene's depth must be drawn before `prepare`.
    #[must_use]
    pub fn with_splats(self, splats: Splats) -> Self {
        Self { splats, ..self }
    }

    /// With large soft particles drawn at this resolution, or at a lower one if the engine's
    /// [detail](crate::Controls::set_detail) asks for that. Call [`draw_reduced`](crate::Particles::draw_reduced) in each
    /// frame. A target with a depth attachment needs [`Target::with_scene_depth`].
    #[must_use]
    pub fn with_resolution(self, resolution: Resolution) -> Self {
        Self { resolution: Some(resolution), ..self }
    }

    /// Whether a view can draw at a reduced resolution.
    pub(super) fn can_reduce(&self) -> bool {
        self.resolution.is_some() && self.output == Output::Colour
    }

    /// Whether a view draws instances from far to near.
    pub(super) fn orders_instances(&self) -> bool {
        self.draws_colour() && !self.separate_instances && self.slices != Some(0)
    }

    /// Whether a view draws the picture, and not a shadow map or a mask.
    pub(super) fn draws_colour(&self) -> bool {
        self.output == Output::Colour
    }

    /// Whether a view expands a renderer.
    pub(super) fn shows(&self, renderer: &CompiledRenderer) -> bool {
        match self.output {
            Output::Colour => true,
            Output::ShadowDepth => {
                let is_for_host = renderer.material.passes.is_empty() && !renderer.is_light();
                (renderer.casts_shadow() || is_for_host)
                    && !renderer.material.distorts()
                    && !renderer.is_decal()
            }
            Output::ReactiveMask => !renderer.is_light() && !renderer.material.distorts(),
        }
    }

    /// Whether it blends in linear light.
    pub(super) fn is_linear(&self) -> bool {
        self.output != Output::Colour || self.format.is_srgb() || self.is_float()
    }

    /// Whether the format holds values above 1.
    pub(super) fn is_float(&self) -> bool {
        use TextureFormat::*;
        matches!(
            self.format,
            Rgba16Float | Rgba32Float | Rg11b10Ufloat | R16Float | Rg16Float | R32Float | Rg32Float
        )
    }

    pub(super) fn check(&self, device: &Device) -> Result<(), Error> {
        let features = device.features();
        let colour = self.format.guaranteed_format_features(features);
        let guaranteed = colour.allowed_usages.contains(TextureUsages::RENDER_ATTACHMENT)
            && colour.flags.contains(TextureFormatFeatureFlags::BLENDABLE)
            && colour.flags.sample_count_supported(self.samples);
        // With this feature the adapter may allow more, and a device cannot be asked which.
        let possible = features.contains(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
            && matches!(self.format.sample_type(None, None), Some(TextureSampleType::Float { .. }))
            && !self.format.is_compressed()
            && [1, 2, 4, 8, 16].contains(&self.samples);
        let mut formats = self.depth.iter().chain([&self.format]);
        if !formats.all(|format| features.contains(format.required_features())) {
            Err(Error::InvalidArgument("a format of the target needs a feature that is not on"))
        } else if !(guaranteed || possible) {
            Err(Error::InvalidArgument("the target's format cannot be blended at its sample count"))
        } else if self.scene_samples.is_some_and(|samples| !samples.is_power_of_two()) {
            Err(Error::InvalidArgument("the scene depth's sample count is not a power of two"))
        } else if self.depth.is_some_and(|depth| !depth.has_depth_aspect()) {
            Err(Error::InvalidArgument("the target's depth format has no depth"))
        } else if self.can_reduce() && self.depth.is_some() && self.scene_samples.is_none() {
            Err(Error::InvalidArgument(
                "a reduced resolution needs `Target::with_scene_depth`, to hide particles behind the scene",
            ))
        } else if self.slices > Some(Self::MOST_SLICES) {
            Err(Error::InvalidArgument("the target has more slices than `Target::MOST_SLICES`"))
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_floating_point_format_blends_in_linear_light() {
        use TextureFormat::*;
        for format in
            [R16Float, Rg16Float, Rgba16Float, R32Float, Rg32Float, Rgba32Float, Rg11b10Ufloat]
        {
            assert!(Target::new(format).is_linear(), "{format:?}");
        }
        assert!(!Target::new(Rgb10a2Unorm).is_linear());
    }
}
