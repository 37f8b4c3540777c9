// The quad that expansion writes and drawing reads. Twin: src/reference/billboard.rs.

import package::abi::bindings::{billboard, view_uniform};

// An expanded particle, in world space. It is stored as RECORD_LENGTH vec4s:
//   0           the centre and the texture's spin
//   1           without OWN_AXES: the width and height along the camera's axes, and the colour as four f16s
//   1, 2        with OWN_AXES: the right and up axes, each with two f16s of the colour
//   next        with a SHEET: the cell, the next cell, and the next cell's weight in the cross-fade
//   last        with HAS_TIME, as for every geometry: the instance's seconds, and the population's range of records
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
    // The spin, in turns.
    spin: f32,
    hidden: bool,
}

// A record holds this in place of its spin if its quad is not drawn.
const HIDDEN = 0xffffffffu;

// Clamps an effect's colour, and converts it to the target's colour space, which is linear or sRGB.
fn for_target(colour: vec4f) -> vec4f {
    let c = clamp(colour, vec4f(0.0), vec4f(select(1.0, 65504.0, billboard.linear != 0u)));
    return vec4f(in_target_space(c.rgb), min(c.a, 1.0));
}

fn srgb_to_linear(rgb: vec3f) -> vec3f {
    return select(pow((rgb + 0.055) / 1.055, vec3f(2.4)), rgb / 12.92, rgb <= vec3f(0.04045));
}

@if(SAME_COLOUR_SPACE) fn in_target_space(rgb: vec3f) -> vec3f {
    return rgb;
}

@if(!SAME_COLOUR_SPACE) fn in_target_space(rgb: vec3f) -> vec3f {
    if billboard.linear < view_uniform.linear {
        return srgb_to_linear(rgb);
    } else if billboard.linear > view_uniform.linear {
        let curved = 1.055 * pow(max(rgb, vec3f(0.003)), vec3f(1.0 / 2.4)) - 0.055;
        return select(curved, rgb * 12.92, rgb <= vec3f(0.0031308));
    }
    return rgb;
}
