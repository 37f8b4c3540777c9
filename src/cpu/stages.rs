//! Runs stages. Its counterpart, `src/gpu/calls.rs`, writes the same calls in WGSL.

use glam::{Vec3, Vec4};

use super::exact::{magnitude, sine};
use super::random::{random, random3};
use super::value::Moment;
use super::{
    Particle, Scene, Step, act, appearance, colliders::Collider, crowd, custom, launch, motion,
    noise, scene, shapes, steering, turning,
};
use crate::compile::{Axis, Base, Call, Post, Stage};
use crate::effect::{Space, Spread};
use crate::host::Frame;

/// What a carrier or the host adds to the place that a stage acts from.
#[derive(Clone, Copy)]
struct Hold {
    mass: f32,
    nearness: f32,
}

pub(super) fn run(calls: &[Call], step: Step, scene: &Scene, p: &mut Particle, m: &Moment) {
    for Call { stage, gate } in calls {
        if !scene.admits(gate, p) {
            continue;
        }
        let act_from = |p: &mut Particle, place: Vec3, hold| {
            let frame = &Frame { start: place, end: place, ..*step.frame };
            run_stage(*stage, Step { frame, ..step }, scene, hold, p, m);
        };
        match gate.post {
            Post::Instance => {
                run_stage(*stage, step, scene, Hold { mass: 1.0, nearness: 1.0 }, p, m)
            }
            Post::Carriers(emitters) => {
                for carrier in &scene.own().carriers {
                    if emitters >> carrier.emitter & 1 != 0 && carrier.key != p.key {
                        act_from(p, carrier.position, Hold { mass: carrier.mass, nearness: 1.0 });
                    }
                }
            }
            Post::Attached { index, at } => {
                let (place, range) =
                    (scene.attachments[index as usize], step.program.constants[at as usize].x);
                let nearness = (range - magnitude(p.position - place.truncate())) / range;
                if place.w != 0.0 && nearness >= 0.0 {
                    act_from(p, place.truncate(), Hold { mass: 1.0, nearness });
                }
            }
        }
    }
}

fn run_stage(stage: Stage, step: Step, scene: &Scene, hold: Hold, p: &mut Particle, m: &Moment) {
    let program = step.program;
    let constants = step.constants();
    let vec4 = |at| constants.get(at);
    let vec3 = |at| constants.get(at).truncate();
    let number = |number| constants.number(number, m);
    let (pair, triple) = (|pair| constants.pair(pair, m), |triple| constants.triple(triple, m));
    match stage {
        Stage::Place { centre, at, solid, size, volume, draw } => {
            let site = shapes::site(solid, p, draw, triple(size), volume, vec4(at + 3), step);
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
                Axis::Along { at } => return launch::aim(p, vec3(at), vec3(at + 1), tilt, azimuth),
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
            steering::gravitate(p, m, step.site_of(vec3(at)), number(gravity) * hold.mass)
        }
        Stage::Vortex { at, speed } => {
            steering::vortex(p, m, step, at, number(speed) * hold.nearness)
        }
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
        Stage::Footing { centre, at } => shapes::footing(p, triple(centre), vec3(at)),
        Stage::TurnBy { angles } => turning::turn_by(p, triple(angles)),
        Stage::TurnBetween { at, draw } => {
            turning::turn_between(p, m, vec4(at), vec4(at + 1), draw)
        }
        Stage::TurnAnyWay { draw } => turning::turn_any_way(p, m, draw),
        Stage::BirthTumble { axis, speed, draw } => {
            turning::birth_tumble(p, axis.map_or(random3(m.key, draw), vec3), number(speed))
        }
        Stage::Tumble { speed } => turning::tumble(p, m, speed.map_or(p.tumble.w, number)),
        Stage::Sway { at, swing } => {
            motion::accelerate(p, m, vec3(at), sine(scene.state.swings[swing as usize]))
        }
        Stage::Turbulence { at } => {
            let origin =
                if program.space == Space::Local { Vec3::ZERO } else { scene.state.origin };
            noise::turbulence(p, m, origin, constants, at);
        }
        Stage::Crackle { at, draw } => steering::crackle(p, m, step, at, draw),
        Stage::KeepUpWithParent { copies } => {
            crowd::keep_up_with_parent(p, m, program.order, scene.beacons, copies)
        }
        Stage::GatherAll { at } => crowd::gather_all(p, m, scene.state.centre, vec4(at).x),
        Stage::Flock { at } => crowd::flock(p, m, scene.own(), vec4(at)),
        Stage::Bump { at, impact, spared } => crowd::bump(p, scene.own(), vec4(at), impact, spared),
        Stage::Chain { .. } | Stage::Align { .. } => {}
        Stage::Wrap { at } => steering::wrap(p, step, at),
        Stage::Shelter { at } => scene::shelter(p, step, at),
        Stage::Custom { index, numbers, draw } => {
            custom::affect(p, m, step, index, numbers.map(number), draw)
        }
        Stage::Flag { bits } => p.flags |= bits,
        Stage::ScaleLife { at } => act::scale_life(p, program.order, vec4(at).x),
        Stage::ScaleSpeed { at } => p.velocity *= vec4(at).x,
        Stage::Recede { at, first } => appearance::recede(p, step.frame, vec3(at), first),
        Stage::Animate { at, cycle, random_start, draw, ticks } => {
            if ticks {
                appearance::tick(p, m, step, vec4(at));
            }
            appearance::animate(p, vec4(at), cycle, random_start, draw);
        }
    }
}
