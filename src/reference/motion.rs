//! Twin of `shaders/motion.wgsl`.

use glam::{Vec3, Vec4};

use super::value::Moment;
use crate::abi::Particle;
use crate::effect::StepOrder;
use crate::math::{about, cube_point, dot3, magnitude, random, swing, turns, unit};

pub(super) fn accelerate(p: &mut Particle, m: &Moment, acceleration: Vec3, strength: f32) {
    p.velocity += acceleration * (strength * m.dt);
}

pub(super) fn average(p: &mut Particle, velocity: Vec3) {
    p.velocity = (p.velocity + velocity) * 0.5;
}

pub(super) fn jet(p: &mut Particle, m: &Moment, acceleration: f32, from_rest: bool) {
    let along = if from_rest && p.velocity == Vec3::ZERO { p.heading } else { p.velocity };
    p.velocity += along * (acceleration * m.dt);
}

pub(super) fn thrust(p: &mut Particle, m: &Moment, acceleration: f32, stop_at_flip: bool) {
    let change = acceleration * m.dt;
    if !stop_at_flip || magnitude(p.velocity) >= -change {
        p.velocity += unit(p.velocity) * change;
    }
}

pub(super) fn limit_speed(p: &mut Particle, order: StepOrder, most: f32) {
    if p.velocity.length() > most && !p.stays_put(order) {
        p.velocity = unit(p.velocity) * most;
    }
}

pub(super) fn jitter(p: &mut Particle, m: &Moment, settings: Vec4, keep_speed: bool, draw: u32) {
    let speed_squared = dot3(p.velocity, p.velocity);
    if random(m.key, draw) < settings.y && speed_squared >= 1e-12 {
        let velocity = p.velocity + cube_point(m.key, draw + 1) * (settings.x * m.dt);
        p.velocity = if keep_speed { unit(velocity) * speed_squared.sqrt() } else { velocity };
    }
}

pub(super) fn steer(
    p: &mut Particle,
    m: &Moment,
    axis: Vec3,
    speed: f32,
    random_sign: bool,
    draw: u32,
) {
    let sign = if random_sign && random(m.own, draw) < 0.5 { -1.0 } else { 1.0 };
    p.velocity += swing(about(axis, turns(speed * m.dt) * sign), p.velocity);
}

pub(super) fn deflect(p: &mut Particle, m: &Moment, plane: Vec4, bounce: f32) {
    let normal = plane.truncate();
    let height = dot3(normal, p.position) - plane.w;
    let travel = p.velocity * m.dt;
    let approach = dot3(normal, travel);
    if height > 0.0 && height <= -approach {
        let reached = height / -approach;
        p.position += travel * (reached - bounce * (1.0 - reached));
        p.velocity = bounce * p.velocity.reflect(normal);
    }
}
