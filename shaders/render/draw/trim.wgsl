// Draws a small billboard as one triangle with sides twice the quad's, which `shade_tested` trims to the quad. At that
// size a rasteriser's cost depends on the number of triangles rather than of pixels.

import package::abi::bindings::batch;
import package::generated::{IS_REDUCIBLE, LONGEST_TRIMMED, OUTLINED};
import package::render::draw::billboard::corner_at;
import package::render::draw::corner::corner_coords;
import package::render::draw::fragment::Fragment;
import package::render::draw::material::project_corner;
import package::render::draw::outline::{outline_coords, quad_index, unclamped_if_bordered};
import package::render::draw::quad::load_quad;
import package::render::draw::records::{COLLAPSED, batch_record, index_in_batch, is_out_of_range};
import package::render::draw::screen::{half_viewport, winding};
import package::render::draw::shadows::kept_in_shadow_map;
import package::render::draw::vertex::finish_vertex;
import package::render::quad::Quad;
import package::render::reduced::quads::is_left_out;

// Returns a corner's offset in pixels from the viewport's centre, and its clip w. The offset is snapped to 1/256 of a
// pixel, as in a rasteriser.
fn snap_corner(quad: Quad, coords: vec2f) -> vec3f {
    let clip = project_corner(corner_at(quad, coords), coords).clip;
    return vec3f(round(clip.xy / clip.w * half_viewport() * 256.0) / 256.0, clip.w);
}

// The result is positive if `sample` is outside `edge`. A rasteriser keeps a sample that lies on a horizontal or
// vertical edge only if that is a top or a left edge. Shifting the sample by half a subpixel has the same effect.
fn beyond_edge(edge: vec2f, sample: vec2f) -> f32 {
    return winding(sample + select(0.0, 1.0 / 512.0, edge.x * edge.y == 0.0), edge);
}

@vertex
fn trimmed_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) block: u32) -> Fragment {
    let index = quad_index(vertex);
    let nth = index_in_batch(index, block);
    let record = batch_record(nth);
    let quad = load_quad(record);
    let origin = snap_corner(quad, vec2f(0.0));
    let across = snap_corner(quad, vec2f(1.0, 0.0)) - origin;
    let down = snap_corner(quad, vec2f(0.0, 1.0)) - origin;
    let opposite = snap_corner(quad, vec2f(1.0)).xy - origin.xy;
    // Perspective within a quad would take its far corner out of the triangle.
    let nearly_affine = abs(across.z) + abs(down.z) < 0.02 * origin.z;
    let small = nearly_affine && max(length(across.xy), length(down.xy)) <= LONGEST_TRIMMED;

    // A small quad's last corner is moved onto its second, so that the second triangle has no area.
    let corner = index % 4u;
    var coords = corner_coords(corner);
    if OUTLINED {
        coords = outline_coords(quad, vertex);
    }
    coords = select(coords, 2.0 * corner_coords(select(corner, 1u, corner == 3u)), small);
    var drawn = corner_at(quad, coords);
    if OUTLINED {
        drawn = unclamped_if_bordered(quad, vertex, drawn);
    }
    var out = project_corner(drawn, coords);
    let at = across.xy * coords.x + down.xy * coords.y;
    let offset = at - opposite;
    let beyond = vec2f(beyond_edge(opposite - across.xy, offset), beyond_edge(down.xy - opposite, offset));
    // Multiplying by w cancels perspective correction, so the value interpolates linearly in screen space.
    out.beyond = select(vec2f(0.0), beyond * sign(winding(across.xy, down.xy)) * out.clip.w, small);
    out.clip = select(out.clip, vec4f((origin.xy + at) / half_viewport() * out.clip.w, out.clip.zw), small);
    out.clip = select(out.clip, COLLAPSED, quad.hidden || nth >= batch.count || is_out_of_range(record, 0u));
    if IS_REDUCIBLE {
        out.clip = select(out.clip, COLLAPSED, is_left_out(quad));
    }
    finish_vertex(&out, corner_at(quad, coords), record);
    out.clip = kept_in_shadow_map(out.clip);
    return out;
}
