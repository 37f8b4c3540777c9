// Calls the user's fragment function, which src/compile/code.rs has renamed.

fn custom_texel(uv: vec2f) -> vec4f {
    return textured(vec4f(1.0), uv);
}

fn customised(colour: vec4f, in: Fragment) -> vec4f {
    let low = shading.numbers[0];
    let high = shading.numbers[1];
    let numbers = array(low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w);
    return own_shade(CustomFragment(colour, in.colour, in.uvs.xy, in.clip.xy, in.position, view_uniform.environment.seconds, numbers));
}
