//! An affector becomes a stage of each step, and perhaps one of birth.

use glam::{Vec3, Vec4, vec4};

use super::constants::Constants;
use super::technique::{ResolvedAffector, ResolvedTemplate};
use super::{
    Base, Blow, Call, CompileError, Gate, Post, SceneSweep, Stage, at_most, collider, config, noise,
};
use crate::abi::{ScalarDesc, flags};
use crate::effect::{
    Affector, Clock, Crowd, Curve, Cycle, Falloff, Follow, Gradient, Impact, Playback, Shrink,
    Space,
};
use crate::limits;

#[derive(Default)]
pub(super) struct Stages {
    pub birth: Vec<Call>,
    pub step: Vec<Call>,
    /// Those that follow the move, in kernels of their own.
    pub chain: Vec<Call>,
    /// Those that follow it at once.
    pub late: Vec<Call>,
    /// The gates of the colliders that are met in the move.
    pub swept: Vec<Gate>,
    pub scene: Option<(SceneSweep, Gate)>,
    /// The present affector's.
    gate: Gate,
}

impl Stages {
    pub fn new(
        resolved: &ResolvedTemplate,
        constants: &mut Constants,
    ) -> Result<Self, CompileError> {
        let mut stages = Self::default();
        stages.keep_up(resolved, Follow::Master, Stage::KeepUpWithParent { copies: true });
        for role in resolved.roles().filter(|role| role.runs) {
            let lower = |constants: &mut Constants| {
                let gate = gate(&role, resolved, constants)?;
                if gate != Gate::default() {
                    stages.start_afresh(&role, resolved, constants)?;
                }
                stages.gate = gate;
                stages.lower(role.plain, role.index, resolved, constants)
            };
            constants.for_part(role.index + 1, lower).map_err(|fault| role.blame(fault))?;
        }
        for role in resolved.roles().filter(|role| role.applied && role.is_chain()) {
            stages.gate = Gate { flagged: chain_flag(&role, resolved)?, ..Gate::default() };
            let lower = |c: &mut Constants| stages.lower(role.plain, role.index, resolved, c);
            constants.for_part(role.index + 1, lower).map_err(|fault| role.blame(fault))?;
        }
        stages.keep_up(resolved, Follow::Parent, Stage::KeepUpWithParent { copies: false });
        let mut done = Vec::new();
        for follows in resolved.members.iter().filter_map(|member| member.emitter.follows) {
            let (anchor, turns) = match follows {
                _ if done.contains(&follows) => continue,
                Follow::Point(anchor) => (anchor, false),
                Follow::Instance => (Vec3::ZERO, true),
                Follow::Parent | Follow::Master => continue,
            };
            let at =
                constants.for_part(0, |constants| Ok(constants.vectors([anchor.extend(0.0)])))?;
            stages.keep_up(resolved, follows, Stage::KeepUp { at, turns });
            done.push(follows);
        }
        Ok(stages)
    }

    /// One step of the affector with this name, for any particle.
    pub fn applied(
        name: &str,
        resolved: &ResolvedTemplate,
        constants: &mut Constants,
    ) -> Result<Vec<Call>, CompileError> {
        let mut stages = Self::default();
        if let Some(role) = resolved.roles().find(|role| role.named.name() == name) {
            refuse_collider(&role, "applied")?;
            if role.is_chain() {
                return Ok(vec![Stage::Flag { bits: chain_flag(&role, resolved)? }.into()]);
            }
            let lower = |c: &mut Constants| stages.lower(role.plain, role.index, resolved, c);
            constants.for_part(Constants::FIRST_APPLIED + role.index, lower)?;
        }
        Ok(stages.step)
    }

    /// Adds `stage` for the emitters that follow in this way, if there are any.
    fn keep_up(&mut self, resolved: &ResolvedTemplate, follows: Follow, stage: Stage) {
        let spared = resolved.mask(|member| member.emitter.follows != Some(follows));
        if spared != resolved.mask(|_| true) {
            self.step.push(Call { stage, gate: Gate { spared, ..Gate::default() } });
        }
    }

    /// A product or a sum is begun anew in each step by its first affector. Where that one may pass
    /// a particle by, a neutral one for all must come before it.
    fn start_afresh(
        &mut self,
        role: &ResolvedAffector,
        resolved: &ResolvedTemplate,
        constants: &mut Constants,
    ) -> Result<(), CompileError> {
        let compounds = resolved.affectors().any(|other| matches!(other, Affector::Colour(_)));
        let neutral = match role.plain {
            Affector::Size(_) | Affector::Recede { .. } => Affector::Size(1.0.into()),
            Affector::Spin(_) => Affector::Spin(0.0.into()),
            Affector::Colour(_) | Affector::SetColour(_) | Affector::TintBirthColour(_)
                if compounds =>
            {
                Affector::Colour(Gradient::default())
            }
            _ => return Ok(()),
        };
        self.gate = Gate::default();
        self.lower(&neutral, role.index, resolved, constants)
    }

    /// `index` is the affector's in its template.
    fn lower(
        &mut self,
        affector: &Affector,
        index: usize,
        resolved: &ResolvedTemplate,
        constants: &mut Constants,
    ) -> Result<(), CompileError> {
        let follows =
            |earlier: fn(&Stage) -> bool| self.step.iter().any(|call| earlier(&call.stage));
        let sized =
            follows(|stage| matches!(stage, Stage::SizeFactor { .. } | Stage::Recede { .. }));
        let carriers = resolved.mask(|member| member.hold.is_some());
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
                first: !sized,
            }),
            Affector::Recede { width, height, depth } => {
                let falloffs = Vec3::from([width, height, depth].map(|side| falloff(*side)));
                self.at_birth(Stage::Recede {
                    at: constants.vectors([falloffs.extend(0.0)]),
                    first: !sized,
                })
            }
            &Affector::Animate { first, count, cycle, interval, random_start } => {
                let cells = book(first, count, Playback::Still)?;
                let (per_second, per_life) = match (interval, cycle) {
                    (Some(interval), _) => (rate(interval), 0.0),
                    (None, Cycle::Loop) => (0.0, cells.y),
                    (None, Cycle::Bounce) => (0.0, 2.0 * cells.y - 1.0),
                    (None, Cycle::Random) => (0.0, 1.0),
                };
                let at = constants.vectors([vec4(cells.x, cells.y, per_second, per_life)]);
                let draw = constants.draws(1);
                self.at_birth(Stage::Animate { at, cycle, random_start, draw, ticks: false });
                Stage::Animate { at, cycle, random_start, draw, ticks: true }
            }
            Affector::Tumble { axis, speed, own_speed } => {
                let axis = axis.map(|axis| constants.direction(axis).extend(0.0));
                let (axis, speed) =
                    (axis.map(|axis| constants.vectors([axis])), constants.angle(speed));
                if axis.is_none() {
                    self.at_birth(Stage::TurnAnyWay { draw: constants.draws(4) });
                }
                self.at_birth(Stage::BirthTumble { axis, speed, draw: constants.draws(3) });
                Stage::Tumble { speed: (!own_speed).then_some(speed) }
            }
            Affector::Sway { acceleration, .. } => {
                let earlier = resolved.roles().take_while(|role| role.index < index);
                let swing =
                    earlier.filter(|role| matches!(role.plain, Affector::Sway { .. })).count();
                Stage::Sway {
                    at: constants.vectors([acceleration.extend(0.0)]),
                    swing: swing as u32,
                }
            }
            Affector::Noise(noise) => noise::lower(noise, constants)?,
            Affector::Crackle { along, deviation, drift, interval } => Stage::Crackle {
                at: constants
                    .vectors([along.extend(*deviation), vec4(*drift, rate(*interval), 0.0, 0.0)]),
                draw: constants.draws(5),
            },
            Affector::Crowd(crowd) => {
                if matches!(crowd, Crowd::Bump { .. }) {
                    self.gate.spared |= carriers;
                }
                crowding(crowd, self.gate.spared, resolved, constants)?
            }
            Affector::Chain { length, breaks_at } => {
                let lengths =
                    vec4(length.max(0.0), breaks_at.unwrap_or(limits::MAGNITUDE), 0.0, 0.0);
                let stage = Stage::Chain { at: constants.vectors([lengths]) };
                self.chain.push(Call { stage, gate: self.gate });
                return Ok(());
            }
            Affector::Align { resize } => {
                self.gate.spared |= carriers;
                self.chain.push(Call { stage: Stage::Align { resize: *resize }, gate: self.gate });
                return Ok(());
            }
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
                from_rest: resolved.members.iter().any(|member| {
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
                at: constants.vectors([deviation.extend(rate(*interval))]),
                moves: *moves,
                draw: constants.draws(3),
            },
            Affector::Rebound(rebound) => {
                self.gate.spared |= if rebound.sized { carriers } else { 0 };
                let (at, draw) = (collider::rebound(rebound, constants), constants.draws(1));
                Stage::Rebound { at, sized: rebound.sized, response: rebound.response, draw }
            }
            Affector::Collide(_) => {
                self.swept.push(self.gate);
                return Ok(());
            }
            Affector::CollideScene(_) | Affector::Wrap { .. }
                if resolved.model.space == Space::Local =>
            {
                return Err("particles that move locally know nothing of the world".into());
            }
            Affector::CollideScene(_) if self.scene.is_some() => {
                return Err("a template has at most one `CollideScene`".into());
            }
            Affector::CollideScene(own) => {
                let sweep = SceneSweep::new(own, constants)?;
                self.scene = Some((sweep, self.gate));
                self.late.extend(
                    own.heights.then_some(Call {
                        stage: Stage::Shelter { at: sweep.at },
                        gate: self.gate,
                    }),
                );
                return Ok(());
            }
            Affector::Wrap { .. } if resolved.trail().is_some() => {
                return Err("a trail cannot follow a `Wrap`".into());
            }
            Affector::Wrap { size, offset } => {
                let inverse = size.map(|side| if side.abs() > 1e-9 { side.recip() } else { 0.0 });
                let at = constants.vectors([*size, inverse, *offset].map(|row| row.extend(0.0)));
                // Before any shelter is looked for.
                self.late.insert(0, Call { stage: Stage::Wrap { at }, gate: self.gate });
                return Ok(());
            }
            Affector::Custom(custom) => {
                at_most(
                    "the count of its `numbers`",
                    custom.numbers.len(),
                    limits::CUSTOM_NUMBERS,
                )?;
                let number = |nth: usize| {
                    custom
                        .numbers
                        .get(nth)
                        .map_or(ScalarDesc::default(), |own| constants.number(own).steady())
                };
                Stage::Custom {
                    index,
                    numbers: std::array::from_fn(number),
                    draw: constants.draws(4),
                }
            }
            Affector::Named { affector, .. } => {
                return self.lower(affector, index, resolved, constants);
            }
        };
        self.step.push(Call { stage, gate: self.gate });
        Ok(())
    }

    /// Also for stages that overwrite an attribute, so that it is right in the first frame.
    fn at_birth(&mut self, stage: Stage) -> Stage {
        if self.gate.post == Post::Instance {
            self.birth.push(Call { stage, gate: self.gate });
        }
        stage
    }
}

fn gate(
    role: &ResolvedAffector,
    resolved: &ResolvedTemplate,
    constants: &mut Constants,
) -> Result<Gate, CompileError> {
    let attached = resolved.attached().position(|(index, _)| index == role.index);
    let post = match attached.zip(role.named.attachment()) {
        Some(_) if role.carriers != 0 => return Err("it is both carried and attached".into()),
        Some(_) if role.is_chain() => {
            return Err("a `Chain` or an `Align` cannot be attached".into());
        }
        Some((index, attachment)) => {
            let range = attachment.range.unwrap_or(limits::MAGNITUDE).max(1e-9);
            Post::Attached { index: index as u32, at: constants.vectors([Vec4::X * range]) }
        }
        None if role.carriers != 0 => Post::Carriers(role.carriers),
        None => Post::Instance,
    };
    if post != Post::Instance {
        refuse_collider(role, "carried or attached")?;
    }
    Ok(Gate {
        spared: resolved.named(role.named.exceptions())
            | if role.is_chain() { role.carriers } else { 0 },
        flagged: 0,
        switch: role.switched.then_some((role.index as u32, role.named.starts_on())),
        post,
    })
}

/// One that acts within the move is no stage that can run elsewhere.
fn refuse_collider(role: &ResolvedAffector, what: &str) -> Result<(), CompileError> {
    match role.plain {
        Affector::Collide(_) | Affector::CollideScene(_) | Affector::Wrap { .. } => {
            Err(format!("a `Collide`, a `CollideScene` or a `Wrap` cannot be {what}").into())
        }
        _ => Ok(()),
    }
}

/// A trigger applies a chain by flagging its particles, which are then linked to each other.
fn chain_flag(role: &ResolvedAffector, resolved: &ResolvedTemplate) -> Result<u32, CompileError> {
    let earlier =
        resolved.roles().filter(|own| own.applied && own.is_chain() && own.index < role.index);
    let (nth, room) = (earlier.count() as u32, flags::LINKED.leading_zeros() + 1);
    at_most("the number of chains that triggers apply", nth + 1, room)
        .map(|()| flags::LINKED << nth)
}

/// Ticks per second.
fn rate(interval: f32) -> f32 {
    interval.max(limits::SHORTEST_STEP).recip()
}

/// The distance, which is negative if the factor rises, and 0 if there is none.
pub(super) fn falloff(falloff: Option<Falloff>) -> f32 {
    falloff.map_or(0.0, |own| own.distance.abs().max(1e-9) * if own.rises { -1.0 } else { 1.0 })
}

fn crowding(
    crowd: &Crowd,
    spared: u64,
    resolved: &ResolvedTemplate,
    constants: &mut Constants,
) -> Result<Stage, CompileError> {
    let reach = config::reach(crowd, resolved)?.unwrap_or(0.0);
    let mut flock = |x, y, z| Stage::Flock { at: constants.vectors([vec4(x, y, z, reach)]) };
    Ok(match *crowd {
        Crowd::Gather { radius: None, strength } => {
            Stage::GatherAll { at: constants.vectors([Vec4::X * strength]) }
        }
        Crowd::Gather { strength, .. } => flock(strength, 0.0, 0.0),
        Crowd::Avoid { strength, .. } => flock(0.0, strength, 0.0),
        Crowd::Match { strength, .. } => flock(0.0, 0.0, strength),
        Crowd::Bump { scale, impact, .. } => {
            let (impact, restitution) = match impact {
                Impact::Elastic(restitution) => (Blow::Elastic, restitution),
                Impact::MeanSpeed => (Blow::MeanSpeed, 0.0),
                Impact::Angled => (Blow::Angled, 0.0),
            };
            Stage::Bump {
                at: constants.vectors([vec4(scale, restitution, 0.0, reach)]),
                impact,
                spared,
            }
        }
    })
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

fn book(first: u32, count: u32, playback: Playback) -> Result<Vec4, CompileError> {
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
