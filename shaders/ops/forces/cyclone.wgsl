// Carries particles towards the field's Y axis, around it and along it.
// Twin: src/ops/forces/cyclone.rs.

import package::abi::FieldState;
import package::math::exact::turns;
import package::math::vector::{UP, axis_angle, in_xz_plane, normalise, rotation_delta};
import package::ops::fields::{Change, FieldSample, shift_by};
import package::ops::value::EvalContext;

// The numbers are the speeds inwards, around and up. A rotation keeps the radius, as a tangent would not.
fn cyclone(field: FieldState, at: FieldSample, cx: EvalContext) -> Change {
    let travel = field.numbers * at.dt;
    // A particle within rounding error of the axis is on it, or that error would choose its way out.
    let across = select(at.position.xz, vec2f(0.0), length(at.position.xz) < 1e-5);
    let radius = length(across);
    let inwards = min(travel.x, radius);
    let outwards = normalise(in_xz_plane(across));
    let angle = travel.y / max(radius - inwards * 0.5, 1e-4);
    let around = rotation_delta(axis_angle(UP, turns(angle)), outwards) * (radius - inwards);
    return shift_by(around - outwards * inwards + UP * travel.z);
}
