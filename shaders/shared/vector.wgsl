// Directions and rotations. Twin: src/cpu/vector.rs.

// `v` normalised, or zero. Scripts aim quads with tiny velocities, whose squares could vanish.
fn unit(v: vec3f) -> vec3f {
    let largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return select(normalize(v / max(largest, 1e-30)), vec3f(0.0), largest < 1e-30);
}

fn perpendicular(v: vec3f) -> vec3f {
    return unit(select(vec3f(0.0, -v.z, v.y), vec3f(-v.y, v.x, 0.0), abs(v.x) > abs(v.z)));
}

// Turns `v` by the quaternion `q`.
fn rotate(q: vec4f, v: vec3f) -> vec3f {
    let t = 2.0 * cross(q.xyz, v);
    return v + q.w * t + cross(q.xyz, t);
}

// The quaternion for an angle in whole turns about a unit axis.
fn about(axis: vec3f, angle: f32) -> vec4f {
    return vec4f(axis * sine(angle * 0.5), cosine(angle * 0.5));
}
