// Turns linear light into what an 8-bit picture holds.

@group(0) @binding(0) var light: texture_2d<f32>;

// One triangle that covers the target.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index % 2u, index / 2u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn copy(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(saturate(textureLoad(light, vec2u(pixel.xy), 0).rgb), 1.0);
}

// For a target that does not encode sRGB by itself.
@fragment
fn encode(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let c = saturate(textureLoad(light, vec2u(pixel.xy), 0).rgb);
    let curved = 1.055 * pow(max(c, vec3f(0.003)), vec3f(1.0 / 2.4)) - 0.055;
    return vec4f(select(curved, c * 12.92, c <= vec3f(0.0031308)), 1.0);
}
