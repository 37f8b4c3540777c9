//! For scripts: Particle Universe's force field, which is the slope of a Perlin noise.
//! Twin: `shaders/ops/affectors/noise.wgsl`.

use crate::ops::prelude::*;
use glam::UVec3;

use crate::effect::{Noise, Space};

/// From Ken Perlin's reference implementation of improved noise (2002).
#[rustfmt::skip]
const PERMUTATION: [u8; 256] = [
    151, 160, 137, 91, 90, 15, 131, 13, 201, 95, 96, 53, 194, 233, 7, 225, 140, 36, 103, 30, 69, 142,
    8, 99, 37, 240, 21, 10, 23, 190, 6, 148, 247, 120, 234, 75, 0, 26, 197, 62, 94, 252, 219, 203,
    117, 35, 11, 32, 57, 177, 33, 88, 237, 149, 56, 87, 174, 20, 125, 136, 171, 168, 68, 175, 74,
    165, 71, 134, 139, 48, 27, 166, 77, 146, 158, 231, 83, 111, 229, 122, 60, 211, 133, 230, 220,
    105, 92, 41, 55, 46, 245, 40, 244, 102, 143, 54, 65, 25, 63, 161, 1, 216, 80, 73, 209, 76, 132,
    187, 208, 89, 18, 169, 200, 196, 135, 130, 116, 188, 159, 86, 164, 100, 109, 198, 173, 186, 3,
    64, 52, 217, 226, 250, 124, 123, 5, 202, 38, 147, 118, 126, 255, 82, 85, 212, 207, 206, 59, 227,
    47, 16, 58, 17, 182, 189, 28, 42, 223, 183, 170, 213, 119, 248, 152, 2, 44, 154, 163, 70, 221,
    153, 101, 155, 167, 43, 172, 9, 129, 22, 39, 253, 19, 98, 108, 110, 79, 113, 224, 232, 178, 185,
    112, 104, 218, 246, 97, 228, 251, 34, 242, 193, 238, 210, 144, 12, 191, 179, 162, 241, 81, 51,
    145, 235, 249, 14, 239, 107, 49, 192, 214, 31, 181, 199, 106, 157, 184, 84, 204, 176, 115, 121,
    50, 45, 127, 4, 150, 254, 138, 236, 205, 93, 222, 114, 67, 29, 24, 72, 243, 141, 128, 195, 78,
    66, 215, 61, 156, 180,
];

/// Four rows of settings come first, and then the permutation.
pub(super) fn lower(ops: &mut Builder, noise: &Noise) -> Lowered {
    at_most("the number of octaves", noise.octaves, limits::OCTAVES)?;
    let cells = noise.cells.map_or(0.0, |cells| cells.max(1) as f32);
    let rate = if noise.period == 0.0 { 0.0 } else { noise.period.recip() };
    let settings = [
        Vec4::X * noise.delta,
        noise.size.abs().max(Vec3::splat(1e-6)).recip().extend(noise.octaves as f32),
        noise.movement.extend(rate),
        vec4(noise.frequency, noise.persistence, cells, cells.max(1.0).recip()),
    ];
    let permutation = PERMUTATION.as_chunks().0.iter().map(|row| Vec4::from(row.map(f32::from)));
    let rows = Rows(settings.into_iter().chain(permutation).collect());
    let force = ops.vector_aside(&noise.force);
    ops.needs.state = true;
    ops.each_step(op!(turbulence(force, rows)).writes(VELOCITY).chaotic(true))
}

fn perlin(point: Vec3) -> f32 {
    let cell = point.clamp(Vec3::splat(-1e9), Vec3::splat(1e9)).floor();
    let t = (point - cell).saturate();
    let ease = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let permuted =
        |sum: u32, axis: u32| u32::from(PERMUTATION[sum.wrapping_add(axis) as usize % 256]);
    let term = |corner: UVec3| {
        let h = cell
            .as_ivec3()
            .as_uvec3()
            .wrapping_add(corner)
            .to_array()
            .into_iter()
            .fold(0, permuted)
            % 16;
        let d = t - corner.as_vec3();
        let u = if h < 8 { d.x } else { d.y };
        let v = match h {
            ..4 => d.y,
            12 | 14 => d.x,
            _ => d.z,
        };
        let weight = Vec3::select(corner.cmpeq(UVec3::ONE), ease, 1.0 - ease).element_product();
        (if h & 1 == 0 { u } else { -u } + if h & 2 == 0 { v } else { -v }) * weight
    };
    cube_corners().map(term).sum()
}

fn octaves(rows: &[Vec4], x: Vec3) -> f32 {
    let (mut frequency, mut amplitude, mut sum) = (rows[3].x, 1.0, 0.0);
    for _ in 0..rows[1].w as u32 {
        sum += perlin(x * frequency).abs() * amplitude;
        (frequency, amplitude) = (frequency * 2.0, amplitude * rows[3].y);
    }
    sum
}

fn turbulence(p: &mut Particle, cx: &Context, force: Vec3, rows: &[Vec4]) {
    let [delta, scale, movement, cells] = [0, 1, 2, 3].map(|row| rows[row]);
    let start = if cx.globals.space == Space::Local { Vec3::ZERO } else { cx.globals.state.origin };
    let centre = cx.globals.effect_vector(movement.truncate()) * sine(cx.time * movement.w) + start;
    let x = cx.globals.in_effect_axes(p.position - centre) * scale.truncate() + 0.5;
    if x == x.saturate() {
        let x = if cells.z != 0.0 { (x * cells.z).floor() * cells.w } else { x };
        let towards = |way: Vec3| octaves(rows, way * delta.x + x);
        let slope = Vec3::from(Vec3::AXES.map(|axis| towards(axis) - towards(-axis)));
        p.velocity += cx.globals.effect_vector(slope * force) * cx.dt;
    }
}

#[test]
fn the_permutation_is_one() {
    let mut sorted = PERMUTATION;
    sorted.sort_unstable();
    assert!(sorted.into_iter().eq(0..=255));
}
