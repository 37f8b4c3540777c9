// Spreads the light that a picture cannot hold: down a chain of ever smaller textures, and back up.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;

// The mean of four taps, each `reach` texels from the middle.
fn blur(uv: vec2f, reach: f32) -> vec3f {
    let d = reach / vec2f(textureDimensions(source));
    let e = vec2f(d.x, -d.y);
    return (tap(uv + d) + tap(uv - d) + tap(uv + e) + tap(uv - e)) / 4.0;
}

fn tap(uv: vec2f) -> vec3f {
    return textureSampleLevel(source, smoothly, uv, 0.0).rgb;
}

// The share of a colour that lies beyond 1, in its own hue. The cap keeps one hot pixel from flickering.
@fragment
fn excess(at: Place) -> @location(0) vec4f {
    let c = clamp(tap(at.uv), vec3f(0.0), vec3f(32.0));
    return vec4f(c * (1.0 - 1.0 / max(max(c.r, c.g), max(c.b, 1.0))), 0.0);
}

@fragment
fn shrink(at: Place) -> @location(0) vec4f {
    return vec4f(blur(at.uv, 1.0), 0.0);
}

// Added to the next larger texture, so that each wider glow is this much weaker.
@fragment
fn grow(at: Place) -> @location(0) vec4f {
    return vec4f(blur(at.uv, 0.75) * 0.75, 0.0);
}

// Added to the picture.
@fragment
fn glow(at: Place) -> @location(0) vec4f {
    return vec4f(tap(at.uv) * 0.12, 0.0);
}
