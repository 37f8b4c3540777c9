//! Takes a shape's sample from the emitter's space to the instance's.
//! Twin: `shaders/ops/birth/place.wgsl`.

use crate::ops::prelude::*;
use glam::Mat3;

use crate::effect::{Emitter, Shape};
use crate::ops::{shapes, value::Scalars};

pub(super) fn lower(ops: &mut Builder, emitter: &Emitter, centre: &Scalars) -> Lowered {
    let sample = shapes::lower(ops, &emitter.shape).map_err(|error| error.at("shape"))?;
    ops.at_birth(sample);
    let Mat3 { x_axis, y_axis, z_axis } = emitter.axes;
    ops.at_birth(
        op!(place_sample(centre, x_axis, y_axis, z_axis))
            .writes(POSITION | VELOCITY | BIRTH_POSITION),
    );
    if let Shape::Line { end, .. } = emitter.shape {
        let along = ops.direction(emitter.axes * end);
        ops.at_birth(op!(project_birth_position(centre, along)).writes(BIRTH_POSITION));
    }
    Ok(())
}

fn place_sample(p: &mut Particle, _: &Context, centre: Vec3, x: Vec3, y: Vec3, z: Vec3) {
    p.position = centre + Mat3::from_cols(x, y, z) * p.position;
    p.birth_position = p.position;
    p.velocity = normalise(Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * p.velocity);
}

fn project_birth_position(p: &mut Particle, _: &Context, centre: Vec3, along: Vec3) {
    p.birth_position = centre + along * (p.position - centre).dot(along);
}
