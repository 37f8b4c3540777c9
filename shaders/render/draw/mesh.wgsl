// Reads the records of figure.wgsl. Twin: src/reference/figure.rs.

import package::abi::bindings::{billboard, records, vertices, view_uniform};
import package::generated::RECORD_LENGTH;
import package::math::vector::{circle_point, normalise};
import package::render::draw::corner::{Corner, as_factor};
import package::render::quad::HIDDEN;

fn mesh_corner(record: u32, nth_quad: u32, corner: u32) -> Corner {
    let at = record * RECORD_LENGTH;
    let centre = bitcast<vec4f>(records[at]);
    let x = bitcast<vec3f>(records[at + 1u].xyz);
    let y = bitcast<vec3f>(records[at + 2u].xyz);
    let z = bitcast<vec3f>(records[at + 3u].xyz);
    let place = vertices[(nth_quad * 4u + corner) * 2u];
    let facing = vertices[(nth_quad * 4u + corner) * 2u + 1u];

    let normal = normalise(mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * facing.xyz);
    let shade = max(1.0 - length(billboard.direction) + max(dot(billboard.direction, normal), 0.0), 0.0);
    let colour = vec4f(unpack2x16float(records[at + 1u].w), unpack2x16float(records[at + 2u].w));
    let hosts = view_uniform.environment.ambient + view_uniform.environment.sunlight * max(dot(view_uniform.environment.sun, normal), 0.0);
    let light = as_factor(select(vec3f(shade), hosts, view_uniform.environment.lit != 0u && any(billboard.direction != vec3f(0.0))));

    let hidden = records[at].w == HIDDEN;
    let spin = circle_point(select(centre.w, 0.0, hidden));
    let offset = vec2f(place.w, facing.w) - 0.5;
    let uv = vec2f(offset.x * spin.x - offset.y * spin.y, offset.x * spin.y + offset.y * spin.x) + 0.5;
    let position = centre.xyz + mat3x3f(x, y, z) * place.xyz;
    return Corner(position, centre.xyz, vec4f(colour.rgb * light, colour.a), uv, uv, 0.0, hidden, light, vec3f(0.0));
}
