// Draws records with one pass of a material.

import package::render::draw::corner::corner_place;
import package::render::draw::fragment::{Fragment, colour_of};
import package::render::draw::material::{passes_alpha_test, projected};
import package::render::draw::records::{COLLAPSED, corner_of};
import package::render::draw::soft::softened;

@vertex
fn quad_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) block: u32) -> Fragment {
    let corner = corner_of(index, block);
    var out = projected(corner, corner_place(index % 4u));
    out.clip = select(out.clip, COLLAPSED, corner.hidden);
    return out;
}

@fragment
fn shade(in: Fragment) -> @location(0) vec4f {
    return softened(colour_of(in), in.clip);
}

// Apart from `shade`, because a shader that can discard and writes depth loses early depth testing.
@fragment
fn shade_tested(in: Fragment) -> @location(0) vec4f {
    let colour = colour_of(in);
    if any(in.beyond > vec2f(0.0)) || !passes_alpha_test(colour.a) {
        discard;
    }
    return softened(colour, in.clip);
}
