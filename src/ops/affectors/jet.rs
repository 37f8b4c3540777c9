//! For scripts: accelerates a particle in proportion to its velocity.
//! Twin: `shaders/ops/affectors/jet.wgsl`.

use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, acceleration: &Value) -> Lowered {
    let acceleration = ops.scalar(acceleration);
    // The heading is stored only if a particle can be born at rest.
    let mut speeds = ops.template.speeds.iter().map(|speed| speed.bounds());
    let from_rest = speeds.any(|(slowest, fastest)| slowest <= 0.0 && fastest >= 0.0);
    ops.each_step(
        op!(jet(acceleration, from_rest)).reads(HEADING.only_if(from_rest)).writes(VELOCITY),
    )
}

fn jet(p: &mut Particle, cx: &Context, acceleration: f32, from_rest: bool) {
    let along = if from_rest && p.velocity == Vec3::ZERO { p.heading } else { p.velocity };
    p.velocity += along * (acceleration * cx.dt);
}
