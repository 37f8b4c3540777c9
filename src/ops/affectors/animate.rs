//! For scripts: Particle Universe's texture animator, which moves on by at most one cell in a step.
//! Twin: `shaders/ops/affectors/animate.wgsl`.

use crate::effect::Cycle;
use crate::ops::prelude::*;

pub(super) fn lower(
    ops: &mut Builder,
    first: u32,
    count: u32,
    cycle: Cycle,
    interval: Option<f32>,
    random_start: bool,
) -> Lowered {
    super::flipbook::check_cells(first, count)?;
    let (per_second, per_life) = match (interval, cycle) {
        (Some(interval), _) => (super::tick_rate(interval), 0.0),
        (None, Cycle::Loop) => (0.0, count as f32),
        (None, Cycle::Bounce) => (0.0, 2.0 * count as f32 - 1.0),
        (None, Cycle::Random) => (0.0, 1.0),
    };
    let (first, count, draw) = (Count(first), Count(count), ops.draws(1));
    let (bounces, shuffles) = (cycle == Cycle::Bounce, cycle == Cycle::Random);
    let show = op!(animate(first, count, bounces, shuffles, random_start, draw))
        .reads(TICKS)
        .writes(CELL | NEXT_CELL);
    ops.at_birth(show.clone());
    ops.each_step(op!(tick(per_second, per_life)).reads(TICKS).writes(TICKS))?;
    ops.each_step(show)
}

fn tick(p: &mut Particle, cx: &Context, per_second: f32, per_life: f32) {
    p.ticks += u32::from(match per_second {
        0.0 => cx.life * per_life + 1.0 / 1024.0 >= (p.ticks + 1) as f32,
        rate => cx.globals.frame.ticks(cx.globals.round + 1, rate),
    });
}

#[expect(clippy::too_many_arguments, reason = "it mirrors its twin")]
fn animate(
    p: &mut Particle,
    _: &Context,
    first: u32,
    count: u32,
    bounces: bool,
    shuffles: bool,
    random_start: bool,
    draw: u32,
) {
    let drawn = child_key(child_key(p.key, draw), if shuffles { p.ticks } else { 0 }) % count;
    let start = if random_start || (shuffles && p.ticks != 0) { drawn } else { 0 };
    let period = if bounces { (2 * count - 2).max(1) } else { count };
    let along = (start + if shuffles { 0 } else { p.ticks }) % period;
    p.cell = first + if along >= count { period - along } else { along };
    p.next_cell = p.cell;
}
