//! Compiles the model's values, and numbers their random draws.

use glam::{Vec2, Vec3, Vec4, vec4};

use super::error::usable;
use super::value::Scalars;
use super::{Argument, CompileError, CompiledGradient, ParameterNames, Scalar, at_most, in_range};
use crate::abi::{CurveKind, ScalarDesc};
use crate::effect::{Curve, Gradient, Size, Value, Vector, Waveform, in_order};
use crate::wgsl::Constants;
use crate::{limits, math};

/// Each part of a template has a block of draws, so that editing one does not reshuffle the others' random
/// numbers. These are the blocks' numbers, on which the particles of saved effects depend.
pub(crate) mod parts {
    use crate::limits;

    pub const EMITTERS: usize = 0;
    pub const FIRST_AFFECTOR: usize = 1;
    pub const TRAIL: usize = FIRST_AFFECTOR + limits::PARTS;
    pub const FIRST_FIELD: usize = TRAIL + 1;
    pub const FIRST_TRIGGER: usize = FIRST_FIELD + limits::PARTS + limits::WORLD_FIELDS;
    /// An affector uses a different block of draws when a trigger applies it.
    pub const FIRST_APPLIED: usize = FIRST_TRIGGER + limits::TRIGGERS;
}

/// Compiles values. Each one takes the next random draw, whether it is random or not. An error in a value is reported
/// when its part [ends](Self::end_part).
#[derive(Default)]
pub(crate) struct Values {
    next_draw: u32,
    /// Rows that count towards [`limits::CONSTANTS`] so far.
    rows: usize,
    /// The first number of this part that is out of range.
    unusable: Option<f32>,
    /// What is wrong with a parameter of this part.
    error: Option<CompileError>,
    parameters: ParameterNames,
}

impl Values {
    const DRAWS_PER_PART: u32 = 64;

    pub fn sharing(parameters: ParameterNames) -> Self {
        Self { parameters, ..Self::default() }
    }

    /// Starts on the block of draws of one of the [`parts`].
    pub fn begin_part(&mut self, part: usize) {
        self.next_draw = part as u32 * Self::DRAWS_PER_PART;
    }

    pub fn end_part(&mut self) -> Result<(), CompileError> {
        in_range(self.unusable.take())?;
        self.error.take().map_or(Ok(()), Err)?;
        at_most("the template's count of constants", self.rows, limits::CONSTANTS)
    }

    /// Sets aside `count` random draws, and returns the first.
    pub fn draws(&mut self, count: u32) -> u32 {
        self.next_draw += count;
        self.next_draw - count
    }

    pub fn check(&mut self, numbers: impl IntoIterator<Item = f32>) {
        self.unusable =
            self.unusable.or_else(|| numbers.into_iter().find(|number| !usable(*number)));
    }

    /// Checks an argument that a shader will read, and counts its rows.
    pub fn admit(&mut self, argument: &dyn Argument) {
        let mut constants = Constants::default();
        argument.wgsl(&mut constants);
        self.rows += constants.count();
        self.check(argument.unchecked());
    }

    /// `vector` normalised, or zero.
    pub fn direction(&mut self, vector: Vec3) -> Vec3 {
        self.check(vector.to_array());
        math::normalise(vector)
    }

    pub fn scalar(&mut self, value: &Value) -> Scalar {
        let plain = |kind, numbers| Scalar {
            desc: ScalarDesc { kind, numbers, ..Default::default() },
            ..Default::default()
        };
        let mut scalar = match *value {
            Value::Parameter(ref parameter) => {
                let index =
                    self.parameters.admit(parameter).map_err(|error| self.error = Some(error));
                let Ok(index) = index else { return Scalar::default() };
                let mut scalar = self.scalar(&parameter.times);
                scalar.desc.parameter = vec4(parameter.min, parameter.max, index as f32, 1.0);
                return scalar;
            }
            Value::Fixed(value) => {
                self.check([value]);
                plain(CurveKind::Fixed, vec4(value, 0.0, 0.0, 0.0))
            }
            Value::Random { min, max } => {
                self.check([min, max]);
                plain(CurveKind::Random, vec4(min, max - min, 0.0, 0.0))
            }
            Value::Linear(ref curve) => self.linear(curve),
            Value::Spline(ref curve) => self.spline(curve, false),
            Value::Wave(ref wave) => {
                let numbers = vec4(wave.frequency, wave.phase / 360.0, wave.base, wave.amplitude);
                self.check(numbers.to_array());
                plain(
                    if wave.form == Waveform::Sine { CurveKind::Sine } else { CurveKind::Square },
                    numbers,
                )
            }
        };
        (scalar.desc.clock, scalar.desc.draw) =
            (value.clock().unwrap_or_default() as u32, self.draws(1));
        scalar
    }

    /// Degrees become radians.
    pub fn angle(&mut self, degrees: &Value) -> Scalar {
        self.scalar(&degrees.clone().scaled(1f32.to_radians()))
    }

    /// Three angles, in radians.
    pub fn angles(&mut self, degrees: &Vector) -> Scalars {
        Scalars::Triple(degrees.values().map(|angle| self.angle(angle)))
    }

    pub fn vector(&mut self, vector: &Vector) -> Scalars {
        Scalars::Triple(vector.values().map(|value| self.scalar(value)))
    }

    /// An absent value takes a draw too.
    pub fn optional(&mut self, value: Option<&Value>) -> Scalar {
        value.map(|value| self.scalar(value)).unwrap_or_else(|| {
            self.draws(1);
            Scalar::default()
        })
    }

    pub fn size(&mut self, size: &Size) -> Scalars {
        match size {
            Size::Both(value) => {
                let both = self.scalar(value);
                self.draws(1);
                Scalars::Splat(both)
            }
            Size::Each(width, height) => {
                Scalars::Pair([width, height].map(|side| self.scalar(side)))
            }
            Size::Solid(..) => Scalars::Triple(size.values().map(|side| self.scalar(side))),
        }
    }

    pub fn gradient(&mut self, gradient: &Gradient) -> CompiledGradient {
        self.check(gradient.keys.iter().flat_map(|(x, c)| [*x, c.x, c.y, c.z, c.w]));
        let rows = |s: Segment| [vec4(s.start, s.end, 0.0, 0.0), s.value, s.slope];
        CompiledGradient {
            clock: gradient.clock,
            rows: segments(&gradient.keys, Vec4::ONE).into_iter().flat_map(rows).collect(),
        }
    }

    /// One row for each segment: its start, its end, its first value and its slope.
    fn linear(&mut self, curve: &Curve) -> Scalar {
        self.check(curve.points.iter().flat_map(|&(x, y)| [x, y]));
        let points: Vec<_> = curve.points.iter().map(|&(x, y)| (x, Vec4::splat(y))).collect();
        let row = |s: Segment| vec4(s.start, s.end, s.value.x, s.slope.x);
        let rows: Vec<_> = segments(&points, Vec4::ZERO).into_iter().map(row).collect();
        curve_of(CurveKind::Linear, rows.len(), rows)
    }

    /// Each segment has one row with its cubic's coefficients, lowest power first. The ends of a `closed` spline have
    /// the same tangent. A spline takes no random draw.
    pub fn spline(&mut self, curve: &Curve, closed: bool) -> Scalar {
        self.check(curve.points.iter().flat_map(|&(x, y)| [x, y]));
        let points = in_order(&curve.points);
        let is_wide = |segment: &usize| points[segment + 1].0 - points[*segment].0 >= NARROWEST;
        let segments = 0..points.len().saturating_sub(1);
        // A key's slope is that of the line between its neighbours. Beyond an end or a jump, the curve counts as flat.
        let slope = |before: Option<usize>, after: Option<usize>| {
            let [before, after] = [before, after].map(|segment| {
                let segment =
                    segment.filter(|segment| segments.contains(segment) && is_wide(segment))?;
                Some(Vec2::from(points[segment + 1]) - Vec2::from(points[segment]))
            });
            let flat = before.or(after).unwrap_or(Vec2::X).with_y(0.0);
            let chord = before.unwrap_or(flat) + after.unwrap_or(flat);
            chord.y / chord.x
        };
        let held = |(x, y): (f32, f32)| [vec4(x, 0.0, 0.0, 0.0), Vec4::X * y];
        let cubic = |segment: usize| {
            let ((start, value), (end, next)) = (points[segment], points[segment + 1]);
            let before = segment.checked_sub(1).or(closed.then_some(segments.end - 1));
            let after = if closed { (segment + 1) % segments.end } else { segment + 1 };
            let (width, rise) = (end - start, next - value);
            let [from, to] = [slope(before, Some(segment)), slope(Some(segment), Some(after))]
                .map(|slope| slope * width);
            [
                vec4(start, width.recip(), 0.0, 0.0),
                vec4(value, from, 3.0 * rise - 2.0 * from - to, from + to - 2.0 * rise),
            ]
        };
        let mut rows: Vec<_> = segments.clone().filter(is_wide).map(cubic).collect();
        if !segments.is_empty() && !is_wide(&0) {
            rows.insert(0, held(points[0]));
        }
        if segments.clone().next_back().is_none_or(|last| !is_wide(&last)) {
            rows.push(held(points.last().copied().unwrap_or_default()));
        }
        curve_of(CurveKind::Spline, rows.len(), rows.concat())
    }
}

/// `density` is a spline's segments per unit of input.
fn curve_of(kind: CurveKind, count: usize, segments: Vec<Vec4>) -> Scalar {
    let numbers = Vec4::Y * count as f32;
    Scalar { desc: ScalarDesc { kind, numbers, ..Default::default() }, segments: segments.into() }
}

/// Points closer than this make a jump, which keeps slopes finite.
const NARROWEST: f32 = 1e-12;

struct Segment {
    start: f32,
    end: f32,
    value: Vec4,
    slope: Vec4,
}

/// Returns at least one segment. Each segment's value is clamped beyond its ends.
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
