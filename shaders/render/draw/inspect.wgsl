// Copies out the corners that the vertex shader would make, in draw order, for tools and tests.

import package::abi::{InspectedQuad, PAGE};
import package::abi::bindings::{batch, inspected, view_uniform, window};
import package::generated::{JOINTED, QUADS_EACH};
import package::render::draw::records::{record_corner, sorted_record};

@compute @workgroup_size(64)
fn inspect_quads(@builtin(global_invocation_id) thread: vec3u) {
    let nth = window.x * PAGE + thread.x;
    if nth / QUADS_EACH >= batch.count {
        return;
    }
    var corners = InspectedQuad();
    corners.record = sorted_record(nth / QUADS_EACH);
    corners.present = 1u;
    for (var index = 0u; index < 4u; index++) {
        let corner = record_corner(corners.record, nth % QUADS_EACH, index);
        corners.positions[index] = vec4f(corner.position + view_uniform.origin, 1.0);
        corners.colours[index] = corner.colour;
        corners.uvs[index] = vec4f(corner.uv, corner.next_uv);
        corners.blend = corner.cells.z;
        corners.hidden = u32(corner.hidden);
    }
    let edges = corners.positions;
    corners.spare = u32((QUADS_EACH > 1u || JOINTED) && all(edges[0] == edges[2]) && all(edges[1] == edges[3]));
    inspected[thread.x] = corners;
}
