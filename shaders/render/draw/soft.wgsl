// Soft particles: fades a fragment as it nears the host's scene.

import package::abi::bindings::{scene_depth, shading, view_uniform};
import package::generated::PREMULTIPLIED;

// Converts a depth buffer value to a distance along the view direction.
fn linear_depth(depth: f32) -> f32 {
    let terms = view_uniform.depth_terms;
    return (terms.x * depth + terms.y) / max(terms.z * depth + terms.w, 1e-20);
}

// The pixel whose depth stands for a texel of the reduced resolution.
fn pixel_of_texel(texel: vec2u) -> vec2u {
    let last = vec2u(vec2f(view_uniform.width, view_uniform.height)) - 1u;
    return min(texel * view_uniform.reduction + view_uniform.reduction / 2u, last);
}

@if(DRAWS_REDUCED) fn scene_pixel(pixel: vec2u) -> vec2u {
    return pixel_of_texel(pixel);
}

@if(!DRAWS_REDUCED) fn scene_pixel(pixel: vec2u) -> vec2u {
    return pixel;
}

// The distance of the scene in a pixel, along the view direction.
@if(SCENE_DEPTH) fn scene_distance(pixel: vec2u) -> f32 {
    return min(linear_depth(textureLoad(scene_depth, scene_pixel(pixel), 0).x), 1e15);
}

@if(!SCENE_DEPTH) fn scene_distance(pixel: vec2u) -> f32 {
    return 1e15;
}

@if(FADES_SOFTLY) fn soft_fade(colour: vec4f, clip: vec4f) -> vec4f {
    let scene = scene_distance(vec2u(clip.xy));
    var span = shading.soft.x;
    if shading.soft.z != 0.0 {
        let range = abs(linear_depth(1.0) - linear_depth(0.0));
        span *= select(scene, range, range < 1e15);
    }
    let gap = saturate((scene - linear_depth(clip.z)) / span);
    let contrasted = 1.0 - exp2(-2.0 * pow(max(2.0 * gap, 1e-20), shading.soft.y));
    let fade = select(gap, contrasted, shading.soft.y != 0.0);
    return colour * vec4f(vec3f(select(1.0, fade, PREMULTIPLIED)), fade);
}

@if(!FADES_SOFTLY) fn soft_fade(colour: vec4f, clip: vec4f) -> vec4f {
    return colour;
}
