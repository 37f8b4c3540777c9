//! Twin of `shaders/forces.wgsl`.

use glam::{FloatExt, UVec3, Vec3, Vec3Swizzles, Vec4, uvec3};

use super::fields::{Change, weight};
use super::value::Moment;
use crate::abi::FieldState;
use crate::compile::{Bound, Law};
use crate::math::{
    about, ball_point, child_key, cube_point, hash, level, random, swing, turns, unit,
};

pub(super) fn exert(
    field: &FieldState,
    grids: &[Vec4],
    m: &Moment,
    step_length: f32,
    p: Vec3,
    v: Vec3,
    strength: f32,
) -> Change {
    let (dt, n, mut change) = (m.dt * strength, field.numbers, Change::default());
    match Law::ALL[field.law as usize] {
        Law::Gravity => change.push = field.vector * dt,
        Law::Wind => change.push = (field.vector + n.x * cube_point(m.key, field.draw)) * dt,
        Law::Cyclone => change.shift = cyclone(p, n * dt),
        Law::Rotation => change.shift = swing(about(unit(field.vector), turns(n.x * dt)), p),
        Law::Shake => change.shake = shake(m, n.y, field.vector.x, field.draw) * n.x * strength,
        Law::Walk => change.shift = walk(m, step_length, field.draw) * n.x * dt,
        Law::Drag => change.push = v * ((-n.x * dt).min(1.0).exp() - 1.0),
        Law::Attractor => change.push = attraction(p, n.y, n.z) * n.x * dt,
        Law::Curl => {
            let at = (p - field.vector) / n.y.abs().max(1e-6);
            change.push = curl(at, field.draw) * n.x * dt;
        }
        Law::Vectors => change.push = grid_vector(field, grids, p) * dt,
    }
    if field.carries != 0 { Change { shift: change.push, ..Change::default() } } else { change }
}

fn cyclone(p: Vec3, travel: Vec3) -> Vec3 {
    let radius = p.xz().length();
    let inwards = travel.x.min(radius);
    let outwards = unit(level(p.xz()));
    let angle = travel.y / (radius - inwards * 0.5).max(1e-4);
    let around = swing(about(Vec3::Y, turns(angle)), outwards) * (radius - inwards);
    around - outwards * inwards + Vec3::Y * travel.z
}

fn shake(m: &Moment, frequency: f32, passed: f32, draw: u32) -> Vec3 {
    let along = (passed.abs() + random(m.own, draw + 1)).min(1e9);
    let (knot, key) = (along as u32, child_key(m.own, draw));
    let [last, next] = [knot, knot + 1].map(|knot| ball_point(child_key(key, knot), 0));
    let point = last + (next - last) * (along - knot as f32).smoothstep(0.0, 1.0);
    point * (m.age * frequency.abs().max(1.0)).min(1.0)
}

fn walk(m: &Moment, step_length: f32, draw: u32) -> Vec3 {
    cube_point(m.key, draw) * (3.0 / step_length).sqrt()
}

fn attraction(p: Vec3, exponent: f32, radius: f32) -> Vec3 {
    let square = (p.length_squared() + radius * radius).max(1e-8);
    -p * (square.log2() * -0.5 * (1.0 + exponent)).min(40.0).exp2()
}

fn curl(p: Vec3, seed: u32) -> Vec3 {
    const CURL_SCALE: f32 = 0.8267;
    let cell = p.clamp(Vec3::splat(-1e9), Vec3::splat(1e9)).floor();
    let t = (p - cell).saturate();
    let ease = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let slope = 30.0 * t * t * (t - 1.0) * (t - 1.0);
    let term = |corner: UVec3| {
        let id = cell.as_ivec3().as_uvec3().wrapping_add(corner);
        let id = id.wrapping_mul(uvec3(0x8da6_b343, 0xd816_3841, 0xcb1a_b31f));
        let bits = hash(id.x.wrapping_add(id.y).wrapping_add(id.z).wrapping_add(seed));
        let a = (uvec3(bits, bits >> 10, bits >> 20) & 1023).as_vec3() * (2.0 / 1023.0) - 1.0;
        let far = corner.cmpeq(UVec3::ONE);
        let w = Vec3::select(far, ease, 1.0 - ease);
        let gradient = Vec3::select(far, slope, -slope) * w.yzx() * w.zxy();
        gradient.cross(a.cross(t - corner.as_vec3())) + 2.0 * w.element_product() * a
    };
    cube_corners().map(term).sum::<Vec3>() * CURL_SCALE
}

pub(super) fn cube_corners() -> impl Iterator<Item = UVec3> {
    (0..8).map(|index| uvec3(index, index >> 1, index >> 2) & 1)
}

fn grid_vector(field: &FieldState, grids: &[Vec4], p: Vec3) -> Vec3 {
    let size = field.vector.abs().max(Vec3::splat(1e-6));
    let last = field.points - 1;
    let at = (p / size + 0.5).saturate() * last.as_vec3();
    let cell = at.as_uvec3();
    let t = at - cell.as_vec3();
    let term = |corner: UVec3| {
        let point = (cell + corner).min(last);
        let w = Vec3::select(corner.cmpeq(UVec3::ONE), t, 1.0 - t);
        let row = point.x + field.points.x * (point.y + field.points.y * point.z);
        grids[(field.first_vector + row) as usize].truncate() * w.element_product()
    };
    cube_corners().map(term).sum::<Vec3>() * weight(Bound::Box as u32, size * 0.5, 0.0, p)
}
