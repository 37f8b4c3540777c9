//! Directions and rotations. Twin: `shaders/math/vector.wgsl`.

use glam::{Quat, Vec2, Vec3, Vec4, vec2, vec3};

use super::{cosine, sine, turns};

/// `v` normalised, or zero.
pub(crate) fn normalise(v: Vec3) -> Vec3 {
    let largest = v.abs().max_element();
    if largest < 1e-30 { Vec3::ZERO } else { (v / largest).normalize_or_zero() }
}

/// The sign as WGSL defines it, which is 0 for 0.
pub(crate) fn sign(x: f32) -> f32 {
    f32::from(x > 0.0) - f32::from(x < 0.0)
}

pub(crate) fn direction_weight(v: Vec3) -> f32 {
    (v.length() * 20.0).min(1.0)
}

/// `v` normalised, but easing into `otherwise` as the length of `v` nears 0.
pub(crate) fn normalise_or(v: Vec3, otherwise: Vec3) -> Vec3 {
    v / v.length().max(0.05) + otherwise * (1.0 - direction_weight(v))
}

/// The point of the unit circle at an angle in turns.
pub(crate) fn circle_point(angle: f32) -> Vec2 {
    vec2(cosine(angle), sine(angle))
}

pub(crate) fn in_xz_plane(v: Vec2) -> Vec3 {
    vec3(v.x, 0.0, v.y)
}

pub(crate) fn perpendicular(v: Vec3) -> Vec3 {
    normalise(if v.x.abs() > v.z.abs() { vec3(-v.y, v.x, 0.0) } else { vec3(0.0, -v.z, v.y) })
}

/// Rotates `v` by `q`. Unlike glam's product, this is defined for a `q` that is not of unit length.
pub(crate) fn rotate(q: Quat, v: Vec3) -> Vec3 {
    let t = 2.0 * q.xyz().cross(v);
    v + q.w * t + q.xyz().cross(t)
}

/// `rotate(q, v) - v`, without the rounding error of the subtraction.
pub(crate) fn rotation_delta(q: Quat, v: Vec3) -> Vec3 {
    let t = 2.0 * q.xyz().cross(v);
    q.w * t + q.xyz().cross(t)
}

/// The quaternion for an angle in turns about a unit axis.
pub(crate) fn axis_angle(axis: Vec3, angle: f32) -> Quat {
    Quat::from_vec4((axis * sine(angle * 0.5)).extend(cosine(angle * 0.5)))
}

/// The quaternion that rotates about X, then Y, then Z, by angles in radians.
pub(crate) fn from_euler(angles: Vec3) -> Quat {
    let [x, y, z] = [0, 1, 2].map(|axis| axis_angle(Vec3::AXES[axis], turns(angles[axis])));
    z * (y * x)
}

/// `q` normalised, or the identity if `q` is nearly zero.
pub(crate) fn normalise_quat(q: Vec4) -> Quat {
    if q.length_squared() < 1e-20 { Quat::IDENTITY } else { Quat::from_vec4(q / q.length()) }
}

/// The shortest rotation from the unit vector `start` to the direction of `end`. If they are opposite, the result is
/// half a turn about `pivot`.
pub(crate) fn rotation_arc(start: Vec3, end: Vec3, pivot: Vec3) -> Quat {
    match start + normalise(end) {
        halfway if halfway.length_squared() < 1e-6 => Quat::from_vec4(pivot.extend(0.0)),
        halfway => normalise_quat(start.cross(halfway).extend(start.dot(halfway))),
    }
}

/// Of the two quaternions for `rotation`, the one that blends with `other` the short way.
pub(crate) fn same_hemisphere(rotation: Quat, other: Quat) -> Quat {
    if rotation.dot(other) < 0.0 { -rotation } else { rotation }
}

/// The eight corners of the unit cube.
pub(crate) fn cube_corners() -> impl Iterator<Item = glam::UVec3> {
    (0..8).map(|index| glam::uvec3(index, index >> 1, index >> 2) & 1)
}
