// Curl noise: eddies that neither gather nor scatter particles.
// Twin: src/ops/forces/curl.rs.

import package::abi::FieldState;
import package::math::random::hash;
import package::math::vector::cube_corner;
import package::ops::fields::{Change, FieldSample, push_by};
import package::ops::value::EvalContext;

// Makes the root mean square of the curl's length 1. It was found by integrating over a cell.
const CURL_SCALE = 0.8267;

// The numbers are the amplitude and the size of an eddy, and the vector is how far the eddies have drifted.
// Each corner of a cell has a random vector `a` and a smooth weight `w`. This is the curl of the sum of
// w (a x d), where `d` leads from the corner to the particle, so it has no divergence.
fn curl(field: FieldState, at: FieldSample, cx: EvalContext) -> Change {
    let point = (at.position - field.vector) / max(abs(field.numbers.y), 1e-6);
    let cell = floor(clamp(point, vec3f(-1e9), vec3f(1e9)));
    let t = saturate(point - cell);
    let ease = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let slope = 30.0 * t * t * (t - 1.0) * (t - 1.0);
    var sum = vec3f(0.0);
    for (var index = 0u; index < 8u; index++) {
        let corner = cube_corner(index);
        let id = (bitcast<vec3u>(vec3i(cell)) + corner) * vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
        let bits = vec3u(hash(id.x + id.y + id.z + field.draw)) >> vec3u(0u, 10u, 20u);
        let a = vec3f(bits & vec3u(1023u)) * (2.0 / 1023.0) - 1.0;
        let far = corner == vec3u(1u);
        let w = select(1.0 - ease, ease, far);
        let gradient = select(-slope, slope, far) * w.yzx * w.zxy;
        sum += cross(gradient, cross(a, t - vec3f(corner))) + 2.0 * w.x * w.y * w.z * a;
    }
    return push_by(sum * CURL_SCALE * field.numbers.x * at.dt);
}
