// A point of a quad or a mesh, ready to be shaded.

import package::abi::bindings::view_uniform;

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

// A share of light, where the target may hold it encoded.
fn as_factor(light: vec3f) -> vec3f {
    return select(pow(max(light, vec3f(1e-9)), vec3f(1.0 / 2.2)), light, view_uniform.linear != 0u);
}

// Corners 0 to 3 are top left, top right, bottom left and bottom right.
fn corner_place(corner: u32) -> vec2f {
    return vec2f(f32(corner & 1u), f32(corner >> 1u));
}
