// A point of a quad or a mesh, ready to be shaded.

import package::abi::bindings::view_uniform;

struct Corner {
    // In world space.
    position: vec3f,
    centre: vec3f,
    colour: vec4f,
    uv: vec2f,
    // The texture coordinates in the next flipbook cell.
    next_uv: vec2f,
    // The numbers of this cell and of the next, and the next cell's weight in the cross-fade.
    cells: vec3f,
    hidden: bool,
    // The light that falls on the point. `colour` has already been multiplied by it.
    light: vec3f,
    // The direction from the quad's middle to the point, for a rounded normal. Its length is 1 at an edge of the quad.
    // On a mesh or a ring, this is the normal itself.
    bulge: vec3f,
}

// Converts linear light to a colour multiplier. A target that is not linear needs it gamma-encoded.
fn encode_light(light: vec3f) -> vec3f {
    return select(pow(max(light, vec3f(1e-9)), vec3f(1.0 / 2.2)), light, view_uniform.linear != 0u);
}

// Corners 0 to 3 are top left, top right, bottom left and bottom right.
fn corner_coords(corner: u32) -> vec2f {
    return vec2f(f32(corner & 1u), f32(corner >> 1u));
}
