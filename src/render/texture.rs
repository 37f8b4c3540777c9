//! Images on the GPU, with their mipmaps.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use image::{RgbaImage, imageops};
use wgpu::{Device, Queue, TextureFormat, TextureView, util::DeviceExt};

use crate::effect::Image;
use crate::gpu::lock;

pub(super) struct GpuImage {
    pub view: TextureView,
    /// Holding the image keeps its address, which is the cache's key, from being reused.
    _image: Arc<Image>,
}

/// Uploads each image once. A texture is freed with the last material that uses it.
pub(super) struct TextureCache {
    device: Device,
    queue: Queue,
    /// Keyed by the image's address, and whether it is decoded to linear light.
    uploaded: Mutex<HashMap<(usize, bool), Weak<GpuImage>>>,
}

impl TextureCache {
    pub fn new(device: &Device, queue: &Queue) -> Self {
        Self { device: device.clone(), queue: queue.clone(), uploaded: Mutex::default() }
    }

    pub fn get(&self, name: &str, image: &Arc<Image>, linear: bool) -> Arc<GpuImage> {
        let key = (Arc::as_ptr(image).addr(), linear);
        if let Some(known) = lock(&self.uploaded).get(&key).and_then(Weak::upgrade) {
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
            format: if linear { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm },
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let (order, data) = (Default::default(), mipmaps(image));
        let texture = self.device.create_texture_with_data(&self.queue, &descriptor, order, &data);
        let new = Arc::new(GpuImage {
            view: texture.create_view(&Default::default()),
            _image: image.clone(),
        });
        let mut uploaded = lock(&self.uploaded);
        uploaded.retain(|_, texture| texture.strong_count() > 0);
        uploaded.insert(key, Arc::downgrade(&new));
        new
    }
}

/// Every level's pixels, from the full size down to one.
fn mipmaps(image: &Image) -> Vec<u8> {
    let [width, height] = image.size();
    let full = RgbaImage::from_raw(width, height, image.rgba().to_vec());
    let halve = |level: &RgbaImage| {
        let (width, height) = ((level.width() / 2).max(1), (level.height() / 2).max(1));
        (level.dimensions() != (1, 1)).then(|| imageops::thumbnail(level, width, height))
    };
    std::iter::successors(full, halve).map(RgbaImage::into_raw).collect::<Vec<_>>().concat()
}
