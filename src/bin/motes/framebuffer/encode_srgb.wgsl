// Clamps linear colours and encodes them as sRGB.

@group(0) @binding(0) var light: texture_2d<f32>;

@fragment
fn encode(in: FullscreenVertex) -> @location(0) vec4f {
    return vec4f(to_srgb(saturate(textureLoad(light, vec2u(in.pixel.xy), 0).rgb)), 1.0);
}
