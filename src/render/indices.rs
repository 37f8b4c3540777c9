//! The index buffers that draw blocks of billboards, and strips.

use wgpu::Buffer;

use super::mesh::index_buffer;
use crate::abi::{FIRST_OUTLINE_VERTEX, QUADS_PER_BLOCK};
use crate::gpu::{Device, Owned};

/// Corners 0 to 3 are top left, top right, bottom left and bottom right.
const QUAD: [u32; 6] = [0, 2, 1, 1, 2, 3];
/// An outline has two vertices for each corner. The first lies on the corner's horizontal side, and the second on its
/// vertical one. If each pair coincides, the first two triangles are the quad's and the others have no area.
const OUTLINE: [u32; 18] = [0, 5, 3, 3, 5, 6, 0, 1, 5, 5, 4, 6, 6, 7, 3, 3, 2, 0];

/// Each buffer has 16-bit indices for [`QUADS_PER_BLOCK`] quads.
pub(super) struct QuadIndices {
    pub quads: Owned<Buffer>,
    pub outlines: Owned<Buffer>,
    /// Whole quads with as many indices as outlines have, for a draw that was sized for those but cannot use them.
    pub padded_quads: Owned<Buffer>,
}

impl QuadIndices {
    pub const PER_QUAD: u32 = QUAD.len() as u32;
    pub const PER_OUTLINE: u32 = OUTLINE.len() as u32;

    pub fn new(device: &Device) -> Self {
        let repeated = |pattern: &[u32], first: u32, vertices: u32| {
            let quad = |quad: u32| {
                pattern.iter().map(move |vertex| (first + quad * vertices + vertex) as u16)
            };
            index_buffer(device, &Vec::from_iter((0..QUADS_PER_BLOCK).flat_map(quad)))
        };
        let padded = OUTLINE.map(|vertex| vertex / 2);
        Self {
            quads: repeated(&QUAD, 0, 4),
            outlines: repeated(&OUTLINE, FIRST_OUTLINE_VERTEX, 8),
            padded_quads: repeated(&padded, 0, 4),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.quads.size() + self.outlines.size() + self.padded_quads.size()
    }
}
