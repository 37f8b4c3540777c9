// Stateless random numbers, each a hash of a key and the index of a draw. Twin: src/math/random.rs.

import package::math::exact::{cross_exactly, mad, no_fma, normalise_exactly};
import package::math::vector::circle_point;

// Chris Wellons's lowbias32.
fn hash(input: u32) -> u32 {
    var x = input;
    x = (x ^ (x >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

// Derives the key of the `index`-th child of `key`, such as an emitter, a birth or a step.
fn child_key(key: u32, index: u32) -> u32 {
    return hash(key ^ hash(index + 0x9e3779b9u));
}

// A uniform random number in [0, 1). Each use of a key has its own `draw`.
fn random(key: u32, draw: u32) -> f32 {
    return f32(child_key(key, draw) >> 8u) * (1.0 / 16777216.0);
}

// Three draws, from `draw` on.
fn random3(key: u32, draw: u32) -> vec3f {
    return vec3f(random(key, draw), random(key, draw + 1u), random(key, draw + 2u));
}

fn random4(key: u32, draw: u32) -> vec4f {
    return vec4f(random3(key, draw), random(key, draw + 3u));
}

// A random point in the cube from -1 to 1. It takes three draws.
fn cube_point(key: u32, draw: u32) -> vec3f {
    return random3(key, draw) * 2.0 - 1.0;
}

// A random point on the unit sphere. It takes two draws.
fn sphere_point(key: u32, draw: u32) -> vec3f {
    let height = random(key, draw);
    let radius = 2.0 * sqrt(height * (1.0 - height));
    return vec3f(circle_point(random(key, draw + 1u)) * radius, height * 2.0 - 1.0);
}

// The largest of three draws is distributed as the cube root of one.
fn cube_root_draw(key: u32, draw: u32) -> f32 {
    let u = random3(key, draw);
    return max(u.x, max(u.y, u.z));
}

// A random point in the unit ball. It takes five draws.
fn ball_point(key: u32, draw: u32) -> vec3f {
    return sphere_point(key, draw) * cube_root_draw(key, draw + 2u);
}

// How far along its line the `nth` birth of a walk is, given that the birth before it is at `along`.
fn advance_walk(along: f32, run: u32, nth: u32, least: f32, range: f32) -> f32 {
    return no_fma(along + mad(range, random(~run, nth), least));
}

// A random unit vector at a right angle to `v`, or zero. It takes three draws.
fn random_perpendicular(v: vec3f, key: u32, draw: u32) -> vec3f {
    return normalise_exactly(cross_exactly(v, cube_point(key, draw)));
}
