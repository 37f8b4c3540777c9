//! The textures that a view draws to in passes of its own.

use wgpu::{
    BindGroup, CommandEncoder, RenderPass, RenderPipeline, TextureFormat, TextureUsages,
    TextureView,
};

use crate::gpu::{Device, Owned};

/// Owns a set of textures, and frees them together.
pub(super) struct ScreenTextures {
    label: &'static str,
    textures: Vec<Owned<wgpu::Texture>>,
}

impl ScreenTextures {
    pub fn new(label: &'static str) -> Self {
        Self { label, textures: Vec::new() }
    }

    /// Adds a texture. One that has a colour and one sample can also be bound, and copied to.
    pub fn add(
        &mut self,
        device: &Device,
        format: TextureFormat,
        [width, height]: [u32; 2],
        sample_count: u32,
    ) -> TextureView {
        let mut usage = TextureUsages::RENDER_ATTACHMENT;
        usage.set(
            TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            sample_count == 1 && format.has_color_aspect(),
        );
        let texture = device.own(device.create_texture(&wgpu::TextureDescriptor {
            label: Some(self.label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        }));
        let view = texture.create_view(&Default::default());
        self.textures.push(texture);
        view
    }

    pub fn bytes(&self) -> u64 {
        let bytes = |texture: &Owned<wgpu::Texture>| {
            texture.format().theoretical_memory_footprint(texture.size())
                * u64::from(texture.sample_count())
        };
        self.textures.iter().map(bytes).sum()
    }
}

/// Begins a pass with a colour, which may be resolved into a second texture, and perhaps a depth that lasts only for the pass.
pub(super) fn begin_pass<'a>(
    encoder: &'a mut CommandEncoder,
    label: &str,
    (view, resolve_target): (&TextureView, Option<&TextureView>),
    load: wgpu::LoadOp<wgpu::Color>,
    depth: Option<&TextureView>,
) -> RenderPass<'a> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let depth_ops =
        Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target,
            ops,
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// Draws one triangle that covers the pass's viewport, with `inputs` as group 0.
pub(super) fn draw_fullscreen(
    pass: &mut RenderPass,
    pipeline: &RenderPipeline,
    inputs: &BindGroup,
) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, inputs, &[]);
    pass.draw(0..3, 0..1);
}
