//! Chooses the cell of the renderer's sheet, from a value or in a cycle.
//! Twin: `shaders/ops/affectors/flipbook.wgsl`.

use crate::effect::Playback;
use crate::ops::prelude::*;

pub(super) fn lower_frame(ops: &mut Builder, frame: &Value) -> Lowered {
    let frame = ops.scalar(frame).per_particle();
    ops.at_birth_and_each_step(
        op!(show_frame(frame)).writes(CELL | NEXT_CELL | CELL_BLEND).replay(Replay::Exact),
    )
}

pub(super) fn lower(
    ops: &mut Builder,
    first: u32,
    count: u32,
    playback: Playback,
    random_start: bool,
) -> Lowered {
    check_cells(first, count)?;
    let (per_second, per_life) = match playback {
        Playback::Life => (0.0, 1.0),
        Playback::Seconds(period) if period > 0.0 => (period.recip(), 0.0),
        Playback::Seconds(period) => {
            return Err(format!("the flipbook's period is {period} s").into());
        }
        Playback::Still => (0.0, 0.0),
    };
    let (sheet, draw) = (vec4(first as f32, count as f32, per_second, per_life), ops.draws(1));
    let op = op!(flipbook(sheet, random_start, draw));
    ops.at_birth_and_each_step(op.writes(CELL | NEXT_CELL | CELL_BLEND).replay(Replay::Exact))
}

pub(super) fn check_cells(first: u32, count: u32) -> Lowered {
    at_most("the last cell", first.saturating_add(count), u16::MAX.into())?;
    if count == 0 { Err("the flipbook has no cells".into()) } else { Ok(()) }
}

fn show_frame(p: &mut Particle, _: &Context, frame: f32) {
    let within = frame.clamp(0.0, 65535.0);
    (p.cell, p.next_cell, p.blend) = (within as u32, within as u32 + 1, within.fract());
}

fn flipbook(p: &mut Particle, cx: &Context, sheet: Vec4, random_start: bool, draw: u32) {
    let start = if random_start { (random(p.key, draw) * sheet.y).floor() } else { 0.0 };
    let cycles = cx.age * sheet.z + (cx.life * sheet.w + 1.0 / 1_048_576.0);
    let frame = (cycles * sheet.y + start).min(1e9);
    let (first, count) = (sheet.x as u32, sheet.y as u32);
    let last = if sheet.w != 0.0 && !random_start { count - 1 } else { u32::MAX };
    let shown = if cx.globals.order.is_timed() { last.min(frame as u32) } else { frame as u32 };
    p.cell = first + shown % count;
    p.next_cell = first + last.min(shown + 1) % count;
    p.blend = frame.fract();
}
