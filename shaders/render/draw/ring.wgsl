// Reads the records that records/ring.wgsl writes. The quads of the outer band come first, and a quad's top edge is its
// outer one. Twin: src/reference/ring.rs.

import package::abi::bindings::records;
import package::generated::{QUADS_EACH, RECORD_LENGTH};
import package::math::vector::{circle_point, normalise};
import package::render::draw::corner::Corner;

fn ring_row(record: u32, nth: u32) -> vec4f {
    return bitcast<vec4f>(records[record * RECORD_LENGTH + nth]);
}

fn ring_corner(record: u32, nth_quad: u32, corner: u32) -> Corner {
    let segments = QUADS_EACH / 2u;
    let circle = nth_quad / segments + corner / 2u;
    let u = f32(nth_quad % segments + corner % 2u) / f32(segments);
    let centre = ring_row(record, 0u);
    let start = ring_row(record, 1u);
    let end = ring_row(record, 2u);
    let turn = circle_point(start.w + (end.w - start.w) * u);
    let outwards = start.xyz * turn.y - ring_row(record, 3u).xyz * turn.x;
    let radii = ring_row(record, 4u);
    let heights = ring_row(record, 5u);
    let points = mat3x3f(outwards * radii.x + end.xyz * heights.x, outwards * radii.y + end.xyz * heights.y, outwards * radii.z + end.xyz * heights.z);
    let outer_band = distance(points[0], points[1]);
    let middle_v = outer_band / max(outer_band + distance(points[1], points[2]), 1e-12);
    let uv = vec2f(u, select(f32(circle) * 0.5, middle_v, circle == 1u));
    let offset = select(select(points[0], points[1], circle == 1u), points[2], circle == 2u);
    let across = select(points[0], points[1], circle == 2u) - select(points[2], points[1], circle == 0u);
    let normal = normalise(cross(normalise(start.xyz * turn.x + ring_row(record, 3u).xyz * turn.y), normalise(across)));
    return Corner(centre.xyz + offset, centre.xyz, ring_row(record, 6u + circle), uv, uv, vec3f(0.0), centre.w != 0.0, vec3f(1.0), normal);
}
