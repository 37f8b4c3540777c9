//! Carries particles towards the field's Y axis, around it and along it.
//! Twin: `shaders/ops/forces/cyclone.wgsl`.

use super::prelude::*;
use glam::{Vec2, Vec3Swizzles};

pub(super) fn lower(speed: Value, swirl: Value, lift: Value) -> CompiledForce {
    force!(cyclone, numbers: numbers([speed, swirl, lift]), writes: POSITION | DRIFT)
}

fn cyclone(field: &FieldState, at: &FieldSample, _: &Context) -> Change {
    let across = if at.position.xz().length() < 1e-5 { Vec2::ZERO } else { at.position.xz() };
    let (travel, radius) = (field.numbers * at.dt, across.length());
    let inwards = travel.x.min(radius);
    let outwards = normalise(in_xz_plane(across));
    let angle = travel.y / (radius - inwards * 0.5).max(1e-4);
    let around = rotation_delta(axis_angle(Vec3::Y, turns(angle)), outwards) * (radius - inwards);
    Change::shift_by(around - outwards * inwards + Vec3::Y * travel.z)
}
