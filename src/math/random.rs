//! Stateless random numbers, each a hash of a key and the index of a draw. Twin: `shaders/math/random.wgsl`.

use glam::{Vec3, vec3};

use super::{circle_point, normalise_exactly};

pub(crate) fn hash(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

/// Derives the key of the `index`-th child of `key`, such as a template, an emitter, a birth or a step.
pub(crate) fn child_key(key: u32, index: u32) -> u32 {
    hash(key ^ hash(index.wrapping_add(0x9e37_79b9)))
}

/// A uniform random number in [0, 1). Each use of a key has its own `draw`.
pub(crate) fn random(key: u32, draw: u32) -> f32 {
    (child_key(key, draw) >> 8) as f32 / 16_777_216.0
}

pub(crate) fn random3(key: u32, draw: u32) -> Vec3 {
    vec3(random(key, draw), random(key, draw + 1), random(key, draw + 2))
}

pub(crate) fn random4(key: u32, draw: u32) -> glam::Vec4 {
    random3(key, draw).extend(random(key, draw + 3))
}

/// A random point in the cube from −1 to 1. It takes three draws.
pub(crate) fn cube_point(key: u32, draw: u32) -> Vec3 {
    random3(key, draw) * 2.0 - 1.0
}

/// A random point on the unit sphere. It takes two draws.
pub(crate) fn sphere_point(key: u32, draw: u32) -> Vec3 {
    let height = random(key, draw);
    let radius = 2.0 * (height * (1.0 - height)).sqrt();
    (circle_point(random(key, draw + 1)) * radius).extend(height * 2.0 - 1.0)
}

/// The largest of three draws, which is distributed as the cube root of one.
pub(crate) fn cube_root_draw(key: u32, draw: u32) -> f32 {
    random3(key, draw).max_element()
}

/// A random point in the unit ball. It takes five draws.
pub(crate) fn ball_point(key: u32, draw: u32) -> Vec3 {
    sphere_point(key, draw) * cube_root_draw(key, draw + 2)
}

/// How far along its line the `nth` birth of a walk is, given that the birth before it is at `along`.
pub(crate) fn advance_walk(along: f32, run: u32, nth: u32, least: f32, range: f32) -> f32 {
    along + (range * random(!run, nth) + least)
}

/// A random unit vector at a right angle to `v`, or zero. It takes three draws.
pub(crate) fn random_perpendicular(v: Vec3, key: u32, draw: u32) -> Vec3 {
    normalise_exactly(v.cross(cube_point(key, draw)))
}
