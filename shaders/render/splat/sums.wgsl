// A pixel's light, as whole numbers of units, in four planes of words.
// A plane is kept in squares of SUMS_SQUARE pixels a side, so that a splat touches few cache lines.
//
// The first plane has the low bits of red, green and blue side by side, so that one atomic addition
// usually serves all three. The others count how often each of those fields has run over. That carries
// into the next field, which is taken back when they are read. No sum depends on the order of additions.

import package::abi::ACCUM_TILE;
import package::abi::bindings::view_uniform;

const LOW_BITS = vec3u(11u, 11u, 10u);
const LOW_MASKS = vec3u(2047u, 2047u, 1023u);
const LOW_SHIFTS = vec3u(0u, 11u, 22u);

// The viewport, in pixels, rounded up to whole squares.
fn tiled_size() -> vec2u {
    return (vec2u(vec2f(view_uniform.width, view_uniform.height)) + ACCUM_TILE - 1u) / ACCUM_TILE * ACCUM_TILE;
}

fn plane_length() -> u32 {
    return tiled_size().x * tiled_size().y;
}

// Within a plane of that `width`.
fn word_of(pixel: vec2u, width: u32) -> u32 {
    let within = pixel % ACCUM_TILE;
    let square = pixel - within;
    return square.y * width + (square.x + within.y) * ACCUM_TILE + within.x;
}

fn fields_of(word: u32) -> vec3u {
    return (vec3u(word) >> LOW_SHIFTS) & LOW_MASKS;
}
