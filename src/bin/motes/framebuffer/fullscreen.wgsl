// One triangle that covers the target. `FullscreenPass` puts this file before each fragment shader.

struct FullscreenVertex {
    @builtin(position) pixel: vec4f,
    // From 0 to 1, with v running down.
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> FullscreenVertex {
    let uv = vec2f(vec2u(index % 2u, index / 2u)) * 2.0;
    return FullscreenVertex(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

fn to_srgb(c: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(c, vec3f(0.003)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, c * 12.92, c <= vec3f(0.0031308));
}

fn from_srgb(c: vec3f) -> vec3f {
    return select(pow((c + 0.055) / 1.055, vec3f(2.4)), c / 12.92, c <= vec3f(0.04045));
}
