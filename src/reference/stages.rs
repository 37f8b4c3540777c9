//! Runs stages. Its counterpart, `src/sim/calls.rs`, writes the same calls in WGSL.

use std::slice::from_mut;

use glam::{Vec3, Vec4};

use super::colliders::Collider;
use super::value::Moment;
use super::{
    Scene, Step, act, appearance, crowd, custom, launch, motion, noise, scene, shapes, steering,
    turning,
};
use crate::abi::{InstanceFrame, Particle};
use crate::compile::{Axis, Base, Call, Gate, Post, Stage};
use crate::effect::{Space, Spread};
use crate::math::{magnitude, random, random3, sine};

/// What a carrier or the host adds to the place that a stage acts from.
#[derive(Clone, Copy)]
struct Hold {
    mass: f32,
    nearness: f32,
}

impl Hold {
    const NONE: Self = Self { mass: 1.0, nearness: 1.0 };
}

/// A particle, and the moment that it is at.
pub(super) type Subject<'a> = (&'a mut Particle, Moment);

pub(super) fn run(calls: &[Call], step: Step, scene: &Scene, p: &mut Particle, m: &Moment) {
    run_all(calls, step, scene, &mut [(p, *m)]);
}

/// Stage by stage, which is faster than particle by particle. Particles see each other only through beacons.
pub(super) fn run_all(calls: &[Call], step: Step, scene: &Scene, subjects: &mut [Subject]) {
    for call in calls {
        if call.gate == Gate::default() {
            run_stage(call.stage, step, scene, Hold::NONE, subjects);
        } else {
            subjects.iter_mut().for_each(|subject| run_gated(call, step, scene, subject));
        }
    }
}

fn run_gated(Call { stage, gate }: &Call, step: Step, scene: &Scene, subject: &mut Subject) {
    if !scene.admits(gate, subject.0) {
        return;
    }
    let act_from = |subject: &mut Subject, place: Vec3, hold| {
        let frame = &InstanceFrame { start: place, end: place, ..*step.frame };
        run_stage(*stage, Step { frame, ..step }, scene, hold, from_mut(subject));
    };
    match gate.post {
        Post::Instance => run_stage(*stage, step, scene, Hold::NONE, from_mut(subject)),
        Post::Carriers(emitters) => {
            for carrier in &scene.own().carriers {
                if emitters >> carrier.emitter & 1 != 0 && carrier.key != subject.0.key {
                    act_from(subject, carrier.position, Hold { mass: carrier.mass, ..Hold::NONE });
                }
            }
        }
        Post::Attached { index, at } => {
            let (place, range) =
                (scene.attachments[index as usize], step.template.constants[at as usize].x);
            let nearness = (range - magnitude(subject.0.position - place.truncate())) / range;
            if place.w != 0.0 && nearness >= 0.0 {
                act_from(subject, place.truncate(), Hold { nearness, ..Hold::NONE });
            }
        }
    }
}

fn each(subjects: &mut [Subject], act: impl Fn(&mut Particle, &Moment)) {
    subjects.iter_mut().for_each(|(p, m)| act(p, m));
}

fn run_stage(stage: Stage, step: Step, scene: &Scene, hold: Hold, all: &mut [Subject]) {
    let (template, constants) = (step.template, step.constants());
    let vec4 = |at| constants.get(at);
    let vec3 = |at| constants.get(at).truncate();
    match stage {
        Stage::Place { centre, at, solid, size, volume, draw } => each(all, |p, m| {
            let site =
                shapes::site(solid, p, draw, constants.triple(size, m), volume, vec4(at + 3), step);
            shapes::place(p, constants.triple(centre, m), constants, at, site);
        }),
        Stage::Aim { axis, spread, angle, draw } => each(all, |p, m| {
            let tilt = match spread {
                Spread::Rim => launch::rim_tilt(constants.number(angle, m)),
                Spread::Angle => launch::angle_tilt(constants.number(angle, m), m.key, draw),
                Spread::Cap => launch::cap_tilt(constants.number(angle, m), m.key, draw),
            };
            let azimuth = random(m.key, draw + 1);
            let axis = match axis {
                Axis::Along { at } => return launch::aim(p, vec3(at), vec3(at + 1), tilt, azimuth),
                Axis::Scatter { angle, draw } => {
                    launch::scattered(constants.number(angle, m), m.key, draw)
                }
                Axis::Normal => p.velocity,
                Axis::AwayFrom { at } => launch::away_from(p, vec3(at)),
            };
            launch::aim_about(p, axis, tilt, azimuth);
        }),
        Stage::Launch { speed, life } => each(all, |p, m| {
            launch::launch(p, constants.number(speed, m), constants.number(life, m))
        }),
        Stage::Swivel { centre, angles } => each(all, |p, m| {
            launch::swivel(p, constants.triple(centre, m), constants.triple(angles, m))
        }),
        Stage::Inherit { share } => each(all, |p, m| p.inherits = constants.number(share, m)),
        Stage::Weigh { mass } => each(all, |p, m| p.mass = constants.number(mass, m)),
        Stage::Thrust { acceleration, stop_at_flip } => {
            each(all, |p, m| motion::thrust(p, m, constants.number(acceleration, m), stop_at_flip))
        }
        Stage::LimitSpeed { at } => {
            each(all, |p, _| motion::limit_speed(p, template.order, vec4(at).x))
        }
        Stage::Gravitate { at, gravity } => each(all, |p, m| {
            steering::gravitate(
                p,
                m,
                step.site_of(vec3(at)),
                constants.number(gravity, m) * hold.mass,
            )
        }),
        Stage::Vortex { at, speed } => each(all, |p, m| {
            steering::vortex(p, m, step, at, constants.number(speed, m) * hold.nearness)
        }),
        Stage::FollowPath { at, count } => {
            each(all, |p, m| steering::follow_path(p, m, step, at, count))
        }
        Stage::Kick { at, moves, draw } => {
            each(all, |p, m| steering::kick(p, m, step, vec4(at), moves, draw))
        }
        Stage::KeepUp { at, turns } => {
            each(all, |p, m| steering::keep_up(p, m, step, vec3(at), turns))
        }
        Stage::Rebound { at, sized, response, draw } => {
            each(all, |p, m| Collider::at(step, at).rebound(p, m, step, sized, response, draw))
        }
        Stage::Accelerate { at, strength } => {
            each(all, |p, m| motion::accelerate(p, m, vec3(at), constants.number(strength, m)))
        }
        Stage::Average { at } => each(all, |p, _| motion::average(p, vec3(at))),
        Stage::Jet { acceleration, from_rest } => {
            each(all, |p, m| motion::jet(p, m, constants.number(acceleration, m), from_rest))
        }
        Stage::Jitter { at, keep_speed, draw } => {
            each(all, |p, m| motion::jitter(p, m, vec4(at), keep_speed, draw))
        }
        Stage::Steer { at, speed, random_sign, draw } => each(all, |p, m| {
            motion::steer(p, m, vec3(at), constants.number(speed, m), random_sign, draw)
        }),
        Stage::Deflect { at } => each(all, |p, m| motion::deflect(p, m, vec4(at), vec4(at + 1).x)),
        Stage::BirthColour { at, draw } => {
            each(all, |p, m| appearance::birth_colour(p, m, vec4(at), vec4(at + 1), draw))
        }
        Stage::PlainColour { at } => each(all, |p, _| appearance::plain_colour(p, vec4(at))),
        Stage::GradientColour { keys } => {
            each(all, |p, m| appearance::plain_colour(p, constants.gradient(keys, m)))
        }
        Stage::Tint { keys, base } => each(all, |p, m| {
            let base = match base {
                Base::White => Vec4::ONE,
                Base::BirthColour => p.birth_colour,
                Base::Colour => p.colour,
            };
            appearance::tint(p, constants.gradient(keys, m), base);
        }),
        Stage::Fade { at } => each(all, |p, m| {
            appearance::fade(p, m, template.order, vec4(at), vec4(at + 1), vec4(at + 2).x)
        }),
        Stage::BirthSize { size } => {
            each(all, |p, m| appearance::birth_size(p, constants.pair(size, m)))
        }
        Stage::Resize { factor } => {
            each(all, |p, m| appearance::resize(p, constants.number(factor, m)))
        }
        Stage::Grow { rate, strength, to_zero } => each(all, |p, m| {
            appearance::grow(p, m, constants.pair(rate, m), constants.number(strength, m), to_zero)
        }),
        Stage::SizeFactor { factor, first } => {
            each(all, |p, m| appearance::size_factor(p, constants.pair(factor, m), first))
        }
        Stage::SpinOffset { angle, first } => {
            each(all, |p, m| appearance::spin_offset(p, constants.number(angle, m), first))
        }
        Stage::BirthSpin { angle, speed } => each(all, |p, m| {
            let angle = angle.map_or(p.spin, |own| constants.number(own, m));
            appearance::birth_spin(
                p,
                angle,
                speed.map_or(p.spin_speed, |own| constants.number(own, m)),
            );
        }),
        Stage::Spin { speed } => each(all, |p, m| {
            appearance::spin(p, m, speed.map_or(p.spin_speed, |own| constants.number(own, m)))
        }),
        Stage::BirthCell { at, draw } => {
            each(all, |p, m| appearance::birth_cell(p, m, vec4(at), draw))
        }
        Stage::Flipbook { at, random_start, draw } => each(all, |p, m| {
            appearance::flipbook(p, m, template.order, vec4(at), random_start, draw)
        }),
        Stage::ShowFrame { frame } => {
            each(all, |p, m| appearance::show_frame(p, constants.number(frame, m)))
        }
        Stage::Footing { centre, at } => {
            each(all, |p, m| shapes::footing(p, constants.triple(centre, m), vec3(at)))
        }
        Stage::TurnBy { angles } => {
            each(all, |p, m| turning::turn_by(p, constants.triple(angles, m)))
        }
        Stage::TurnBetween { at, draw } => {
            each(all, |p, m| turning::turn_between(p, m, vec4(at), vec4(at + 1), draw))
        }
        Stage::TurnAnyWay { draw } => each(all, |p, m| turning::turn_any_way(p, m, draw)),
        Stage::BirthTumble { axis, speed, draw } => each(all, |p, m| {
            turning::birth_tumble(
                p,
                axis.map_or(random3(m.key, draw), vec3),
                constants.number(speed, m),
            )
        }),
        Stage::Tumble { speed } => each(all, |p, m| {
            turning::tumble(p, m, speed.map_or(p.tumble.w, |own| constants.number(own, m)))
        }),
        Stage::Sway { at, swing } => each(all, |p, m| {
            motion::accelerate(p, m, vec3(at), sine(scene.state.swings[swing as usize]))
        }),
        Stage::Turbulence { at } => each(all, |p, m| {
            let origin =
                if template.space == Space::Local { Vec3::ZERO } else { scene.state.origin };
            noise::turbulence(p, m, origin, constants, at);
        }),
        Stage::Crackle { at, draw } => each(all, |p, m| steering::crackle(p, m, step, at, draw)),
        Stage::KeepUpWithParent { copies } => each(all, |p, m| {
            crowd::keep_up_with_parent(p, m, template.order, scene.neighbour_slots, copies)
        }),
        Stage::GatherAll { at } => {
            each(all, |p, m| crowd::gather_all(p, m, scene.state.centre, vec4(at).x))
        }
        Stage::Flock { at } => each(all, |p, m| crowd::flock(p, m, scene.own(), vec4(at))),
        Stage::Bump { at, impact, spared } => {
            each(all, |p, _| crowd::bump(p, scene.own(), vec4(at), impact, spared))
        }
        Stage::Chain { .. } | Stage::Align { .. } => {}
        Stage::Wrap { at } => each(all, |p, _| steering::wrap(p, step, at)),
        Stage::Shelter { at } => each(all, |p, _| scene::shelter(p, step, at)),
        Stage::Custom { index, numbers, draw } => each(all, |p, m| {
            custom::affect(p, m, step, index, numbers.map(|own| constants.number(own, m)), draw)
        }),
        Stage::Flag { bits } => each(all, |p, _| p.flags |= bits),
        Stage::ScaleLife { at } => each(all, |p, _| act::scale_life(p, template.order, vec4(at).x)),
        Stage::ScaleSpeed { at } => each(all, |p, _| p.velocity *= vec4(at).x),
        Stage::Recede { at, first } => {
            each(all, |p, _| appearance::recede(p, step.frame, vec3(at), first))
        }
        Stage::Animate { at, cycle, random_start, draw, ticks } => each(all, |p, m| {
            if ticks {
                appearance::tick(p, m, step, vec4(at));
            }
            appearance::animate(p, vec4(at), cycle, random_start, draw);
        }),
    }
}
