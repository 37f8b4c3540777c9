// Turns linear light into what an 8-bit picture holds.

@group(0) @binding(0) var light: texture_2d<f32>;

@fragment
fn encode(at: Place) -> @location(0) vec4f {
    return vec4f(to_srgb(saturate(textureLoad(light, vec2u(at.pixel.xy), 0).rgb)), 1.0);
}
