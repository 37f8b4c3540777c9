// What a billboard's shaders do in each pass of a view at a reduced resolution. docs/architecture.md explains the passes.

import package::abi::REDRAWN_TILE;
import package::abi::bindings::{billboard, clear_squares, redrawn_blocks, shading, view_uniform};
import package::generated::{DRAWS_MARKS, DRAWS_REDUCED, PREMULTIPLIED, REDRAWS};
import package::render::draw::corner::corner_coords;
import package::render::draw::fragment::Fragment;
import package::render::draw::screen::{half_viewport, screen_sides, winding};
import package::render::quad::Quad;

// A reduced quad is at least this many texels of the reduced resolution wide.
const LEAST_REDUCED_SIDE = 8.0;
// From one pixel to the next, it changes by at most this share of the whole range of colours.
const STEEPEST_REDUCED = 0.125;

// The quad's width as a share of the least at which it is large and soft enough to be reduced.
fn softness(quad: Quad) -> f32 {
    let sides = screen_sides(quad);
    let width = abs(winding(sides.across, sides.down)) / max(max(length(sides.across), length(sides.down)), 1e-6);
    let steepness = shading.steepness * select(quad.colour.a, 1.0, PREMULTIPLIED);
    return width / max(LEAST_REDUCED_SIDE * f32(view_uniform.reduction), steepness / STEEPEST_REDUCED);
}

// Whether a square of tiles that holds the quad has a block that is drawn again.
fn touches_redrawn_tile(quad: Quad) -> bool {
    var low = vec2f(1e9);
    var high = vec2f(-1e9);
    var is_in_front = true;
    for (var corner = 0u; corner < 4u; corner++) {
        let offset = corner_coords(corner) - billboard.origin;
        let clip = view_uniform.to_clip * vec4f(quad.centre + quad.right * offset.x - quad.up * offset.y, 1.0);
        let pixel = clip.xy / max(clip.w, 1e-9) * half_viewport() + abs(half_viewport());
        low = min(low, pixel);
        high = max(high, pixel);
        is_in_front &= clip.w > 0.0;
    }
    let end = vec2f(textureDimensions(clear_squares) - 1u);
    let first = vec2i(clamp((low - 1.0) / f32(REDRAWN_TILE), vec2f(0.0), end));
    let count = vec2i(clamp((high + 1.0) / f32(REDRAWN_TILE), vec2f(0.0), end)) - first + 1;
    let clear_side = i32(round((1.0 - textureLoad(clear_squares, first, 0).x) * 255.0));
    return !is_in_front || max(count.x, count.y) > clear_side;
}

// Whether this pass has no use for a quad. The two limits overlap, so that rounding cannot lose one between the passes.
fn is_left_out(quad: Quad) -> bool {
    var left_out = false;
    if DRAWS_REDUCED {
        left_out = softness(quad) < 0.999;
    }
    if DRAWS_MARKS {
        left_out = softness(quad) >= 1.0;
    }
    if REDRAWS {
        left_out = !touches_redrawn_tile(quad);
    }
    return left_out;
}

// The four pixels of a block are discarded together, so those that are left still have their derivatives.
fn discard_unless_redrawn(clip: vec4f) {
    if REDRAWS {
        let block = min(vec2u(clip.xy) / 2u, textureDimensions(redrawn_blocks) - 1u);
        if textureLoad(redrawn_blocks, block, 0).x == 0.0 {
            discard;
        }
    }
}

// The reduced texture holds floats, so it does not clamp a colour before blending as the host's target may.
@if(CLAMPS_REDUCED) fn for_blending(colour: vec4f) -> vec4f {
    return saturate(colour);
}

@if(!CLAMPS_REDUCED) fn for_blending(colour: vec4f) -> vec4f {
    return colour;
}

@fragment
fn shade_mark(in: Fragment) -> @location(0) vec4f {
    return vec4f(1.0);
}
