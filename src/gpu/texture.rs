//! Textures of one float per pixel: depths and heights.

use std::ops::Range;

use wgpu::util::DeviceExt;
use wgpu::{
    Device, Queue, Texture, TextureFormat, TextureUsages, TextureView, TextureViewDimension,
};

use super::Owned;
use crate::error::Error;

/// A view of the depth in one of a texture's layers. Fails if a shader cannot read that.
pub(crate) fn depth_view(texture: &Texture, layer: u32) -> Result<TextureView, Error> {
    view_of_depths(texture, layer..layer.saturating_add(1), TextureViewDimension::D2)
}

/// As [`depth_view`], for an array of layers.
pub(crate) fn depth_array_view(
    texture: &Texture,
    layers: Range<u32>,
) -> Result<TextureView, Error> {
    view_of_depths(texture, layers, TextureViewDimension::D2Array)
}

fn view_of_depths(
    texture: &Texture,
    layers: Range<u32>,
    dimension: TextureViewDimension,
) -> Result<TextureView, Error> {
    let format = texture.format();
    let readable = texture.usage().contains(TextureUsages::TEXTURE_BINDING)
        && texture.dimension() == wgpu::TextureDimension::D2;
    if !readable || !(format.has_depth_aspect() || format == TextureFormat::R32Float) {
        return Err(Error::InvalidArgument(
            "the texture is not a 2D depth or `R32Float` texture that can be bound",
        ));
    } else if layers.end > texture.depth_or_array_layers() {
        return Err(Error::InvalidArgument("the texture has no such layer"));
    }
    Ok(texture.create_view(&wgpu::TextureViewDescriptor {
        label: Some("motes scene depth"),
        base_array_layer: layers.start,
        dimension: Some(dimension),
        array_layer_count: Some(layers.len() as u32),
        aspect: if format.has_depth_aspect() {
            wgpu::TextureAspect::DepthOnly
        } else {
            wgpu::TextureAspect::All
        },
        ..Default::default()
    }))
}

fn descriptor([width, height]: [u32; 2]) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: Some("motes collision map"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::R32Float,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING,
        view_formats: &[],
    }
}

pub(crate) fn blank_float_texture(
    device: &super::Device,
    size: [u32; 2],
) -> (TextureView, Owned<Texture>) {
    let texture = device.own(device.create_texture(&descriptor(size)));
    (texture.create_view(&Default::default()), texture)
}

/// A texture with these values, in rows from the top.
pub(crate) fn float_texture(
    device: &Device,
    queue: &Queue,
    size: [u32; 2],
    values: &[f32],
) -> Texture {
    device.create_texture_with_data(
        queue,
        &descriptor(size),
        Default::default(),
        bytemuck::cast_slice(values),
    )
}

pub(crate) fn texture_size(texture: &Texture) -> [u32; 2] {
    [texture.width(), texture.height()]
}
