//! An emitter becomes a schedule and the stages that make a particle.

use bytemuck::NoUninit;
use glam::{Vec3, vec4};

use super::{NONE, Number, Refusal, Solid, Stage, at_most, constants::Constants};
use crate::effect::{Aim, Emitter, Shape, Technique};
use crate::{cpu, limits, twin::twin};

twin! {
    /// When an emitter emits, as the planning pass reads it.
    #[derive(NoUninit)]
    struct Schedule {
        rate: Number,
        duration: Number,
        delay: Number,
        longest_duration: f32,
        /// A [`Counting`](crate::effect::Counting).
        counting: u32,
        starts_on: u32,
        /// Whether it runs only on carriers.
        emitted: u32,
        /// The emitter that its particles carry, or [`NONE`].
        emits: u32,
    }
}

pub(super) fn lower(
    technique: &Technique,
    index: usize,
    constants: &mut Constants,
) -> Result<(Schedule, Vec<Stage>), Refusal> {
    let emitter = &technique.emitters[index];
    let find = |name: &String| technique.emitters.iter().position(|other| other.name == *name);
    let emits = match &emitter.emits {
        Some(name) => find(name).ok_or(format!("it emits `{name}`, which is no emitter"))? as u32,
        None => NONE,
    };
    // Its namesakes are silenced too, though only the first is ever copied.
    let emitted =
        technique.emitters.iter().any(|other| other.emits.as_ref() == Some(&emitter.name));

    let timing = &emitter.schedule;
    let schedule = Schedule {
        rate: constants.number(&timing.rate),
        duration: constants.optional(timing.duration.as_ref()),
        delay: constants.optional(timing.delay.as_ref()),
        longest_duration: timing.duration.as_ref().map_or(0.0, |duration| duration.bounds().1),
        counting: timing.counting as u32,
        starts_on: timing.starts_on.into(),
        emitted: emitted.into(),
        emits,
    };
    at_most("the emission rate", timing.rate.bounds().1.max(0.0), limits::RATE)?;

    // A copy on a carrier stands where the carrier is.
    let position = if emitted { Vec3::ZERO } else { emitter.position };
    let stages = vec![
        place(emitter, position, constants),
        aim(emitter, constants),
        Stage::Launch {
            speed: constants.number(&emitter.speed),
            life: constants.number(&emitter.life),
        },
        Stage::BirthSize { size: constants.pair(&emitter.size) },
        colour(emitter, constants),
        cell(emitter, constants)?,
    ];
    Ok((schedule, stages))
}

fn place(emitter: &Emitter, position: Vec3, constants: &mut Constants) -> Stage {
    let (solid, inner) = match emitter.shape {
        Shape::Point => (Solid::Point, Vec3::ZERO),
        Shape::Box => (Solid::Box, Vec3::ZERO),
        Shape::Cylinder => (Solid::Cylinder, Vec3::ZERO),
        Shape::Ellipsoid => (Solid::Ellipsoid, Vec3::ZERO),
        Shape::Ring { inner } => (Solid::Ring, inner.extend(0.0)),
        Shape::HollowEllipsoid { inner } => (Solid::HollowEllipsoid, inner),
    };
    let axes = emitter.axes;
    let vectors = [position, axes.x_axis, axes.y_axis, axes.z_axis, inner];
    let at = constants.vectors(vectors.map(|vector| vector.extend(0.0)));
    Stage::Place { at, solid, draw: constants.draws(5) }
}

fn aim(emitter: &Emitter, constants: &mut Constants) -> Stage {
    let vectors = match emitter.aim {
        Aim::Along { direction, up } => {
            let axis = constants.direction(direction);
            [axis, up.map_or(cpu::perpendicular(axis), |up| constants.direction(up))]
        }
        Aim::AwayFrom(origin) => [origin, Vec3::ZERO],
    };
    Stage::Aim {
        at: constants.vectors(vectors.map(|vector| vector.extend(0.0))),
        away: matches!(emitter.aim, Aim::AwayFrom(_)),
        spread: emitter.spread,
        angle: constants.number(&emitter.angle),
        draw: constants.draws(2),
    }
}

fn colour(emitter: &Emitter, constants: &mut Constants) -> Stage {
    let (at, draw) = (constants.vectors(emitter.colour), constants.draws(4));
    let [start, end] = emitter.colour;
    if start == end { Stage::PlainColour { at } } else { Stage::BirthColour { at, draw } }
}

fn cell(emitter: &Emitter, constants: &mut Constants) -> Result<Stage, Refusal> {
    let [a, b] = emitter.cell;
    at_most("the cell", a.max(b), u16::MAX.into())?;
    let at = constants.vectors([vec4(a.min(b) as f32, (a.abs_diff(b) + 1) as f32, 0.0, 0.0)]);
    Ok(Stage::BirthCell { at, draw: constants.draws(1) })
}
