//! A newborn's size, colour, cell and spin.
//! Twin: `shaders/ops/birth/appearance.wgsl`.

use super::BirthValues;
use crate::ops::Scalar;
use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, values: &BirthValues) -> Lowered {
    let size = ops.size(values.size);
    ops.at_birth(op!(start_size(size)).writes(SIZE).replay(Replay::Exact));

    let draw = ops.draws(4);
    let colour = ops.colour_with(values.colour, draw);
    ops.at_birth(op!(start_colour(colour)).writes(COLOUR | BIRTH_COLOUR).replay(Replay::Exact));

    let [a, b] = values.cell;
    at_most("the cell", a.max(b), u16::MAX.into()).map_err(|error| error.at("cell"))?;
    let (first, count, draw) = (a.min(b) as f32, (a.abs_diff(b) + 1) as f32, ops.draws(1));
    ops.at_birth(
        op!(start_cell(first, count, draw)).writes(CELL | NEXT_CELL).replay(Replay::Exact),
    );

    // Quads that cannot spin are cheaper to draw.
    let spin = ops.angle(values.spin);
    if *values.spin != Value::default() {
        lower_spin(ops, spin);
    }
    Ok(())
}

pub(in crate::ops) fn lower_spin(ops: &mut Builder, angle: Scalar) {
    ops.at_birth(op!(start_spin(angle)).writes(SPIN).replay(Replay::Exact));
}

fn start_size(p: &mut Particle, _: &Context, size: Vec3) {
    p.size = size;
}

fn start_colour(p: &mut Particle, _: &Context, colour: Vec4) {
    (p.colour, p.birth_colour) = (colour, colour);
}

fn start_cell(p: &mut Particle, cx: &Context, first: f32, count: f32, draw: u32) {
    p.cell = first as u32 + (random(cx.step_key, draw) * count).min(count - 1.0) as u32;
    p.next_cell = p.cell;
}

fn start_spin(p: &mut Particle, _: &Context, angle: f32) {
    p.spin = angle;
}
