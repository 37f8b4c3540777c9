//! The engine's copies of the host's depth texture and height map.

use bytemuck::Zeroable;
use wgpu::util::DeviceExt;
use wgpu::{
    Buffer, CommandEncoder, Device, Queue, Texture, TextureFormat, TextureUsages, TextureView,
};

use super::{Bound, Kernel, Pipelines, Recorder, Uploader, source, uniform};
use crate::abi::CollisionMap;
use crate::{Camera, Error, HeightMap};

pub(crate) struct CollisionMaps {
    pub(super) uniform: Buffer,
    /// As [`CollisionMap::DEPTHS`] and [`CollisionMap::HEIGHTS`].
    slots: [Slot; 2],
    /// For one sample and for several. Until an effect needs them, nothing is copied.
    kernels: Option<[Kernel; 2]>,
    /// Whether the GPU has the slots' reliefs.
    uploaded: bool,
}

struct Slot {
    collision_map: CollisionMap,
    original: Option<TextureView>,
    /// Whether the host may draw to that between updates.
    changes: bool,
    copy: TextureView,
    /// `None` until it has been copied.
    bound: Option<Bound>,
}

/// A view of one layer's depth, if a shader can read that.
pub(crate) fn depth_view(texture: &Texture) -> Result<TextureView, Error> {
    let format = texture.format();
    let readable = texture.usage().contains(TextureUsages::TEXTURE_BINDING)
        && texture.dimension() == wgpu::TextureDimension::D2;
    if !readable || !(format.has_depth_aspect() || format == TextureFormat::R32Float) {
        return Err(Error::InvalidArgument(
            "the texture is not a 2D depth or `R32Float` texture that can be bound",
        ));
    }
    Ok(texture.create_view(&wgpu::TextureViewDescriptor {
        label: Some("motes scene depth"),
        dimension: Some(wgpu::TextureViewDimension::D2),
        array_layer_count: Some(1),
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
        label: Some("motes collision_map"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::R32Float,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING,
        view_formats: &[],
    }
}

fn blank(device: &Device, size: [u32; 2]) -> TextureView {
    device.create_texture(&descriptor(size)).create_view(&Default::default())
}

/// A texture with these values, in rows from the top.
pub(crate) fn texture_of(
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

fn size_of(texture: &Texture) -> [u32; 2] {
    [texture.width(), texture.height()]
}

impl CollisionMaps {
    pub(super) fn new(device: &Device) -> Self {
        let slot = |()| Slot {
            collision_map: CollisionMap::zeroed(),
            original: None,
            changes: false,
            copy: blank(device, [1, 1]),
            bound: None,
        };
        let uniform = uniform(
            device,
            "motes collision_maps",
            bytemuck::bytes_of(&[CollisionMap::zeroed(); 2]),
        );
        Self { uniform, slots: [(); 2].map(slot), kernels: None, uploaded: true }
    }

    pub(super) fn build(&mut self, pipelines: &mut Pipelines) -> Result<(), Error> {
        let mut kernel = |multisampled| {
            pipelines.kernel(&source::copy_collision_map(multisampled), "copy_collision_map")
        };
        self.kernels = Some([kernel(false)?, kernel(true)?]);
        Ok(())
    }

    pub fn set_texture(
        &mut self,
        which: usize,
        depths: Option<(&Texture, &Camera)>,
    ) -> Result<(), Error> {
        let slot = &mut self.slots[which];
        let collision_map = depths
            .map(|(texture, camera)| CollisionMap::seen_by(camera, size_of(texture)))
            .transpose()?;
        let texture = depths.map(|(texture, _)| texture);
        if slot.original.as_ref().map(TextureView::texture) != texture {
            (slot.original, slot.bound) = (texture.map(depth_view).transpose()?, None);
        }
        (slot.collision_map, slot.changes, self.uploaded) =
            (collision_map.unwrap_or(CollisionMap::zeroed()), true, false);
        Ok(())
    }

    pub fn set_heights(
        &mut self,
        device: &Device,
        queue: &Queue,
        map: &HeightMap,
    ) -> Result<(), Error> {
        let (needed, allowed) =
            (map.size[0].max(map.size[1]).into(), device.limits().max_texture_dimension_2d.into());
        if needed > allowed {
            return Err(Error::DeviceLimit {
                what: "the height map, in cells along a side,".into(),
                needed,
                allowed,
            });
        }
        let (slot, texture) = (
            &mut self.slots[CollisionMap::HEIGHTS],
            texture_of(device, queue, map.size, &map.heights),
        );
        (slot.collision_map, slot.original, slot.changes, slot.bound) =
            (map.collision_map(), Some(depth_view(&texture)?), false, None);
        self.uploaded = false;
        Ok(())
    }

    pub(super) fn forget(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.bound = None);
        self.uploaded = false;
    }

    /// Copies what may have changed. Returns whether a copy had to be replaced.
    pub(super) fn refresh(
        &mut self,
        device: &Device,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
    ) -> bool {
        let (Some(kernels), mut replaced) = (&self.kernels, false) else { return false };
        if !std::mem::replace(&mut self.uploaded, true) {
            uploader.write(
                encoder,
                &self.uniform,
                0,
                &self.slots.each_ref().map(|slot| slot.collision_map),
            );
        }
        for slot in self.slots.iter_mut().filter(|slot| slot.changes || slot.bound.is_none()) {
            let Some(original) = &slot.original else { continue };
            let (size, multisampled) =
                (size_of(original.texture()), original.texture().sample_count() > 1);
            if size != size_of(slot.copy.texture()) {
                (slot.copy, replaced) = (blank(device, size), true);
            }
            let bind = || {
                kernels[usize::from(multisampled)].bind_with(
                    device,
                    &[],
                    &[("original", original), ("copy", &slot.copy)]
                        .map(|(name, view)| (name, wgpu::BindingResource::TextureView(view))),
                )
            };
            Recorder::begin(encoder, "motes collision_maps", &mut 0)
                .groups(slot.bound.get_or_insert_with(bind), size.map(|side| side.div_ceil(8)));
        }
        replaced
    }

    pub(super) fn textures(&self) -> [(&'static str, wgpu::BindingResource<'_>); 2] {
        [
            ("scene_depths", &self.slots[CollisionMap::DEPTHS].copy),
            ("scene_heights", &self.slots[CollisionMap::HEIGHTS].copy),
        ]
        .map(|(name, view)| (name, wgpu::BindingResource::TextureView(view)))
    }
}
