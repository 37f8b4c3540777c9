//! Twin of `shaders/noise.wgsl`.

use glam::{UVec3, Vec3};

use super::forces::cube_corners;
use super::value::{Constants, Moment};
use crate::abi::Particle;
use crate::math::sine;

fn perlin(constants: Constants, at: u32, point: Vec3) -> f32 {
    let permuted = |index: u32| constants.get(at + 4 + index % 256 / 4)[index as usize % 4] as u32;
    let cell = point.clamp(Vec3::splat(-1e9), Vec3::splat(1e9)).floor();
    let t = (point - cell).saturate();
    let ease = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let term = |corner: UVec3| {
        let id = cell.as_ivec3().as_uvec3().wrapping_add(corner).to_array();
        let h = id.into_iter().fold(0, |sum: u32, axis| permuted(sum.wrapping_add(axis))) % 16;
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

fn octaves(constants: Constants, at: u32, x: Vec3) -> f32 {
    let settings = constants.get(at + 3);
    let (mut frequency, mut amplitude, mut sum) = (settings.x, 1.0, 0.0);
    for _ in 0..constants.get(at + 1).w as u32 {
        sum += perlin(constants, at, x * frequency).abs() * amplitude;
        (frequency, amplitude) = (frequency * 2.0, amplitude * settings.y);
    }
    sum
}

pub(super) fn turbulence(
    p: &mut Particle,
    m: &Moment,
    origin: Vec3,
    constants: Constants,
    at: u32,
) {
    let [force, scale, movement, cells] = [0, 1, 2, 3].map(|row| constants.get(at + row));
    let centre = movement.truncate() * sine(m.time * movement.w) + origin;
    let x = (p.position - centre) * scale.truncate() + 0.5;
    if x == x.saturate() {
        let x = if cells.z != 0.0 { (x * cells.z).floor() * cells.w } else { x };
        let towards = |way: Vec3| octaves(constants, at, way * force.w + x);
        let slope = Vec3::from(Vec3::AXES.map(|axis| towards(axis) - towards(-axis)));
        p.velocity += slope * force.truncate() * m.dt;
    }
}
