// The full-screen passes of a view at a reduced resolution. docs/architecture.md explains them.

import package::abi::REDRAWN_TILE;
import package::abi::bindings::{marks, reduced_particles, scene_depth, view_uniform};
import package::generated::{SCENE_DEPTH, SCENE_SAMPLES};
import package::render::distortion::DepthFragment;
import package::render::draw::soft::{linear_depth, pixel_of_texel, scene_distance};
import package::render::splat::composite::FullscreenVertex;

// Two depths are on one surface if they differ by less than the width of this many texels there.
const SAME_SURFACE_TEXELS = 12.0;
// A quad that is more tiles across than this is drawn again wherever it is.
const WIDEST_CLEAR_SQUARE = 8u;

@fragment
fn reduce_depth(in: FullscreenVertex) -> DepthFragment {
    return DepthFragment(vec4f(0.0), textureLoad(scene_depth, pixel_of_texel(vec2u(in.clip.xy)), 0).x);
}

fn is_same_surface(depth: f32, other: f32) -> bool {
    let to_clip = view_uniform.to_clip;
    let pixels_per_unit = length(vec3f(to_clip[0].y, to_clip[1].y, to_clip[2].y)) * view_uniform.height * 0.5;
    let texel_width = select(depth, 1.0, view_uniform.orthographic != 0u) / pixels_per_unit * f32(view_uniform.reduction);
    return abs(other - depth) <= SAME_SURFACE_TEXELS * texel_width;
}

// One of the four texels around a pixel.
struct Tap {
    texel: vec2u,
    // Its bilinear weight, or 0 if it is on another surface than the pixel.
    weight: f32,
}

// `depth` is the scene's distance in the pixel.
fn tap_at(pixel: vec2u, depth: f32, corner: u32) -> Tap {
    let reduction = f32(view_uniform.reduction);
    let place = (vec2f(pixel) + 0.5) / reduction - 0.5;
    let offset = vec2f(f32(corner & 1u), f32(corner >> 1u));
    let last = ceil(vec2f(view_uniform.width, view_uniform.height) / reduction) - 1.0;
    let texel = vec2u(clamp(floor(place) + offset, vec2f(0.0), last));
    let weights = mix(1.0 - fract(place), fract(place), offset);
    return Tap(texel, select(0.0, weights.x * weights.y, is_same_surface(depth, scene_distance(pixel_of_texel(texel)))));
}

// Whether the scene has something in a pixel that the reduced resolution has missed.
fn has_fine_detail(pixel: vec2u) -> bool {
    let depth = scene_distance(pixel);
    var weight = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        weight += tap_at(pixel, depth, corner).weight;
    }
    var is_fine = weight == 0.0;
    for (var sample = 1; sample < i32(SCENE_SAMPLES); sample++) {
        is_fine |= !is_same_surface(depth, min(linear_depth(textureLoad(scene_depth, pixel, sample).x), 1e15));
    }
    return is_fine;
}

// `marks` has the pixels that sharp particles touch.
@fragment
fn mark_blocks(in: FullscreenVertex) -> @location(0) vec4f {
    var is_redrawn = false;
    for (var nth = 0u; nth < 4u; nth++) {
        let pixel = min(vec2u(in.clip.xy) * 2u + vec2u(nth & 1u, nth >> 1u), textureDimensions(marks) - 1u);
        is_redrawn |= textureLoad(marks, pixel, 0).x > 0.0;
        if SCENE_DEPTH {
            is_redrawn |= has_fine_detail(pixel);
        }
    }
    return vec4f(f32(is_redrawn));
}

// `marks` has the blocks that are drawn again, here and in `upsample`.
@fragment
fn mark_tiles(in: FullscreenVertex) -> @location(0) vec4f {
    let blocks = REDRAWN_TILE / 2u;
    var most = 0.0;
    for (var nth = 0u; nth < blocks * blocks; nth++) {
        let block = vec2u(in.clip.xy) * blocks + vec2u(nth % blocks, nth / blocks);
        most = max(most, textureLoad(marks, min(block, textureDimensions(marks) - 1u), 0).x);
    }
    return vec4f(most);
}

// `marks` has the marked tiles. This finds the side of the largest square of unmarked tiles that starts at each, so that a
// vertex needs one lookup. The result is 1 - side / 255, and a white texture therefore has every quad drawn again.
@fragment
fn measure_clear_squares(in: FullscreenVertex) -> @location(0) vec4f {
    var side = WIDEST_CLEAR_SQUARE;
    for (var nth = 0u; nth < WIDEST_CLEAR_SQUARE * WIDEST_CLEAR_SQUARE; nth++) {
        let offset = vec2u(nth % WIDEST_CLEAR_SQUARE, nth / WIDEST_CLEAR_SQUARE);
        let is_marked = textureLoad(marks, min(vec2u(in.clip.xy) + offset, textureDimensions(marks) - 1u), 0).x > 0.0;
        side = select(side, min(side, max(offset.x, offset.y)), is_marked);
    }
    return vec4f(1.0 - f32(side) / 255.0);
}

// Returns the light that the reduced particles add, and the share of the pixel that they cover.
@fragment
fn upsample(in: FullscreenVertex) -> @location(0) vec4f {
    let pixel = vec2u(in.clip.xy);
    let depth = scene_distance(pixel);
    var sum = vec4f(0.0);
    var weight = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let tap = tap_at(pixel, depth, corner);
        sum += textureLoad(reduced_particles, tap.texel, 0) * tap.weight;
        weight += tap.weight;
    }
    return select(sum / max(weight, 1e-6), vec4f(0.0), textureLoad(marks, pixel / 2u, 0).x > 0.0);
}
