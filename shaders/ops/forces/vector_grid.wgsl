// Vectors that are blended from a grid which fills a box.
// Twin: src/ops/forces/vector_grid.rs.

import package::abi::{FieldState, REGION_BOX};
import package::abi::bindings::grids;
import package::math::vector::cube_corner;
import package::ops::fields::{Change, FieldSample, push_by, region_weight};
import package::ops::value::EvalContext;

// The field's vector is the size of the box.
fn vector_grid(field: FieldState, at: FieldSample, cx: EvalContext) -> Change {
    let size = max(abs(field.vector), vec3f(1e-6));
    let last = field.points - 1u;
    let place = saturate(at.position / size + 0.5) * vec3f(last);
    let cell = vec3u(place);
    let t = place - vec3f(cell);
    var sum = vec3f(0.0);
    for (var index = 0u; index < 8u; index++) {
        let corner = cube_corner(index);
        let point = min(cell + corner, last);
        let w = select(1.0 - t, t, corner == vec3u(1u));
        let row = point.x + field.points.x * (point.y + field.points.y * point.z);
        sum += grids[field.first_vector + row].xyz * w.x * w.y * w.z;
    }
    return push_by(sum * region_weight(REGION_BOX, size * 0.5, 0.0, at.position) * at.dt);
}
