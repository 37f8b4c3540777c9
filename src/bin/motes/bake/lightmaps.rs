//! Measures how an effect responds to light from each of six sides, which gives six-way maps and normals.

use anyhow::Result;
use image::Rgba;
use motes::effect::{ColourSpace, Modifier, Renderer};
use motes::glam::{Vec3, Vec4};
use motes::{Camera, Effect, Lighting};

use super::{bytes, signed_bytes};
use crate::offscreen::Offscreen;

/// The colours are linear, and multiplied by alpha.
#[derive(Clone, Copy)]
pub struct LitPixel {
    /// The brightness under a light from the right, the top, the back, the left, the bottom and the front.
    sides: [f32; 6],
    /// The mean colour under those lights.
    colour: Vec3,
    /// The light that the effect gives by itself.
    pub glow: Vec3,
    alpha: f32,
}

impl LitPixel {
    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            sides: std::array::from_fn(|side| {
                self.sides[side] + (other.sides[side] - self.sides[side]) * share
            }),
            colour: self.colour.lerp(other.colour, share),
            glow: self.glow.lerp(other.glow, share),
            alpha: self.alpha + (other.alpha - self.alpha) * share,
        }
    }

    /// Opposite lights differ by the normal's component along them, on a surface and on a ball of smoke alike.
    pub fn normal(self) -> Rgba<u8> {
        let [right, top, back, left, bottom, front] = self.sides;
        signed_bytes(
            Vec3::new(right - left, top - bottom, (front - back).max(0.0)).normalize_or(Vec3::Z),
        )
    }

    fn unmultiplied(&self, value: f32) -> f32 {
        value / self.alpha.max(1.0 / 255.0)
    }
}

/// Returns a copy of the effect in which all that covers the background is lit and shades itself.
pub fn relit(effect: &Effect) -> Effect {
    let mut effect = effect.clone();
    effect.colour_space = ColourSpace::Linear;
    for renderer in effect.templates.iter_mut().flat_map(|template| &mut template.renderers) {
        let is_billboard = matches!(renderer, Renderer::Billboard(_));
        let Some(material) = renderer.material_mut().filter(|material| material.shows_order())
        else {
            continue;
        };
        material.passes.iter_mut().for_each(|pass| pass.lit = true);
        if is_billboard
            && !material
                .modifiers
                .iter()
                .any(|modifier| matches!(modifier, Modifier::SelfShadow(_)))
        {
            material.modifiers.push(Modifier::SelfShadow(1.0.into()));
        }
    }
    effect
}

/// Measures the present frame of a [`relit`] effect, in rows from the top.
pub fn measure(offscreen: &mut Offscreen, camera: &Camera) -> Result<Vec<LitPixel>> {
    offscreen.set_lighting(Lighting::new(Vec3::ZERO, Vec3::Y, Vec3::ZERO))?;
    let unlit = |pixel: Vec4| LitPixel {
        sides: [0.0; 6],
        colour: Vec3::ZERO,
        glow: pixel.truncate(),
        alpha: pixel.w,
    };
    let mut pixels: Vec<_> = offscreen.premultiplied_light()?.into_iter().map(unlit).collect();
    let directions = [Vec3::X, Vec3::Y, Vec3::NEG_Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::Z];
    for (side, direction) in directions.into_iter().enumerate() {
        let to_light = camera.view.transpose().transform_vector3(direction);
        offscreen.set_lighting(Lighting::new(Vec3::ZERO, to_light, Vec3::ONE))?;
        for (pixel, light) in pixels.iter_mut().zip(offscreen.light_over(Vec3::ZERO)?) {
            let reflected = (light - pixel.glow).max(Vec3::ZERO);
            pixel.sides[side] = reflected.max_element();
            pixel.colour += reflected / 6.0;
        }
    }
    Ok(pixels)
}

/// The maps are grey and use the whole range of a byte. These colours are what a 1 in them stands for.
pub struct SixWayScale {
    pub albedo: Vec3,
    pub glow: Vec3,
}

impl SixWayScale {
    pub fn new(cells: &[Vec<LitPixel>]) -> Self {
        // Nearly clear pixels are too coarsely measured to set the range.
        let pixels = || cells.iter().flatten().filter(|pixel| pixel.alpha > 0.1);
        let scale = |colour: fn(&LitPixel) -> Vec3, level: fn(&LitPixel) -> f32| {
            let hue: Vec3 = pixels().map(colour).sum();
            let brightest =
                pixels().map(|pixel| pixel.unmultiplied(level(pixel))).fold(0.0, f32::max);
            hue / hue.max_element().max(1e-9) * brightest
        };
        Self {
            albedo: scale(
                |pixel| pixel.colour,
                |pixel| pixel.sides.into_iter().fold(0.0, f32::max),
            ),
            glow: scale(|pixel| pixel.glow, |pixel| pixel.glow.max_element()),
        }
    }

    /// Whether a pixel gives light that the maps cannot hold, since their glow is multiplied by their opacity.
    pub fn loses_glow(&self, pixel: &LitPixel) -> bool {
        pixel.glow.max_element() > self.glow.max_element() * pixel.alpha + 0.02
    }

    pub fn positive(&self, pixel: LitPixel) -> Rgba<u8> {
        bytes(self.three_sides(&pixel, 0).extend(pixel.alpha))
    }

    pub fn negative(&self, pixel: LitPixel) -> Rgba<u8> {
        let glow = pixel.unmultiplied(pixel.glow.max_element()) / self.glow.max_element().max(1e-9);
        bytes(self.three_sides(&pixel, 3).extend(glow))
    }

    fn three_sides(&self, pixel: &LitPixel, first: usize) -> Vec3 {
        Vec3::from_slice(&pixel.sides[first..]) * pixel.unmultiplied(1.0)
            / self.albedo.max_element().max(1e-9)
    }
}
