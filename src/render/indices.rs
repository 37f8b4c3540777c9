//! The index buffers that draw blocks of billboards, and strips.

use std::sync::OnceLock;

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
    /// This buffer and the next are made by the first draw that needs them.
    outlines: OnceLock<Owned<Buffer>>,
    padded_quads: OnceLock<Owned<Buffer>>,
}

impl QuadIndices {
    pub const PER_QUAD: u32 = QUAD.len() as u32;
    pub const PER_OUTLINE: u32 = OUTLINE.len() as u32;

    pub fn new(device: &Device) -> Self {
        Self {
            quads: repeated(device, &QUAD, 0, 4),
            outlines: OnceLock::new(),
            padded_quads: OnceLock::new(),
        }
    }

    pub fn outlines(&self, device: &Device) -> &Buffer {
        self.outlines.get_or_init(|| repeated(device, &OUTLINE, FIRST_OUTLINE_VERTEX, 8))
    }

    /// Whole quads with as many indices as outlines have, for a draw that was sized for those but cannot use them.
    pub fn padded_quads(&self, device: &Device) -> &Buffer {
        self.padded_quads.get_or_init(|| repeated(device, &OUTLINE.map(|vertex| vertex / 2), 0, 4))
    }

    pub fn bytes(&self) -> u64 {
        let all = [Some(&self.quads), self.outlines.get(), self.padded_quads.get()];
        all.into_iter().flatten().map(|buffer| buffer.size()).sum()
    }
}

/// Repeats `pattern` for each quad of a block. Each has this many `vertices`, which are numbered from `first` on.
fn repeated(device: &Device, pattern: &[u32], first: u32, vertices: u32) -> Owned<Buffer> {
    let quad =
        |quad: u32| pattern.iter().map(move |vertex| (first + quad * vertices + vertex) as u16);
    index_buffer(device, &Vec::from_iter((0..QUADS_PER_BLOCK).flat_map(quad)))
}
