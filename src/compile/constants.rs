//! A template's table of constants, and the values that point into it. `value.wgsl` reads them.

use glam::{Vec3, Vec4, vec4};

use super::CompileError;
use super::fault::{at_most, in_range, usable};
use super::parameters::Parameters;
use crate::abi::{CurveKind, ScalarDesc};
use crate::effect::{Clock, Curve, Gradient, Size, Value, Vector, Waveform, in_order};
use crate::limits;

impl ScalarDesc {
    /// The same, but if it is random, not drawn anew in each step.
    pub(super) fn steady(self) -> Self {
        if self.form == CurveKind::Random {
            Self { clock: Clock::Random as u32, ..self }
        } else {
            self
        }
    }
}

/// A [`Vector`] whose numbers have moved to the table.
pub(crate) type Triple = [ScalarDesc; 3];

/// A [`Size`] whose numbers have moved to the table.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pair {
    Both(ScalarDesc),
    Each(ScalarDesc, ScalarDesc),
    Solid(Triple),
}

impl Pair {
    pub(super) fn steady(self) -> Self {
        match self {
            Self::Both(both) => Self::Both(both.steady()),
            Self::Each(width, height) => Self::Each(width.steady(), height.steady()),
            Self::Solid(sides) => Self::Solid(sides.map(ScalarDesc::steady)),
        }
    }
}

/// A [`Gradient`] whose numbers have moved to the table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Keys {
    pub at: u32,
    pub count: u32,
    pub clock: u32,
}

impl Value {
    /// What it reads when its clock is at `input`. A range gives its middle, and a parameter its default.
    ///
    /// ```
    /// use motes::effect::{Curve, Value};
    ///
    /// let ramp = Value::Linear(Curve { points: vec![(0.0, 2.0), (1.0, 6.0)], ..Curve::default() });
    /// assert_eq!([-1.0, 0.25, 3.0].map(|input| ramp.at(input)), [2.0, 3.0, 6.0]);
    /// assert_eq!(Value::between(1.0, 2.0).at(0.0), 1.5);
    /// assert_eq!(Value::parameter("heat", 4.0, 0.0..=3.0).scaled(2.0).at(0.0), 6.0);
    /// ```
    pub fn at(&self, input: f32) -> f32 {
        match self {
            Self::Random { min, max } => min.midpoint(*max),
            Self::Parameter(own) => own.default.max(own.min).min(own.max) * own.times.at(input),
            _ => {
                let mut constants = Constants::new();
                let number = ScalarDesc { clock: Clock::System as u32, ..constants.number(self) };
                constants.read(number, input)
            }
        }
    }
}

pub(super) struct Constants {
    table: Vec<Vec4>,
    next_draw: u32,
    /// A number of the present part that is out of range.
    unusable: Option<f32>,
    /// Or else what is wrong with a parameter of it.
    fault: Option<CompileError>,
    parameters: Parameters,
}

impl Constants {
    /// Draws set aside for each part, so that editing one does not reshuffle the others.
    const DRAWS_PER_PART: u32 = 64;
    /// The emitters are part 0, and the affectors follow. Then come these.
    pub const TRAIL: usize = limits::PARTS + 1;
    pub const FIRST_FIELD: usize = Self::TRAIL + 1;
    pub const FIRST_TRIGGER: usize = Self::FIRST_FIELD + limits::PARTS + limits::WORLD_FIELDS;
    pub const FIRST_APPLIED: usize = Self::FIRST_TRIGGER + limits::TRIGGERS;

    /// One whose parameters are only checked.
    pub fn new() -> Self {
        Self::sharing(Parameters::default())
    }

    pub fn sharing(parameters: Parameters) -> Self {
        // `exact.wgsl` relies on the first constant being zero.
        Self { table: vec![Vec4::ZERO], next_draw: 0, unusable: None, fault: None, parameters }
    }

    pub fn finish(self) -> Vec<Vec4> {
        self.table
    }

    /// Runs `lower` with the draws of the `ordinal`-th part, and checks the numbers that it adds.
    pub fn for_part<T>(
        &mut self,
        ordinal: usize,
        lower: impl FnOnce(&mut Self) -> Result<T, CompileError>,
    ) -> Result<T, CompileError> {
        self.next_draw = ordinal as u32 * Self::DRAWS_PER_PART;
        let lowered = lower(self)?;
        in_range(self.unusable.take())?;
        self.fault.take().map_or(Ok(()), Err)?;
        at_most("the template's count of constants", self.table.len(), limits::CONSTANTS)?;
        Ok(lowered)
    }

    /// Sets aside `count` random draws, and returns the first.
    pub fn draws(&mut self, count: u32) -> u32 {
        self.next_draw += count;
        self.next_draw - count
    }

    /// Adds vectors one after another, and returns where the first is.
    pub fn vectors<const N: usize>(&mut self, vectors: [Vec4; N]) -> u32 {
        self.check(vectors.iter().flat_map(Vec4::to_array));
        self.extend(vectors)
    }

    /// `vector` normalised, or zero.
    pub fn direction(&mut self, vector: Vec3) -> Vec3 {
        self.check(vector.to_array());
        crate::math::unit(vector)
    }

    pub fn number(&mut self, value: &Value) -> ScalarDesc {
        let (form, at, count) = match value {
            Value::Parameter(own) => {
                let index = self.parameters.admit(own).map_err(|fault| self.fault = Some(fault));
                let Ok(index) = index else { return ScalarDesc::default() };
                let dial = self.extend([vec4(own.min, own.max, index as f32, 0.0)]);
                return ScalarDesc { dial, ..self.number(&own.times) };
            }
            Value::Fixed(value) => (CurveKind::Fixed, self.vectors([Vec4::X * *value]), 0),
            Value::Random { min, max } => {
                self.check([*min, *max]);
                (CurveKind::Random, self.extend([vec4(*min, max - min, 0.0, 0.0)]), 0)
            }
            Value::Linear(curve) => self.linear(curve),
            Value::Spline(curve) => self.spline(curve, false),
            Value::Wave(wave) => {
                let form =
                    if wave.form == Waveform::Sine { CurveKind::Sine } else { CurveKind::Square };
                let numbers = vec4(wave.frequency, wave.phase / 360.0, wave.base, wave.amplitude);
                (form, self.vectors([numbers]), 0)
            }
        };
        ScalarDesc {
            form,
            at,
            count,
            clock: value.clock().unwrap_or_default() as u32,
            draw: self.draws(1),
            dial: 0,
        }
    }

    /// One of its numbers, at a time on the system's clock.
    pub fn read(&self, number: ScalarDesc, time: f32) -> f32 {
        crate::reference::number_at(&self.table, number, time)
    }

    /// Degrees become radians.
    pub fn angle(&mut self, degrees: &Value) -> ScalarDesc {
        self.number(&degrees.clone().scaled(1f32.to_radians()))
    }

    pub fn triple(&mut self, vector: &Vector) -> Triple {
        vector.values().map(|value| self.number(value))
    }

    pub fn optional(&mut self, value: Option<&Value>) -> ScalarDesc {
        match value {
            Some(value) => self.number(value),
            None => ScalarDesc { draw: self.draws(1), ..ScalarDesc::default() },
        }
    }

    pub fn pair(&mut self, size: &Size) -> Pair {
        match size {
            Size::Both(value) => {
                let number = self.number(value);
                self.draws(1);
                Pair::Both(number)
            }
            Size::Each(width, height) => Pair::Each(self.number(width), self.number(height)),
            Size::Solid(..) => Pair::Solid(size.values().map(|side| self.number(side))),
        }
    }

    /// Three constants a segment: its start and end, its first colour, and its slope.
    pub fn keys(&mut self, gradient: &Gradient) -> Keys {
        self.check(gradient.keys.iter().flat_map(|(x, c)| [*x, c.x, c.y, c.z, c.w]));
        let segments = segments(&gradient.keys, Vec4::ONE);
        let rows = segments.iter().flat_map(|s| [vec4(s.start, s.end, 0.0, 0.0), s.value, s.slope]);
        Keys { at: self.extend(rows), count: segments.len() as u32, clock: gradient.clock as u32 }
    }

    /// One constant a segment: its start, end, first value and slope.
    fn linear(&mut self, curve: &Curve) -> (CurveKind, u32, u32) {
        self.check(curve.points.iter().flat_map(|&(x, y)| [x, y]));
        let points: Vec<_> = curve.points.iter().map(|&(x, y)| (x, Vec4::splat(y))).collect();
        let segments = segments(&points, Vec4::ZERO);
        let rows = segments.iter().map(|s| vec4(s.start, s.end, s.value.x, s.slope.x));
        (CurveKind::Linear, self.extend(rows), segments.len() as u32)
    }

    /// Segments per unit of input, and then each segment's cubic, lowest power first. The ends of one
    /// that is `closed` have the same tangent.
    pub fn spline(&mut self, curve: &Curve, closed: bool) -> (CurveKind, u32, u32) {
        self.check(curve.points.iter().flat_map(|&(x, y)| [x, y]));
        let points = in_order(&curve.points);
        let (first, last) = (points.first().copied(), points.last().copied().unwrap_or_default());
        let span = last.0 - first.unwrap_or_default().0;
        if span < NARROWEST {
            return (CurveKind::Fixed, self.extend([Vec4::X * last.1]), 0);
        }
        let count = points.len() - 1;
        let y = |index: usize| points[index.min(count)].1;
        let tangent = |index: usize| match closed && index.is_multiple_of(count) {
            true => (y(1) - y(count - 1)) / 2.0,
            false => (y(index + 1) - y(index.saturating_sub(1))) / 2.0,
        };
        let at = self.extend([Vec4::X * count as f32 / span]);
        self.extend((0..count).map(|index| {
            let (rise, from, to) = (y(index + 1) - y(index), tangent(index), tangent(index + 1));
            vec4(y(index), from, 3.0 * rise - 2.0 * from - to, from + to - 2.0 * rise)
        }));
        (CurveKind::Spline, at, count as u32)
    }

    pub fn check(&mut self, numbers: impl IntoIterator<Item = f32>) {
        self.unusable = self.unusable.or_else(|| numbers.into_iter().find(|n| !usable(*n)));
    }

    fn extend(&mut self, rows: impl IntoIterator<Item = Vec4>) -> u32 {
        let at = self.table.len() as u32;
        self.table.extend(rows);
        at
    }
}

/// Points closer than this make a jump, which keeps slopes finite.
const NARROWEST: f32 = 1e-12;

struct Segment {
    start: f32,
    end: f32,
    value: Vec4,
    slope: Vec4,
}

/// At least one segment. Each holds its values beyond its ends.
fn segments(points: &[(f32, Vec4)], otherwise: Vec4) -> Vec<Segment> {
    let flat = |(x, value)| Segment { start: x, end: x, value, slope: Vec4::ZERO };
    let points = in_order(points);
    if points.len() < 2 {
        return vec![flat(points.first().copied().unwrap_or((0.0, otherwise)))];
    }
    let mut segments = Vec::new();
    for (index, pair) in points.windows(2).enumerate() {
        let ((start, value), (end, next)) = (pair[0], pair[1]);
        if end - start >= NARROWEST {
            segments.push(Segment { start, end, value, slope: (next - value) / (end - start) });
            continue;
        }
        // Between two lines a jump needs no segment. At either end it needs a flat one.
        if index == 0 {
            segments.push(flat(pair[0]));
        }
        if index + 2 == points.len() {
            segments.push(flat(pair[1]));
        }
    }
    segments
}
