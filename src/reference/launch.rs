//! Twin of `shaders/launch.wgsl`. A tilt is the sine and cosine of half an angle.

use std::f32::consts::PI;

use glam::{Quat, Vec2, Vec2Swizzles, Vec3, vec2, vec3};

use crate::abi::Particle;
use crate::math::{about, circle, euler, perpendicular, random, rotate, turns, unit};

pub(super) fn rim_tilt(angle: f32) -> Vec2 {
    circle(turns(angle) * 0.5).yx()
}

pub(super) fn angle_tilt(angle: f32, key: u32, draw: u32) -> Vec2 {
    rim_tilt(angle * random(key, draw))
}

pub(super) fn cap_tilt(angle: f32, key: u32, draw: u32) -> Vec2 {
    let edge = rim_tilt(angle.abs().min(PI)).x;
    let square = (edge * edge * random(key, draw)).min(1.0);
    vec2(square.sqrt(), (1.0 - square).sqrt())
}

pub(super) fn aim(p: &mut Particle, axis: Vec3, up: Vec3, tilt: Vec2, azimuth: f32) {
    let pivot = rotate(about(axis, azimuth), up);
    p.heading = rotate(Quat::from_vec4((pivot * tilt.x).extend(tilt.y)), axis);
}

pub(super) fn aim_about(p: &mut Particle, axis: Vec3, tilt: Vec2, azimuth: f32) {
    aim(p, axis, perpendicular(axis), tilt, azimuth);
}

/// Until the aim, `heading` holds where the emitter's carrier is, or zero.
pub(super) fn away_from(p: &Particle, origin: Vec3) -> Vec3 {
    unit(p.heading + p.position - origin)
}

pub(super) fn scattered(angle: f32, key: u32, draw: u32) -> Vec3 {
    let pitch = circle(turns(angle));
    let yaw = circle((random(key, draw) - 0.5) * 0.5);
    vec3(pitch.y * yaw.y, pitch.x, pitch.y * yaw.x)
}

pub(super) fn launch(p: &mut Particle, speed: f32, life: f32) {
    p.velocity = p.heading * speed;
    p.lifetime = life.max(0.0);
}

pub(super) fn swivel(p: &mut Particle, centre: Vec3, angles: Vec3) {
    let turn = euler(angles);
    p.position = centre + rotate(turn, p.position - centre);
    p.base = centre + rotate(turn, p.base - centre);
    p.heading = rotate(turn, p.heading);
    p.velocity = rotate(turn, p.velocity);
}
