//! Curl noise: eddies that neither gather nor scatter particles.
//! Twin: `shaders/ops/forces/curl.wgsl`.

use super::prelude::*;
use glam::{UVec3, Vec3Swizzles, uvec3};

use crate::effect::Influence;

pub(super) fn lower(
    amplitude: Value,
    size: Value,
    flow: Vector,
    influence: Influence,
) -> CompiledForce {
    let carries = influence == Influence::Velocity;
    force!(curl, vector: flow, integrates_vector: true, numbers: numbers([amplitude, size]), carries)
}

fn curl(field: &FieldState, at: &FieldSample, _: &Context) -> Change {
    const CURL_SCALE: f32 = 0.8267;
    let point = (at.position - field.vector) / field.numbers.y.abs().max(1e-6);
    let cell = point.clamp(Vec3::splat(-1e9), Vec3::splat(1e9)).floor();
    let t = (point - cell).saturate();
    let ease = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let slope = 30.0 * t * t * (t - 1.0) * (t - 1.0);
    let term = |corner: UVec3| {
        let id = cell.as_ivec3().as_uvec3().wrapping_add(corner);
        let id = id.wrapping_mul(uvec3(0x8da6_b343, 0xd816_3841, 0xcb1a_b31f));
        let bits = hash(id.x.wrapping_add(id.y).wrapping_add(id.z).wrapping_add(field.draw));
        let a = (uvec3(bits, bits >> 10, bits >> 20) & 1023).as_vec3() * (2.0 / 1023.0) - 1.0;
        let far = corner.cmpeq(UVec3::ONE);
        let w = Vec3::select(far, ease, 1.0 - ease);
        let gradient = Vec3::select(far, slope, -slope) * w.yzx() * w.zxy();
        gradient.cross(a.cross(t - corner.as_vec3())) + 2.0 * w.element_product() * a
    };
    Change::push_by(cube_corners().map(term).sum::<Vec3>() * CURL_SCALE * field.numbers.x * at.dt)
}
