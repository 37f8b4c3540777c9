//! A newborn's direction, speed, life and mass, in the instance's space.
//! Twin: `shaders/ops/birth/launch.wgsl`.

use crate::ops::prelude::*;
use std::f32::consts::PI;

use glam::{Quat, Vec2Swizzles, vec2, vec3};

use super::BirthValues;
use crate::effect::{Aim, Emitter, Spread};
use crate::ops::Scalars;

pub(super) fn lower(ops: &mut Builder, emitter: &Emitter, values: &BirthValues) {
    let mut reference = None;
    let along = |axis: Scalars, by_normal: bool| op!(aim_along(axis, by_normal));
    let aim = match emitter.aim {
        Aim::Along { ref direction, ref up } => {
            let axis = ops.unit_vector(direction);
            let fixed =
                if let Scalars::Fixed(axis) = axis { Some(perpendicular(axis)) } else { None };
            reference = up.as_ref().map(|up| ops.unit_vector(up)).or(fixed.map(Scalars::Fixed));
            along(axis, false)
        }
        Aim::Scatter(ref angle) => {
            let (angle, draw) = (ops.angle(angle), ops.draws(1));
            op!(aim_scattered(angle, draw))
        }
        Aim::Normal => along(Scalars::Fixed(Vec3::ZERO), true),
        Aim::AwayFrom(ref point) => {
            let point = ops.vector_aside(point);
            op!(aim_away_from(point)).reads(HEADING)
        }
    };
    ops.at_birth(aim.writes(HEADING));
    let (angle, draw) = (ops.angle(&emitter.angle), ops.draws(2));
    let (cap, rim) = (emitter.spread == Spread::Cap, emitter.spread == Spread::Rim);
    let (has_up, up) = (reference.is_some(), reference.unwrap_or(Scalars::Fixed(Vec3::ZERO)));
    ops.at_birth(
        op!(spread_heading(angle, cap, rim, up, has_up, draw)).reads(HEADING).writes(HEADING),
    );
    let (speed, life) = (ops.scalar(values.speed), ops.scalar(values.life));
    ops.at_birth(op!(launch(speed)).reads(HEADING).writes(VELOCITY));
    ops.at_birth(op!(start_life(life)).writes(LIFETIME));
}

/// Returns the emitter's rotation. `centre` is what it turns about.
pub(super) fn lower_extras(
    ops: &mut Builder,
    emitter: &Emitter,
    values: &BirthValues,
    centre: &Scalars,
) -> Scalars {
    let (share, mass) = (ops.scalar(&emitter.inherit_velocity), ops.scalar(values.mass));
    ops.at_birth(op!(set_inertia(share, mass)).writes(INHERITED_SHARE | MASS));
    if emitter.rotation == Vector::default() {
        return Scalars::Fixed(Vec3::ZERO);
    }
    let angles = ops.angles(&emitter.rotation);
    ops.at_birth(
        op!(turn_with_emitter(centre, angles))
            .writes(POSITION | VELOCITY | HEADING | REST_POSITION | BIRTH_NORMAL),
    );
    angles
}

fn aim_along(p: &mut Particle, _: &Context, axis: Vec3, by_normal: bool) {
    p.heading = if by_normal { p.velocity } else { axis };
}

fn aim_away_from(p: &mut Particle, _: &Context, point: Vec3) {
    p.heading = normalise(p.heading + p.position - point);
}

fn aim_scattered(p: &mut Particle, cx: &Context, angle: f32, draw: u32) {
    let pitch = circle_point(turns(angle));
    let yaw = circle_point((random(cx.step_key, draw) - 0.5) * 0.5);
    p.heading = vec3(pitch.y * yaw.y, pitch.x, pitch.y * yaw.x);
}

#[expect(clippy::too_many_arguments, reason = "it mirrors its twin")]
fn spread_heading(
    p: &mut Particle,
    cx: &Context,
    angle: f32,
    cap: bool,
    rim: bool,
    up: Vec3,
    has_up: bool,
    draw: u32,
) {
    let share = random(cx.step_key, draw);
    let widest = if cap {
        angle.abs().min(PI)
    } else if rim {
        angle
    } else {
        angle * share
    };
    let mut tilt = circle_point(turns(widest) * 0.5).yx();
    if cap {
        let square = (tilt.x * tilt.x * share).min(1.0);
        tilt = vec2(square.sqrt(), (1.0 - square).sqrt());
    }
    let up = if has_up { up } else { perpendicular(p.heading) };
    let pivot = rotate(axis_angle(p.heading, random(cx.step_key, draw + 1)), up);
    p.heading = rotate(Quat::from_vec4((pivot * tilt.x).extend(tilt.y)), p.heading);
}

fn launch(p: &mut Particle, _: &Context, speed: f32) {
    p.velocity = p.heading * speed;
}

fn start_life(p: &mut Particle, _: &Context, life: f32) {
    p.lifetime = life.max(0.0);
}

fn set_inertia(p: &mut Particle, _: &Context, inherited_share: f32, mass: f32) {
    (p.inherited_share, p.mass) = (inherited_share, mass);
}

fn turn_with_emitter(p: &mut Particle, _: &Context, centre: Vec3, angles: Vec3) {
    let turn = from_euler(angles);
    p.position = centre + rotate(turn, p.position - centre);
    p.rest_position = centre + rotate(turn, p.rest_position - centre);
    p.heading = rotate(turn, p.heading);
    p.birth_normal = rotate(turn, p.birth_normal);
    p.velocity = rotate(turn, p.velocity);
}
