// What a custom fragment function sees. Its text comes first, so that errors have its own lines.

// This struct also gets each input of the particle that the code names.
struct Fragment {
    colour: vec4f,
    tint: vec4f,
    uv: vec2f,
    pixel: vec2f,
    position: vec3f,
    seconds: f32,
    numbers: array<f32, 8>,
}

// The functions of draw/custom.wgsl take the place of these. `texel` calls the next so that naga puts both before the
// user's functions, whose calls src/ops/code/portability.rs may redirect.
fn texel(uv: vec2f) -> vec4f {
    return texel_in_branch(uv);
}

fn texel_in_branch(uv: vec2f) -> vec4f {
    return vec4f(1.0);
}

fn layer_texel(layer: u32, uv: vec2f) -> vec4f {
    return vec4f(1.0);
}
