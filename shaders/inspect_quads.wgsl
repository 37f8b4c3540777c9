// Copies out the corners that the vertex shader would make, in draw order, for tools and tests.

struct Corners {
    positions: array<vec4f, 4>,
    uvs: array<vec2f, 4>,
    colour: vec4f,
    record: u32,
    // Whether there is a quad at this place in the order.
    present: u32,
    hidden: u32,
    padding: u32,
}

// The first place in the order, divided by PAGE.
@group(0) @binding(14) var<uniform> window: vec4u;
@group(0) @binding(15) var<storage, read_write> inspected: array<Corners>;

@compute @workgroup_size(64)
fn inspect_quads(@builtin(global_invocation_id) thread: vec3u) {
    let nth = window.x * PAGE + thread.x;
    if nth >= pool.live {
        return;
    }
    let quad = load_quad(drawn(nth));
    var corners = Corners();
    for (var corner = 0u; corner < 4u; corner++) {
        corners.positions[corner] = vec4f(corner_position(quad, corner), 1.0);
        corners.uvs[corner] = corner_uv(quad, corner);
    }
    corners.colour = quad.colour;
    corners.record = drawn(nth);
    corners.hidden = u32(quad.hidden);
    corners.present = 1u;
    inspected[thread.x] = corners;
}
