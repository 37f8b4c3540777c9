//! Values and gradients, compiled. Twin: `shaders/ops/value.wgsl`.

use std::sync::Arc;

use glam::{Vec2Swizzles, Vec3, Vec4, vec2};

use super::arguments::{Argument, Read};
use super::{Context, Values};
use crate::abi::{CurveKind, Parameters, ScalarDesc};
use crate::effect::{Clock, Value};
use crate::math::{random, sign, sine};
use crate::wgsl::Constants;

/// The clocks and the random keys that a value is read with.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EvalContext {
    /// Seconds to advance by.
    pub dt: f32,
    /// Seconds on the system's clock.
    pub time: f32,
    /// The particle's age as curves see it, in seconds and as a fraction of its life.
    pub age: f32,
    pub life: f32,
    /// The key for random numbers that are drawn anew in each step.
    pub step_key: u32,
    /// The key for random numbers that are drawn once for each particle.
    pub particle_key: u32,
}

impl EvalContext {
    /// The context of a birth or of a spawner's start, in which no time passes.
    pub fn at(time: f32, step_key: u32, particle_key: u32) -> Self {
        Self { time, step_key, particle_key, ..Self::default() }
    }

    /// The input of a curve on the [`Clock`] with this number.
    fn input(&self, clock: u32) -> f32 {
        match clock {
            _ if clock == Clock::Life as u32 => self.life,
            _ if clock == Clock::Age as u32 => self.age,
            _ if clock == Clock::System as u32 => self.time,
            _ => random(self.particle_key, 0x7fff_ffff),
        }
    }
}

/// The same input in WGSL.
fn wgsl_input(clock: u32) -> &'static str {
    match clock {
        _ if clock == Clock::Life as u32 => "cx.life",
        _ if clock == Clock::Age as u32 => "cx.age",
        _ if clock == Clock::System as u32 => "cx.time",
        _ => "particle_random(cx)",
    }
}

/// The last of a curve's segments that starts at or before `x`, or else the first.
#[inline(always)]
fn find_segment<const ROWS: usize>(rows: &[Vec4], x: f32) -> &[Vec4; ROWS] {
    let segments = rows.as_chunks::<ROWS>().0;
    segments[1..].iter().rfind(|segment| segment[0].x <= x).unwrap_or(&segments[0])
}

pub(super) fn linear_value(segments: &[Vec4], x: f32) -> f32 {
    let [segment] = find_segment(segments, x);
    segment.w * (x.max(segment.x).min(segment.y) - segment.x) + segment.z
}

impl ScalarDesc {
    /// `table` holds the curve's segments, if the value is a curve.
    pub fn evaluate(&self, table: &[Vec4], cx: &EvalContext, parameters: &Parameters) -> f32 {
        let (n, x) = (self.numbers, cx.input(self.clock));
        let segments = |rows: usize| &table[n.x as usize..][..n.y as usize * rows];
        let key = if self.clock == Clock::Random as u32 { cx.particle_key } else { cx.step_key };
        let value = match self.kind {
            CurveKind::Absent | CurveKind::Fixed => n.x,
            CurveKind::Random => n.y * random(key, self.draw) + n.x,
            CurveKind::Linear => linear_value(segments(1), x),
            CurveKind::Spline => {
                let [span, cubic] = find_segment(segments(2), x);
                let t = ((x - span.x) * span.y).clamp(0.0, 1.0);
                ((cubic.w * t + cubic.z) * t + cubic.y) * t + cubic.x
            }
            CurveKind::Sine => n.w * sine(n.x * x + n.y) + n.z,
            CurveKind::Square => n.w * sign(sine(n.x * x + n.y)) + n.z,
        };
        let parameter = self.parameter;
        if parameter.w == 0.0 {
            value
        } else {
            value * parameters[parameter.z as usize].clamp(parameter.x, parameter.y)
        }
    }
}

/// A compiled [`Value`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Scalar {
    pub(super) desc: ScalarDesc,
    pub(super) segments: Arc<[Vec4]>,
}

impl Scalar {
    #[inline(always)]
    pub fn evaluate(&self, cx: &EvalContext, parameters: &Parameters) -> f32 {
        if self.is_fixed() {
            self.desc.numbers.x
        } else {
            self.desc.evaluate(&self.segments, cx, parameters)
        }
    }

    /// Returns the value when its clock is at `input`. The value must be neither random nor a parameter.
    pub(super) fn at(&self, input: f32) -> f32 {
        let desc = ScalarDesc { clock: Clock::System as u32, ..self.desc };
        desc.evaluate(&self.segments, &EvalContext::at(input, 0, 0), &Parameters::default())
    }

    /// Makes a random value draw once for each particle, instead of anew in each step.
    pub(super) fn per_particle(mut self) -> Self {
        if self.desc.kind == CurveKind::Random {
            self.desc.clock = Clock::Random as u32;
        }
        self
    }

    pub(super) fn is_fixed(&self) -> bool {
        self.desc.kind == CurveKind::Fixed && !self.has_parameter()
    }

    pub(super) fn has_parameter(&self) -> bool {
        self.desc.parameter.w != 0.0
    }

    /// Whether the value is the same for all particles of all instances.
    pub(super) fn is_shared(&self) -> bool {
        let is_flat = self.desc.kind == CurveKind::Spline
            && self.desc.numbers.y == 1.0
            && self.segments[0].y == 0.0;
        !self.has_parameter()
            && (self.is_fixed() || is_flat || self.desc.clock == Clock::System as u32)
    }

    /// Appends the value's segments to a table, for the kernel that takes values as data.
    pub fn describe(&self, table: &mut Vec<Vec4>) -> ScalarDesc {
        let mut desc = self.desc;
        if !self.segments.is_empty() {
            desc.numbers.x = table.len() as f32;
            table.extend(self.segments.iter());
        }
        desc
    }

    /// Returns the WGSL expression for the header of the value's curve.
    pub(super) fn wgsl_header(&self, constants: &mut Constants) -> String {
        format!("constant({}u)", constants.push_curve(self.desc.numbers, &self.segments))
    }
}

impl Argument for Scalar {
    fn wgsl(&self, constants: &mut Constants) -> String {
        let ScalarDesc { kind, numbers, parameter, clock, draw, .. } = self.desc;
        let x = wgsl_input(clock);
        let key = if clock == Clock::Random as u32 { "cx.particle_key" } else { "cx.step_key" };
        let value = match kind {
            CurveKind::Absent => "0.0".into(),
            CurveKind::Fixed if !constants.generic => numbers.x.wgsl(constants),
            CurveKind::Fixed | CurveKind::Random => {
                format!("random_value({}, {key}, {draw}u)", numbers.wgsl(constants))
            }
            CurveKind::Linear => format!("linear_value({}, {x})", self.wgsl_header(constants)),
            CurveKind::Spline => format!("spline_value({}, {x})", self.wgsl_header(constants)),
            CurveKind::Sine | CurveKind::Square => {
                format!(
                    "wave_value({}, {x}, {})",
                    numbers.wgsl(constants),
                    kind == CurveKind::Square
                )
            }
        };
        match self.has_parameter() {
            true => format!("no_fma({value} * parameter_value({}))", parameter.wgsl(constants)),
            false => value,
        }
    }

    /// The time of a birth is not kept, and the host may have changed a parameter since.
    fn is_repeatable(&self) -> bool {
        self.desc.clock != Clock::System as u32 && !self.has_parameter()
    }
}

impl Read for Scalar {
    type Value<'a> = f32;

    #[inline(always)]
    fn read(&self, cx: &Context) -> f32 {
        self.evaluate(cx, &cx.globals.inputs.instance_data.parameters)
    }
}

/// A compiled [`Vector`](crate::effect::Vector) or [`Size`](crate::effect::Size).
#[derive(Clone, Debug)]
pub(crate) enum Scalars {
    /// One value for all three components.
    Splat(Scalar),
    /// A width and a height. The depth is the width.
    Pair([Scalar; 2]),
    Triple([Scalar; 3]),
}

impl Scalars {
    pub(super) fn components(&self) -> &[Scalar] {
        match self {
            Self::Splat(all) => std::slice::from_ref(all),
            Self::Pair(sides) => sides,
            Self::Triple(sides) => sides,
        }
    }

    /// As [`Scalar::per_particle`].
    pub(super) fn per_particle(self) -> Self {
        match self {
            Self::Splat(all) => Self::Splat(all.per_particle()),
            Self::Pair(sides) => Self::Pair(sides.map(Scalar::per_particle)),
            Self::Triple(sides) => Self::Triple(sides.map(Scalar::per_particle)),
        }
    }

    #[inline(always)]
    pub(super) fn evaluate(&self, cx: &EvalContext, parameters: &Parameters) -> Vec3 {
        let read = |scalar: &Scalar| scalar.evaluate(cx, parameters);
        match self {
            Self::Splat(all) => Vec3::splat(read(all)),
            Self::Pair([width, height]) => vec2(read(width), read(height)).xyx(),
            Self::Triple(sides) => sides.each_ref().map(read).into(),
        }
    }
}

impl Argument for Scalars {
    fn wgsl(&self, constants: &mut Constants) -> String {
        let sides: Vec<_> = self.components().iter().map(|side| side.wgsl(constants)).collect();
        match self {
            Self::Pair(_) => format!("vec2f({}).xyx", sides.join(", ")),
            _ => format!("vec3f({})", sides.join(", ")),
        }
    }

    fn is_repeatable(&self) -> bool {
        self.components().iter().all(Scalar::is_repeatable)
    }
}

impl Read for Scalars {
    type Value<'a> = Vec3;

    #[inline(always)]
    fn read(&self, cx: &Context) -> Vec3 {
        self.evaluate(cx, &cx.globals.inputs.instance_data.parameters)
    }
}

/// A compiled [`Gradient`](crate::effect::Gradient).
#[derive(Clone, Debug)]
pub(crate) struct CompiledGradient {
    pub(super) clock: Clock,
    /// Three rows for each segment: its start and end, its first colour, and its slope.
    pub(super) rows: Arc<[Vec4]>,
}

impl CompiledGradient {
    #[inline(always)]
    pub fn evaluate(&self, cx: &EvalContext) -> Vec4 {
        let x = cx.input(self.clock as u32);
        let [span, colour, slope] = *find_segment(&self.rows, x);
        colour + slope * (x.max(span.x).min(span.y) - span.x)
    }
}

impl Argument for CompiledGradient {
    fn wgsl(&self, constants: &mut Constants) -> String {
        let header = constants.push_curve(Vec4::Y * (self.rows.len() / 3) as f32, &self.rows);
        format!("gradient_value(constant({header}u), {})", wgsl_input(self.clock as u32))
    }

    fn is_repeatable(&self) -> bool {
        self.clock != Clock::System
    }
}

impl Read for CompiledGradient {
    type Value<'a> = Vec4;

    #[inline(always)]
    fn read(&self, cx: &Context) -> Vec4 {
        self.evaluate(cx)
    }
}

impl Value {
    /// The value when its clock is at `input`. A range gives its middle, and a parameter its default.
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
            Self::Parameter(parameter) => {
                parameter.default.max(parameter.min).min(parameter.max) * parameter.times.at(input)
            }
            _ => Values::default().scalar(self).at(input),
        }
    }
}
