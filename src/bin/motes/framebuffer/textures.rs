//! The formats of the textures that are drawn to, and their attachments.

use motes::glam::Vec3;
use motes::wgpu::{self, CommandEncoder, Device, TextureFormat, TextureUsages, TextureView};

/// This holds sRGB values, but is not an sRGB format, so that blending works on the encoded values.
pub const ENCODED: TextureFormat = TextureFormat::Rgba8Unorm;
pub const HDR: TextureFormat = TextureFormat::Rgba16Float;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub fn texture(device: &Device, format: TextureFormat, [width, height]: [u32; 2]) -> TextureView {
    let copied = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    let descriptor = wgpu::TextureDescriptor {
        label: Some("framebuffer"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | copied,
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

/// Begins a pass that has only a depth attachment, which it clears.
pub fn depth_pass<'a>(
    encoder: &'a mut CommandEncoder,
    depth: &TextureView,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("depth"),
        depth_stencil_attachment: Some(depth_attachment(depth, true)),
        ..Default::default()
    })
}

/// A depth attachment that is cleared to the far plane, or keeps its contents.
pub fn depth_attachment(
    view: &TextureView,
    clears: bool,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let load = if clears { wgpu::LoadOp::Clear(1.0) } else { wgpu::LoadOp::Load };
    wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
        stencil_ops: None,
    }
}
