// Draws records with one pass of a material.

import package::render::draw::corner::corner_coords;
import package::render::draw::custom::add_custom_inputs;
import package::render::draw::fragment::{Fragment, fragment_colour};
import package::render::draw::material::{passes_alpha_test, project_corner};
import package::render::draw::records::{COLLAPSED, vertex_corner};
import package::render::draw::soft::soft_fade;

@vertex
fn quad_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) block: u32) -> Fragment {
    let corner = vertex_corner(index, block);
    var out = project_corner(corner, corner_coords(index % 4u));
    out.clip = select(out.clip, COLLAPSED, corner.hidden);
    add_custom_inputs(&out, index, block);
    return out;
}

@fragment
fn shade(in: Fragment) -> @location(0) vec4f {
    return soft_fade(fragment_colour(in), in.clip);
}

// This is separate from `shade` because a shader that can discard and that writes depth loses early depth testing.
@fragment
fn shade_tested(in: Fragment) -> @location(0) vec4f {
    let colour = fragment_colour(in);
    if any(in.beyond > vec2f(0.0)) || !passes_alpha_test(colour.a) {
        discard;
    }
    return soft_fade(colour, in.clip);
}
