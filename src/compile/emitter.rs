//! An emitter becomes a schedule and the stages that make a particle.

use glam::{Vec3, Vec4, vec4};

use super::constants::Constants;
use super::technique::ResolvedEmitter;
use super::{Axis, CompileError, Solid, Stage, affector, at_most, field, surface};
use crate::abi::{EmissionMode, EmitterDesc, NONE};
use crate::effect::{
    Aim, Clock, Colour, Emission, Emitter, Orientation, Shape, Template, Value, Vector, in_order,
};
use crate::{limits, math};

/// Checks the values that a template lends to emitters, so that those are not blamed for them.
pub(super) fn check_template(template: &Template) -> Result<(), CompileError> {
    Constants::new().for_part(0, |constants| {
        for value in [&template.life, &template.speed, &template.spin, &template.mass] {
            constants.number(value);
        }
        constants.pair(&template.size);
        constants.vectors([Vec4::X * template.velocity_scale]);
        colour(&template.colour, constants);
        template.orientation.iter().for_each(|own| _ = orientation(own, constants));
        cell(template.cell, constants).map(drop)
    })
}

/// `footed` is whether its particles must know where on a line they were born.
pub(super) fn lower(
    member: &ResolvedEmitter,
    footed: bool,
    constants: &mut Constants,
    grids: &mut Vec<Vec4>,
) -> Result<(EmitterDesc, Vec<Stage>), CompileError> {
    let (emitter, mut schedule) = (member.emitter, schedule(member, constants)?);
    // A copy on a carrier stands where the carrier is.
    let centre = if member.emitted { &Vector::default() } else { &emitter.position };
    let centre = constants.triple(centre);
    let (solid, size, volume) = solid(&emitter.shape);
    let [x, y, z] = emitter.axes.to_cols_array_2d().map(|axis| Vec3::from(axis).extend(0.0));
    let details = details(&emitter.shape, grids).map_err(|fault| fault.at("shape"))?;
    match emitter.shape {
        Shape::Line { walk: Some(_), .. } => {
            (schedule.least_stride, schedule.stride_range) = (details.y, details.z)
        }
        Shape::Vertices { .. } => schedule.limit = schedule.limit.min(details.y as u32),
        _ => {}
    }
    let axes = [x, y, z, details];
    let (at, size, draw) = (constants.vectors(axes), constants.triple(&size), constants.draws(5));
    let mut stages = vec![
        Stage::Place { centre, at, solid, size, volume, draw },
        aim(emitter, constants),
        Stage::Launch {
            speed: constants.number(member.speed),
            life: constants.number(member.life),
        },
        Stage::BirthSize { size: constants.pair(member.size) },
        colour(member.colour, constants),
        cell(member.cell, constants)?,
    ];

    let (spin, share) = (constants.angle(member.spin), constants.number(&emitter.inherit_velocity));
    if *member.spin != Value::default() {
        stages.push(Stage::BirthSpin { angle: Some(spin), speed: None });
    }
    if emitter.inherit_velocity != Value::default() {
        stages.push(Stage::Inherit { share });
    }
    stages.push(Stage::Weigh { mass: constants.number(member.mass) });
    if let (Shape::Line { end, .. }, true) = (&emitter.shape, footed) {
        let along = constants.direction(emitter.axes * *end).extend(0.0);
        stages.push(Stage::Footing { centre, at: constants.vectors([along]) });
    }
    if emitter.rotation != Vector::default() {
        let angles = emitter.rotation.values().map(|angle| constants.angle(angle));
        stages.push(Stage::Swivel { centre, angles });
    }
    stages.extend(member.orientation.map(|own| orientation(own, constants)));
    constants.check([schedule.falloff]);
    Ok((schedule, stages))
}

fn orientation(orientation: &Orientation, constants: &mut Constants) -> Stage {
    match orientation {
        Orientation::Angles(angles) => {
            Stage::TurnBy { angles: angles.values().map(|angle| constants.angle(angle)) }
        }
        &Orientation::Between(start, end) => {
            let end = if start.dot(end) < 0.0 { -end } else { end };
            Stage::TurnBetween {
                at: constants.vectors([start.into(), end.into()]),
                draw: constants.draws(1),
            }
        }
        Orientation::Random => Stage::TurnAnyWay { draw: constants.draws(4) },
    }
}

fn schedule(
    member: &ResolvedEmitter,
    constants: &mut Constants,
) -> Result<EmitterDesc, CompileError> {
    let emitter = member.emitter;
    let amount = emitter.emission.amount();
    at_most("the emission rate", amount.bounds().1.max(0.0), limits::RATE)
        .map_err(|fault| fault.at("emission"))?;
    Ok(EmitterDesc {
        amount: constants.number(amount),
        duration: constants.optional(emitter.duration.as_ref()),
        pause: constants.optional(emitter.pause.as_ref()),
        start: constants.number(&emitter.start),
        longest_duration: emitter.duration.as_ref().map_or(0.0, |duration| duration.bounds().1),
        mode: match emitter.emission {
            Emission::Rate(_) => EmissionMode::Rate,
            Emission::Burst(_) => EmissionMode::Burst,
            Emission::Distance(_) => EmissionMode::Distance,
            Emission::LaggedRate(_) => EmissionMode::LaggedRate,
            Emission::LaggedBurst(_) => EmissionMode::LaggedBurst,
            Emission::SingleBurst(_) => EmissionMode::SingleBurst,
        },
        starts_on: emitter.starts_on.into(),
        emitted: member.emitted.into(),
        limit: emitter.limit.unwrap_or(NONE),
        emits: member.emits.map_or(NONE, |index| index as u32),
        falloff: affector::falloff(emitter.falloff),
        least_stride: 0.0,
        stride_range: 0.0,
        redraws: emitter.redraws.into(),
        hold: member.hold.map_or(NONE, |index| index as u32),
        hold_quota: 0,
        first_copy: 0,
        copy_stride: 0,
        copy_units: 0,
        own_clock: 0,
        quiet_after: quiet_after(amount),
        supplied: (emitter.shape == Shape::Supplied).into(),
    })
}

fn quiet_after(amount: &Value) -> f32 {
    match amount {
        _ if amount.bounds().1 <= 0.0 => -1.0,
        Value::Parameter(own) if own.min >= 0.0 => quiet_after(&own.times),
        Value::Linear(curve) if curve.clock == Clock::System => {
            let points = in_order(&curve.points);
            points
                .iter()
                .rev()
                .take_while(|point| point.1 <= 0.0)
                .last()
                .map_or(f32::MAX, |point| point.0)
        }
        _ => f32::MAX,
    }
}

/// The kind of shape, its three numbers as `shapes.wgsl` takes them, and whether it is filled.
fn solid(shape: &Shape) -> (Solid, Vector, bool) {
    let none = Value::default;
    match shape.clone() {
        Shape::Point => (Solid::Point, Vector::default(), false),
        Shape::Rectangle { width, depth, thickness } => {
            (Solid::Rectangle, Vector(width, thickness, depth), false)
        }
        Shape::Ring { radius, inner_radius, thickness } => {
            (Solid::Ring, Vector(radius, thickness, inner_radius), false)
        }
        Shape::Cone { radius, height, volume } => {
            (Solid::Cone, Vector(radius, height, none()), volume)
        }
        Shape::Sphere { radius, volume } => (Solid::Sphere, Vector(radius, none(), none()), volume),
        Shape::Hemisphere { radius, volume } => {
            (Solid::Hemisphere, Vector(radius, none(), none()), volume)
        }
        Shape::Box { size } => (Solid::Box, size, true),
        Shape::Line { end, walk: None, .. } => (Solid::Line, end.into(), false),
        Shape::Line { end, .. } => (Solid::Walk, end.into(), false),
        Shape::Supplied => (Solid::Supplied, Vector::default(), false),
        Shape::Mesh { .. } => (Solid::Mesh, Vector::default(), false),
        Shape::Dial { radius, .. } => (Solid::Dial, Vector(radius, none(), none()), false),
        Shape::Points { .. } | Shape::Vertices { .. } => (Solid::Points, Vector::default(), false),
        Shape::RoundedCube { radius } => {
            (Solid::RoundedCube, Vector(radius, none(), none()), false)
        }
        Shape::Cylinder => (Solid::Cylinder, Vector::default(), true),
        Shape::Tube { inner } => (Solid::Tube, inner.extend(0.0).into(), true),
        Shape::Shell { inner } => (Solid::Shell, inner.into(), true),
    }
}

/// The fixed numbers of the shapes that count their particles. Points go in `grids`.
fn details(shape: &Shape, grids: &mut Vec<Vec4>) -> Result<Vec4, CompileError> {
    let turns = |degrees: f32| (degrees / 360.0).rem_euclid(1.0);
    Ok(match shape {
        Shape::Line { deviation, walk: None, .. } => Vec4::X * *deviation,
        &Shape::Line { deviation, end, walk: Some((least, most)) } => {
            let [least, most] = [least, most].map(|stride| stride / end.length().max(1e-9));
            if !(0.0..=most).contains(&least) {
                return Err("a `walk` runs from a least stride of 0 or more to a most".into());
            }
            at_most(
                "the number of strides in its walk",
                (2.0 / (least + most)).ceil(),
                limits::WALK as f32,
            )?;
            vec4(deviation, least, most - least, 0.0)
        }
        Shape::Mesh { mesh, sampling } => {
            let (first, rows) = (grids.len(), surface::triangles(&*surface::of(mesh)?, *sampling));
            at_most("the number of points", first + rows.len(), limits::GRID_POINTS)?;
            grids.extend(&rows);
            vec4(first as f32, (rows.len() / 6) as f32, *sampling as u32 as f32, 0.0)
        }
        Shape::Vertices { mesh, step, segments } => {
            let points = surface::hops(&*surface::of(mesh)?, *step, *segments)?.into();
            details(&Shape::Points { points, in_order: true }, grids)?
        }
        Shape::Dial { start, step, .. } => vec4(turns(*start), turns(*step), 0.0, 0.0),
        Shape::Points { points, .. } if points.is_empty() => {
            return Err("there are no points".into());
        }
        Shape::Points { points, in_order } => {
            let first = field::add_vectors(points, grids)?;
            vec4(first as f32, points.len() as f32, (*in_order).into(), 0.0)
        }
        _ => Vec4::ZERO,
    })
}

fn aim(emitter: &Emitter, constants: &mut Constants) -> Stage {
    let axis = match &emitter.aim {
        Aim::Along { direction, up } => {
            let axis = constants.direction(*direction);
            let up = up.map_or(math::perpendicular(axis), |up| constants.direction(up));
            Axis::Along { at: constants.vectors([axis.extend(0.0), up.extend(0.0)]) }
        }
        Aim::Scatter(angle) => {
            Axis::Scatter { angle: constants.angle(angle), draw: constants.draws(1) }
        }
        Aim::Normal => Axis::Normal,
        Aim::AwayFrom(origin) => Axis::AwayFrom { at: constants.vectors([origin.extend(0.0)]) },
    };
    let angle = constants.angle(&emitter.angle);
    Stage::Aim { axis, spread: emitter.spread, angle, draw: constants.draws(2) }
}

fn colour(colour: &Colour, constants: &mut Constants) -> Stage {
    let draw = constants.draws(4);
    match colour {
        Colour::Fixed(colour) => Stage::PlainColour { at: constants.vectors([*colour]) },
        Colour::Random { min, max } => {
            Stage::BirthColour { at: constants.vectors([*min, *max]), draw }
        }
        Colour::Gradient(gradient) => Stage::GradientColour { keys: constants.keys(gradient) },
    }
}

fn cell([a, b]: [u32; 2], constants: &mut Constants) -> Result<Stage, CompileError> {
    at_most("the cell", a.max(b), u16::MAX.into()).map_err(|fault| fault.at("cell"))?;
    let at = constants.vectors([vec4(a.min(b) as f32, (a.abs_diff(b) + 1) as f32, 0.0, 0.0)]);
    Ok(Stage::BirthCell { at, draw: constants.draws(1) })
}
