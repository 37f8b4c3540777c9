// Copies out the corners that the vertex shader would make, in draw order, for tools and tests.

struct InspectedQuad {
    positions: array<vec4f, 4>,
    colours: array<vec4f, 4>,
    // In this cell, and in the next.
    uvs: array<vec4f, 4>,
    blend: f32,
    record: u32,
    // Whether there is a quad at this place in the order.
    present: u32,
    hidden: u32,
    // Whether it is one of those that a trail has no use for at present.
    spare: u32,
    padding: array<u32, 3>,
}

// The first place in the order, divided by PAGE.
@group(0) @binding(14) var<uniform> window: vec4u;
@group(0) @binding(15) var<storage, read_write> inspected: array<InspectedQuad>;

@compute @workgroup_size(64)
fn inspect_quads(@builtin(global_invocation_id) thread: vec3u) {
    let nth = window.x * PAGE + thread.x;
    if nth / QUADS_EACH >= batch.count {
        return;
    }
    var corners = InspectedQuad();
    corners.record = drawn(nth / QUADS_EACH);
    corners.present = 1u;
    for (var index = 0u; index < 4u; index++) {
        let corner = find_corner(corners.record, nth % QUADS_EACH, index);
        corners.positions[index] = vec4f(corner.position, 1.0);
        corners.colours[index] = corner.colour;
        corners.uvs[index] = vec4f(corner.uv, corner.next_uv);
        corners.blend = corner.blend;
        corners.hidden = u32(corner.hidden);
    }
    let edges = corners.positions;
    corners.spare = u32(QUADS_EACH > 1u && all(edges[0] == edges[2]) && all(edges[1] == edges[3]));
    inspected[thread.x] = corners;
}
