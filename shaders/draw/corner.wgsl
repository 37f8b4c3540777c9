// What the readers of records share. `find_corner` is that of quad.wgsl, joints.wgsl or mesh.wgsl.

@group(0) @binding(7) var<uniform> batch: Draw;
@group(0) @binding(10) var<storage> records: array<vec4u>;
@group(0) @binding(11) var<storage> order: array<vec2u>;

struct Corner {
    // In world space.
    position: vec3f,
    centre: vec3f,
    colour: vec4f,
    uv: vec2f,
    // In the cell that the picture is fading into, and how far it has.
    next_uv: vec2f,
    blend: f32,
    hidden: bool,
    // How much light falls on it. `colour` has been multiplied by this already.
    light: vec3f,
    // From the middle towards it, of length 1 at an edge. Zero on a mesh.
    bulge: vec3f,
}

// The record that is drawn `nth`.
fn drawn(nth: u32) -> u32 {
    if SORTED {
        return order[nth].y;
    }
    return nth;
}

// The corner for a vertex of a draw, whose instance is a block of billboards, or one strip or mesh.
fn corner_of(index: u32, block: u32) -> Corner {
    let nth = select(block * QUADS_PER_BLOCK + index / 4u, block, QUADS_EACH > 1u);
    var corner = find_corner(drawn(batch.first + min(nth, batch.count - 1u)), index / 4u, index % 4u);
    // The last block is seldom full.
    corner.hidden |= nth >= batch.count;
    return corner;
}

// A quad whose corners are all here is outside the view.
const COLLAPSED = vec4f(2.0, 2.0, 2.0, 1.0);

// A share of light, where the target may hold it encoded.
fn as_factor(light: vec3f) -> vec3f {
    return select(pow(max(light, vec3f(1e-9)), vec3f(1.0 / 2.2)), light, viewpoint.linear != 0u);
}

// Corners 0 to 3 are top left, top right, bottom left and bottom right.
fn corner_place(corner: u32) -> vec2f {
    return vec2f(f32(corner & 1u), f32(corner >> 1u));
}

// Nothing here decides a count, so exact.wgsl need not hide its zero.
fn constant(at: u32) -> vec4f {
    return vec4f(0.0);
}
