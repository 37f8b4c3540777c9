//! Measures what an effect does to whatever lies behind it, by drawing it over several greys.

use anyhow::Result;
use image::Rgba;
use motes::Effect;
use motes::effect::{BlendFactor, BlendOperation, ColourSpace, Pass};
use motes::glam::{Vec3, Vec4};

use crate::framebuffer::{linear_to_srgb, srgb_to_linear};
use crate::offscreen::Offscreen;

/// What the effect does at one pixel: it shows `light + transmittance · background`. Both are in the colour space
/// that the effect blends in.
#[derive(Clone, Copy)]
pub struct MattePixel {
    light: Vec3,
    transmittance: Vec3,
    /// The light before it is clamped to 1, if that was measured.
    whole_light: Vec3,
}

impl MattePixel {
    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            light: self.light.lerp(other.light, share),
            transmittance: self.transmittance.lerp(other.transmittance, share),
            whole_light: self.whole_light.lerp(other.whole_light, share),
        }
    }

    /// The light, and as alpha the share of the background that is hidden.
    pub fn shown(self) -> Vec4 {
        self.light.extend(1.0 - self.transmittance.min_element())
    }

    /// Whether it adds more light than it hides, which straight alpha cannot do. The margin allows for rounding.
    pub fn glows(self) -> bool {
        self.light.max_element() + self.transmittance.max_element() > 1.02
    }
}

/// Converts between an effect's pictures and its mattes.
pub struct Matting {
    linear: bool,
    /// Whether light beyond 1 is measured.
    is_unclamped: bool,
    /// Whether the effect can dim one channel of the background more than another.
    pub tints: bool,
}

impl Matting {
    /// The greys that are tried, in sRGB. A brighter one measures more finely, unless the effect's light clips on it.
    const GREYS: [u8; 6] = [255, 192, 128, 64, 32, 16];

    pub fn new(effect: &Effect, is_unclamped: bool) -> Self {
        use BlendFactor::*;
        let tints = |pass: &mut Pass| {
            pass.blend.operation != BlendOperation::Add
                || matches!(pass.blend.source, TargetColour | OneMinusTargetColour)
                || matches!(pass.blend.target, SourceColour | OneMinusSourceColour)
        };
        Self {
            linear: effect.colour_space == ColourSpace::Linear,
            is_unclamped,
            tints: effect.clone().passes_mut().any(tints),
        }
    }

    /// Measures the present frame, in rows from the top.
    pub fn measure(&self, offscreen: &mut Offscreen) -> Result<Vec<MattePixel>> {
        let mut over =
            |grey: u8| offscreen.picture(Vec3::splat(f32::from(grey) / 255.0).extend(1.0));
        let decoded: [f32; 256] = std::array::from_fn(|value| self.decode(value as f32 / 255.0));
        let decode = |value: u8| decoded[usize::from(value)];
        let on_black = over(0)?;
        // For each channel: the brightest grey on which it does not clip, and its value on that grey.
        let mut readings = vec![(0, u8::MAX); on_black.len()];
        for grey in Self::GREYS {
            for (reading, value) in readings.iter_mut().zip(over(grey)?.iter()) {
                if reading.1 == u8::MAX {
                    *reading = (grey, *value);
                }
            }
        }
        let pixel = |(black, readings): (&Rgba<u8>, &[(u8, u8)])| {
            let transmittance = |channel: usize| {
                let (grey, value) = readings[channel];
                ((decode(value) - decode(black[channel])) / decode(grey)).clamp(0.0, 1.0)
            };
            let finest = (0..3).max_by_key(|&channel| (readings[channel].0, !readings[channel].1));
            let channels = finest.filter(|_| !self.tints).map_or([0, 1, 2], |finest| [finest; 3]);
            let light = [0, 1, 2].map(|channel| decode(black[channel])).into();
            MattePixel {
                light,
                transmittance: channels.map(transmittance).into(),
                whole_light: light,
            }
        };
        let mut pixels: Vec<_> = on_black.pixels().zip(readings.chunks(4)).map(pixel).collect();
        if self.is_unclamped && self.linear {
            // Where the light clips, the greys cannot show what is hidden.
            for (pixel, measured) in pixels.iter_mut().zip(offscreen.premultiplied_light()?) {
                pixel.whole_light = measured.truncate();
                if pixel.light.min_element() == 1.0 {
                    pixel.transmittance = Vec3::splat(1.0 - measured.w);
                }
            }
        }
        Ok(pixels)
    }

    /// The pixel with straight alpha, which is raised where it must be to carry the light.
    pub fn straight(&self, MattePixel { light, transmittance, .. }: MattePixel) -> Rgba<u8> {
        let hidden = ((1.0 - transmittance.min_element()) * 255.0).round();
        let alpha = hidden.max((light.max_element() * 255.0 - 1e-3).ceil()) / 255.0;
        self.texel(light / alpha.max(1e-6), alpha)
    }

    /// The pixel with premultiplied alpha, to be drawn after its `tint`.
    pub fn premultiplied(&self, pixel: MattePixel) -> Rgba<u8> {
        self.texel(pixel.light, 1.0 - pixel.transmittance.max_element())
    }

    /// The pixel in linear light, with premultiplied alpha.
    pub fn unclamped(&self, pixel: MattePixel) -> Vec4 {
        let light = if self.linear { pixel.whole_light } else { pixel.light.map(srgb_to_linear) };
        light.extend(1.0 - pixel.transmittance.max_element())
    }

    /// The colour that the background must also be multiplied by.
    pub fn tint(&self, MattePixel { transmittance, .. }: MattePixel) -> Rgba<u8> {
        self.texel((transmittance + 1e-6) / (transmittance.max_element() + 1e-6), 1.0)
    }

    fn texel(&self, colour: Vec3, alpha: f32) -> Rgba<u8> {
        super::bytes(colour.map(|value| self.encode(value)).extend(alpha))
    }

    fn decode(&self, value: f32) -> f32 {
        if self.linear { srgb_to_linear(value) } else { value }
    }

    fn encode(&self, value: f32) -> f32 {
        if self.linear { linear_to_srgb(value) } else { value }
    }
}
