//! Images on the GPU, with their mipmaps.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use image::{RgbaImage, imageops};
use wgpu::{Device, Queue, TextureFormat, TextureView, util::DeviceExt};

use crate::effect::Image;

pub(super) struct Textures {
    device: Device,
    queue: Queue,
    /// By the image's address and whether it is decoded to linear. Holding the image keeps its
    /// address from being used again.
    uploaded: HashMap<(usize, bool), (Arc<Image>, TextureView)>,
}

impl Textures {
    pub fn new(device: &Device, queue: &Queue) -> Self {
        Self { device: device.clone(), queue: queue.clone(), uploaded: HashMap::new() }
    }

    /// Frees all but these.
    pub fn keep_only<'a>(&mut self, images: impl Iterator<Item = &'a Arc<Image>>) {
        let kept: HashSet<_> = images.map(|image| Arc::as_ptr(image).addr()).collect();
        self.uploaded.retain(|(address, _), _| kept.contains(address));
    }

    pub fn view(&mut self, name: &str, image: &Arc<Image>, linear: bool) -> &TextureView {
        let key = (Arc::as_ptr(image).addr(), linear);
        let upload = || {
            let [width, height] = image.size();
            let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
            let descriptor = wgpu::TextureDescriptor {
                label: Some(name),
                size,
                mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: if linear {
                    TextureFormat::Rgba8UnormSrgb
                } else {
                    TextureFormat::Rgba8Unorm
                },
                usage: wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            };
            let (order, data) = (Default::default(), mipmaps(image));
            let made = self.device.create_texture_with_data(&self.queue, &descriptor, order, &data);
            (image.clone(), made.create_view(&Default::default()))
        };
        &self.uploaded.entry(key).or_insert_with(upload).1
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
