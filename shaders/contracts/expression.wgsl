// The functions that an expression can call beside WGSL's own. The reference stepper interprets this same text.

// Three independent gradient noises, each within about ±1. Their features are about one unit across.
fn noise3(point: vec3f) -> vec3f {
    let cell = floor(clamp(point, vec3f(-1e9), vec3f(1e9)));
    let t = saturate(point - cell);
    let ease = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    var sum = vec3f(0.0);
    for (var index = 0u; index < 8u; index++) {
        let corner = (vec3u(index) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
        let id = (bitcast<vec3u>(vec3i(cell)) + corner) * vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
        var bits = id.x + id.y + id.z + 0x9e3779b9u;
        bits = (bits ^ (bits >> 16u)) * 0x7feb352du;
        bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
        let slope = vec3f((vec3u(bits ^ (bits >> 16u)) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) * (2.0 / 1023.0) - 1.0;
        let offset = t - vec3f(corner);
        let weights = select(1.0 - ease, ease, corner == vec3u(1u));
        let heights = vec3f(dot(slope, offset), dot(slope.yzx, offset * vec3f(1.0, -1.0, 1.0)), dot(slope.zxy, offset * vec3f(-1.0, 1.0, 1.0)));
        sum += heights * (weights.x * weights.y * weights.z);
    }
    return sum * 1.5;
}

fn noise(point: vec3f) -> f32 {
    return noise3(point).x;
}

// A transform's rotation about X, then Y, then Z, in degrees. The third angle is found from the first, which keeps the
// pair consistent where the second is a right angle.
fn angles(transform: mat4x4f) -> vec3f {
    let x = transform[0].xyz / max(length(transform[0].xyz), 1e-20);
    let y = transform[1].xyz / max(length(transform[1].xyz), 1e-20);
    let z = cross(x, y);
    let first = atan2(y.z, z.z + 1e-20);
    let second = atan2(-x.z, length(x.xy) + 1e-20);
    let third = atan2(sin(first) * z.x - cos(first) * y.x, cos(first) * y.y - sin(first) * z.y + 1e-20);
    return degrees(vec3f(first, second, third));
}
