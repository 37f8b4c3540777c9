// Turns linear colours into sRGB.

@group(0) @binding(0) var light: texture_2d<f32>;

// Clamps what is above 1.
@fragment
fn encode(in: FullscreenVertex) -> @location(0) vec4f {
    return vec4f(to_srgb(saturate(textureLoad(light, vec2u(in.pixel.xy), 0).rgb)), 1.0);
}

// Narkowicz's fit of the ACES curve, on each channel. Bright fire therefore turns yellow and then white.
fn film_curve(linear: vec3f) -> vec3f {
    let x = max(linear, vec3f(0.0)) * 0.7;
    return saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14));
}

// Averages the texels of a larger `light` after tone mapping them, which smooths even very bright edges.
@fragment
fn tone_map(in: FullscreenVertex) -> @location(0) vec4f {
    let scale = u32(round(f32(textureDimensions(light).x) * dpdx(in.uv.x)));
    var sum = vec3f(0.0);
    for (var nth = 0u; nth < scale * scale; nth++) {
        sum += film_curve(textureLoad(light, vec2u(in.pixel.xy) * scale + vec2u(nth % scale, nth / scale), 0).rgb);
    }
    return vec4f(to_srgb(sum / f32(scale * scale)), 1.0);
}
