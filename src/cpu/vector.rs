//! Twin of `shaders/shared/vector.wgsl`.

use glam::{Quat, Vec3, vec3};

use super::exact::{cosine, sine};

/// `v` normalised, or zero.
pub(crate) fn unit(v: Vec3) -> Vec3 {
    let largest = v.abs().max_element();
    if largest < 1e-30 { Vec3::ZERO } else { (v / largest).normalize_or_zero() }
}

pub(crate) fn perpendicular(v: Vec3) -> Vec3 {
    unit(if v.x.abs() > v.z.abs() { vec3(-v.y, v.x, 0.0) } else { vec3(0.0, -v.z, v.y) })
}

/// Unlike glam's product, this is defined for a `q` that is not of unit length.
pub(crate) fn rotate(q: Quat, v: Vec3) -> Vec3 {
    let t = 2.0 * q.xyz().cross(v);
    v + q.w * t + q.xyz().cross(t)
}

/// The quaternion for an angle in whole turns about a unit axis.
pub(super) fn about(axis: Vec3, angle: f32) -> Quat {
    Quat::from_vec4((axis * sine(angle * 0.5)).extend(cosine(angle * 0.5)))
}
