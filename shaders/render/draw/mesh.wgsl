// Reads the records that records/model.wgsl writes. Twin: src/reference/model.rs.

import package::abi::bindings::{billboard, records, vertices, view_uniform};
import package::generated::RECORD_LENGTH;
import package::math::vector::{circle_point, normalise};
import package::render::draw::corner::{Corner, encode_light};
import package::render::quad::HIDDEN;

fn mesh_corner(record: u32, nth_quad: u32, corner: u32) -> Corner {
    let at = record * RECORD_LENGTH;
    let centre = bitcast<vec4f>(records[at]);
    let x = bitcast<vec3f>(records[at + 1u].xyz);
    let y = bitcast<vec3f>(records[at + 2u].xyz);
    let z = bitcast<vec3f>(records[at + 3u].xyz);
    let position_u = vertices[(nth_quad * 4u + corner) * 2u];
    let normal_v = vertices[(nth_quad * 4u + corner) * 2u + 1u];

    let normal = normalise(mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * normal_v.xyz);
    let diffuse = max(1.0 - length(billboard.direction) + max(dot(billboard.direction, normal), 0.0), 0.0);
    let colour = vec4f(unpack2x16float(records[at + 1u].w), unpack2x16float(records[at + 2u].w));
    let lambert = max(dot(view_uniform.environment.sun, normal), 0.0);
    let host_light = view_uniform.environment.ambient + view_uniform.environment.sunlight * lambert;
    let lit_by_host = view_uniform.environment.lit != 0u && any(billboard.direction != vec3f(0.0));
    let light = encode_light(select(vec3f(diffuse), host_light, lit_by_host));

    let hidden = records[at].w == HIDDEN;
    let spin = circle_point(select(centre.w, 0.0, hidden));
    let offset = vec2f(position_u.w, normal_v.w) - 0.5;
    let uv = vec2f(offset.x * spin.x - offset.y * spin.y, offset.x * spin.y + offset.y * spin.x) + 0.5;
    let position = centre.xyz + mat3x3f(x, y, z) * position_u.xyz;
    return Corner(position, centre.xyz, vec4f(colour.rgb * light, colour.a), uv, uv, vec3f(0.0), hidden, light, vec3f(0.0));
}
