//! A field becomes the numbers that `fields.wgsl` takes.

use glam::{UVec3, Vec3, Vec4, vec4};

use super::constants::Constants;
use super::fault::in_range;
use super::{CompileError, Triple, at_most, check_timeline};
use crate::abi::{CurveKind, ScalarDesc};
use crate::effect::{
    Anchor, Clock, Curve, Field, Force, Grid, Influence, Region, Timeline, Value, Vector,
};
use crate::limits;

/// A [`Force`] without its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Law {
    Gravity,
    Wind,
    Cyclone,
    Rotation,
    Shake,
    Walk,
    Drag,
    Attractor,
    Curl,
    Vectors,
}

impl Law {
    /// In the order of their numbers.
    pub const ALL: [Self; 10] = [
        Self::Gravity,
        Self::Wind,
        Self::Cyclone,
        Self::Rotation,
        Self::Shake,
        Self::Walk,
        Self::Drag,
        Self::Attractor,
        Self::Curl,
        Self::Vectors,
    ];
}

/// A [`Region`] without its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bound {
    None,
    Sphere,
    Box,
    Cylinder,
}

/// A [`Field`] whose numbers have moved to a table. `Field` in `fields.wgsl` is a reading of it.
#[derive(Clone, Debug)]
pub(crate) struct CompiledField {
    pub law: Law,
    pub vector: Triple,
    /// If `vector` is a rate that is summed over time: where the sum of each axis is, unless the
    /// axis is steady.
    pub sums: Option<[Option<u32>; 3]>,
    pub numbers: Triple,
    pub carries: bool,
    pub points: UVec3,
    pub first_vector: u32,
    pub strength: ScalarDesc,
    pub position: Triple,
    /// Radians, unless it is not turned.
    pub angles: Option<Triple>,
    pub anchor: Anchor,
    pub bound: Bound,
    pub extent: Triple,
    pub falloff: ScalarDesc,
    /// The constant with its own timeline's length, and laps per second if that loops.
    pub timeline: Option<u32>,
    pub channels: u32,
    pub draw: u32,
}

impl CompiledField {
    /// Straight pieces that the sum of a varying rate is made of.
    pub const INTEGRAL_PIECES: u32 = 64;

    /// `ordinal` sets its random numbers apart from those of other fields. `timeline` is the effect's.
    pub(super) fn new(
        field: &Field,
        timeline: Option<Timeline>,
        ordinal: usize,
        constants: &mut Constants,
        grids: &mut Vec<Vec4>,
    ) -> Result<Self, CompileError> {
        check_timeline(field.timeline)?;
        let (law, vector, numbers) = law(&field.force);
        let (bound, extent) = bound(field.region.clone());
        let (first_vector, mut points) = (grids.len() as u32, UVec3::ONE);
        if let Force::Vectors { grid, .. } = &field.force {
            points = add_grid(grid, grids).map_err(|fault| fault.at("grid").at("force"))?;
        }
        let turned = field.rotation != Vector::default();
        constants.for_part(Constants::FIRST_FIELD + ordinal, |constants| {
            let (draw, rates) = (constants.draws(3), constants.triple(&vector));
            let mut sum = |axis: usize| {
                sum(vector.values()[axis], rates[axis], field.timeline.or(timeline), constants)
            };
            let summed = matches!(law, Law::Curl | Law::Shake);
            Ok(Self {
                draw,
                law,
                vector: rates,
                sums: if summed { Some([sum(0)?, sum(1)?, sum(2)?]) } else { None },
                numbers: constants.triple(&numbers),
                carries: matches!(
                    field.force,
                    Force::Curl { influence: Influence::Velocity, .. }
                        | Force::Vectors { influence: Influence::Velocity, .. }
                ),
                points,
                first_vector,
                strength: constants.number(&field.strength),
                position: constants.triple(&field.position),
                angles: turned.then(|| field.rotation.values().map(|angle| constants.angle(angle))),
                anchor: field.anchor,
                bound,
                extent: constants.triple(&extent),
                falloff: constants.number(&field.falloff),
                timeline: field.timeline.map(|timeline| {
                    let laps = f32::from(timeline.looping) / timeline.length;
                    constants.vectors([vec4(timeline.length, laps, 0.0, 0.0)])
                }),
                channels: field.channels,
            }
            .steady())
        })
    }

    fn numbers_mut(&mut self) -> impl Iterator<Item = &mut ScalarDesc> {
        let triples = [&mut self.vector, &mut self.numbers, &mut self.position, &mut self.extent];
        let triples = triples.into_iter().chain(&mut self.angles);
        triples.flatten().chain([&mut self.strength, &mut self.falloff])
    }

    /// A random parameter is drawn once for each particle.
    fn steady(mut self) -> Self {
        self.numbers_mut().for_each(|number| *number = number.steady());
        self
    }

    /// Whether it moves particles other than through their velocity.
    pub fn displaces(&self) -> bool {
        self.carries || matches!(self.law, Law::Cyclone | Law::Rotation | Law::Shake | Law::Walk)
    }

    /// Whether what it does depends on where the particle is.
    pub fn is_chaotic(&self) -> bool {
        let uniform = [Law::Gravity, Law::Wind, Law::Shake, Law::Walk, Law::Drag];
        self.bound != Bound::None || !uniform.contains(&self.law)
    }
}

/// The kind of force, its vector and its other numbers.
fn law(force: &Force) -> (Law, Vector, Vector) {
    let none = Value::default;
    let only = |value| Vector(value, none(), none());
    match force.clone() {
        Force::Gravity { acceleration } => (Law::Gravity, acceleration, Vector::default()),
        Force::Wind { acceleration, gust } => (Law::Wind, acceleration, only(gust)),
        Force::Cyclone { speed, swirl, lift } => {
            (Law::Cyclone, Vector::default(), Vector(speed, swirl, lift))
        }
        Force::Rotation { axis, speed } => {
            (Law::Rotation, axis, only(speed.scaled(1f32.to_radians())))
        }
        Force::Brownian { amplitude, frequency, walk } => {
            let law = if walk { Law::Walk } else { Law::Shake };
            (law, only(frequency.clone()), Vector(amplitude, frequency, none()))
        }
        Force::Drag { rate } => (Law::Drag, Vector::default(), only(rate)),
        Force::Attractor { acceleration, exponent, radius } => {
            (Law::Attractor, Vector::default(), Vector(acceleration, exponent, radius))
        }
        Force::Curl { amplitude, size, flow, .. } => {
            (Law::Curl, flow, Vector(amplitude, size, none()))
        }
        Force::Vectors { size, .. } => (Law::Vectors, size, Vector::default()),
    }
}

/// Lays out the sum of a rate as `integral` in `fields.wgsl` reads it, unless the rate is steady.
fn sum(
    rate: &Value,
    number: ScalarDesc,
    timeline: Option<Timeline>,
    constants: &mut Constants,
) -> Result<Option<u32>, CompileError> {
    match rate.clock() {
        _ if number.dial != 0 => {
            return Err(
                CompileError::from("a `flow` or a `frequency` cannot be a parameter").at("force")
            );
        }
        None | Some(Clock::Random) => return Ok(None),
        Some(Clock::System) => {}
        Some(_) => {
            return Err(CompileError::from("a `flow` or a `frequency` cannot follow Life or Age")
                .at("force"));
        }
    }
    let (span, repeats) = match (timeline, rate) {
        (Some(timeline), _) => (timeline.length, timeline.looping),
        (None, Value::Wave(wave)) => (wave.frequency.abs().recip(), true),
        (None, Value::Linear(curve) | Value::Spline(curve)) => {
            let (first, last) =
                curve.points.iter().fold((0f32, 0f32), |(a, b), p| (a.min(p.0), b.max(p.0)));
            (last - first, false)
        }
        (None, _) => return Ok(None),
    };
    let span = span.clamp(*limits::TIMELINE.start(), *limits::TIMELINE.end());
    let (piece, mut total) = (span / CompiledField::INTEGRAL_PIECES as f32, 0.0);
    let mut points = vec![(0.0, 0.0)];
    for index in 0..CompiledField::INTEGRAL_PIECES {
        let middles = (0..8).map(|nth| (index as f32 + (nth as f32 + 0.5) / 8.0) * piece);
        total += middles.map(|time| constants.read(number, time)).sum::<f32>() * piece / 8.0;
        points.push(((index + 1) as f32 * piece, total));
    }
    let at = constants.vectors([vec4(
        span,
        f32::from(repeats) / span,
        total,
        constants.read(number, span),
    )]);
    constants.number(&Value::Linear(Curve { clock: Clock::System, points }));
    Ok(Some(at))
}

/// The kind of region, and its half extents.
fn bound(region: Option<Region>) -> (Bound, Vector) {
    let half = |value: Value| value.scaled(0.5);
    match region {
        None => (Bound::None, Vector::default()),
        Some(Region::Sphere { radius }) => (Bound::Sphere, Vector(radius, 0.0.into(), 0.0.into())),
        Some(Region::Box { size }) => {
            (Bound::Box, Vector(half(size.0), half(size.1), half(size.2)))
        }
        Some(Region::Cylinder { radius, height }) => {
            (Bound::Cylinder, Vector(radius, half(height), 0.0.into()))
        }
    }
}

fn add_grid(grid: &Grid, grids: &mut Vec<Vec4>) -> Result<UVec3, CompileError> {
    let (wanted, given) = (grid.points.map(u128::from).iter().product(), grid.vectors.len());
    if given == 0 || given as u128 != wanted {
        let wanted: u128 = wanted;
        return Err(format!("the grid has {wanted} points and {given} vectors").into());
    }
    add_vectors(&grid.vectors, grids).map(|_| grid.points.into())
}

/// Returns where the first one is.
pub(super) fn add_vectors(vectors: &[Vec3], grids: &mut Vec<Vec4>) -> Result<usize, CompileError> {
    at_most("the number of points", grids.len() + vectors.len(), limits::GRID_POINTS)?;
    in_range(vectors.iter().flat_map(|vector| vector.to_array()))?;
    grids.extend(vectors.iter().map(|vector| vector.extend(0.0)));
    Ok(grids.len() - vectors.len())
}

/// One of the host's fields. It is read once in each step for all particles.
#[derive(Debug)]
pub(crate) struct WorldField {
    pub felt: CompiledField,
    pub constants: Vec<Vec4>,
    pub grid: Vec<Vec4>,
}

impl WorldField {
    pub fn new(field: &Field, index: usize) -> Result<Self, CompileError> {
        let (mut constants, mut grid) = (Constants::new(), Vec::new());
        let mut felt =
            CompiledField::new(field, None, limits::PARTS + index, &mut constants, &mut grid)?;
        let shared = |n: &mut ScalarDesc| {
            n.dial == 0 && (n.form == CurveKind::Fixed || n.clock == Clock::System as u32)
        };
        if !felt.numbers_mut().all(shared) {
            return Err("its numbers must be fixed, or follow the System clock".into());
        }
        Ok(Self { felt, constants: constants.finish(), grid })
    }
}
