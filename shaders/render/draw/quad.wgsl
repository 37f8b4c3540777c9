// Reads the records that records/billboard.wgsl writes. Twin: src/reference/billboard.rs.

import package::abi::bindings::{records, view_uniform};
import package::generated::{BLENDS_FRAMES, HIDES, OWN_AXES, RECORD_LENGTH, SHEET};
import package::render::draw::billboard::corner_at;
import package::render::draw::corner::{Corner, corner_coords};
import package::render::quad::{Quad, HIDDEN};

fn load_quad(index: u32) -> Quad {
    let at = index * RECORD_LENGTH;
    let first = records[at];
    let second = records[at + 1u];
    var quad = Quad();
    quad.centre = bitcast<vec3f>(first.xyz);
    quad.hidden = HIDES && first.w == HIDDEN;
    quad.spin = bitcast<f32>(first.w);
    var colour = second.zw;
    if OWN_AXES {
        let third = records[at + 2u];
        quad.right = bitcast<vec3f>(second.xyz);
        quad.up = bitcast<vec3f>(third.xyz);
        colour = vec2u(second.w, third.w);
    } else {
        quad.right = view_uniform.right * bitcast<f32>(second.x);
        quad.up = view_uniform.up * bitcast<f32>(second.y);
    }
    quad.colour = vec4f(unpack2x16float(colour.x), unpack2x16float(colour.y));
    if SHEET {
        let cells = records[at + 2u + u32(OWN_AXES)];
        quad.cell = cells.x;
        quad.next_cell = select(cells.x, cells.y, BLENDS_FRAMES);
        quad.blend = select(0.0, bitcast<f32>(cells.z), BLENDS_FRAMES);
    }
    return quad;
}

fn quad_corner(record: u32, nth_quad: u32, corner: u32) -> Corner {
    return corner_at(load_quad(record), corner_coords(corner));
}
