// Reads the records that records/trail.wgsl and records/beam.wgsl write. A quad's top edge is the earlier of its two
// joints. Twin: src/reference/trail_record.rs.

import package::abi::bindings::records;
import package::generated::{FLIPS_V, RECORD_LENGTH, TRANSPOSED};
import package::math::vector::normalise;
import package::render::draw::corner::{Corner, corner_coords};

fn joint_corner(record: u32, nth_quad: u32, corner: u32) -> Corner {
    let joint = record * RECORD_LENGTH + (nth_quad + corner / 2u) * 3u;
    let edge = bitcast<vec4f>(records[joint + corner % 2u]);
    let along = vec2f(edge.w, corner_coords(corner).x);
    let uv = select(vec2f(along.x, select(along.y, 1.0 - along.y, FLIPS_V)), along.yx, TRANSPOSED);
    let bulge = normalise(edge.xyz - bitcast<vec3f>(records[joint + 1u - corner % 2u].xyz));
    return Corner(edge.xyz, edge.xyz, bitcast<vec4f>(records[joint + 2u]), uv, uv, vec3f(0.0), false, vec3f(1.0), bulge);
}
