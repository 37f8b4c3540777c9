//! Textures that are computed, so that motes ships no image files.

use std::sync::{Arc, LazyLock, OnceLock};

use glam::{Vec2, Vec4, uvec2};

use super::paint;
use crate::effect::{Address, Blend, BlendFactor, Image, Layer, Texture};

type Painter = fn() -> Arc<Image>;

const TEXTURES: [(&str, Painter); 12] = [
    ("motes:disc", || square(64, paint::disc)),
    ("motes:glow", || square(128, paint::glow)),
    ("motes:star", || square(128, paint::star)),
    ("motes:ring", || square(256, paint::ring)),
    ("motes:streak", || square(64, paint::streak)),
    ("motes:ribbon", || square(32, paint::ribbon)),
    ("motes:fireball", || square(256, paint::fireball)),
    ("motes:snowflake", || square(64, paint::snowflake)),
    ("motes:bubble", || square(128, paint::bubble)),
    ("motes:smoke", || sheet(128, 2, paint::smoke)),
    ("motes:leaves", || sheet(128, 2, paint::leaf)),
    ("motes:flame", || sheet(96, 4, paint::flame)),
];

/// The built-in texture called `name`. Each is painted when it is first asked for.
pub(crate) fn generated(name: &str) -> Option<Arc<Image>> {
    static PAINTED: [OnceLock<Arc<Image>>; TEXTURES.len()] =
        [const { OnceLock::new() }; TEXTURES.len()];
    let index = generated_names().position(|known| known == name)?;
    Some(PAINTED[index].get_or_init(TEXTURES[index].1).clone())
}

pub(crate) fn generated_names<'a>() -> impl Iterator<Item = &'a str> {
    TEXTURES.iter().map(|(name, _)| *name)
}

/// Puts a soft disc wherever a layer lacks an image. It fades out in colour too, unless the pass's
/// `blend` heeds its alpha.
pub(crate) fn stand_in(layer: &mut Layer, blend: Blend) {
    static IN_ALL: LazyLock<Arc<Image>> =
        LazyLock::new(|| square(64, |p| Vec4::splat(paint::disc(p).w)));
    let missing =
        |texture: &&mut Texture| texture.image.is_none() && generated(&texture.name).is_none();
    for texture in layer.frames.iter_mut().filter(missing) {
        let uses_alpha = blend.source == BlendFactor::SourceAlpha;
        texture.image = if uses_alpha { generated("motes:disc") } else { Some(IN_ALL.clone()) };
        layer.address = [Address::Clamp; 2];
    }
}

/// A square image of one of the pictures in `paint`.
fn square(side: u32, shade: impl Fn(Vec2) -> Vec4) -> Arc<Image> {
    sheet(side, 1, |point, _| shade(point))
}

/// `cells` by `cells` squares of `side` pixels. `shade` is given each one's number too.
fn sheet(side: u32, cells: u32, shade: impl Fn(Vec2, u32) -> Vec4) -> Arc<Image> {
    Arc::new(Image::from_fn(side * cells, side * cells, |x, y| {
        let point = (uvec2(x % side, y % side).as_vec2() + 0.5) * 2.0 / side as f32 - 1.0;
        let colour = shade(point, y / side * cells + x / side);
        colour.to_array().map(|channel| (channel * 255.0).round() as u8)
    }))
}
