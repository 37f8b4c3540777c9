//! Which renderers can be drawn at a reduced resolution, and how soft their textures are.

use glam::{UVec2, Vec4, Vec4Swizzles};

use crate::compile::CompiledRenderer;
use crate::effect::{BlendFactor, BlendOperation, Compare, Image, Pass};
use crate::render::material::sheet_cells;

/// The steepness of a hard edge, which no size on the screen makes soft.
const HARD: f32 = 1e9;
/// A cell that is stronger than this at its border shows the edge of its quad.
const FAINT: f32 = 0.1;

impl CompiledRenderer {
    /// Whether its large quads can be blended by themselves, and put over the scene afterwards.
    pub(crate) fn is_reducible(&self) -> bool {
        use BlendFactor::*;
        let ([pass], Some(billboard)) = (&self.material.passes[..], self.billboard()) else {
            return false;
        };
        let composites = pass.blend.operation == BlendOperation::Add
            && matches!(
                (pass.blend.source, pass.blend.target),
                (One | SourceAlpha, One | OneMinusSourceAlpha)
            );
        let tests_plainly = pass.alpha_test.0 == Compare::Always
            && matches!(pass.depth_test, Compare::Less | Compare::LessEqual | Compare::Always);
        let is_textured = !pass.layers.is_empty() && pass.shader.is_none() && !billboard.points;
        composites
            && tests_plainly
            && is_textured
            && !pass.depth_write
            && !self.is_displaced()
            && !self.material.distorts()
    }
}

/// The [`PassUniform::steepness`](crate::abi::PassUniform::steepness) of a pass's first layer.
pub(in crate::render) fn steepness(renderer: &CompiledRenderer, pass: &Pass) -> f32 {
    let cells = sheet_cells(renderer);
    // Ogre's additive textures are opaque, and fade to black instead.
    let is_straight = pass.blend.source == BlendFactor::SourceAlpha;
    let of_image = |image: &Image| {
        let counts_alpha = is_straight || pass.blend.target != BlendFactor::One;
        cells.iter().map(|&cell| steepness_of(image, cell, counts_alpha)).fold(0.0, f32::max)
    };
    let frames = pass.layers.iter().take(1).flat_map(|layer| &layer.frames);
    frames.filter_map(|frame| frame.image.as_deref()).map(of_image).fold(0.0, f32::max)
}

/// The greatest difference between neighbouring texels of a cell, times its texels along a side.
fn steepness_of(image: &Image, cell: Vec4, counts_alpha: bool) -> f32 {
    let size = UVec2::from(image.size());
    let [a, b] = [cell.xy(), cell.xy() + cell.zw()]
        .map(|uv| (uv * size.as_vec2()).round().as_uvec2().min(size));
    let (first, end) = (a.min(b), a.max(b));
    let strength = |x: u32, y: u32| {
        let texel = Vec4::from(
            [0, 1, 2, 3]
                .map(|channel| f32::from(image.rgba()[(y * size.x + x) as usize * 4 + channel])),
        ) / 255.0;
        (texel.xyz() * texel.w).extend(if counts_alpha { texel.w } else { 0.0 })
    };
    let mut steepest = 0f32;
    for (x, y) in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| (x, y))) {
        let here = strength(x, y);
        if x == first.x || y == first.y || x == end.x - 1 || y == end.y - 1 {
            if here.max_element() > FAINT {
                return HARD;
            }
            continue;
        }
        let along_x = (strength(x + 1, y) - here).abs().max_element() * (end.x - first.x) as f32;
        let along_y = (strength(x, y + 1) - here).abs().max_element() * (end.y - first.y) as f32;
        steepest = steepest.max(along_x).max(along_y);
    }
    steepest
}
