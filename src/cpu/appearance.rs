//! Twin of `shaders/appearance.wgsl`.

use glam::{Vec2, Vec4};

use super::random::{random, random3};
use super::{Particle, value::Moment};

pub(super) fn birth_colour(p: &mut Particle, m: &Moment, start: Vec4, end: Vec4, draw: u32) {
    let u = random3(m.key, draw).extend(random(m.key, draw + 3));
    plain_colour(p, start + (end - start) * u);
}

pub(super) fn plain_colour(p: &mut Particle, colour: Vec4) {
    p.colour = colour;
    p.birth_colour = colour;
}

pub(super) fn tint(p: &mut Particle, colour: Vec4, multiply: bool) {
    p.colour = if multiply { colour * p.birth_colour } else { colour };
}

pub(super) fn fade(p: &mut Particle, m: &Moment, rate: Vec4, late_rate: Vec4, late: f32) {
    let rate = if p.ttl > late { rate } else { late_rate };
    p.colour = (p.colour + rate * m.dt).clamp(Vec4::ZERO, Vec4::ONE);
}

pub(super) fn birth_size(p: &mut Particle, size: Vec2) {
    p.size = size;
}

pub(super) fn resize(p: &mut Particle, factor: f32) {
    p.size *= factor;
}

pub(super) fn scale(p: &mut Particle, m: &Moment, rate: Vec2, strength: f32, to_zero: bool) {
    let size = p.size + rate * (strength * m.dt);
    let otherwise = if to_zero { Vec2::ZERO } else { p.size };
    p.size = Vec2::select(size.cmpgt(Vec2::ZERO), size, otherwise);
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
}

pub(super) fn flipbook(p: &mut Particle, m: &Moment, book: Vec4, random_start: bool, draw: u32) {
    let start = if random_start { (random(p.key, draw) * book.y).floor() } else { 0.0 };
    let cycles = m.age * book.z + (m.life * book.w + 1.0 / 1_048_576.0);
    p.cell = book.x as u32 + (cycles * book.y + start).min(1e9) as u32 % book.y as u32;
}
