// What expansion and drawing both know of a quad. Twin: src/reference/billboard.rs.

import package::abi::bindings::{billboard, view_uniform};

// An expanded particle, in world space. It is stored as RECORD_LENGTH vec4s:
//   0           the centre and the texture's spin
//   1           with the camera's axes: width, height and the colour as four halves
//   1, 2        with OWN_AXES: each axis, and two of those halves
//   last        with a SHEET: the cell, the next one, and how far it has faded into that
struct Quad {
    centre: vec3f,
    // The full width and height, as vectors.
    right: vec3f,
    up: vec3f,
    size: vec2f,
    colour: vec4f,
    cell: u32,
    next_cell: u32,
    blend: f32,
    // In whole turns.
    spin: f32,
    hidden: bool,
}

// In place of the spin, for a quad that is not drawn.
const HIDDEN = 0xffffffffu;

// An effect's colour as the target wants it.
fn for_target(colour: vec4f) -> vec4f {
    let c = clamp(colour, vec4f(0.0), vec4f(select(1.0, 65504.0, billboard.linear != 0u)));
    var rgb = c.rgb;
    if billboard.linear < view_uniform.linear {
        rgb = select(pow((rgb + 0.055) / 1.055, vec3f(2.4)), rgb / 12.92, rgb <= vec3f(0.04045));
    } else if billboard.linear > view_uniform.linear {
        let curved = 1.055 * pow(max(rgb, vec3f(0.003)), vec3f(1.0 / 2.4)) - 0.055;
        rgb = select(curved, rgb * 12.92, rgb <= vec3f(0.0031308));
    }
    return vec4f(rgb, min(c.a, 1.0));
}
