//! For scripts: Particle Universe's line affector, which jerks particles about a line.
//! Twin: `shaders/ops/affectors/crackle.wgsl`.

use crate::ops::prelude::*;

pub(super) fn lower(
    ops: &mut Builder,
    along: &Vector,
    deviation: &Value,
    drift: &Value,
    interval: f32,
) -> Lowered {
    let (rate, draw) = (super::tick_rate(interval), ops.draws(5));
    let along = ops.vector_aside(along);
    let [deviation, drift] = [deviation, drift].map(|value| ops.scalar_aside(value));
    ops.each_step(
        op!(crackle(along, deviation, drift, rate, draw))
            .reads(RANK | REST_POSITION)
            .writes(POSITION),
    )
}

fn crackle(
    p: &mut Particle,
    cx: &Context,
    along: Vec3,
    deviation: f32,
    share: f32,
    rate: f32,
    draw: u32,
) {
    if p.rank != 0
        && cx.globals.frame.ticks(cx.globals.round, rate)
        && random(cx.step_key, draw + 3) < 0.5
    {
        let side = random_perpendicular(along, cx.step_key, draw)
            * (deviation * random(cx.step_key, draw + 4));
        let offset = if cx.globals.space == crate::effect::Space::World {
            cx.globals.effect_vector(side)
        } else {
            cx.globals.instance_direction(side)
        };
        p.position += (p.rest_position - p.position + offset) * share;
    }
}
