// What a custom fragment function sees. Its text comes first, so that errors have its own lines.

struct Fragment {
    colour: vec4f,
    tint: vec4f,
    uv: vec2f,
    pixel: vec2f,
    position: vec3f,
    seconds: f32,
    numbers: array<f32, 8>,
}

// That of draw/custom.wgsl takes its place.
fn texel(uv: vec2f) -> vec4f {
    return vec4f(1.0);
}
