// Soft particles: fades a fragment as it nears the host's scene.

import package::abi::bindings::{scene_depth, shading, view_uniform};
import package::generated::PREMULTIPLIED;

// Converts a depth buffer value to a distance along the view direction.
fn linear_depth(depth: f32) -> f32 {
    let terms = view_uniform.depth_terms;
    return (terms.x * depth + terms.y) / max(terms.z * depth + terms.w, 1e-20);
}

@if(SCENE_DEPTH) fn soft_fade(colour: vec4f, clip: vec4f) -> vec4f {
    let scene = min(linear_depth(textureLoad(scene_depth, vec2u(clip.xy), 0).x), 1e15);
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

@if(!SCENE_DEPTH) fn soft_fade(colour: vec4f, clip: vec4f) -> vec4f {
    return colour;
}
