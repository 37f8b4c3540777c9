//! Writes each kind of sheet, and says how to draw it.

use anyhow::{Context, Result};
use dds::header::{AlphaMode, Dx10Header, DxgiFormat, Header};
use image::RgbaImage;
use motes::effect::{
    Blend, BlendFactor, Blending, Glow, Material, Modifier, MotionVectors, NormalMap, SixWay,
    Texture, TextureChannel,
};
use motes::glam::{Vec2, Vec3, Vec4};
use motes::{Camera, Effect};

use super::lightmaps::{self, LitPixel, SixWayScale};
use super::matte::{MattePixel, Matting};
use super::{BakeArgs, Map, bytes, cells::Cells, flipbook::Look, flow::optical_flow, signed_bytes};
use crate::files::{self, InputFiles};
use crate::framebuffer::linear_to_srgb;
use crate::{offscreen::Offscreen, output};

/// The endings of the sheets with straight alpha, with premultiplied alpha, and with the background's tint.
pub const COLOURS: [&str; 3] = ["", "-premultiplied.png", "-tint.png"];
pub const FLOAT: &str = ".dds";
pub const MOTION: &str = "-motion.png";
pub const NORMALS: &str = "-normals.png";
pub const SIX_WAY: [&str; 3] = ["-positive.png", "-negative.png", "-glow.png"];

pub struct Baker<'a> {
    pub args: &'a BakeArgs,
    pub inputs: &'a InputFiles,
    pub cells: Cells,
}

impl Baker<'_> {
    /// Writes the sheets of colours, and any motion vectors.
    pub fn write_colours(&self, effect: &Effect, mut offscreen: Offscreen) -> Result<Look> {
        let (matting, cells) = (Matting::new(effect, self.args.float), self.cells);
        let mattes =
            cells.capture(|time| matting.measure(offscreen.play_to(time)?), MattePixel::lerp)?;
        let straight = cells.sheet(&mattes, |pixel| matting.straight(pixel));
        if straight.pixels().all(|pixel| pixel[3] == 0) {
            output::print_message(
                "warning: every cell is clear. A sheet cannot hold distortion or lights",
            );
        }
        let straight = self.write(COLOURS[0], straight)?;
        let mut material = Material::sprite(straight.name, Blending::Alpha);
        if matting.tints || mattes.iter().flatten().any(|pixel| pixel.glows()) {
            let sheet =
                self.write(COLOURS[1], cells.sheet(&mattes, |pixel| matting.premultiplied(pixel)))?;
            material = Material::sprite(sheet.name, Blending::Premultiplied);
        }
        if matting.tints {
            let sheet =
                self.write(COLOURS[2], cells.sheet(&mattes, |pixel| matting.tint(pixel)))?;
            let mut pass = Material::sprite(sheet.name, Blending::Add).passes.remove(0);
            pass.blend = Blend::new(BlendFactor::Zero, BlendFactor::SourceColour);
            material.passes.insert(0, pass);
        }
        if self.args.float {
            self.write_float(|x, y| matting.unclamped(cells.pixel(&mattes, x, y)))?;
        }
        if self.args.maps.contains(&Map::Motion) {
            let picture = |cell: usize| mattes[cell].iter().map(|pixel| pixel.shown()).collect();
            material.modifiers.push(self.write_motion(picture)?);
        }
        Ok(Look { material, colour: Vec3::ONE })
    }

    fn write_motion(&self, picture: impl Fn(usize) -> Vec<Vec4>) -> Result<Modifier> {
        let (size, count) = (self.cells.size, self.cells.count() as usize);
        let to_cell_shares = Vec2::new(1.0 / size[0] as f32, -1.0 / size[1] as f32);
        let from_cell = |cell: usize| -> Vec<Vec2> {
            // A last cell that no other follows keeps the motion that led to it.
            let (other, sign) = match cell + 1 < count || self.args.looping {
                true => ((cell + 1) % count, 1.0),
                false => (cell.saturating_sub(1), -1.0),
            };
            let flow = optical_flow(size, picture(cell), picture(other));
            flow.into_iter().map(|pixels| pixels * to_cell_shares * sign).collect()
        };
        let flows: Vec<_> = (0..count).map(from_cell).collect();
        let longest =
            flows.iter().flatten().map(|flow| flow.abs().max_element()).fold(1e-4, f32::max);
        let mut vectors = MotionVectors::default();
        vectors.strength = longest.into();
        vectors.texture = self.write(
            MOTION,
            self.cells.sheet(&flows, |flow| signed_bytes((flow / longest).extend(0.0))),
        )?;
        Ok(Modifier::MotionVectors(vectors))
    }

    /// Writes normals and six-way maps. `offscreen` plays the [`lightmaps::relit`] effect. Returns how to draw any light that
    /// must be added over the maps.
    pub fn write_lightmaps(
        &self,
        mut offscreen: Offscreen,
        camera: &Camera,
        look: &mut Look,
    ) -> Result<Option<Look>> {
        let (cells, maps) = (self.cells, &self.args.maps);
        let lit = cells
            .capture(|time| lightmaps::measure(offscreen.play_to(time)?, camera), LitPixel::lerp)?;
        if maps.contains(&Map::Normals) {
            let mut normals = NormalMap::default();
            normals.texture = self.write(NORMALS, cells.sheet(&lit, LitPixel::normal))?;
            if !maps.contains(&Map::SixWay) {
                look.material.modifiers.push(Modifier::NormalMap(normals));
            }
        }
        if maps.contains(&Map::SixWay) {
            let (scale, mut six_way, mut glow) =
                (SixWayScale::new(&lit), SixWay::default(), Glow::default());
            six_way.positive =
                self.write(SIX_WAY[0], cells.sheet(&lit, |pixel| scale.positive(pixel)))?;
            six_way.negative =
                self.write(SIX_WAY[1], cells.sheet(&lit, |pixel| scale.negative(pixel)))?;
            (glow.texture, glow.channel) = (six_way.negative.clone(), TextureChannel::Alpha);
            glow.colour = scale.glow.extend(1.0).into();
            look.material.passes = Material::sprite("motes:white", Blending::Alpha).passes;
            look.colour = scale.albedo;
            let loses_glow = lit.iter().flatten().any(|pixel| scale.loses_glow(pixel));
            let added = loses_glow.then(|| self.write_glow(&lit, &look.material)).transpose()?;
            look.material.modifiers.push(Modifier::SixWay(six_way));
            let has_glow = added.is_none() && scale.glow != Vec3::ZERO;
            look.material.modifiers.extend(has_glow.then_some(Modifier::Glow(glow)));
            return Ok(added);
        }
        Ok(None)
    }

    /// Writes the light that the effect gives by itself. Its material takes the modifiers of `beneath`.
    fn write_glow(&self, lit: &[Vec<LitPixel>], beneath: &Material) -> Result<Look> {
        let peak = lit.iter().flatten().map(|pixel| pixel.glow.max_element()).fold(1.0, f32::max);
        let texel = |pixel: LitPixel| bytes((pixel.glow / peak).map(linear_to_srgb).extend(1.0));
        let sheet = self.write(SIX_WAY[2], self.cells.sheet(lit, texel))?;
        let mut material = Material::sprite(sheet.name, Blending::Add);
        material.modifiers.clone_from(&beneath.modifiers);
        Ok(Look { material, colour: Vec3::splat(peak) })
    }

    /// Returns the texture that names the file from beside it.
    fn write(&self, ending: &str, sheet: RgbaImage) -> Result<Texture> {
        let path = self.args.beside(ending);
        files::write_png(&path, self.inputs, || Ok(sheet))?;
        output::print_message(format!("wrote {}", path.display()));
        Ok(Texture::named(path.file_name().unwrap_or_default().to_string_lossy()))
    }

    fn write_float(&self, texel: impl Fn(u32, u32) -> Vec4) -> Result<()> {
        let (path, [width, height]) = (self.args.beside(FLOAT), self.cells.sheet_size());
        let texels: Vec<_> =
            (0..width * height).map(|nth| texel(nth % width, nth / width)).collect();
        let image = dds::ImageView::new(
            bytemuck::cast_slice(&texels),
            dds::Size::new(width, height),
            dds::ColorFormat::RGBA_F32,
        );
        let header = Dx10Header::new_image(width, height, DxgiFormat::R16G16B16A16_FLOAT)
            .with_alpha_mode(AlphaMode::Premultiplied);
        files::write(&path, self.inputs, |file| {
            let mut encoder =
                dds::Encoder::new(file, dds::Format::R16G16B16A16_FLOAT, &Header::Dx10(header))?;
            encoder.write_surface(image.context("the sheet has the wrong size")?)?;
            Ok(encoder.finish()?)
        })?;
        output::print_message(format!("wrote {}", path.display()));
        Ok(())
    }
}
