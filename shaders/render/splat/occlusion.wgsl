// The depth test of splats, against the host's scene.

import package::abi::bindings::{scene_depth, view_uniform};
import package::generated::{REVERSED_DEPTH, SCENE_SAMPLES, TESTS_DEPTH};

@if(SCENE_DEPTH) fn is_occluded(pixel: vec2i, depth: f32, nth: u32) -> bool {
    let scene = textureLoad(scene_depth, pixel + vec2i(view_uniform.offset), i32(min(nth, SCENE_SAMPLES - 1u))).x;
    return TESTS_DEPTH && select((depth > scene), (depth < scene), REVERSED_DEPTH);
}

@if(!SCENE_DEPTH) fn is_occluded(pixel: vec2i, depth: f32, nth: u32) -> bool {
    return false;
}
