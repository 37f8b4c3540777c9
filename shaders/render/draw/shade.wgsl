// The entry points that draw records with one pass of a material.

import package::abi::bindings::view_uniform;
import package::generated::{ADDS, BLENDED, DITHERS, IS_REDUCIBLE, OUTLINED, PREMULTIPLIED};
import package::render::draw::billboard::corner_at;
import package::render::draw::colour::fragment_colour;
import package::render::draw::corner::corner_coords;
import package::render::draw::decal::onto_scene;
import package::render::draw::fragment::Fragment;
import package::render::draw::material::{passes_alpha_test, project_corner};
import package::render::draw::outline::{outline_coords, quad_index, unclamped_if_bordered};
import package::render::draw::quad::load_quad;
import package::render::draw::records::{COLLAPSED, batch_record, index_in_batch, vertex_corner};
import package::render::draw::shaded::shaded;
import package::render::draw::shadows::{dither_threshold, kept_in_shadow_map};
import package::render::draw::soft::{scene_distance, soft_fade};
import package::render::draw::vertex::finish_vertex;
import package::render::distortion::nearness_of;
import package::render::reduced::quads::{discard_unless_redrawn, for_blending, is_left_out};

@vertex
fn quad_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) block: u32) -> Fragment {
    let index = quad_index(vertex);
    let record = batch_record(index_in_batch(index, block));
    var corner = vertex_corner(index, block);
    var hidden = corner.hidden;
    if OUTLINED {
        let quad = load_quad(record);
        corner = unclamped_if_bordered(quad, vertex, corner_at(quad, outline_coords(quad, vertex)));
    }
    if IS_REDUCIBLE {
        hidden |= is_left_out(load_quad(record));
    }
    var out = project_corner(corner, corner_coords(index % 4u));
    finish_vertex(&out, corner, record);
    out.clip = select(kept_in_shadow_map(out.clip), COLLAPSED, hidden);
    return out;
}

@fragment
fn shade(in: Fragment) -> @location(0) vec4f {
    discard_unless_redrawn(in.clip);
    return for_blending(soft_fade(fragment_colour(in), in.clip));
}

fn tested_colour(drawn: Fragment) -> vec4f {
    let in = onto_scene(drawn);
    let colour = fragment_colour(in);
    if any(in.beyond > vec2f(0.0)) || !passes_alpha_test(colour.a) {
        discard;
    }
    return soft_fade(colour, in.clip);
}

// This is separate from `shade` because a shader that can discard and that writes depth loses early depth testing.
@fragment
fn shade_tested(in: Fragment) -> @location(0) vec4f {
    discard_unless_redrawn(in.clip);
    return for_blending(tested_colour(in));
}

// How much a colour changes the pixel below it, from 0 to 1.
fn colour_coverage(colour: vec4f) -> f32 {
    let brightest = max(max(colour.r, colour.g), colour.b) * select(colour.a, 1.0, PREMULTIPLIED);
    return select(1.0, saturate(max(brightest * f32(ADDS || PREMULTIPLIED), colour.a * f32(!ADDS))), BLENDED);
}

@fragment
fn shade_mask(in: Fragment) -> @location(0) vec4f {
    return vec4f(colour_coverage(tested_colour(in)));
}

// A depth has no alpha, so a share of the pixels is drawn. Each particle draws another share, so that they add up.
@fragment
fn shade_shadow(in: Fragment) {
    let alpha = tested_colour(in).a;
    if DITHERS {
        if alpha * shaded.shadow.x <= fract(dither_threshold(vec2u(in.clip.xy)) + shaded.shadow.y) {
            discard;
        }
    }
}

fn pixel_of(position: vec3f) -> vec2f {
    let clip = view_uniform.to_clip * vec4f(position, 1.0);
    return clip.xy / max(clip.w, 1e-9) * vec2f(view_uniform.width, -view_uniform.height) * 0.5;
}

// Writes the shift in pixels, which adds up, and the nearness, of which the blend keeps the greatest.
@fragment
fn shade_distortion(in: Fragment) -> @location(0) vec4f {
    let alpha = tested_colour(in).a;
    let depth = dot(in.position - view_uniform.eye, view_uniform.forward);
    if depth > scene_distance(vec2u(in.clip.xy)) {
        discard;
    }
    let shift = pixel_of(in.position + shaded.distortion * alpha) - pixel_of(in.position);
    return vec4f(clamp(shift, vec2f(-4096.0), vec2f(4096.0)), 0.0, nearness_of(depth));
}
