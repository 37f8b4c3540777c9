// What the readers of records share. `find_corner` is that of quad.wgsl, joints.wgsl or mesh.wgsl.

@group(0) @binding(7) var<uniform> pool: Pool;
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
    light: f32,
}

// The record that is drawn `nth`.
fn drawn(nth: u32) -> u32 {
    if SORTED {
        return order[nth].y;
    }
    return nth;
}

// Corners 0 to 3 are top left, top right, bottom left and bottom right.
fn corner_place(corner: u32) -> vec2f {
    return vec2f(f32(corner & 1u), f32(corner >> 1u));
}

// Nothing here decides a count, so exact.wgsl need not hide its zero.
fn constant(at: u32) -> vec4f {
    return vec4f(0.0);
}
