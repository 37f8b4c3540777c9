//! Twin of `shaders/shapes.wgsl`.

use glam::{Mat3, Vec2, Vec3, vec2};

use super::exact::{cosine, sine};
use super::random::{random, random3};
use super::{Particle, value::Constants};

pub(super) fn place(p: &mut Particle, constants: Constants, at: u32, point: Vec3) {
    let [position, x, y, z] = [0, 1, 2, 3].map(|index| constants.get(at + index).truncate());
    p.position = position + Mat3::from_cols(x, y, z) * point;
}

pub(super) fn circle(angle: f32) -> Vec2 {
    vec2(cosine(angle), sine(angle))
}

pub(super) fn box_point(key: u32, draw: u32) -> Vec3 {
    random3(key, draw) * 2.0 - 1.0
}

pub(super) fn cylinder_point(key: u32, draw: u32) -> Vec3 {
    let u = random3(key, draw);
    (circle(u.x) * u.y.sqrt()).extend(u.z * 2.0 - 1.0)
}

pub(super) fn ellipsoid_point(key: u32, draw: u32) -> Vec3 {
    let height = random(key, draw);
    let across = 2.0 * (height * (1.0 - height)).sqrt();
    let radius = random3(key, draw + 2).max_element();
    (circle(random(key, draw + 1)) * across).extend(height * 2.0 - 1.0) * radius
}

pub(super) fn ring_point(key: u32, draw: u32, inner: Vec3) -> Vec3 {
    let u = random3(key, draw);
    let radii = (inner + (1.0 - inner) * u).truncate();
    (circle(random(key, draw + 3)) * radii).extend(u.z * 2.0 - 1.0)
}

pub(super) fn hollow_ellipsoid_point(key: u32, draw: u32, inner: Vec3) -> Vec3 {
    let radii = inner + (1.0 - inner) * random3(key, draw);
    let latitude = circle(random(key, draw + 3) * 0.5);
    (circle(random(key, draw + 4)) * latitude.y).extend(latitude.x) * radii
}
