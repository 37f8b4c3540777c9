//! The textures that particles are drawn to, and the passes that turn them into an 8-bit sRGB picture.

mod bloom;
mod config;
mod fullscreen_pass;
mod textures;

use anyhow::{Context, Result};
use image::RgbaImage;
use motes::glam::Vec3;
use motes::wgpu::{self, CommandEncoder, TextureView};
use motes::{Camera, Error, Gpu, Particles, Phase, Selection, View};

use crate::stage::{Stage, StageChoice, StageLayout};
use bloom::Bloom;
pub use config::TargetConfig;
pub use fullscreen_pass::FullscreenPass;
pub use textures::*;

/// A picture with a longer side than this has fine enough pixels, and is not drawn at twice its size.
const LARGEST_DOUBLED: u32 = 2048;

pub struct Framebuffer {
    gpu: Gpu,
    /// The finished picture.
    pub picture: TextureView,
    /// The linear target that particles are drawn to. `None` if they are drawn straight to `picture`.
    hdr_target: Option<TextureView>,
    depth: Option<TextureView>,
    /// The copy of `depth` that particles read, and the pass that makes it.
    scene_depth: Option<TextureView>,
    copy_depth: Option<FullscreenPass>,
    stage: Option<Stage>,
    encode: FullscreenPass,
    bloom: Option<Bloom>,
}

impl Framebuffer {
    pub fn new(
        gpu: &Gpu,
        particles: &mut Particles,
        config: TargetConfig,
        size: [u32; 2],
    ) -> Result<Self> {
        let entry = if config.stage == StageChoice::None { "encode" } else { "tone_map" };
        let blank = |format| texture(&gpu.device, format, [1, 1]);
        let mut framebuffer = Self {
            gpu: gpu.clone(),
            picture: blank(ENCODED),
            hdr_target: (config.format != ENCODED).then(|| blank(config.format)),
            depth: config.has_depth.then(|| blank(DEPTH)),
            scene_depth: config.reads_depth.then(|| blank(DEPTH)),
            copy_depth: config.reads_depth.then(|| {
                FullscreenPass::with_depth(
                    &gpu.device,
                    include_str!("copy_depth.wgsl"),
                    "copy_depth",
                    None,
                )
            }),
            stage: Stage::new(gpu, particles, config.stage)?,
            encode: FullscreenPass::new(
                &gpu.device,
                include_str!("encode_srgb.wgsl"),
                entry,
                ENCODED,
                false,
            ),
            bloom: None,
        };
        framebuffer.resize(size);
        Ok(framebuffer)
    }

    pub fn size(&self) -> [u32; 2] {
        [self.picture.texture().width(), self.picture.texture().height()]
    }

    /// The size that particles are drawn at. On a stage it is twice the picture's, which smooths all edges.
    fn drawn_size(&self) -> [u32; 2] {
        let size = self.size();
        let can_double = size[0].max(size[1]) <= LARGEST_DOUBLED;
        size.map(|side| if self.stage.is_some() && can_double { 2 * side } else { side })
    }

    pub fn resize(&mut self, size: [u32; 2]) {
        self.picture = texture(&self.gpu.device, ENCODED, size);
        let (device, size) = (&self.gpu.device, self.drawn_size());
        for view in self.hdr_target.iter_mut().chain(&mut self.depth).chain(&mut self.scene_depth) {
            // A browser would keep the old texture until its next garbage collection.
            view.texture().destroy();
            *view = texture(device, view.texture().format(), size);
        }
        self.bloom.iter_mut().for_each(|bloom| bloom.resize(device, size));
    }

    /// Prepares a view that was made for `TargetConfig::target`. `layout` places any stage.
    pub fn prepare(
        &mut self,
        encoder: &mut CommandEncoder,
        (particles, view): (&mut Particles, &mut View),
        camera: &Camera,
        layout: StageLayout,
    ) -> Result<(), Error> {
        let camera = &Camera::new(camera.view, camera.projection, self.drawn_size());
        self.scene_depth.iter().try_for_each(|depth| view.set_scene_depth(depth.texture()))?;
        match &mut self.stage {
            Some(stage) => stage.prepare(&self.gpu, encoder, (particles, view), camera, layout),
            None => particles.prepare(encoder, view, camera),
        }
    }

    /// The texture that particles are drawn to.
    pub fn colour_target(&self) -> &TextureView {
        self.hdr_target.as_ref().unwrap_or(&self.picture)
    }

    /// Draws a prepared view. `background` is an sRGB colour to clear to, or `None` to draw over the colour target's contents.
    pub fn draw(
        &self,
        encoder: &mut CommandEncoder,
        (particles, view): (&Particles, &mut View),
        background: Option<Vec3>,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites>,
    ) -> Result<(), Error> {
        let mut clear = background
            .map(|srgb| if self.hdr_target.is_some() { srgb.map(srgb_to_linear) } else { srgb });
        let mut selection = Selection::ALL;
        if let (Some(depth), Some(copy), Some(copy_depth)) =
            (&self.depth, &self.scene_depth, &self.copy_depth)
        {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("opaque"),
                color_attachments: &[attach(self.colour_target(), clear.take())],
                depth_stencil_attachment: Some(depth_attachment(depth, true)),
                ..Default::default()
            });
            self.stage.iter().for_each(|stage| stage.draw(&mut pass));
            particles.draw_only(&mut pass, view, selection.phase(Phase::Opaque))?;
            drop(pass);
            copy_depth
                .draw(&mut depth_pass(encoder, copy), &[wgpu::BindingResource::TextureView(depth)]);
            selection = selection.phase(Phase::Blended);
        }
        particles.draw_reduced(encoder, view)?;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("particles"),
            color_attachments: &[attach(self.colour_target(), clear)],
            depth_stencil_attachment: self
                .depth
                .as_ref()
                .map(|depth| depth_attachment(depth, self.scene_depth.is_none())),
            timestamp_writes,
            ..Default::default()
        });
        particles.draw_only(&mut pass, view, selection)?;
        drop(pass);
        if self.scene_depth.is_some() {
            particles.distort(encoder, view, self.colour_target())?;
        }
        Ok(())
    }

    /// Adds bloom to the linear target and encodes it into `picture`. Does nothing if there is no linear target.
    pub fn resolve(&mut self, encoder: &mut CommandEncoder, bloom: bool) {
        let (device, size) = (&self.gpu.device, self.drawn_size());
        let Some(hdr_target) = &self.hdr_target else { return };
        if bloom {
            let make = || {
                let mut bloom = Bloom::new(device);
                bloom.resize(device, size);
                bloom
            };
            self.bloom.get_or_insert_with(make).run(encoder, hdr_target);
        }
        self.encode.run(encoder, &[wgpu::BindingResource::TextureView(hdr_target)], &self.picture);
    }

    pub fn read(&self) -> Result<RgbaImage> {
        opaque(&self.gpu.read_image(self.picture.texture())?)
    }

    /// Reads the linear target back, in rows from the top.
    pub fn read_light(&self) -> Result<Vec<Vec3>> {
        let target = self.hdr_target.as_ref().context("there is no linear target")?.texture();
        let bytes = self.gpu.read_texels(target)?;
        let channel = |texel: &[u8], nth: usize| {
            half::f16::from_le_bytes([texel[2 * nth], texel[2 * nth + 1]]).to_f32()
        };
        Ok(bytes.chunks(8).map(|texel| [0, 1, 2].map(|nth| channel(texel, nth)).into()).collect())
    }
}

/// Gives a picture that was read back an alpha of 1. Materials blend alpha as they do colour, so the stored alpha is not coverage.
pub fn opaque(picture: &motes::effect::Image) -> Result<RgbaImage> {
    let [width, height] = picture.size();
    let rgba = picture.rgba().chunks(4).flat_map(|pixel| [pixel[0], pixel[1], pixel[2], 255]);
    RgbaImage::from_raw(width, height, rgba.collect()).context("the picture has the wrong size")
}

pub fn srgb_to_linear(c: f32) -> f32 {
    if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) }
}

pub fn linear_to_srgb(c: f32) -> f32 {
    if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 }
}
