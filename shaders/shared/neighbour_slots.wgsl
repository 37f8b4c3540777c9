// Where particles see each other. There is a beacon for each slot of a template that needs them,
// and all are zeroed before each round. Links count from 1, so that 0 is none.
// Twin: src/reference/beacons.rs.

// A particle as the last step left it.
struct NeighbourEntry {
    position: vec3f,
    mass: f32,
    velocity: vec3f,
    radius: f32,
    // Where what it carries is at the end of this step.
    ahead: vec3f,
    key: u32,
    emitter: u32,
    rank: u32,
    // From 0 to 1. In a crowd, the low ones are the sample.
    lot: f32,
    present: u32,
}

struct NeighbourSlot {
    entry: NeighbourEntry,
    // In a page's first: the sum of its positions, and their number.
    sum: vec4f,
    // As a bucket of the neighbour grid: its particles, and the list of those in the sample, as it
    // happened to be made and then in the order of slots.
    crowd: atomic<u32>,
    latest: atomic<u32>,
    first: u32,
    // As a particle: its bucket, and its links in those two lists.
    bucket: u32,
    earlier: u32,
    next: u32,
    // As the n-th of its unit: the slots of the n-th oldest particle, and of the n-th carrier.
    ranked: u32,
    carrier: u32,
}

@group(0) @binding(17) var<storage, read_write> neighbour_slots: array<NeighbourSlot>;

// `grid` holds cells per unit, and the number of buckets.
fn cell_of(position: vec3f, grid: vec4f) -> vec3i {
    return vec3i(floor(clamp(no_fma3(position * grid.x), vec3f(-1e9), vec3f(1e9))));
}

fn bucket_of(cell: vec3i, grid: vec4f) -> u32 {
    let id = bitcast<vec3u>(cell) * vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
    return hash(id.x + id.y + id.z) % u32(grid.y);
}
