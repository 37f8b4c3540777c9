//! Runs stages. Its counterpart, `src/gpu/calls.rs`, writes the same calls in WGSL.

use glam::Vec4;

use super::value::{Constants, Moment};
use super::{Particle, Step, appearance, launch, motion, shapes, steering};
use super::{colliders::Collider, random::random};
use crate::compile::{Axis, Base, Call, Stage};
use crate::effect::Spread;

pub(super) fn run(calls: &[Call], step: Step, p: &mut Particle, m: &Moment) {
    let program = step.program;
    let constants = Constants(&program.constants);
    let vec4 = |at| constants.get(at);
    let vec3 = |at| constants.get(at).truncate();
    let number = |number| constants.number(number, m);
    let (pair, triple) = (|pair| constants.pair(pair, m), |triple| constants.triple(triple, m));
    let emitter = p.emitter;
    for call in calls.iter().filter(|call| call.spared >> emitter & 1 == 0) {
        match call.stage {
            Stage::Place { centre, at, solid, size, volume, draw } => {
                let site = shapes::site(
                    solid,
                    m.key,
                    draw,
                    triple(size),
                    volume,
                    p.serial,
                    vec4(at + 3),
                    &program.grids,
                );
                shapes::place(p, triple(centre), constants, at, site);
            }
            Stage::Aim { axis, spread, angle, draw } => {
                let tilt = match spread {
                    Spread::Rim => launch::rim_tilt(number(angle)),
                    Spread::Angle => launch::angle_tilt(number(angle), m.key, draw),
                    Spread::Cap => launch::cap_tilt(number(angle), m.key, draw),
                };
                let azimuth = random(m.key, draw + 1);
                let axis = match axis {
                    Axis::Along { at } => {
                        launch::aim(p, vec3(at), vec3(at + 1), tilt, azimuth);
                        continue;
                    }
                    Axis::Scatter { angle, draw } => launch::scattered(number(angle), m.key, draw),
                    Axis::Normal => p.velocity,
                    Axis::AwayFrom { at } => launch::away_from(p, vec3(at)),
                };
                launch::aim_about(p, axis, tilt, azimuth);
            }
            Stage::Launch { speed, life } => launch::launch(p, number(speed), number(life)),
            Stage::Swivel { centre, angles } => launch::swivel(p, triple(centre), triple(angles)),
            Stage::Inherit { share } => p.inherits = number(share),
            Stage::Weigh { mass } => p.mass = number(mass),
            Stage::Thrust { acceleration, stop_at_flip } => {
                motion::thrust(p, m, number(acceleration), stop_at_flip)
            }
            Stage::LimitSpeed { at } => motion::limit_speed(p, program.order, vec4(at).x),
            Stage::Gravitate { at, gravity } => {
                steering::gravitate(p, m, step.site_of(vec3(at)), number(gravity))
            }
            Stage::Vortex { at, speed } => steering::vortex(p, m, step, at, number(speed)),
            Stage::FollowPath { at, count } => steering::follow_path(p, m, step, at, count),
            Stage::Kick { at, moves, draw } => steering::kick(p, m, step, vec4(at), moves, draw),
            Stage::KeepUp { at, turns } => steering::keep_up(p, m, step, vec3(at), turns),
            Stage::Rebound { at, sized, response, draw } => {
                Collider::at(step, at).rebound(p, m, step, sized, response, draw)
            }
            Stage::Accelerate { at, strength } => {
                motion::accelerate(p, m, vec3(at), number(strength));
            }
            Stage::Average { at } => motion::average(p, vec3(at)),
            Stage::Jet { acceleration, from_rest } => {
                motion::jet(p, m, number(acceleration), from_rest);
            }
            Stage::Jitter { at, keep_speed, draw } => {
                motion::jitter(p, m, vec4(at), keep_speed, draw);
            }
            Stage::Steer { at, speed, random_sign, draw } => {
                motion::steer(p, m, vec3(at), number(speed), random_sign, draw);
            }
            Stage::Deflect { at } => motion::deflect(p, m, vec4(at), vec4(at + 1).x),
            Stage::BirthColour { at, draw } => {
                appearance::birth_colour(p, m, vec4(at), vec4(at + 1), draw);
            }
            Stage::PlainColour { at } => appearance::plain_colour(p, vec4(at)),
            Stage::GradientColour { keys } => {
                appearance::plain_colour(p, constants.gradient(keys, m));
            }
            Stage::Tint { keys, base } => {
                let base = match base {
                    Base::White => Vec4::ONE,
                    Base::BirthColour => p.birth_colour,
                    Base::Colour => p.colour,
                };
                appearance::tint(p, constants.gradient(keys, m), base);
            }
            Stage::Fade { at } => {
                appearance::fade(p, m, program.order, vec4(at), vec4(at + 1), vec4(at + 2).x)
            }
            Stage::BirthSize { size } => appearance::birth_size(p, pair(size)),
            Stage::Resize { factor } => appearance::resize(p, number(factor)),
            Stage::Grow { rate, strength, to_zero } => {
                appearance::grow(p, m, pair(rate), number(strength), to_zero);
            }
            Stage::SizeFactor { factor, first } => appearance::size_factor(p, pair(factor), first),
            Stage::SpinOffset { angle, first } => appearance::spin_offset(p, number(angle), first),
            Stage::BirthSpin { angle, speed } => {
                let angle = angle.map_or(p.spin, number);
                appearance::birth_spin(p, angle, speed.map_or(p.spin_speed, number));
            }
            Stage::Spin { speed } => appearance::spin(p, m, speed.map_or(p.spin_speed, number)),
            Stage::BirthCell { at, draw } => appearance::birth_cell(p, m, vec4(at), draw),
            Stage::Flipbook { at, random_start, draw } => {
                appearance::flipbook(p, m, program.order, vec4(at), random_start, draw);
            }
            Stage::ShowFrame { frame } => appearance::show_frame(p, number(frame)),
        }
    }
}
