//! Takes a shape's sample from the emitter's space to the instance's.
//! Twin: `shaders/ops/birth/place.wgsl`.

use crate::ops::prelude::*;
use glam::Mat3;

use crate::effect::{Emitter, Shape};
use crate::ops::{Scalars, shapes};

pub(super) fn lower(ops: &mut Builder, emitter: &Emitter, centre: &Scalars) -> Lowered {
    let sample = shapes::lower(ops, &emitter.shape).map_err(|error| error.at("shape"))?;
    ops.at_birth(sample);
    let Mat3 { x_axis, y_axis, z_axis } = emitter.axes;
    let handedness = handedness(emitter.axes);
    ops.at_birth(
        op!(place_sample(centre, x_axis, y_axis, z_axis, handedness))
            .writes(POSITION | VELOCITY | REST_POSITION | BIRTH_NORMAL),
    );
    if let Shape::Line { end, .. } = &emitter.shape
        && let Some(end) = end.as_fixed()
    {
        let along = ops.direction(emitter.axes * end);
        ops.at_birth(op!(project_rest_position(centre, along)).writes(REST_POSITION));
    }
    Ok(())
}

/// Is −1 for axes that mirror, whose cross products would turn normals inwards, and otherwise 1. Flat axes do not mirror,
/// however their determinant is rounded.
pub(in crate::ops) fn handedness(axes: Mat3) -> f32 {
    let most = axes.x_axis.length() * axes.y_axis.length() * axes.z_axis.length();
    if axes.determinant() < -1e-5 * most { -1.0 } else { 1.0 }
}

fn place_sample(
    p: &mut Particle,
    _: &Context,
    centre: Vec3,
    x: Vec3,
    y: Vec3,
    z: Vec3,
    handedness: f32,
) {
    p.position = centre + Mat3::from_cols(x, y, z) * p.position;
    p.rest_position = p.position;
    p.velocity =
        normalise(Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * p.velocity) * handedness;
    p.birth_normal = p.velocity;
}

fn project_rest_position(p: &mut Particle, _: &Context, centre: Vec3, along: Vec3) {
    p.rest_position = centre + along * (p.position - centre).dot(along);
}
