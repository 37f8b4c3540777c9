//! The built-in textures that repeat without a seam. Each function gives a texel at a point from 0 to 1.

use std::f32::consts::TAU;

use glam::{FloatExt, IVec2, Vec2, Vec3, Vec4, ivec2, vec2};

use super::patterns::{normal_texel, smoothstep, stroke};
use crate::math::{child_key, random};

/// The key of a cell in a grid that repeats after `period` cells.
fn cell_key(cell: IVec2, period: i32, seed: u32) -> u32 {
    let cell = cell.rem_euclid(IVec2::splat(period));
    child_key(seed, (cell.y * period + cell.x) as u32)
}

/// Gradient noise within about ±0.7, with `period` cells along each side.
fn gradient_noise(point: Vec2, period: i32, seed: u32) -> f32 {
    let point = point * period as f32;
    let (cell, within) = (point.floor().as_ivec2(), point - point.floor());
    let corner = |x: i32, y: i32| {
        let slope = Vec2::from_angle(random(cell_key(cell + ivec2(x, y), period, seed), 0) * TAU);
        slope.dot(within - ivec2(x, y).as_vec2())
    };
    let t = within.map(|t| t * t * t * (t * (t * 6.0 - 15.0) + 10.0));
    corner(0, 0).lerp(corner(1, 0), t.x).lerp(corner(0, 1).lerp(corner(1, 1), t.x), t.y)
}

/// Octaves of that noise, from 4 cells up. Each is shifted, which hides the grid.
pub(super) fn fractal(point: Vec2, octaves: u32, seed: u32) -> f32 {
    let octave = |nth: u32| {
        gradient_noise(point + 0.137 * (nth + seed) as f32, 4 << nth, seed * 8 + nth)
            * 0.52f32.powi(nth as i32)
    };
    (0..octaves).map(octave).sum()
}

/// Three noises, whose values are spread about evenly from 0 to 1.
pub(super) fn noise(point: Vec2) -> Vec4 {
    Vec3::from([1, 2, 3].map(|seed| 0.5 + 0.5 * (fractal(point, 4, seed) * 2.4).tanh())).extend(1.0)
}

pub(super) fn clouds(point: Vec2) -> Vec4 {
    Vec3::splat(0.62 + fractal(point, 5, 4) * 0.7).extend(1.0)
}

/// Cells that are dark in the middle and bright where they meet, like foam or cracks.
pub(super) fn cells(point: Vec2) -> Vec4 {
    const PERIOD: i32 = 6;
    let point = (point + vec2(fractal(point, 2, 5), fractal(point, 2, 6)) * 0.04) * PERIOD as f32;
    let mut distances: [f32; 9] = std::array::from_fn(|nth| {
        let cell = point.floor().as_ivec2() + ivec2(nth as i32 % 3, nth as i32 / 3) - 1;
        let key = cell_key(cell, PERIOD, 7);
        point.distance(cell.as_vec2() + vec2(random(key, 0), random(key, 1)))
    });
    distances.sort_by(f32::total_cmp);
    Vec3::splat((-(distances[1] - distances[0]) * 3.5).exp()).extend(1.0)
}

/// The normals of choppy water.
pub(super) fn ripples(point: Vec2) -> Vec4 {
    let slope = |step: Vec2| {
        (fractal(point + step / 256.0, 3, 8) - fractal(point - step / 256.0, 3, 8)) * 14.0
    };
    normal_texel(vec2(-slope(Vec2::X), slope(Vec2::Y))).extend(1.0)
}

/// The outlines of hexagons, seven across and four pairs of rows down.
pub(super) fn hexagons(point: Vec2) -> Vec4 {
    let pitch = vec2(1.0, 3f32.sqrt());
    let point = point * vec2(7.0, 4.0) * pitch;
    let from_centre = |shift: f32| {
        let offset = ((point / pitch + shift).fract_gl() - 0.5).abs() * pitch;
        offset.x.max(offset.dot(pitch / 2.0))
    };
    let inside = 0.5 - from_centre(0.0).min(from_centre(0.5));
    Vec3::ONE.extend(smoothstep(0.06, 0.02, inside).max(0.45 * (-inside * 9.0).exp()))
}

/// Four rows of four signs, each a stem with a few strokes.
pub(super) fn runes(point: Vec2) -> Vec4 {
    let (key, point) =
        (cell_key((point * 4.0).as_ivec2(), 4, 11), (point * 4.0).fract() * 2.0 - 1.0);
    let height = |draw: u32| ((random(key, draw) * 4.0).floor() / 1.5 - 1.0) * 0.62;
    let stem = ((random(key, 0) * 3.0).floor() - 1.0) * 0.35;
    let branch = |nth: u32| {
        let side = if stem == 0.0 { [-0.42, 0.42][nth as usize % 2] } else { -stem * 1.1 };
        stroke(point, vec2(stem, height(2 * nth + 1)), vec2(side, height(2 * nth + 2)))
    };
    let nearest =
        (0..3).map(branch).fold(stroke(point, vec2(stem, -0.68), vec2(stem, 0.68)), f32::min);
    Vec3::ONE.extend(smoothstep(0.09, 0.04, nearest).max(0.3 * smoothstep(0.28, 0.0, nearest)))
}
