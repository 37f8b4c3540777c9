//! A colour and a depth attachment to draw particles to.

use motes::glam::Vec3;
use motes::wgpu::{self, TextureFormat, TextureUsages};
use motes::{Error, Particles, Target, View};

const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub struct Canvas {
    pub colour: wgpu::Texture,
    depth: wgpu::TextureView,
}

impl Canvas {
    pub fn target(format: TextureFormat) -> Target {
        Target::new(format).with_depth(DEPTH)
    }

    /// Offscreen.
    pub fn new(device: &wgpu::Device, format: TextureFormat, [width, height]: [u32; 2]) -> Self {
        let texture = |format, usage| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: Some("canvas"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: usage | TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
            })
        };
        Self {
            colour: texture(format, TextureUsages::COPY_SRC),
            depth: texture(DEPTH, TextureUsages::empty()).create_view(&Default::default()),
        }
    }

    /// Clears to `background`, and draws what was prepared for `view`.
    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        particles: &Particles,
        view: &View,
        background: Vec3,
    ) -> Result<(), Error> {
        self.draw_to(&self.colour, encoder, particles, view, background)
    }

    /// The same, to another texture of the canvas's size and format.
    pub fn draw_to(
        &self,
        texture: &wgpu::Texture,
        encoder: &mut wgpu::CommandEncoder,
        particles: &Particles,
        view: &View,
        background: Vec3,
    ) -> Result<(), Error> {
        let [r, g, b] = background.to_array().map(f64::from);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("particles"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &texture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }),
                    store: wgpu::StoreOp::Store,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        particles.draw(&mut pass, view)
    }
}
