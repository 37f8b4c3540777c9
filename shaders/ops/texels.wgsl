// Colours of 8-bit channels in a template's grids. Twin: src/ops/texels.rs.

// With `decodes`, the result is linear light.
fn unpack_texel(packed: f32, decodes: bool) -> vec3f {
    let colour = vec3f((vec3u(u32(packed)) >> vec3u(0u, 8u, 16u)) & vec3u(255u)) / 255.0;
    let decoded = select(pow((colour + 0.055) / 1.055, vec3f(2.4)), colour / 12.92, colour <= vec3f(0.04045));
    return select(colour, decoded, decodes);
}
