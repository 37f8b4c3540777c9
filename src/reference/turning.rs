//! Twin of `shaders/turning.wgsl`.

use glam::{Vec3, Vec4};

use super::value::Moment;
use crate::abi::Particle;
use crate::math::{about, cube_point, euler, random, turns, unit, unit_turn};

pub(super) fn turn_by(p: &mut Particle, angles: Vec3) {
    p.orientation = euler(angles);
}

pub(super) fn turn_between(p: &mut Particle, m: &Moment, start: Vec4, end: Vec4, draw: u32) {
    p.orientation = unit_turn(start + (end - start) * random(m.key, draw));
}

pub(super) fn turn_any_way(p: &mut Particle, m: &Moment, draw: u32) {
    p.orientation = unit_turn(cube_point(m.key, draw).extend(random(m.key, draw + 3) * 2.0 - 1.0));
}

pub(super) fn birth_tumble(p: &mut Particle, axis: Vec3, speed: f32) {
    p.tumble = unit(axis).extend(speed);
}

pub(super) fn tumble(p: &mut Particle, m: &Moment, speed: f32) {
    let turn = about(p.tumble.truncate(), turns(speed * m.dt));
    p.orientation = unit_turn((turn * p.orientation).into());
}
