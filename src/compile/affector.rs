//! An affector becomes a stage of each step, and perhaps one of birth.

use glam::{Vec3, Vec4, vec4};

use super::{Refusal, Stage, at_most, constants::Constants};
use crate::effect::{Action, ColourOperation, Playback, Shrink, Technique};

#[derive(Default)]
pub(super) struct Stages {
    pub birth: Vec<Stage>,
    pub step: Vec<Stage>,
}

impl Stages {
    pub fn lower(
        &mut self,
        action: &Action,
        technique: &Technique,
        constants: &mut Constants,
    ) -> Result<(), Refusal> {
        let stage = match action {
            Action::Force { acceleration, strength } => Stage::Force {
                at: constants.vectors([acceleration.extend(0.0)]),
                strength: constants.number(strength),
            },
            Action::Average { velocity } => {
                Stage::Average { at: constants.vectors([velocity.extend(0.0)]) }
            }
            Action::Jet { acceleration } => Stage::Jet {
                acceleration: constants.number(acceleration),
                from_rest: technique.emitters.iter().any(|emitter| {
                    let (slowest, fastest) = emitter.speed.bounds();
                    slowest <= 0.0 && fastest >= 0.0
                }),
            },
            Action::Jitter { randomness, chance, keep_speed } => Stage::Jitter {
                at: constants.vectors([vec4(*randomness, *chance, 0.0, 0.0)]),
                keep_speed: *keep_speed,
                draw: constants.draws(4),
            },
            Action::Deflect { point, normal, bounce } => {
                let normal: Vec3 = constants.direction(*normal);
                let plane = normal.extend(normal.dot(*point));
                Stage::Deflect { at: constants.vectors([plane, Vec4::X * *bounce]) }
            }
            Action::Scale { rate, strength, birth_factor, shrink } => {
                self.birth.push(Stage::Resize { factor: constants.number(birth_factor) });
                Stage::Scale {
                    rate: constants.pair(rate),
                    strength: constants.number(strength),
                    to_zero: *shrink == Shrink::ToZero,
                }
            }
            Action::Colour { gradient, operation } => self.also_at_birth(Stage::Tint {
                keys: constants.keys(gradient),
                multiply: *operation == ColourOperation::Multiply,
            }),
            Action::Fade { rate, late } => {
                let (seconds, late_rate) = late.unwrap_or((0.0, *rate));
                Stage::Fade { at: constants.vectors([*rate, late_rate, Vec4::X * seconds]) }
            }
            Action::Rotate { angle, speed, own_speed } => {
                let (angle, speed) = (constants.number(angle), constants.number(speed));
                self.birth.push(Stage::BirthSpin { angle, speed: own_speed.then_some(speed) });
                Stage::Spin { speed: (!own_speed).then_some(speed) }
            }
            Action::Flipbook { first, count, playback, random_start } => {
                self.also_at_birth(Stage::Flipbook {
                    at: constants.vectors([book(*first, *count, *playback)?]),
                    random_start: *random_start,
                    draw: constants.draws(1),
                })
            }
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

fn book(first: u32, count: u32, playback: Playback) -> Result<Vec4, Refusal> {
    at_most("the last cell", first.saturating_add(count), u16::MAX.into())?;
    let (per_second, per_life) = match playback {
        _ if count == 0 => return Err("the flipbook has no cells".into()),
        Playback::Life => (0.0, 1.0),
        Playback::Seconds(period) if period > 0.0 => (period.recip(), 0.0),
        Playback::Seconds(period) => return Err(format!("the flipbook's period is {period} s")),
        Playback::Still => (0.0, 0.0),
    };
    Ok(vec4(first as f32, count as f32, per_second, per_life))
}
