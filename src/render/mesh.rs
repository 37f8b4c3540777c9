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
        // The triangles are listed again with the other winding, for mirrored particles. An offset tells those apart.
        let (first, count) = (cube.len() as u32, (cube.len() + surface.vertices().len()) as u32);
        let reversed =
            surface.triangles().iter().flat_map(|&[a, b, c]| [a, c, b].map(|index| index + count));
        let indices = surface
            .triangles()
            .as_flattened()
            .iter()
            .copied()
            .chain(reversed)
            .map(|index| index + first);
        Self {
            vertices: storage(
                device,
                "motes vertices",
                bytemuck::cast_slice(&rows.collect::<Vec<_>>()),
            ),
            indices: index_buffer(device, &indices.collect::<Vec<_>>()),
        }
    }

    pub fn index_count(&self, both_windings: bool) -> u32 {
        (self.indices.size() / if both_windings { 4 } else { 8 }) as u32
    }
}

pub(super) fn index_buffer<T: bytemuck::NoUninit>(device: &Device, indices: &[T]) -> Owned<Buffer> {
    filled(device, "motes indices", bytemuck::cast_slice(indices), wgpu::BufferUsages::INDEX)
}
