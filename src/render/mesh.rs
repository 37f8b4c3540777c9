//! A mesh's buffers.

use wgpu::Buffer;

use crate::effect::Surface;
use crate::formats::assets::box_corners;
use crate::gpu::{Device, Owned, filled, storage};

pub(super) struct MeshBuffers {
    /// The corners of the bounding box, and then the mesh. Each is a position and u, then a normal and v.
    pub vertices: Owned<Buffer>,
    /// 32-bit indices.
    pub indices: Owned<Buffer>,
}

impl MeshBuffers {
    pub fn new(device: &Device, surface: &Surface) -> Self {
        let cube = box_corners(surface.bounds());
        let rows = cube
            .iter()
            .chain(surface.vertices())
            .map(|v| [v.position.extend(v.uv.x), v.normal.extend(v.uv.y)]);
        let indices =
            surface.triangles().as_flattened().iter().map(|index| index + cube.len() as u32);
        Self {
            vertices: storage(
                device,
                "motes vertices",
                bytemuck::cast_slice(&rows.collect::<Vec<_>>()),
            ),
            indices: index_buffer(device, &indices.collect::<Vec<_>>()),
        }
    }

    pub fn index_count(&self) -> u32 {
        (self.indices.size() / 4) as u32
    }
}

pub(super) fn index_buffer<T: bytemuck::NoUninit>(device: &Device, indices: &[T]) -> Owned<Buffer> {
    filled(device, "motes indices", bytemuck::cast_slice(indices), wgpu::BufferUsages::INDEX)
}
