// Calls the user's fragment function, which src/ops/code.rs has renamed to `user_shade`.

import package::abi::bindings::{shading, view_uniform};
import package::generated::textured;
import package::render::draw::fragment::Fragment;

fn custom_texel(uv: vec2f) -> vec4f {
    return textured(vec4f(1.0), uv);
}

@if(CUSTOM) fn apply_custom_shader(colour: vec4f, in: Fragment) -> vec4f {
    // Naming the function here links it, for the user's code to call.
    _ = custom_texel(in.uvs.xy);
    let low = shading.numbers[0];
    let high = shading.numbers[1];
    let numbers = array(low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w);
    let position = in.position + view_uniform.origin;
    return user_shade(CustomFragment(colour, in.colour, in.uvs.xy, in.clip.xy, position, in.seconds, numbers));
}

@if(!CUSTOM) fn apply_custom_shader(colour: vec4f, in: Fragment) -> vec4f {
    return colour;
}
