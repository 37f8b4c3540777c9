//! Brownian motion, in which each axis gains a variance of the squared amplitude in a second.
//! Twin: `shaders/ops/forces/random_walk.wgsl`.

use super::prelude::*;

/// The frequency has no effect, and is compiled only to be checked.
pub(super) fn lower(amplitude: Value, frequency: Value) -> CompiledForce {
    force!(random_walk, numbers: numbers([amplitude, frequency]), writes: POSITION | DRIFT, is_uniform: true)
}

fn random_walk(field: &FieldState, at: &FieldSample, cx: &Context) -> Change {
    let velocity = cube_point(cx.step_key, field.draw) * (3.0 / cx.globals.frame.length).sqrt();
    Change::shift_by(velocity * field.numbers.x * at.dt)
}
