//! Shakes each particle about its path, easing from one random point of a ball to the next.
//! Twin: `shaders/ops/forces/shake.wgsl`.

use super::prelude::*;
use glam::FloatExt;

pub(super) fn lower(amplitude: Value, frequency: Value) -> CompiledForce {
    force!(
        shake,
        vector: numbers([frequency.clone()]),
        integrates_vector: true,
        numbers: numbers([amplitude, frequency]),
        writes: POSITION | DRIFT | SHAKE,
        is_uniform: true,
    )
}

fn shake(field: &FieldState, at: &FieldSample, cx: &Context) -> Change {
    let along = (field.vector.x.abs() + random(cx.particle_key, field.draw + 1)).min(1e9);
    let (knot, key) = (along as u32, child_key(cx.particle_key, field.draw));
    let [last, next] = [knot, knot + 1].map(|knot| ball_point(child_key(key, knot), 0));
    let point = last + (next - last) * (along - knot as f32).smoothstep(0.0, 1.0);
    let eased = point * (cx.age * field.numbers.y.abs().max(1.0)).min(1.0);
    Change { shake: eased * field.numbers.x * at.strength, ..Change::default() }
}
