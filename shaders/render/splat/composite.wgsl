// Adds the sums of one renderer's splats to the target.

import package::abi::bindings::{accum, view_uniform};
import package::generated::UNITS;
import package::render::splat::sums::{LOW_MASKS, fields_of, plane_length, tiled_size, word_of};

struct Cover {
    @builtin(position) clip: vec4f,
    // Within the viewport, wherever that is in the target.
    @location(0) pixel: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Cover {
    let place = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Cover(vec4f(place.x * 2.0 - 1.0, 1.0 - place.y * 2.0, 0.5, 1.0), place * vec2f(view_uniform.width, view_uniform.height));
}

@fragment
fn composite(in: Cover) -> @location(0) vec4f {
    let at = word_of(vec2u(in.pixel), tiled_size().x);
    let plane = plane_length();
    let high = vec3u(accum[at + plane], accum[at + 2u * plane], accum[at + 3u * plane]);
    let units = vec3f(high) * vec3f(LOW_MASKS + 1u) + vec3f(fields_of(accum[at])) - vec3f(0.0, vec2f(high.xy));
    if all(units == vec3f(0.0)) {
        discard;
    }
    return vec4f(min(units / f32(UNITS), vec3f(65504.0)), 0.0);
}
