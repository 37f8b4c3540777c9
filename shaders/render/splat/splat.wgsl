// Rasterises small quads into the accumulation buffer, and marks the others in the fallback mask for `expand`. Tests
// compare its picture with that of ordinary quads, so it has no twin.

import package::abi::bindings::{accum, batch, order_atomics, view_uniform};
import package::abi::current::current_frame;
import package::abi::pages::{count_bits, is_set, mask_of};
import package::generated::{
    CLAMPS, LIT, POINTS, POINT_SPRITE, PREMULTIPLIED, ROUNDS, SOFT, THREADS_PER_PAGE, UNITS, WIDEST,
};
import package::render::draw::billboard::{corner_at, corner_uv};
import package::render::draw::colour::fragment_colour;
import package::render::draw::lookup::uv_slopes;
import package::render::draw::material::{passes_alpha_test, project_corner};
import package::render::draw::soft::soft_fade;
import package::render::expand::is_culled;
import package::render::fallback_mask::fallback_rows;
import package::render::order::entries::{add_thread_range, measure_particle};
import package::render::quad::Quad;
import package::render::records::billboard::make_quad;
import package::render::shown::{apply_tint, frame_in_view, instance_tint};
import package::render::splat::accumulation::{
    LOW_BITS, LOW_MASKS, LOW_SHIFTS, pixel_index, plane_length, tiled_size, unpack_low_bits,
};
import package::render::splat::coverage::{SUBPIXELS, coverage, edges_at, outline_of, round_to_int};
import package::sim::slices::enter_slice;

fn add_light(at: u32, plane: u32, light: vec3u) {
    // Overflow that goes straight to a high word must still carry into the next channel, since readers subtract it.
    var units = light;
    units.g += units.r >> LOW_BITS.r;
    units.b += units.g >> LOW_BITS.g;
    let low = (units & LOW_MASKS) << LOW_SHIFTS;
    let word = low.r | low.g | low.b;
    let before = atomicAdd(&accum[at], word);
    let after = before + word;
    // A carry into the next field shows in that field's lowest bit, and one out of the last field wraps the word round.
    let carries = (before ^ word ^ after) & ((1u << LOW_SHIFTS.g) | (1u << LOW_SHIFTS.b));
    if (carries == 0u) & (after >= before) & all(units <= LOW_MASKS) {
        return;
    }
    var total = unpack_low_bits(before) + (units & LOW_MASKS);
    total.g += total.r >> LOW_BITS.r;
    total.b += total.g >> LOW_BITS.g;
    var high = (units >> LOW_BITS) + (total >> LOW_BITS);
    // The loop seldom runs more than once. It is not a `while` loop, because lavapipe would run that loop's body once more
    // with all lanes masked.
    loop {
        let channel = select(select(3u, 2u, high.g != 0u), 1u, high.r != 0u);
        let chosen = vec3u(1u, 2u, 3u) == vec3u(channel);
        atomicAdd(&accum[at + channel * plane], dot(high, vec3u(chosen)));
        high = select(high, vec3u(0u), chosen);
        continuing {
            break if all(high == vec3u(0u));
        }
    }
}

// Returns what blending would add, in the accumulation buffer's units. A target that stores whole units rounds each
// addition. For other targets, `dither` keeps light that is fainter than one unit from being lost.
fn quantise_light(shaded: vec4f, share: f32, brightest: f32, dither: f32) -> vec3u {
    let colour = select(shaded, saturate(shaded), CLAMPS);
    let light = clamp(colour.rgb * select(colour.a, 1.0, PREMULTIPLIED), vec3f(0.0), vec3f(brightest)) * f32(UNITS);
    return vec3u(round_to_int(floor(select(light, round(light), ROUNDS) * share + dither).rgbb).rgb);
}

// Returns false, and adds nothing, if the particle must be drawn as an ordinary quad.
fn splat_quad(quad: Quad, dither: f32) -> bool {
    let top_left = project_corner(corner_at(quad, vec2f(0.0)), vec2f(0.0));
    let top_right = project_corner(corner_at(quad, vec2f(1.0, 0.0)), vec2f(1.0, 0.0)).clip;
    let bottom_right = project_corner(corner_at(quad, vec2f(1.0)), vec2f(1.0)).clip;
    let bottom_left = project_corner(corner_at(quad, vec2f(0.0, 1.0)), vec2f(0.0, 1.0)).clip;
    let clip = transpose(mat4x4f(top_left.clip, top_right, bottom_right, bottom_left));
    let w = clip[3];
    let x = (clip[0] / w + 1.0) * (0.5 * view_uniform.width);
    let y = (1.0 - clip[1] / w) * (0.5 * view_uniform.height);
    let z = clip[2] / w;
    let low = min(min(vec2f(x.x, y.x), vec2f(x.y, y.y)), min(vec2f(x.z, y.z), vec2f(x.w, y.w)));
    let high = max(max(vec2f(x.x, y.x), vec2f(x.y, y.y)), max(vec2f(x.z, y.z), vec2f(x.w, y.w)));

    let off_screen = all(clip[0] < -w) | all(clip[0] > w) | all(clip[1] < -w) | all(clip[1] > w)
        | all(clip[2] < vec4f(0.0)) | all(clip[2] > w);
    if quad.hidden || off_screen {
        return true;
    }
    // Splats are neither clipped nor corrected for perspective, and their brightness is limited. The limit is tested
    // with room for lighting and for additive texture layers.
    let nearly_affine = all(z == saturate(z)) & all(abs(w - w.x) < vec4f(0.02 * w.x));
    let full_light = view_uniform.environment.ambient + view_uniform.environment.sunlight;
    let light = select(vec3f(1.0), max(full_light, vec3f(1.0)), LIT);
    let dim = CLAMPS || all((top_left.colour.rgb + 3.0) * light <= vec3f(batch.brightest));
    if !(nearly_affine & dim & all(high - low <= vec2f(f32(WIDEST)))) {
        return false;
    }

    let outline = outline_of(x, y, low, high);
    if outline.last.y < outline.first.y {
        return true;
    }
    let spans = vec2f(max(outline.start.wx + outline.start.yz, vec2i(1))) / f32(SUBPIXELS);
    let origin = corner_uv(quad, quad.cell, vec2f(0.0));
    let axes = mat2x2f(
        corner_uv(quad, quad.cell, vec2f(1.0, 0.0)) - origin, corner_uv(quad, quad.cell, vec2f(0.0, 1.0)) - origin,
    );
    uv_slopes = axes * mat2x2f(vec2f(outline.along_x.wx) / spans, vec2f(outline.along_y.wx) / spans)
        * f32(!POINTS || POINT_SPRITE);

    // These reads are hoisted by hand, because not every driver moves them out of the loop.
    let width = tiled_size().x;
    let plane = plane_length();
    let brightest = batch.brightest;
    var pixel = outline.first;
    loop {
        let edges = vec4f(edges_at(outline, pixel, vec2i(SUBPIXELS / 2)));
        let coords = edges.wx / max(edges.wx + edges.yz, vec2f(1.0));
        var fragment = project_corner(corner_at(quad, coords), coords);
        fragment.clip = vec4f(vec2f(pixel) + vec2f(view_uniform.offset), z.x + dot(coords, z.yw - z.x), 1.0);
        let colour = fragment_colour(fragment);
        let share = coverage(outline, pixel, fragment.clip.z) * f32(passes_alpha_test(colour.a));
        let units = quantise_light(select(colour, soft_fade(colour, fragment.clip), SOFT), share, brightest, dither);
        if any(units != vec3u(0u)) {
            add_light(pixel_index(vec2u(pixel), width), plane, units);
        }
        continuing {
            pixel = select(vec2i(pixel.x + 1, pixel.y), vec2i(outline.first.x, pixel.y + 1), pixel.x >= outline.last.x);
            break if pixel.y > outline.last.y;
        }
    }
    return true;
}

@compute @workgroup_size(THREADS_PER_PAGE)
fn splat(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slice = enter_slice(group, lane);
    if is_culled(slice.page) {
        return;
    }
    current_frame = frame_in_view();
    let tint = instance_tint();
    var needs_quads = vec2u(0u);
    for (var nth = 0u; nth < slice.end; nth += THREADS_PER_PAGE) {
        let bit = slice.first + nth;
        if is_set(slice.alive, bit) {
            let slot = slice.base + bit;
            apply_tint(slot, tint);
            let dither = f32((slot * 0x9e3779b9u) >> 22u) / 1024.0;
            let quad = make_quad(slot);
            _ = measure_particle(quad.centre, !quad.hidden);
            needs_quads |= select(mask_of(bit), vec2u(0u), splat_quad(quad, dither));
        }
    }
    add_thread_range();
    if any(needs_quads != vec2u(0u)) {
        let rows = fallback_rows(batch.first_mask, slice.page - batch.first_page);
        atomicAdd(&order_atomics[rows.x][0], count_bits(needs_quads));
        atomicOr(&order_atomics[rows.y][0], needs_quads.x);
        atomicOr(&order_atomics[rows.y][1], needs_quads.y);
    }
}
