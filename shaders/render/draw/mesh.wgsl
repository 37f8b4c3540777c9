// Reads the records that records/model.wgsl writes. Twin: src/reference/model.rs.

import package::abi::bindings::{batch, billboard, records, vertices, view_uniform};
import package::generated::{FLATTENED, LIGHT_ROW, LIGHT_VARIES, LIT_BY_VERTEX, RECORD_LENGTH};
import package::math::vector::{circle_point, normalise};
import package::render::draw::corner::{Corner, encode_light};
import package::render::draw::inputs::record_input;
import package::render::draw::lighting::model_light;
import package::render::quad::HIDDEN;

// The corners of the faces of the mesh's bounding box, which come before its own vertices.
const BOX_CORNERS = 24u;

fn mesh_corner(record: u32, nth_quad: u32, corner: u32) -> Corner {
    let at = record * RECORD_LENGTH;
    let centre = bitcast<vec4f>(records[at]);
    let x = bitcast<vec3f>(records[at + 1u].xyz);
    let y = bitcast<vec3f>(records[at + 2u].xyz);
    let z = bitcast<vec3f>(records[at + 3u].xyz);
    let index = nth_quad * 4u + corner;
    let vertex_count = arrayLength(&vertices) / 2u;
    let is_reversed = index >= vertex_count;
    let row = (index - select(0u, vertex_count, is_reversed)) * 2u;
    let position_u = vertices[row];
    let normal_v = vertices[row + 1u];
    let is_mirrored = dot(cross(x, y), z) < 0.0;
    let normal = normalise(mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * normal_v.xyz) * select(1.0, -1.0, is_mirrored);
    let colour = vec4f(unpack2x16float(records[at + 1u].w), unpack2x16float(records[at + 2u].w));
    var light = vec3f(1.0);
    if LIT_BY_VERTEX && (LIGHT_VARIES || any(billboard.direction != vec3f(0.0))) {
        let to_light = select(billboard.direction, record_input(record, LIGHT_ROW).xyz, LIGHT_VARIES);
        light = encode_light(model_light(normal, to_light));
    }

    // A mirrored particle and a left-handed camera each reverse the winding. The mesh's reversed triangles undo that.
    let needs_reversed = is_mirrored != (view_uniform.handedness < 0.0);
    let is_other_winding = batch.both_windings != 0u && index >= BOX_CORNERS && is_reversed != needs_reversed;
    let hidden = records[at].w == HIDDEN || is_other_winding;
    let spin = circle_point(select(centre.w, 0.0, hidden));
    let offset = vec2f(position_u.w, normal_v.w) - 0.5;
    let uv = vec2f(offset.x * spin.x - offset.y * spin.y, offset.x * spin.y + offset.y * spin.x) + 0.5;
    var point = position_u.xyz;
    if FLATTENED {
        // A decal that cannot be projected lies just above its particle, clear of the surface there.
        point.y = 0.01 + point.y * 1e-4;
    }
    let position = centre.xyz + mat3x3f(x, y, z) * point;
    return Corner(position, centre.xyz, vec4f(colour.rgb * light, colour.a), uv, uv, vec3f(0.0), hidden, light, normal);
}
