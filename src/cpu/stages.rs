//! Runs stages. Its counterpart, `src/gpu/calls.rs`, writes the same calls in WGSL.

use glam::Vec3;

use super::value::{Constants, Moment};
use super::{Particle, appearance, launch, motion, random::random, shapes};
use crate::compile::{Solid, Stage};
use crate::effect::Spread;

pub(super) fn run(stages: &[Stage], constants: Constants, p: &mut Particle, m: &Moment) {
    let vec4 = |at| constants.get(at);
    let vec3 = |at| constants.get(at).truncate();
    let number = |number| constants.number(number, m);
    for stage in stages {
        match *stage {
            Stage::Place { at, solid, draw } => {
                let point = match solid {
                    Solid::Point => Vec3::ZERO,
                    Solid::Box => shapes::box_point(m.key, draw),
                    Solid::Cylinder => shapes::cylinder_point(m.key, draw),
                    Solid::Ellipsoid => shapes::ellipsoid_point(m.key, draw),
                    Solid::Ring => shapes::ring_point(m.key, draw, vec3(at + 4)),
                    Solid::HollowEllipsoid => {
                        shapes::hollow_ellipsoid_point(m.key, draw, vec3(at + 4))
                    }
                };
                shapes::place(p, constants, at, point);
            }
            Stage::Aim { at, away, spread, angle, draw } => {
                let tilt = match spread {
                    Spread::Rim => launch::rim_tilt(number(angle)),
                    Spread::Angle => launch::angle_tilt(number(angle), m.key, draw),
                    Spread::Cap => launch::cap_tilt(number(angle), m.key, draw),
                };
                let azimuth = random(m.key, draw + 1);
                if away {
                    launch::aim_away(p, vec3(at), tilt, azimuth);
                } else {
                    launch::aim(p, vec3(at), vec3(at + 1), tilt, azimuth);
                }
            }
            Stage::Launch { speed, life } => launch::launch(p, number(speed), number(life)),
            Stage::Force { at, strength } => motion::force(p, m, vec3(at), number(strength)),
            Stage::Average { at } => motion::average(p, vec3(at)),
            Stage::Jet { acceleration, from_rest } => {
                motion::jet(p, m, number(acceleration), from_rest);
            }
            Stage::Jitter { at, keep_speed, draw } => {
                motion::jitter(p, m, vec4(at), keep_speed, draw);
            }
            Stage::Deflect { at } => motion::deflect(p, m, vec4(at), vec4(at + 1).x),
            Stage::BirthColour { at, draw } => {
                appearance::birth_colour(p, m, vec4(at), vec4(at + 1), draw);
            }
            Stage::PlainColour { at } => appearance::plain_colour(p, vec4(at)),
            Stage::Tint { keys, multiply } => {
                appearance::tint(p, constants.gradient(keys, m), multiply);
            }
            Stage::Fade { at } => appearance::fade(p, m, vec4(at), vec4(at + 1), vec4(at + 2).x),
            Stage::BirthSize { size } => appearance::birth_size(p, constants.pair(size, m)),
            Stage::Resize { factor } => appearance::resize(p, number(factor)),
            Stage::Scale { rate, strength, to_zero } => {
                appearance::scale(p, m, constants.pair(rate, m), number(strength), to_zero);
            }
            Stage::BirthSpin { angle, speed } => {
                appearance::birth_spin(p, number(angle), speed.map_or(p.spin_speed, number));
            }
            Stage::Spin { speed } => appearance::spin(p, m, speed.map_or(p.spin_speed, number)),
            Stage::BirthCell { at, draw } => appearance::birth_cell(p, m, vec4(at), draw),
            Stage::Flipbook { at, random_start, draw } => {
                appearance::flipbook(p, m, vec4(at), random_start, draw);
            }
        }
    }
}
