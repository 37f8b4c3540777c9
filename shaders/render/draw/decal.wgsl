// Projects a decal onto the scene. Its box's back faces are drawn, and each fragment takes the place of the scene's
// surface in that pixel. records/decal.wgsl writes the records.

import package::abi::bindings::{billboard, records, view_uniform};
import package::generated::RECORD_LENGTH;
import package::math::vector::normalise;
import package::render::draw::fragment::Fragment;
import package::render::draw::shaded::faded;
import package::render::draw::soft::scene_distance;

// The fragment needs no coordinates or normal from its vertices. Their fields carry the three rows of the transform from
// the world to the box, whose sides run from −0.5 to 0.5.
fn add_decal_axes(out: ptr<function, Fragment>, record: u32) {
    let centre = bitcast<vec3f>(records[record * RECORD_LENGTH].xyz);
    var rows: array<vec4f, 3>;
    for (var nth = 0u; nth < 3u; nth++) {
        let axis = bitcast<vec3f>(records[record * RECORD_LENGTH + 1u + nth].xyz);
        let inverse = axis / max(dot(axis, axis), 1e-24);
        rows[nth] = vec4f(inverse, -dot(inverse, centre));
    }
    out.uvs = rows[0];
    out.cells = rows[1];
    out.bulge = rows[2];
}

@if(!PROJECTED) fn onto_scene(in: Fragment) -> Fragment {
    return in;
}

@if(PROJECTED) fn onto_scene(in: Fragment) -> Fragment {
    let offset = in.position - view_uniform.eye;
    let depth = dot(offset, view_uniform.forward);
    let ray = select(offset / depth, view_uniform.forward, view_uniform.orthographic != 0u);
    var out = in;
    out.position += ray * (min(scene_distance(vec2u(in.clip.xy)), depth + 1e6) - depth);
    let point = vec4f(out.position, 1.0);
    let local = vec3f(dot(in.uvs, point), dot(in.cells, point), dot(in.bulge, point));
    let across = dpdx(out.position);
    let face = normalise(cross(across, dpdy(out.position)) / max(dot(across, across), 1e-30));
    let normal = face * -sign(dot(face, ray));
    // `billboard.origin` has the cosines of the slopes at which the decal is gone, and up to which it is whole.
    let cosine = dot(normal, normalise(in.cells.xyz));
    let on_slope = saturate((cosine - billboard.origin.x) / (billboard.origin.y - billboard.origin.x));
    out.colour = faded(in.colour, on_slope * saturate(2.0 - 4.0 * abs(local.y)));
    out.uvs = (local.xz + 0.5).xyxy;
    out.cells = vec4f(0.0, 0.0, 0.0, 1.0);
    out.bulge = vec4f(normal, 0.0);
    out.beyond = vec2f(max(max(abs(local.x), abs(local.y)), abs(local.z)) - 0.5);
    return out;
}
