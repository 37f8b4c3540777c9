// One pass of a material, for quads and for splats.

import package::abi::bindings::{shading, view_uniform};
import package::generated::{
    ATTENUATED, FIXED_COLOUR, KEEPS_ALL, KEEPS_EQUAL, KEEPS_GREATER, KEEPS_LESS, POINTS, POINT_SPRITE,
};
import package::render::draw::corner::Corner;
import package::render::draw::fragment::{Fragment, make_fragment};
import package::render::quad::for_target;

// Returns the clip position of a corner of a point sprite, which is a square whose size is set in screen space.
fn point_corner(centre: vec3f, coords: vec2f) -> vec4f {
    var size = shading.point_size;
    var pixel = 1.0;
    if ATTENUATED {
        let d = distance(centre, view_uniform.eye);
        size *= inverseSqrt(max(dot(shading.attenuation, vec3f(1.0, d, d * d)), 1e-12));
        pixel = view_uniform.height;
    }
    let pixels = max(min(max(size, shading.point_min), shading.point_max) * pixel, 1.0);
    let clip = view_uniform.to_clip * vec4f(centre, 1.0);
    let offset = (coords - 0.5) * 2.0 / vec2f(view_uniform.width, -view_uniform.height);
    return vec4f(clip.xy + offset * pixels * clip.w, clip.zw);
}

fn project_corner(unshaded: Corner, coords: vec2f) -> Fragment {
    var corner = unshaded;
    var clip = view_uniform.to_clip * vec4f(corner.position, 1.0);
    if FIXED_COLOUR {
        corner.colour = for_target(shading.colour) * vec4f(corner.light, 1.0);
    }
    if POINTS {
        clip = point_corner(corner.centre, coords);
        corner.uv = select(vec2f(0.0), coords, POINT_SPRITE);
    }
    return make_fragment(clip, corner);
}

// WebGPU's samplers have no border colour.
fn bordered(texel: vec4f, uv: vec2f, along: vec2<bool>, layer: u32) -> vec4f {
    let outside = any(along & (uv != saturate(uv)));
    return select(texel, for_target(shading.borders[layer]), outside);
}

fn combine_modulate(colour: vec4f, texel: vec4f) -> vec4f {
    return colour * texel;
}

fn combine_replace(colour: vec4f, texel: vec4f) -> vec4f {
    return vec4f(texel.rgb, colour.a * texel.a);
}

fn combine_add(colour: vec4f, texel: vec4f) -> vec4f {
    return vec4f(colour.rgb + texel.rgb, colour.a * texel.a);
}

fn combine_alpha_blend(colour: vec4f, texel: vec4f) -> vec4f {
    return vec4f(mix(colour.rgb, texel.rgb, texel.a), colour.a * texel.a);
}

// Alpha is compared in 8 bits, or `equal` would hardly ever hold.
fn passes_alpha_test(alpha: f32) -> bool {
    let excess = round(alpha * 255.0) - round(shading.alpha_reference * 255.0);
    return KEEPS_ALL
        || (KEEPS_LESS && excess < 0.0)
        || (KEEPS_EQUAL && excess == 0.0)
        || (KEEPS_GREATER && excess > 0.0);
}
