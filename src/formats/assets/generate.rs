//! Textures that are computed, so that motes ships no image files.

use std::sync::{Arc, LazyLock, OnceLock};

use glam::{Vec2, Vec4, uvec2};

use super::billow::{self, BillowSheet};
use super::{patterns, tiles};
use crate::effect::{Address, Blend, BlendFactor, Image, Layer, Texture};

type TextureGenerator = fn() -> Arc<Image>;

const TEXTURES: [(&str, TextureGenerator); 26] = [
    ("motes:disc", || square(64, patterns::disc)),
    ("motes:glow", || square(128, patterns::glow)),
    ("motes:star", || square(128, patterns::star)),
    ("motes:ring", || square(256, patterns::ring)),
    ("motes:streak", || square(64, patterns::streak)),
    ("motes:ribbon", || square(32, patterns::ribbon)),
    ("motes:fireball", || square(256, patterns::fireball)),
    ("motes:snowflake", || square(64, patterns::snowflake)),
    ("motes:bubble", || square(128, patterns::bubble)),
    ("motes:smoke", || sheet(128, 2, patterns::smoke)),
    ("motes:leaves", || sheet(128, 2, patterns::leaf)),
    ("motes:flame", || sheet(96, 4, patterns::flame)),
    ("motes:white", || square(1, |_| Vec4::ONE)),
    ("motes:scorch", || square(256, patterns::scorch)),
    ("motes:shockwave", || square(256, patterns::shockwave)),
    ("motes:noise", || tile(256, tiles::noise)),
    ("motes:clouds", || tile(256, tiles::clouds)),
    ("motes:cells", || tile(256, tiles::cells)),
    ("motes:ripples", || tile(256, tiles::ripples)),
    ("motes:hexagons", || tile(512, tiles::hexagons)),
    ("motes:runes", || tile(256, tiles::runes)),
    ("motes:billow", || billow::sheet(BillowSheet::Colour)),
    ("motes:billow-positive", || billow::sheet(BillowSheet::Positive)),
    ("motes:billow-negative", || billow::sheet(BillowSheet::Negative)),
    ("motes:billow-normals", || billow::sheet(BillowSheet::Normals)),
    ("motes:billow-motion", || billow::sheet(BillowSheet::Motion)),
];

/// The built-in texture called `name`, which is generated on first use. A texture that the host gives is white
/// until then.
pub(crate) fn generated(name: &str) -> Option<Arc<Image>> {
    static GENERATED: [OnceLock<Arc<Image>>; TEXTURES.len()] =
        [const { OnceLock::new() }; TEXTURES.len()];
    let name = if name.starts_with("host:") { "motes:white" } else { name };
    let index = generated_names().position(|known| known == name)?;
    Some(GENERATED[index].get_or_init(TEXTURES[index].1).clone())
}

impl Texture {
    /// The image of a built-in texture, which a [`Library`](crate::Library) leaves out of the effects that it loads.
    pub fn built_in_image(&self) -> Option<Arc<Image>> {
        generated(&self.name)
    }

    /// The columns and rows of cells in a built-in texture. Any other has `None`.
    pub fn built_in_sheet(&self) -> Option<[u32; 2]> {
        let side = match self.name.strip_prefix("motes:")?.split('-').next()? {
            "smoke" | "leaves" => 2,
            "flame" | "billow" => 4,
            _ => 1,
        };
        Some([side; 2])
    }
}

pub(crate) fn generated_names<'a>() -> impl Iterator<Item = &'a str> {
    TEXTURES.iter().map(|(name, _)| *name)
}

/// Gives a soft disc to each of the layer's frames that has no image. Unless `blend` multiplies by the source's
/// alpha, the disc's colour fades out too, or its corners would show.
pub(crate) fn fill_missing_images(layer: &mut Layer, blend: Blend) {
    static FADING_DISC: LazyLock<Arc<Image>> =
        LazyLock::new(|| square(64, |p| Vec4::splat(patterns::disc(p).w)));
    let missing =
        |texture: &&mut Texture| texture.image.is_none() && generated(&texture.name).is_none();
    for texture in layer.frames.iter_mut().filter(missing) {
        let uses_alpha = blend.source == BlendFactor::SourceAlpha;
        texture.image =
            if uses_alpha { generated("motes:disc") } else { Some(FADING_DISC.clone()) };
        layer.address = [Address::Clamp; 2];
    }
}

/// A square image from one of the functions in `patterns`.
fn square(side: u32, shade: impl Fn(Vec2) -> Vec4) -> Arc<Image> {
    sheet(side, 1, |point, _| shade(point))
}

/// A square image from one of the functions in `tiles`.
fn tile(side: u32, shade: impl Fn(Vec2) -> Vec4) -> Arc<Image> {
    square(side, |point| shade(point / 2.0 + 0.5))
}

/// A sheet of `cells` by `cells` squares, each `side` pixels wide. `shade` is also given the cell's index.
fn sheet(side: u32, cells: u32, shade: impl Fn(Vec2, u32) -> Vec4) -> Arc<Image> {
    Arc::new(Image::from_fn(side * cells, side * cells, |x, y| {
        let point = (uvec2(x % side, y % side).as_vec2() + 0.5) * 2.0 / side as f32 - 1.0;
        let colour = shade(point, y / side * cells + x / side);
        colour.to_array().map(|channel| (channel * 255.0).round() as u8)
    }))
}
