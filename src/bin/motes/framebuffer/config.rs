//! Chooses the formats of the textures that an effect is drawn to.

use motes::effect::{ColourSpace, Compare, Material, Pass};
use motes::wgpu::TextureFormat;
use motes::{Effect, Resolution, Splats, Target};

use super::{DEPTH, ENCODED, HDR};
use crate::args::DrawingArgs;
use crate::stage::StageChoice;

#[derive(Clone, Copy, PartialEq)]
pub struct TargetConfig {
    pub format: TextureFormat,
    splats: Splats,
    resolution: Resolution,
    pub(super) has_depth: bool,
    /// Whether particles can read the depth, for which it is copied after the opaque ones.
    pub(super) reads_depth: bool,
    /// Whether the view needs light even without a stage.
    is_lit: bool,
    pub stage: StageChoice,
}

impl TargetConfig {
    /// A script's colours are blended as they are encoded, as in Ogre. Linear ones are blended in floating
    /// point, as in a game with HDR.
    pub fn new(effect: &Effect, flags: &DrawingArgs, stage: StageChoice) -> Self {
        let (splats, resolution) = (flags.splats(), flags.resolution());
        let renderers = effect.templates.iter().flat_map(|template| &template.renderers);
        let materials = renderers.filter_map(|renderer| renderer.material());
        let mut passes = materials.clone().flat_map(|material| &material.passes);
        let is_staged = stage != StageChoice::None;
        // With no scene, splats and reduced particles need no depth unless the effect itself does.
        let needs_depth = passes.any(|pass: &Pass| {
            pass.depth_write
                || !matches!(pass.depth_test, Compare::Less | Compare::LessEqual | Compare::Always)
        });
        let is_reduced = resolution != Resolution::Full;
        let reads_depth =
            is_staged || materials.clone().any(Material::distorts) || (is_reduced && needs_depth);
        // Splats would be tested against the depth before that is drawn.
        let splats = if reads_depth { Splats::Never } else { splats };
        Self {
            format: if is_staged || effect.colour_space == ColourSpace::Linear {
                HDR
            } else {
                ENCODED
            },
            splats,
            resolution,
            has_depth: reads_depth || needs_depth || (splats == Splats::Never && !is_reduced),
            reads_depth,
            is_lit: is_staged || materials.clone().any(Material::is_lit),
            stage,
        }
    }

    /// The light that its views must be given.
    pub fn lighting(self) -> Option<motes::Lighting> {
        self.is_lit.then(|| self.stage.lighting())
    }

    pub fn target(self) -> Target {
        let target = Target::new(self.format).with_splats(self.splats);
        let target = if self.resolution == Resolution::Full {
            target
        } else {
            target.with_resolution(self.resolution)
        };
        let target = if self.reads_depth { target.with_scene_depth(1) } else { target };
        if self.has_depth { target.with_depth(DEPTH) } else { target }
    }
}
