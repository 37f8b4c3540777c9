//! The textures that particles are drawn to, and the passes that turn them into an 8-bit sRGB picture.

mod bloom;
mod config;
mod fullscreen_pass;

use anyhow::{Context, Result};
use image::RgbaImage;
use motes::glam::Vec3;
use motes::wgpu::{self, CommandEncoder, Device, TextureFormat, TextureUsages, TextureView};
use motes::{Error, Gpu, Particles, View};

use bloom::Bloom;
pub use config::TargetConfig;
pub use fullscreen_pass::FullscreenPass;

/// This holds sRGB values, but is not an sRGB format, so that blending works on the encoded values.
pub const ENCODED: TextureFormat = TextureFormat::Rgba8Unorm;
pub const HDR: TextureFormat = TextureFormat::Rgba16Float;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub struct Framebuffer {
    device: Device,
    /// The finished picture.
    pub picture: TextureView,
    /// The linear target that particles are drawn to. `None` if they are drawn straight to `picture`.
    hdr_target: Option<TextureView>,
    depth: Option<TextureView>,
    encode: FullscreenPass,
    bloom: Option<Bloom>,
}

impl Framebuffer {
    pub fn new(device: &Device, config: TargetConfig, size: [u32; 2]) -> Self {
        Self {
            device: device.clone(),
            picture: texture(device, ENCODED, size),
            hdr_target: (config.format != ENCODED).then(|| texture(device, config.format, size)),
            depth: config.has_depth.then(|| texture(device, DEPTH, size)),
            encode: FullscreenPass::new(
                device,
                include_str!("encode_srgb.wgsl"),
                "encode",
                ENCODED,
                false,
            ),
            bloom: None,
        }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.picture.texture().width(), self.picture.texture().height()]
    }

    #[cfg(feature = "viewer")]
    pub fn resize(&mut self, size: [u32; 2]) {
        for view in
            [&mut self.picture].into_iter().chain(&mut self.hdr_target).chain(&mut self.depth)
        {
            *view = texture(&self.device, view.texture().format(), size);
        }
        self.bloom.iter_mut().for_each(|bloom| bloom.resize(&self.device, size));
    }

    /// The texture that particles are drawn to.
    pub fn colour_target(&self) -> &TextureView {
        self.hdr_target.as_ref().unwrap_or(&self.picture)
    }

    /// Draws a view that was made for `TargetConfig::target`. `background` is an sRGB colour to clear to, or `None`
    /// to draw over the colour target's contents.
    pub fn draw(
        &self,
        encoder: &mut CommandEncoder,
        (particles, view): (&Particles, &View),
        background: Option<Vec3>,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites>,
    ) -> Result<(), Error> {
        let clear = background
            .map(|srgb| if self.hdr_target.is_some() { srgb.map(srgb_to_linear) } else { srgb });
        let depth = |view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(1.0),
                store: wgpu::StoreOp::Discard,
            }),
            stencil_ops: None,
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("particles"),
            color_attachments: &[attach(self.colour_target(), clear)],
            depth_stencil_attachment: self.depth.as_ref().map(depth),
            timestamp_writes,
            ..Default::default()
        });
        particles.draw(&mut pass, view)
    }

    /// Adds bloom to the linear target and encodes it into `picture`. Does nothing if there is no linear target.
    pub fn resolve(&mut self, encoder: &mut CommandEncoder, bloom: bool) {
        let size = self.size();
        let Some(hdr_target) = &self.hdr_target else { return };
        if bloom {
            let make = || {
                let mut bloom = Bloom::new(&self.device);
                bloom.resize(&self.device, size);
                bloom
            };
            self.bloom.get_or_insert_with(make).run(encoder, hdr_target);
        }
        self.encode.run(encoder, &[wgpu::BindingResource::TextureView(hdr_target)], &self.picture);
    }

    /// Reads the picture back with alpha 1. Materials blend alpha as they do colour, so the stored alpha is not
    /// coverage.
    pub fn read(&self, gpu: &Gpu) -> Result<RgbaImage> {
        let (image, [width, height]) = (gpu.read_image(self.picture.texture())?, self.size());
        let rgba = image.rgba().chunks(4).flat_map(|pixel| [pixel[0], pixel[1], pixel[2], 255]);
        RgbaImage::from_raw(width, height, rgba.collect()).context("the picture has the wrong size")
    }
}

pub fn srgb_to_linear(c: f32) -> f32 {
    if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) }
}

pub fn linear_to_srgb(c: f32) -> f32 {
    if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 }
}

pub fn texture(device: &Device, format: TextureFormat, [width, height]: [u32; 2]) -> TextureView {
    let readable = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
    let descriptor = wgpu::TextureDescriptor {
        label: Some("framebuffer"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT
            | if format == DEPTH { TextureUsages::empty() } else { readable },
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

/// A colour attachment that is cleared to `clear`, or keeps its contents.
pub fn attach(
    view: &TextureView,
    clear: Option<Vec3>,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let load = clear.map_or(wgpu::LoadOp::Load, |colour| {
        let [r, g, b] = colour.to_array().map(f64::from);
        wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 })
    });
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}
