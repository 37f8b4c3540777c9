//! The host's 3D textures, which effects use as distance fields and vector fields.

use std::collections::HashMap;

use wgpu::{
    BindingResource, Texture, TextureDimension, TextureFormat, TextureSampleType, TextureUsages,
    TextureView,
};

use crate::error::Error;
use crate::gpu::{Device, Owned};
use crate::limits;

const BINDINGS: [&str; limits::HOST_VOLUMES] =
    ["host_volume_0", "host_volume_1", "host_volume_2", "host_volume_3"];

pub(crate) struct HostVolumes {
    views: HashMap<String, TextureView>,
    /// One texel of zero, which stands in for a texture that is not set.
    unset: (TextureView, Owned<Texture>),
    /// Whether the kernels must be bound again.
    pub(super) have_changed: bool,
}

impl HostVolumes {
    pub(super) fn new(device: &Device) -> Self {
        let texture = device.own(device.create_texture(&wgpu::TextureDescriptor {
            label: Some("motes unset volume"),
            size: Default::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D3,
            format: TextureFormat::Rgba8Unorm,
            usage: TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        }));
        Self {
            views: HashMap::new(),
            unset: (texture.create_view(&Default::default()), texture),
            have_changed: false,
        }
    }

    pub fn set(&mut self, name: &str, texture: Option<&Texture>) -> Result<(), Error> {
        let is_usable = |texture: &Texture| {
            matches!(
                texture.format().sample_type(None, None),
                Some(TextureSampleType::Float { .. })
            ) && texture.dimension() == TextureDimension::D3
                && texture.usage().contains(TextureUsages::TEXTURE_BINDING)
        };
        if !name.starts_with("host:") {
            return Err(Error::InvalidArgument(
                "the name of a host's volume must begin with `host:`",
            ));
        } else if !texture.is_none_or(is_usable) {
            return Err(Error::InvalidArgument(
                "the volume is not a 3D texture of floats that can be bound",
            ));
        } else if self.views.get(name).map(TextureView::texture) == texture {
            return Ok(());
        }
        let descriptor = wgpu::TextureViewDescriptor {
            label: Some(name),
            usage: Some(TextureUsages::TEXTURE_BINDING),
            ..Default::default()
        };
        self.views.remove(name);
        self.views.extend(texture.map(|texture| (name.into(), texture.create_view(&descriptor))));
        self.have_changed = true;
        Ok(())
    }

    /// The textures for a template that uses these `names`.
    pub(super) fn bindings<'a>(
        &'a self,
        names: &'a [String],
    ) -> impl Iterator<Item = (&'static str, BindingResource<'a>)> {
        BINDINGS.into_iter().enumerate().map(move |(slot, binding)| {
            let view = names.get(slot).and_then(|name| self.views.get(name));
            (binding, BindingResource::TextureView(view.unwrap_or(&self.unset.0)))
        })
    }
}
