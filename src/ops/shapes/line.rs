//! A line from the origin, with births anywhere on it or in a walk from end to end.
//! Twin: `shaders/ops/shapes/line.wgsl`.

use super::set_sample;
use crate::ops::prelude::*;
use crate::ops::{CompileError, Op};

pub(super) fn lower(
    ops: &mut Builder,
    draw: u32,
    end: &Vector,
    deviation: f32,
    walk: Option<(f32, f32)>,
) -> Result<Op, CompileError> {
    let Some((least, most)) = walk else {
        let end = ops.vector_aside(end);
        return Ok(op!(sample_line(draw, end, deviation)));
    };
    let end = end.as_fixed().ok_or("the `end` of a line with a `walk` must be fixed")?;
    let [least, most] = [least, most].map(|stride| stride / end.length().max(1e-9));
    if !(0.0..=most).contains(&least) {
        return Err("a `walk` runs from a least stride of 0 or more to a most".into());
    }
    at_most(
        "the number of strides in its walk",
        (2.0 / (least + most)).ceil(),
        limits::WALK as f32,
    )?;
    let range = most - least;
    ops.needs.strides = (least, range);
    Ok(op!(sample_walk(draw, end, deviation, least, range)))
}

fn sample_line(p: &mut Particle, cx: &Context, draw: u32, end: Vec3, deviation: f32) {
    let (key, side) = (cx.step_key, random_perpendicular(end, cx.step_key, draw));
    let point = end * random(key, draw + 3) + side * deviation * random(key, draw + 4);
    set_sample(p, if p.serial == 0 && deviation != 0.0 { Vec3::ZERO } else { point }, side);
}

fn sample_walk(
    p: &mut Particle,
    cx: &Context,
    draw: u32,
    end: Vec3,
    deviation: f32,
    least: f32,
    range: f32,
) {
    let along =
        (1..=p.serial).fold(0.0, |along, nth| advance_walk(along, p.walk_key, nth, least, range));
    let side = random_perpendicular(end, cx.step_key, draw);
    let offset =
        if p.serial != 0 && along < 1.0 { deviation * random(cx.step_key, draw + 4) } else { 0.0 };
    set_sample(p, end * along + side * offset, side);
}
