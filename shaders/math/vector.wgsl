// Directions and rotations. Twin: src/math/vector.rs.

import package::math::exact::{cosine, sine, turns};

const UP = vec3f(0.0, 1.0, 0.0);

// `v` normalised, or zero. `v` is scaled first, because scripts aim quads with velocities whose squares underflow.
fn normalise(v: vec3f) -> vec3f {
    let largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return select(normalize(v / max(largest, 1e-30)), vec3f(0.0), largest < 1e-30);
}

// 1 for a vector that has a clear direction, falling to 0 below a length of 1/20, which is about sin 3°.
fn direction_weight(v: vec3f) -> f32 {
    return min(length(v) * 20.0, 1.0);
}

// `v` normalised, but easing into `otherwise` as the length of `v` nears 0, so that the result never flips suddenly.
fn normalise_or(v: vec3f, otherwise: vec3f) -> vec3f {
    return v / max(length(v), 0.05) + otherwise * (1.0 - direction_weight(v));
}

// The point of the unit circle at an angle in turns.
fn circle_point(angle: f32) -> vec2f {
    return vec2f(cosine(angle), sine(angle));
}

fn in_xz_plane(v: vec2f) -> vec3f {
    return vec3f(v.x, 0.0, v.y);
}

fn perpendicular(v: vec3f) -> vec3f {
    return normalise(select(vec3f(0.0, -v.z, v.y), vec3f(-v.y, v.x, 0.0), abs(v.x) > abs(v.z)));
}

// Rotates `v` by the quaternion `q`.
fn rotate(q: vec4f, v: vec3f) -> vec3f {
    let t = 2.0 * cross(q.xyz, v);
    return v + q.w * t + cross(q.xyz, t);
}

// `rotate(q, v) - v`, without the rounding error of the subtraction.
fn rotation_delta(q: vec4f, v: vec3f) -> vec3f {
    let t = 2.0 * cross(q.xyz, v);
    return q.w * t + cross(q.xyz, t);
}

fn conjugate(q: vec4f) -> vec4f {
    return vec4f(-q.xyz, q.w);
}

// The rotation `b` followed by the rotation `a`.
fn quat_product(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

// The quaternion for an angle in turns about a unit axis.
fn axis_angle(axis: vec3f, angle: f32) -> vec4f {
    return vec4f(axis * sine(angle * 0.5), cosine(angle * 0.5));
}

// The quaternion that rotates about X, then Y, then Z, by angles in radians.
fn from_euler(angles: vec3f) -> vec4f {
    let x = axis_angle(vec3f(1.0, 0.0, 0.0), turns(angles.x));
    let z = axis_angle(vec3f(0.0, 0.0, 1.0), turns(angles.z));
    return quat_product(z, quat_product(axis_angle(UP, turns(angles.y)), x));
}

const NO_ROTATION = vec4f(0.0, 0.0, 0.0, 1.0);

// `q` normalised, or the identity if `q` is nearly zero.
fn normalise_quat(q: vec4f) -> vec4f {
    return select(q * inverseSqrt(max(dot(q, q), 1e-30)), NO_ROTATION, dot(q, q) < 1e-20);
}

// The shortest rotation from the unit vector `start` to the direction of `end`. If they are opposite, the result is
// half a turn about `pivot`.
fn rotation_arc(start: vec3f, end: vec3f, pivot: vec3f) -> vec4f {
    let halfway = start + normalise(end);
    let opposite = dot(halfway, halfway) < 1e-6;
    return select(normalise_quat(vec4f(cross(start, halfway), dot(start, halfway))), vec4f(pivot, 0.0), opposite);
}

// One of the eight corners of the unit cube.
fn cube_corner(index: u32) -> vec3u {
    return (vec3u(index) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
}
