// Draws a small billboard as one triangle, twice as long each way, which `shade_tested` trims to the quad.
// At that size a rasteriser's time goes by triangles rather than by pixels.

import package::abi::bindings::{batch, view_uniform};
import package::render::draw::billboard::corner_at;
import package::render::draw::corner::corner_place;
import package::render::draw::fragment::Fragment;
import package::render::draw::material::projected;
import package::render::draw::quad::load_quad;
import package::render::draw::records::{COLLAPSED, drawn_here, nth_of};
import package::render::quad::Quad;

// Along each side, in pixels.
const LONGEST_TRIMMED = 6.0;

fn half_viewport() -> vec2f {
    return vec2f(view_uniform.width, -view_uniform.height) * 0.5;
}

// A corner's pixel from the middle of the viewport, snapped to 1/256 as a rasteriser does, and its w.
fn snapped(quad: Quad, place: vec2f) -> vec3f {
    let clip = projected(corner_at(quad, place), place).clip;
    return vec3f(round(clip.xy / clip.w * half_viewport() * 256.0) / 256.0, clip.w);
}

// Positive if `b` is clockwise from `a` on the screen.
fn winding(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

// Of a level or upright edge, a rasteriser gives the samples on it only to a top or a left one.
// Moving them by half of its step does the same.
fn past(edge: vec2f, sample: vec2f) -> f32 {
    return winding(sample + select(0.0, 1.0 / 512.0, edge.x * edge.y == 0.0), edge);
}

@vertex
fn trimmed_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) block: u32) -> Fragment {
    let nth = nth_of(index, block);
    let quad = load_quad(drawn_here(nth));
    let origin = snapped(quad, vec2f(0.0));
    let across = snapped(quad, vec2f(1.0, 0.0)) - origin;
    let down = snapped(quad, vec2f(0.0, 1.0)) - origin;
    let opposite = snapped(quad, vec2f(1.0)).xy - origin.xy;
    // Perspective within a quad would take its far corner out of the triangle.
    let even = abs(across.z) + abs(down.z) < 0.02 * origin.z;
    let small = even && max(length(across.xy), length(down.xy)) <= LONGEST_TRIMMED;

    // The last corner falls on the second, which leaves the other triangle no area.
    let corner = index % 4u;
    let place = select(corner_place(corner), 2.0 * corner_place(select(corner, 1u, corner == 3u)), small);
    var out = projected(corner_at(quad, place), place);
    let at = across.xy * place.x + down.xy * place.y;
    let beyond = vec2f(past(opposite - across.xy, at - opposite), past(down.xy - opposite, at - opposite));
    // Times w, so that it interpolates evenly over the screen.
    out.beyond = select(vec2f(0.0), beyond * sign(winding(across.xy, down.xy)) * out.clip.w, small);
    out.clip = select(out.clip, vec4f((origin.xy + at) / half_viewport() * out.clip.w, out.clip.zw), small);
    out.clip = select(out.clip, COLLAPSED, quad.hidden || nth >= batch.count);
    return out;
}
