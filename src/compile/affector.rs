//! An affector becomes a stage of each step, and perhaps one of birth.

use glam::{Vec3, Vec4, vec4};

use super::{
    Base, Call, Fault, Stage, at_most, collider, constants::Constants, technique::Technique,
};
use crate::effect::{Affector, Clock, Curve, Follow, Gradient, Playback, Shrink};
use crate::limits;

#[derive(Default)]
pub(super) struct Stages {
    pub birth: Vec<Call>,
    pub step: Vec<Call>,
    /// The emitters that the present affector leaves alone.
    spared: u64,
}

impl Stages {
    pub fn new(technique: &Technique, constants: &mut Constants) -> Result<Self, Fault> {
        let (affectors, mut stages) = (&technique.template.affectors, Self::default());
        at_most("the number of affectors", affectors.len(), limits::PARTS)?;
        for (index, named) in affectors.iter().enumerate() {
            let Some(affector) = named.active() else { continue };
            let spared = technique
                .mask(|member| named.exceptions().any(|name| *name == member.emitter.name));
            let lower = |constants: &mut Constants| {
                if spared != 0 {
                    stages.start_afresh(affector, technique, constants)?;
                }
                stages.spared = spared;
                stages.lower(affector, technique, constants)
            };
            constants
                .for_part(index + 1, lower)
                .map_err(|fault| fault.within("affector", index, named.name()))?;
        }
        for (bit, member) in technique.members.iter().enumerate() {
            let (anchor, turns) = match member.emitter.follows {
                Some(Follow::Point(anchor)) => (anchor, false),
                Some(Follow::Instance) => (Vec3::ZERO, true),
                None => continue,
            };
            let at =
                constants.for_part(0, |constants| Ok(constants.vectors([anchor.extend(0.0)])))?;
            let spared = technique.mask(|_| true) & !(1 << bit);
            stages.step.push(Call { stage: Stage::KeepUp { at, turns }, spared });
        }
        Ok(stages)
    }

    /// A product or a sum is begun anew in each step by its first affector. Where that one spares some
    /// particles, a neutral one for all must come before it.
    fn start_afresh(
        &mut self,
        affector: &Affector,
        technique: &Technique,
        constants: &mut Constants,
    ) -> Result<(), Fault> {
        let compounds = technique.affectors().any(|other| matches!(other, Affector::Colour(_)));
        let neutral = match affector {
            Affector::Size(_) => Affector::Size(1.0.into()),
            Affector::Spin(_) => Affector::Spin(0.0.into()),
            Affector::Colour(_) | Affector::SetColour(_) | Affector::TintBirthColour(_)
                if compounds =>
            {
                Affector::Colour(Gradient::default())
            }
            _ => return Ok(()),
        };
        self.spared = 0;
        self.lower(&neutral, technique, constants)
    }

    fn lower(
        &mut self,
        affector: &Affector,
        technique: &Technique,
        constants: &mut Constants,
    ) -> Result<(), Fault> {
        let follows =
            |earlier: fn(&Stage) -> bool| self.step.iter().any(|call| earlier(&call.stage));
        let stage = match affector {
            Affector::Colour(gradient) => {
                let tinted = follows(|stage| matches!(stage, Stage::Tint { .. }));
                let base = if tinted { Base::Colour } else { Base::BirthColour };
                self.at_birth(Stage::Tint { keys: constants.keys(gradient), base })
            }
            Affector::SetColour(gradient) => {
                self.at_birth(Stage::Tint { keys: constants.keys(gradient), base: Base::White })
            }
            Affector::TintBirthColour(gradient) => {
                let keys = constants.keys(gradient);
                self.at_birth(Stage::Tint { keys, base: Base::BirthColour })
            }
            Affector::Size(factor) => self.at_birth(Stage::SizeFactor {
                factor: constants.pair(factor).steady(),
                first: !follows(|stage| matches!(stage, Stage::SizeFactor { .. })),
            }),
            Affector::Spin(angle) => self.at_birth(Stage::SpinOffset {
                angle: constants.angle(angle).steady(),
                first: !follows(|stage| matches!(stage, Stage::SpinOffset { .. })),
            }),
            Affector::Frame(frame) => {
                self.at_birth(Stage::ShowFrame { frame: constants.number(frame).steady() })
            }
            Affector::Flipbook { first, count, playback, random_start } => {
                self.at_birth(Stage::Flipbook {
                    at: constants.vectors([book(*first, *count, *playback)?]),
                    random_start: *random_start,
                    draw: constants.draws(1),
                })
            }
            Affector::Rotate { angle, speed, own_speed } => {
                let speed = constants.angle(speed);
                let angle = angle.as_ref().map(|angle| constants.angle(angle));
                self.at_birth(Stage::BirthSpin { angle, speed: own_speed.then_some(speed) });
                Stage::Spin { speed: (!own_speed).then_some(speed) }
            }
            Affector::Grow { rate, strength, birth_factor, shrink } => {
                self.at_birth(Stage::Resize { factor: constants.number(birth_factor) });
                Stage::Grow {
                    rate: constants.pair(rate),
                    strength: constants.number(strength),
                    to_zero: *shrink == Shrink::ToZero,
                }
            }
            Affector::Fade { rate, late } => {
                let (seconds, late_rate) = late.unwrap_or((0.0, *rate));
                Stage::Fade { at: constants.vectors([*rate, late_rate, Vec4::X * seconds]) }
            }
            Affector::Accelerate { acceleration, strength } => Stage::Accelerate {
                at: constants.vectors([acceleration.extend(0.0)]),
                strength: constants.number(strength),
            },
            Affector::Average { velocity } => {
                Stage::Average { at: constants.vectors([velocity.extend(0.0)]) }
            }
            Affector::Jet { acceleration } => Stage::Jet {
                acceleration: constants.number(acceleration),
                from_rest: technique.members.iter().any(|member| {
                    let (slowest, fastest) = member.speed.bounds();
                    slowest <= 0.0 && fastest >= 0.0
                }),
            },
            Affector::Jitter { randomness, chance, keep_speed } => Stage::Jitter {
                at: constants.vectors([vec4(*randomness, *chance, 0.0, 0.0)]),
                keep_speed: *keep_speed,
                draw: constants.draws(4),
            },
            Affector::Steer { axis, speed, random_sign } => {
                let axis = constants.direction(*axis).extend(0.0);
                Stage::Steer {
                    at: constants.vectors([axis]),
                    speed: constants.angle(speed),
                    random_sign: *random_sign,
                    draw: constants.draws(1),
                }
            }
            Affector::Deflect { point, normal, bounce } => {
                let normal: Vec3 = constants.direction(*normal);
                let plane = normal.extend(normal.dot(*point));
                Stage::Deflect { at: constants.vectors([plane, Vec4::X * *bounce]) }
            }
            Affector::Thrust { acceleration, stop_at_flip } => Stage::Thrust {
                acceleration: constants.number(acceleration),
                stop_at_flip: *stop_at_flip,
            },
            Affector::LimitSpeed(most) => {
                Stage::LimitSpeed { at: constants.vectors([Vec4::X * *most]) }
            }
            Affector::Gravitate { position, gravity } => Stage::Gravitate {
                at: constants.vectors([position.extend(0.0)]),
                gravity: constants.number(gravity),
            },
            Affector::Vortex { position, axis, speed } => {
                let vectors = [*position, constants.direction(*axis)].map(|v| v.extend(0.0));
                Stage::Vortex { at: constants.vectors(vectors), speed: constants.angle(speed) }
            }
            Affector::FollowPath { points } if points.len() < 2 => return Ok(()),
            Affector::FollowPath { points } => path(points, constants),
            Affector::Kick { deviation, interval, moves } => Stage::Kick {
                at: constants
                    .vectors([deviation.extend(interval.max(limits::SHORTEST_STEP).recip())]),
                moves: *moves,
                draw: constants.draws(3),
            },
            Affector::Rebound(rebound) => {
                self.spared |= technique.mask(|member| rebound.sized && member.emits.is_some());
                let (at, draw) = (collider::rebound(rebound, constants), constants.draws(1));
                Stage::Rebound { at, sized: rebound.sized, response: rebound.response, draw }
            }
            // These are met in the move that follows the stages.
            Affector::Collide(_) => return Ok(()),
            Affector::Named { affector, .. } => return self.lower(affector, technique, constants),
        };
        self.step.push(Call { stage, spared: self.spared });
        Ok(())
    }

    /// Also for stages that overwrite an attribute, so that it is right in the first frame.
    fn at_birth(&mut self, stage: Stage) -> Stage {
        self.birth.push(Call { stage, spared: self.spared });
        stage
    }
}

/// A spline for each axis, one after another.
fn path(points: &[Vec3], constants: &mut Constants) -> Stage {
    let (at, count) = (constants.vectors([]), points.len() as u32 - 1);
    for axis in 0..3 {
        let evenly =
            points.iter().zip(0..).map(|(point, nth)| (nth as f32 / count as f32, point[axis]));
        constants.spline(
            &Curve { clock: Clock::Life, points: evenly.collect() },
            points.first() == points.last(),
        );
    }
    Stage::FollowPath { at, count }
}

fn book(first: u32, count: u32, playback: Playback) -> Result<Vec4, Fault> {
    at_most("the last cell", first.saturating_add(count), u16::MAX.into())?;
    let (per_second, per_life) = match playback {
        _ if count == 0 => return Err("the flipbook has no cells".into()),
        Playback::Life => (0.0, 1.0),
        Playback::Seconds(period) if period > 0.0 => (period.recip(), 0.0),
        Playback::Seconds(period) => {
            return Err(format!("the flipbook's period is {period} s").into());
        }
        Playback::Still => (0.0, 0.0),
    };
    Ok(vec4(first as f32, count as f32, per_second, per_life))
}
