//! Textures to draw particles to, and what turns them into a picture.

mod bloom;
mod filter;
mod style;

use anyhow::{Context, Result};
use image::RgbaImage;
use motes::glam::Vec3;
use motes::wgpu::{self, CommandEncoder, Device, TextureFormat, TextureUsages, TextureView};
use motes::{Error, Gpu, Particles, View};

use bloom::Bloom;
pub use filter::Filter;
pub use style::Style;

/// Not an sRGB format, though it holds sRGB, so that blending works on encoded values.
pub const ENCODED: TextureFormat = TextureFormat::Rgba8Unorm;
pub const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub struct Canvas {
    device: Device,
    /// The finished picture.
    pub picture: TextureView,
    /// What particles are drawn to, unless that is the picture itself.
    film: Option<TextureView>,
    depth: Option<TextureView>,
    develop: Filter,
    bloom: Option<Bloom>,
}

impl Canvas {
    pub fn new(device: &Device, style: Style, size: [u32; 2]) -> Self {
        Self {
            device: device.clone(),
            picture: texture(device, ENCODED, size),
            film: (style.format != ENCODED).then(|| texture(device, style.format, size)),
            depth: style.has_depth.then(|| texture(device, DEPTH, size)),
            develop: Filter::new(device, include_str!("develop.wgsl"), "encode", ENCODED, false),
            bloom: None,
        }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.picture.texture().width(), self.picture.texture().height()]
    }

    #[cfg(feature = "viewer")]
    pub fn resize(&mut self, size: [u32; 2]) {
        for view in [&mut self.picture].into_iter().chain(&mut self.film).chain(&mut self.depth) {
            *view = texture(&self.device, view.texture().format(), size);
        }
        self.bloom.iter_mut().for_each(|bloom| bloom.resize(&self.device, size));
    }

    /// What particles are drawn to.
    pub fn ground(&self) -> &TextureView {
        self.film.as_ref().unwrap_or(&self.picture)
    }

    /// Draws a view that was made for the style's target, over an sRGB colour or else what the ground holds.
    pub fn draw(
        &self,
        encoder: &mut CommandEncoder,
        (particles, view): (&Particles, &View),
        background: Option<Vec3>,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites>,
    ) -> Result<(), Error> {
        let decode =
            |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
        let clear =
            background.map(|srgb| if self.film.is_some() { srgb.map(decode) } else { srgb });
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
            color_attachments: &[attach(self.ground(), clear)],
            depth_stencil_attachment: self.depth.as_ref().map(depth),
            timestamp_writes,
            ..Default::default()
        });
        particles.draw(&mut pass, view)
    }

    /// Makes the picture of what was drawn. Only linear light can bloom.
    pub fn develop(&mut self, encoder: &mut CommandEncoder, bloom: bool) {
        let size = self.size();
        let Some(film) = &self.film else { return };
        if bloom {
            let make = || {
                let mut bloom = Bloom::new(&self.device);
                bloom.resize(&self.device, size);
                bloom
            };
            self.bloom.get_or_insert_with(make).run(encoder, film);
        }
        self.develop.run(encoder, &[wgpu::BindingResource::TextureView(film)], &self.picture);
    }

    /// The picture, opaque: materials blend alpha as they do colours, which says nothing of coverage.
    pub fn read(&self, gpu: &Gpu) -> Result<RgbaImage> {
        let (image, [width, height]) = (gpu.read_image(self.picture.texture())?, self.size());
        let rgba = image.rgba().chunks(4).flat_map(|pixel| [pixel[0], pixel[1], pixel[2], 255]);
        RgbaImage::from_raw(width, height, rgba.collect()).context("the picture has the wrong size")
    }
}

pub fn texture(device: &Device, format: TextureFormat, [width, height]: [u32; 2]) -> TextureView {
    let readable = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
    let descriptor = wgpu::TextureDescriptor {
        label: Some("canvas"),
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

/// A colour attachment that is cleared, or else kept.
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
