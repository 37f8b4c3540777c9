// One draw of a renderer's records in one segment. The first row has them all, and any others one
// unit each. Twin: src/sim/rows.rs.

// Rows are 256 bytes long, so that each can be bound as a uniform.
struct DrawRow {
    // These five are the arguments of an indexed draw, and the next three those of a dispatch with a
    // workgroup for each tile of the sort, or if it is sifted, those of `expand`.
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
    tiles_x: u32,
    tiles_y: u32,
    tiles_z: u32,
    // Its records, and the particles that are counted before the segment's.
    first: u32,
    count: u32,
    before: u32,
    // From here on, written by the host. Its run of the page table.
    first_page: u32,
    end_page: u32,
    // Of each strip or mesh. 0 for billboards.
    indices: u32,
    // Whether instances that are out of view are left out.
    culled: u32,
    // In the first row: how many there are, and if there are others, where each record's unit
    // follows the order.
    rows: u32,
    first_group: u32,
    // Whether it has only what `splat` has left, and the most light that one splat may add.
    fallback: u32,
    brightest: f32,
    spare: u32,
    padding: array<vec4u, 11>,
}

// The sieve says which particles `splat` has left for quads. Each block of pages has a row with the
// number of those in it and before it, and then a mask for each page.
const SIEVE_BLOCK = 16u;

// The row of a page's block, and its own. Pages count from the segment's first.
fn sieve_rows(page: u32) -> vec2u {
    return page / SIEVE_BLOCK * (SIEVE_BLOCK + 1u) + vec2u(0u, 1u + page % SIEVE_BLOCK);
}
