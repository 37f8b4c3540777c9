// Adds the accumulation buffer of one renderer's splats to the target, with a full-screen triangle.

import package::abi::bindings::{accum, view_uniform};
import package::generated::UNITS;
import package::render::splat::accumulation::{LOW_MASKS, pixel_index, plane_length, tiled_size, unpack_low_bits};

struct FullscreenVertex {
    @builtin(position) clip: vec4f,
    // The pixel's position relative to the viewport, which may be anywhere in the target.
    @location(0) pixel: vec2f,
}

@vertex
fn fullscreen_vertex(@builtin(vertex_index) index: u32) -> FullscreenVertex {
    let coords = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    let clip = vec4f(coords.x * 2.0 - 1.0, 1.0 - coords.y * 2.0, 0.5, 1.0);
    return FullscreenVertex(clip, coords * vec2f(view_uniform.width, view_uniform.height));
}

@fragment
fn composite(in: FullscreenVertex) -> @location(0) vec4f {
    let at = pixel_index(vec2u(in.pixel), tiled_size().x);
    let plane = plane_length();
    let high = vec3u(accum[at + plane], accum[at + 2u * plane], accum[at + 3u * plane]);
    let units = vec3f(high) * vec3f(LOW_MASKS + 1u) + vec3f(unpack_low_bits(accum[at])) - vec3f(0.0, vec2f(high.xy));
    if all(units == vec3f(0.0)) {
        discard;
    }
    return vec4f(min(units / f32(UNITS), vec3f(65504.0)), 0.0);
}
