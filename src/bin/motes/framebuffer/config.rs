//! Chooses the formats of the textures that an effect is drawn to.

use motes::effect::{ColourSpace, Compare, Pass};
use motes::wgpu::TextureFormat;
use motes::{Effect, Splats, Target};

use super::{DEPTH, ENCODED, HDR};

#[derive(Clone, Copy, PartialEq)]
pub struct TargetConfig {
    pub format: TextureFormat,
    splats: Splats,
    pub(super) has_depth: bool,
}

impl TargetConfig {
    /// A script's colours are blended as they are encoded, as in Ogre. Linear ones are blended in floating
    /// point, as in a game with HDR.
    pub fn new(effect: &Effect, splats: Splats) -> Self {
        let renderers = effect.templates.iter().flat_map(|template| &template.renderers);
        let mut passes = renderers
            .filter_map(|renderer| renderer.material())
            .flat_map(|material| &material.passes);
        // There is no scene here, so splats need no depth unless the effect itself does.
        let needs_depth = |pass: &Pass| {
            pass.depth_write
                || !matches!(pass.depth_test, Compare::Less | Compare::LessEqual | Compare::Always)
        };
        Self {
            format: if effect.colour_space == ColourSpace::Linear { HDR } else { ENCODED },
            splats,
            has_depth: splats == Splats::Never || passes.any(needs_depth),
        }
    }

    pub fn target(self) -> Target {
        let target = Target::new(self.format).with_splats(self.splats);
        if self.has_depth { target.with_depth(DEPTH) } else { target }
    }
}
