//! Twin of `shaders/appearance.wgsl`.

use glam::{Vec3, Vec4};

use super::Step;
use super::value::Moment;
use crate::abi::{InstanceFrame, Particle};
use crate::effect::{Cycle, StepOrder};
use crate::math::{child_key, random, random3};

pub(super) fn birth_colour(p: &mut Particle, m: &Moment, start: Vec4, end: Vec4, draw: u32) {
    let u = random3(m.key, draw).extend(random(m.key, draw + 3));
    plain_colour(p, start + (end - start) * u);
}

pub(super) fn plain_colour(p: &mut Particle, colour: Vec4) {
    p.colour = colour;
    p.birth_colour = colour;
}

pub(super) fn tint(p: &mut Particle, colour: Vec4, base: Vec4) {
    p.colour = colour * base;
}

pub(super) fn fade(
    p: &mut Particle,
    m: &Moment,
    order: StepOrder,
    rate: Vec4,
    late_rate: Vec4,
    late: f32,
) {
    let rate = if p.life_left(order) > late { rate } else { late_rate };
    p.colour = (p.colour + rate * m.dt).clamp(Vec4::ZERO, Vec4::ONE);
}

pub(super) fn birth_size(p: &mut Particle, size: Vec3) {
    p.size = size;
}

pub(super) fn resize(p: &mut Particle, factor: f32) {
    p.size *= factor;
}

#[inline(always)]
pub(super) fn grow(p: &mut Particle, m: &Moment, rate: Vec3, strength: f32, to_zero: bool) {
    let size = p.size + rate * (strength * m.dt);
    let otherwise = if to_zero { Vec3::ZERO } else { p.size };
    p.size = Vec3::select(size.cmpgt(Vec3::ZERO), size, otherwise);
}

pub(super) fn size_factor(p: &mut Particle, factor: Vec3, first: bool) {
    p.size_factor = if first { factor } else { p.size_factor * factor };
}

pub(super) fn recede(p: &mut Particle, frame: &InstanceFrame, falloffs: Vec3, first: bool) {
    size_factor(p, falloffs.map(|setting| frame.falloff(setting)), first);
}

pub(super) fn spin_offset(p: &mut Particle, angle: f32, first: bool) {
    p.spin_offset = if first { angle } else { p.spin_offset + angle };
}

pub(super) fn birth_spin(p: &mut Particle, angle: f32, speed: f32) {
    p.spin = angle;
    p.spin_speed = speed;
}

pub(super) fn spin(p: &mut Particle, m: &Moment, speed: f32) {
    p.spin += speed * m.dt;
}

pub(super) fn birth_cell(p: &mut Particle, m: &Moment, cells: Vec4, draw: u32) {
    p.cell = cells.x as u32 + (random(m.key, draw) * cells.y).min(cells.y - 1.0) as u32;
    p.next_cell = p.cell;
}

pub(super) fn flipbook(
    p: &mut Particle,
    m: &Moment,
    order: StepOrder,
    book: Vec4,
    random_start: bool,
    draw: u32,
) {
    let start = if random_start { (random(p.key, draw) * book.y).floor() } else { 0.0 };
    let cycles = m.age * book.z + (m.life * book.w + 1.0 / 1_048_576.0);
    let frame = (cycles * book.y + start).min(1e9);
    let (first, count) = (book.x as u32, book.y as u32);
    let last = if book.w != 0.0 && !random_start { count - 1 } else { u32::MAX };
    let shown = if order == StepOrder::Timed { last.min(frame as u32) } else { frame as u32 };
    p.cell = first + shown % count;
    p.next_cell = first + last.min(shown + 1) % count;
    p.blend = frame.fract();
}

pub(super) fn show_frame(p: &mut Particle, frame: f32) {
    let within = frame.clamp(0.0, 65535.0);
    (p.cell, p.next_cell, p.blend) = (within as u32, within as u32 + 1, within.fract());
}

pub(super) fn tick(p: &mut Particle, m: &Moment, step: Step, book: Vec4) {
    p.ticks += u32::from(match book.z {
        0.0 => m.life * book.w + 1.0 / 1024.0 >= (p.ticks + 1) as f32,
        rate => step.frame.ticks(step.round + 1, rate),
    });
}

pub(super) fn animate(p: &mut Particle, book: Vec4, cycle: Cycle, random_start: bool, draw: u32) {
    let count = book.y as u32;
    let drawn = |nth| child_key(child_key(p.key, draw), nth) % count;
    let along = p.ticks + if random_start { drawn(0) } else { 0 };
    let lap = (2 * count - 2).max(1);
    p.cell = book.x as u32
        + match cycle {
            Cycle::Loop => along % count,
            Cycle::Bounce => (along % lap).min(lap - along % lap),
            Cycle::Random if p.ticks == 0 => along,
            Cycle::Random => drawn(p.ticks),
        };
    p.next_cell = p.cell;
}
