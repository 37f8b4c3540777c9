//! For scripts: adds a random vector to the velocity or the position at intervals.
//! Twin: `shaders/ops/affectors/kick.wgsl`.

use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, deviation: &Vector, interval: f32, moves: bool) -> Lowered {
    let (rate, draw) = (super::tick_rate(interval), ops.draws(3));
    let deviation = ops.vector_aside(deviation);
    ops.each_step(op!(kick(deviation, rate, moves, draw)).writes(POSITION | VELOCITY))
}

fn kick(p: &mut Particle, cx: &Context, deviation: Vec3, rate: f32, moves: bool, draw: u32) {
    if cx.globals.frame.ticks(cx.globals.round, rate) {
        let changed = if moves { &mut p.position } else { &mut p.velocity };
        *changed += cx.globals.effect_vector(cube_point(cx.step_key, draw) * deviation);
    }
}
