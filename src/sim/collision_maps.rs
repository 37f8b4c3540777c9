//! The engine's copies of the host's depth texture and height map.

use bytemuck::Zeroable;
use glam::DVec3;
use wgpu::{BindingResource, Buffer, Queue, Texture, TextureView};

use super::shaders;
use crate::abi::CollisionMap;
use crate::error::{Error, check_limit};
use crate::gpu::{
    BoundKernel, Device, Kernel, Owned, Pipelines, Recorder, blank_float_texture, depth_view,
    float_texture, texture_size, uniform,
};
use crate::instances::{Camera, HeightMap};

pub(crate) struct CollisionMaps {
    pub(super) uniform: Owned<Buffer>,
    pub depths: MapTexture,
    pub heights: MapTexture,
    /// Nothing is copied until an effect that needs these kernels is installed.
    pub(super) kernels: Option<CopyKernels>,
}

/// The kernels that copy the first sample of a depth texture.
pub(super) struct CopyKernels {
    single_sampled: Kernel,
    multisampled: Kernel,
}

impl CopyKernels {
    pub fn new(pipelines: &Pipelines) -> Result<Self, Error> {
        let kernel = |multisampled| {
            pipelines.kernel(&shaders::copy_collision_map(multisampled), "copy_collision_map")
        };
        Ok(Self { single_sampled: kernel(false)?, multisampled: kernel(true)? })
    }
}

/// One collision map.
pub(crate) struct MapTexture {
    map: CollisionMap,
    /// The world's shift when the host gave the map.
    shift: DVec3,
    /// Whether the GPU has `map`.
    uploaded: bool,
    original: Option<TextureView>,
    /// The original's texture, if it is not the host's.
    own_original: Option<Owned<Texture>>,
    /// Whether the host may draw to the original between updates.
    changes: bool,
    copy: TextureView,
    _copy_texture: Owned<Texture>,
    /// `None` until the original has been copied.
    bound: Option<BoundKernel>,
}

impl MapTexture {
    fn new(device: &Device) -> Self {
        let (map, (copy, _copy_texture)) =
            (CollisionMap::zeroed(), blank_float_texture(device, [1, 1]));
        Self {
            map,
            shift: DVec3::ZERO,
            uploaded: true,
            original: None,
            own_original: None,
            changes: false,
            copy,
            _copy_texture,
            bound: None,
        }
    }

    pub fn set_texture(
        &mut self,
        depths: Option<(&Texture, &Camera)>,
        shift: DVec3,
    ) -> Result<(), Error> {
        let map = match depths {
            Some((texture, camera)) => CollisionMap::seen_by(camera, texture_size(texture))?,
            None => CollisionMap::zeroed(),
        };
        let texture = depths.map(|(texture, _)| texture);
        if self.original.as_ref().map(TextureView::texture) != texture {
            (self.original, self.bound) =
                (texture.map(|texture| depth_view(texture, 0)).transpose()?, None);
            self.own_original = None;
        }
        (self.map, self.shift, self.uploaded, self.changes) = (map, shift, false, true);
        Ok(())
    }

    pub fn set_heights(
        &mut self,
        device: &Device,
        queue: &Queue,
        map: &HeightMap,
        shift: DVec3,
    ) -> Result<(), Error> {
        let needed = map.size[0].max(map.size[1]).into();
        let allowed = device.limits().max_texture_dimension_2d.into();
        check_limit(needed, allowed, || "the height map, in cells along a side,".into())?;
        let texture = device.own(float_texture(device, queue, map.size, &map.heights));
        (self.original, self.own_original) = (Some(depth_view(&texture, 0)?), Some(texture));
        (self.map, self.uploaded, self.changes, self.bound) =
            (map.collision_map(), false, false, None);
        self.shift = shift;
        Ok(())
    }

    /// `index` is the map's place in `uniform`. Returns whether the copy was replaced.
    fn refresh(
        &mut self,
        gpu: &mut Recorder,
        kernels: &CopyKernels,
        uniform: &Buffer,
        index: usize,
        shift: DVec3,
    ) -> bool {
        let offset = shift - std::mem::replace(&mut self.shift, shift);
        if !std::mem::replace(&mut self.uploaded, true) || offset != DVec3::ZERO {
            self.map = self.map.shifted(offset);
            gpu.write(uniform, index as u32, &[self.map]);
        }
        let is_stale = self.changes || self.bound.is_none();
        let Some(original) = self.original.as_ref().filter(|_| is_stale) else { return false };
        let size = texture_size(original.texture());
        let resized = size != texture_size(self.copy.texture());
        if resized {
            (self.copy, self._copy_texture) = blank_float_texture(gpu.device, size);
        }
        let bound = self.bound.get_or_insert_with(|| {
            let kernel = match original.texture().sample_count() {
                1 => &kernels.single_sampled,
                _ => &kernels.multisampled,
            };
            let textures = [("original", original), ("copy", &self.copy)];
            kernel.bind_with(gpu.device, &[], &textures.map(named_texture))
        });
        gpu.pass("motes collision maps").groups(bound, size.map(|side| side.div_ceil(8)));
        resized
    }
}

fn named_texture<'a>(
    (name, view): (&'static str, &'a TextureView),
) -> (&'static str, BindingResource<'a>) {
    (name, BindingResource::TextureView(view))
}

impl CollisionMaps {
    pub(super) fn new(device: &Device) -> Self {
        Self {
            uniform: uniform(device, "motes collision maps", &[0; 2 * size_of::<CollisionMap>()]),
            depths: MapTexture::new(device),
            heights: MapTexture::new(device),
            kernels: None,
        }
    }

    /// Has the next update upload and copy both maps again.
    pub(super) fn invalidate(&mut self) {
        for map in [&mut self.depths, &mut self.heights] {
            (map.bound, map.uploaded) = (None, false);
        }
    }

    /// Copies the maps that may have changed. Returns whether a texture was replaced.
    pub(super) fn refresh(&mut self, gpu: &mut Recorder, shift: DVec3) -> bool {
        let Some(kernels) = &self.kernels else { return false };
        self.depths.refresh(gpu, kernels, &self.uniform, CollisionMap::DEPTHS, shift)
            | self.heights.refresh(gpu, kernels, &self.uniform, CollisionMap::HEIGHTS, shift)
    }

    pub(super) fn textures(&self) -> [(&'static str, BindingResource<'_>); 2] {
        [("scene_depths", &self.depths.copy), ("scene_heights", &self.heights.copy)]
            .map(named_texture)
    }
}
