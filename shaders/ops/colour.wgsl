// Reads colours from the rows that their twin lays out. Twin: src/ops/colour.rs.

import package::abi::bindings::constant;
import package::math::random::{random, random4};
import package::ops::value::{EvalContext, find_segment};

// Each channel has a draw of its own.
fn random_colour(least: vec4f, most: vec4f, cx: EvalContext, draw: u32) -> vec4f {
    return least + (most - least) * random4(cx.particle_key, draw);
}

fn blend_colour(a: vec4f, b: vec4f, cx: EvalContext, draw: u32) -> vec4f {
    return a + (b - a) * random(cx.particle_key, draw);
}

fn segment_colour(segment: u32, x: f32) -> vec4f {
    let span = constant(segment);
    return constant(segment + 1u) + constant(segment + 2u) * (clamp(x, span.x, span.y) - span.x);
}

// Returns the colour of the gradient's `nth` segment if `x` has reached that, and otherwise the `earlier` colour.
fn colour_from(header: vec4f, nth: u32, x: f32, earlier: vec4f) -> vec4f {
    let segment = u32(header.x) + 3u * nth;
    if f32(nth) < header.y {
        return select(earlier, segment_colour(segment, x), constant(segment).x <= x);
    }
    return earlier;
}

fn gradient_value(header: vec4f, x: f32) -> vec4f {
    if header.y > 3.0 {
        return segment_colour(find_segment(header, 3u, x), x);
    }
    // Most gradients are short. Here all threads read the same rows, which is cheaper than a search and a row for each.
    // On lavapipe a loop would lose that gain.
    return colour_from(header, 2u, x, colour_from(header, 1u, x, segment_colour(u32(header.x), x)));
}
