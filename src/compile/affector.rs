//! An affector becomes a stage of each step, and perhaps one of birth.

use glam::{Vec3, Vec4, vec4};

use super::{Base, Fault, Stage, at_most, constants::Constants, technique::Technique};
use crate::effect::{Affector, Playback, Shrink};
use crate::limits;

#[derive(Default)]
pub(super) struct Stages {
    pub birth: Vec<Stage>,
    pub step: Vec<Stage>,
}

impl Stages {
    pub fn new(technique: &Technique, constants: &mut Constants) -> Result<Self, Fault> {
        let (affectors, mut stages) = (&technique.template.affectors, Self::default());
        at_most("the number of affectors", affectors.len(), limits::PARTS)?;
        for (index, named) in affectors.iter().enumerate() {
            let Some(affector) = named.active() else { continue };
            constants
                .for_part(index + 1, |constants| stages.lower(affector, technique, constants))
                .map_err(|fault| fault.within("affector", index, named.name()))?;
        }
        Ok(stages)
    }

    fn lower(
        &mut self,
        affector: &Affector,
        technique: &Technique,
        constants: &mut Constants,
    ) -> Result<(), Fault> {
        let follows = |earlier: fn(&Stage) -> bool| self.step.iter().any(earlier);
        let stage = match affector {
            Affector::Colour(gradient) => {
                let tinted = follows(|stage| matches!(stage, Stage::Tint { .. }));
                let base = if tinted { Base::Colour } else { Base::BirthColour };
                self.also_at_birth(Stage::Tint { keys: constants.keys(gradient), base })
            }
            Affector::SetColour(gradient) => self
                .also_at_birth(Stage::Tint { keys: constants.keys(gradient), base: Base::White }),
            Affector::TintBirthColour(gradient) => {
                let keys = constants.keys(gradient);
                self.also_at_birth(Stage::Tint { keys, base: Base::BirthColour })
            }
            Affector::Size(factor) => self.also_at_birth(Stage::SizeFactor {
                factor: constants.pair(factor).steady(),
                first: !follows(|stage| matches!(stage, Stage::SizeFactor { .. })),
            }),
            Affector::Spin(angle) => self.also_at_birth(Stage::SpinOffset {
                angle: constants.angle(angle).steady(),
                first: !follows(|stage| matches!(stage, Stage::SpinOffset { .. })),
            }),
            Affector::Frame(frame) => {
                self.also_at_birth(Stage::ShowFrame { frame: constants.number(frame).steady() })
            }
            Affector::Flipbook { first, count, playback, random_start } => {
                self.also_at_birth(Stage::Flipbook {
                    at: constants.vectors([book(*first, *count, *playback)?]),
                    random_start: *random_start,
                    draw: constants.draws(1),
                })
            }
            Affector::Rotate { angle, speed, own_speed } => {
                let speed = constants.angle(speed);
                let angle = angle.as_ref().map(|angle| constants.angle(angle));
                self.birth.push(Stage::BirthSpin { angle, speed: own_speed.then_some(speed) });
                Stage::Spin { speed: (!own_speed).then_some(speed) }
            }
            Affector::Grow { rate, strength, birth_factor, shrink } => {
                self.birth.push(Stage::Resize { factor: constants.number(birth_factor) });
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
            Affector::Named { affector, .. } => return self.lower(affector, technique, constants),
        };
        self.step.push(stage);
        Ok(())
    }

    /// For stages that overwrite an attribute, so that it is right in the first frame too.
    fn also_at_birth(&mut self, stage: Stage) -> Stage {
        self.birth.push(stage);
        stage
    }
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
