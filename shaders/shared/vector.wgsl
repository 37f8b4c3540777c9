// Directions and rotations. Twin: src/reference/vector.rs.

const UP = vec3f(0.0, 1.0, 0.0);

// `v` normalised, or zero. Scripts aim quads with tiny velocities, whose squares could vanish.
fn unit(v: vec3f) -> vec3f {
    let largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return select(normalize(v / max(largest, 1e-30)), vec3f(0.0), largest < 1e-30);
}

// 1 for a vector that has a clear direction, and less below a length of 1/20, about sin 3°.
fn steadiness(v: vec3f) -> f32 {
    return min(length(v) * 20.0, 1.0);
}

// `v` normalised, but easing into `otherwise` as it vanishes, so that it never snaps round.
fn steady(v: vec3f, otherwise: vec3f) -> vec3f {
    return v / max(length(v), 0.05) + otherwise * (1.0 - steadiness(v));
}

// The point of the unit circle at an angle in whole turns.
fn circle(angle: f32) -> vec2f {
    return vec2f(cosine(angle), sine(angle));
}

// In the XZ plane.
fn level(v: vec2f) -> vec3f {
    return vec3f(v.x, 0.0, v.y);
}

fn perpendicular(v: vec3f) -> vec3f {
    return unit(select(vec3f(0.0, -v.z, v.y), vec3f(-v.y, v.x, 0.0), abs(v.x) > abs(v.z)));
}

// Turns `v` by the quaternion `q`.
fn rotate(q: vec4f, v: vec3f) -> vec3f {
    let t = 2.0 * cross(q.xyz, v);
    return v + q.w * t + cross(q.xyz, t);
}

// How far that moves `v`, without the rounding of a difference.
fn swing(q: vec4f, v: vec3f) -> vec3f {
    let t = 2.0 * cross(q.xyz, v);
    return q.w * t + cross(q.xyz, t);
}

fn conjugate(q: vec4f) -> vec4f {
    return vec4f(-q.xyz, q.w);
}

// `b`, and then `a`.
fn product(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

// The quaternion for an angle in whole turns about a unit axis.
fn about(axis: vec3f, angle: f32) -> vec4f {
    return vec4f(axis * sine(angle * 0.5), cosine(angle * 0.5));
}

// The quaternion for radians about X, then Y, then Z.
fn euler(angles: vec3f) -> vec4f {
    let x = about(vec3f(1.0, 0.0, 0.0), turns(angles.x));
    let z = about(vec3f(0.0, 0.0, 1.0), turns(angles.z));
    return product(z, product(about(UP, turns(angles.y)), x));
}

const UNTURNED = vec4f(0.0, 0.0, 0.0, 1.0);

// `q` normalised, or no turn at all.
fn unit_turn(q: vec4f) -> vec4f {
    return select(q * inverseSqrt(max(dot(q, q), 1e-30)), UNTURNED, dot(q, q) < 1e-20);
}

// The shortest turn of the unit vector `start` onto `end`, or if they are opposite, half a turn
// about `pivot`.
fn arc(start: vec3f, end: vec3f, pivot: vec3f) -> vec4f {
    let halfway = start + unit(end);
    let opposite = dot(halfway, halfway) < 1e-6;
    return select(unit_turn(vec4f(cross(start, halfway), dot(start, halfway))), vec4f(pivot, 0.0), opposite);
}
