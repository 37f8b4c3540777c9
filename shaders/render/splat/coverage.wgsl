// Finds the samples that a small quad covers, by a rasteriser's rules: corners snap to 1/256 of a pixel, and a sample
// on an edge is inside only if that is a top or a left edge.

import package::abi::bindings::view_uniform;
import package::generated::{CULLS_BACK, CULLS_FRONT, SAMPLES};
import package::render::splat::occlusion::is_occluded;

const SUBPIXELS = 256;

// A quad that is set up for rasterising. Each `vec4i` holds the top, right, bottom and left edges.
struct Outline {
    // The first and the last pixel of the quad's bounding rectangle.
    first: vec2i,
    last: vec2i,
    // The edge functions, which are positive inside: their values at the first pixel's corner, and their changes per
    // subpixel in x and y.
    start: vec4i,
    along_x: vec4i,
    along_y: vec4i,
    // 1 for a top or a left edge, which keeps the samples that lie exactly on it.
    owns: vec4i,
}

// Equals `vec4i(round(v))` for magnitudes below 2²². Lavapipe would run that conversion for one thread at a time.
fn round_to_int(v: vec4f) -> vec4i {
    return bitcast<vec4i>(v + 0x1.8p23f) - 0x4b400000;
}

// The corners are in pixels. They run clockwise from the top left if the quad faces the camera.
fn outline_of(x: vec4f, y: vec4f, low: vec2f, high: vec2f) -> Outline {
    let margin = select(0.375, 0.0, SAMPLES == 1u) + 0.5 / f32(SUBPIXELS);
    let first = max(ceil(low - 0.5 - margin), vec2f(0.0));
    let last = min(floor(high - 0.5 + margin), vec2f(view_uniform.width, view_uniform.height) - 1.0);
    let span = round_to_int(vec4f(first, last));
    var outline = Outline();
    outline.first = span.xy;
    outline.last = span.zw;
    let from_x = round_to_int((x - first.x) * f32(SUBPIXELS));
    let from_y = round_to_int((y - first.y) * f32(SUBPIXELS));
    let side = sign((from_x.z - from_x.x) * (from_y.w - from_y.y) - (from_y.z - from_y.x) * (from_x.w - from_x.y));
    outline.along_x = (from_y - from_y.yzwx) * side;
    outline.along_y = (from_x.yzwx - from_x) * side;
    outline.start = -(from_x * outline.along_x + from_y * outline.along_y);
    outline.owns = vec4i((outline.along_x > vec4i(0)) | ((outline.along_x == vec4i(0)) & (outline.along_y > vec4i(0))));
    if side == 0 || side == select(select(0, 1, CULLS_FRONT), -1, CULLS_BACK) || outline.last.x < outline.first.x {
        outline.last.y = -1;
    }
    return outline;
}

fn edges_at(outline: Outline, pixel: vec2i, within: vec2i) -> vec4i {
    let at = (pixel - outline.first) * SUBPIXELS + within;
    return outline.start + outline.along_x * at.x + outline.along_y * at.y;
}

// Returns 1 if the quad covers the `nth` sample of the standard pattern and the scene does not hide it, or else 0.
fn sample_coverage(outline: Outline, pixel: vec2i, depth: f32, nth: u32) -> f32 {
    let pattern = array(vec2i(96, 32), vec2i(224, 96), vec2i(32, 160), vec2i(160, 224));
    let edges = edges_at(outline, pixel, select(pattern[nth], vec2i(SUBPIXELS / 2), SAMPLES == 1u));
    return f32(all(edges + outline.owns > vec4i(0)) & !is_occluded(pixel, depth, nth));
}

fn coverage(outline: Outline, pixel: vec2i, depth: f32) -> f32 {
    let first = sample_coverage(outline, pixel, depth, 0u);
    if SAMPLES == 1u {
        return first;
    }
    return 0.25 * (first + sample_coverage(outline, pixel, depth, 1u)
        + sample_coverage(outline, pixel, depth, 2u) + sample_coverage(outline, pixel, depth, 3u));
}
