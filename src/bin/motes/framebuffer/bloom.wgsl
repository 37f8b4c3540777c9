// Bloom: blurs the light above 1 down a chain of ever smaller textures, and back up.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

// The mean of four taps, each `reach` texels from the middle.
fn blur(uv: vec2f, reach: f32) -> vec3f {
    let d = reach / vec2f(textureDimensions(source));
    let e = vec2f(d.x, -d.y);
    return (tap(uv + d) + tap(uv - d) + tap(uv + e) + tap(uv - e)) / 4.0;
}

fn tap(uv: vec2f) -> vec3f {
    return textureSampleLevel(source, bilinear, uv, 0.0).rgb;
}

// The part of a colour that is above 1, with the same hue. The clamp keeps one hot pixel from flickering.
@fragment
fn prefilter(in: FullscreenVertex) -> @location(0) vec4f {
    let c = clamp(tap(in.uv), vec3f(0.0), vec3f(32.0));
    return vec4f(c * (1.0 - 1.0 / max(max(c.r, c.g), max(c.b, 1.0))), 0.0);
}

@fragment
fn downsample(in: FullscreenVertex) -> @location(0) vec4f {
    return vec4f(blur(in.uv, 1.0), 0.0);
}

// The result is added to the next larger texture. Each wider glow is 0.75 times as strong as the last.
@fragment
fn upsample(in: FullscreenVertex) -> @location(0) vec4f {
    return vec4f(blur(in.uv, 0.75) * 0.75, 0.0);
}

// The result is added to the picture.
@fragment
fn composite(in: FullscreenVertex) -> @location(0) vec4f {
    return vec4f(tap(in.uv) * 0.12, 0.0);
}
