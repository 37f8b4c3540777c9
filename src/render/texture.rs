//! Images on the GPU.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use wgpu::{Queue, TextureFormat, TextureView, util::DeviceExt};

use super::mipmaps::{MipmapRules, mipmaps};
use crate::effect::Image;
use crate::gpu::{Device, Owned, lock};

pub(super) struct GpuImage {
    pub view: TextureView,
    texture: Owned<wgpu::Texture>,
    rules: MipmapRules,
    /// Holding the image keeps its address, which is the cache's key, from being reused.
    _image: Arc<Image>,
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

    /// With `linear`, the sampler decodes the texture to linear light.
    pub fn get(
        &self,
        name: &str,
        image: &Arc<Image>,
        linear: bool,
        rules: &MipmapRules,
    ) -> Arc<GpuImage> {
        let key = Arc::as_ptr(image).addr();
        let format = if linear { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
        let known = lock(&self.uploaded).get(&key).cloned().unwrap_or_default();
        let suits =
            |known: &Arc<GpuImage>| known.texture.format() == format && known.rules == *rules;
        if let Some(known) = known.iter().filter_map(Weak::upgrade).find(suits) {
            return known;
        }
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
        let (order, data) = (Default::default(), mipmaps(image, rules));
        let texture = self.device.create_texture_with_data(&self.queue, &descriptor, order, &data);
        let new = Arc::new(GpuImage {
            view: texture.create_view(&Default::default()),
            texture: self.device.own(texture),
            rules: rules.clone(),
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
