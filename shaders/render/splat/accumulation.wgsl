// The accumulation buffer holds each pixel's light as fixed-point integers, in four planes of 32-bit words. A plane is
// stored in square tiles of ACCUM_TILE pixels a side, so that a splat touches few cache lines.
//
// The first plane packs the low bits of red, green and blue, so that one atomic addition usually serves all three. The
// other planes count how often each of those fields has overflowed. An overflow also carries into the next field, and
// `composite` subtracts that carry. The result does not depend on the order of the additions.

import package::abi::ACCUM_TILE;
import package::abi::bindings::view_uniform;

const LOW_BITS = vec3u(11u, 11u, 10u);
const LOW_MASKS = vec3u(2047u, 2047u, 1023u);
const LOW_SHIFTS = vec3u(0u, 11u, 22u);

// Returns the viewport's size in pixels, rounded up to whole tiles.
fn tiled_size() -> vec2u {
    return (vec2u(vec2f(view_uniform.width, view_uniform.height)) + ACCUM_TILE - 1u) / ACCUM_TILE * ACCUM_TILE;
}

fn plane_length() -> u32 {
    return tiled_size().x * tiled_size().y;
}

// Returns a pixel's index within a plane that is `width` pixels wide.
fn pixel_index(pixel: vec2u, width: u32) -> u32 {
    let within = pixel % ACCUM_TILE;
    let tile = pixel - within;
    return tile.y * width + (tile.x + within.y) * ACCUM_TILE + within.x;
}

fn unpack_low_bits(word: u32) -> vec3u {
    return (vec3u(word) >> LOW_SHIFTS) & LOW_MASKS;
}
