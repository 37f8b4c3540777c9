//! Pulls particles to the field's centre, by a power of their distance.
//! Twin: `shaders/ops/forces/attractor.wgsl`.

use super::prelude::*;

pub(super) fn lower(acceleration: Value, exponent: Value, radius: Value) -> CompiledForce {
    force!(attractor, numbers: numbers([acceleration, exponent, radius]))
}

fn attractor(field: &FieldState, at: &FieldSample, _: &Context) -> Change {
    let [acceleration, exponent, radius] = field.numbers.to_array();
    let square = (at.position.length_squared() + radius * radius).max(1e-8);
    let pull = -at.position * (square.log2() * -0.5 * (1.0 + exponent)).min(40.0).exp2();
    Change::push_by(pull * acceleration * at.dt)
}
