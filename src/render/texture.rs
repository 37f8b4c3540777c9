//! Images on the GPU.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use wgpu::{Queue, TextureFormat, TextureView, util::DeviceExt};

use super::compress::COMPRESS_MIPMAPS;
use super::mipmaps::{MipmapRules, mipmaps};
use crate::effect::Image;
use crate::error::Error;
use crate::gpu::{Device, Owned};
use crate::sync::lock;

pub(super) struct GpuImage {
    pub view: TextureView,
    texture: Owned<wgpu::Texture>,
    rules: MipmapRules,
    bytes: u64,
    /// Holding the image keeps its address, which is the cache's key, from being reused.
    _image: Arc<Image>,
}

/// The textures that the host has given, by the names that materials have for them.
#[derive(Default)]
pub(crate) struct HostTextures(HashMap<String, TextureView>);

impl HostTextures {
    pub(super) fn get(&self, name: &str) -> Option<&TextureView> {
        self.0.get(name)
    }

    /// With `None`, this forgets the name's texture.
    pub fn set(
        &mut self,
        device: &Device,
        name: &str,
        view: Option<&TextureView>,
    ) -> Result<(), Error> {
        let Some(view) = view else {
            self.0.remove(name);
            return Ok(());
        };
        let texture = view.texture();
        let sample_type = texture.format().sample_type(None, Some(device.features()));
        if sample_type != Some(wgpu::TextureSampleType::Float { filterable: true })
            || !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING)
            || (texture.dimension(), texture.sample_count()) != (wgpu::TextureDimension::D2, 1)
            || texture.depth_or_array_layers() != 1
        {
            return Err(Error::InvalidArgument(
                "the texture is not a 2D texture of one layer and one sample that can be bound and filtered",
            ));
        }
        self.0.insert(name.into(), view.clone());
        Ok(())
    }
}

/// Uploads each image once for each way that it is filtered. A texture is freed with the last material that uses it.
pub(super) struct TextureCache {
    device: Device,
    queue: Queue,
    /// Keyed by the image's address.
    uploaded: Mutex<HashMap<usize, Vec<Weak<GpuImage>>>>,
}

impl TextureCache {
    pub fn new(device: &Device, queue: &Queue) -> Self {
        Self { device: device.clone(), queue: queue.clone(), uploaded: Mutex::default() }
    }

    /// Bytes in all the textures that are in use.
    pub fn bytes(&self) -> u64 {
        lock(&self.uploaded)
            .values()
            .flatten()
            .filter_map(Weak::upgrade)
            .map(|image| image.bytes)
            .sum()
    }

    /// With `linear`, the sampler decodes the texture to linear light.
    pub fn get(
        &self,
        name: &str,
        image: &Arc<Image>,
        linear: bool,
        rules: &MipmapRules,
    ) -> Arc<GpuImage> {
        let key = Arc::as_ptr(image).addr();

        let known = lock(&self.uploaded).get(&key).cloned().unwrap_or_default();
        let suits = |known: &Arc<GpuImage>| {
            known.texture.format().is_srgb() == linear && known.rules == *rules
        };
        if let Some(known) = known.iter().filter_map(Weak::upgrade).find(suits) {
            return known;
        }
        let pixels = mipmaps(image, rules);
        let can_compress = self.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC);
        let (format, data) = (can_compress && image.blocks().is_some())
            .then(|| COMPRESS_MIPMAPS.get().ok()?(image, rules, &pixels))
            .flatten()
            .unwrap_or((TextureFormat::Rgba8Unorm, pixels));
        let format = if linear { format.add_srgb_suffix() } else { format };
        let [width, height] = image.size();
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let descriptor = wgpu::TextureDescriptor {
            label: Some(name),
            size,
            mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let order = Default::default();
        let texture = self.device.create_texture_with_data(&self.queue, &descriptor, order, &data);
        let new = Arc::new(GpuImage {
            view: texture.create_view(&Default::default()),
            texture: self.device.own(texture),
            rules: rules.clone(),
            bytes: data.len() as u64,
            _image: image.clone(),
        });
        let mut uploaded = lock(&self.uploaded);
        uploaded.retain(|_, textures| {
            textures.retain(|texture| texture.strong_count() > 0);
            !textures.is_empty()
        });
        uploaded.entry(key).or_default().push(Arc::downgrade(&new));
        new
    }
}
