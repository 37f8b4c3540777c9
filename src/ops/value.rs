//! Values, compiled. Twin: `shaders/ops/value.wgsl`.

use crate::limits::PARAMETERS;
use std::sync::Arc;

use glam::Vec4;

use super::arguments::{Argument, Read};
use super::inputs::Variation;
use super::{CompiledExpression, Context, Values};
use crate::abi::{CurveKind, Parameters, Particle, ScalarDesc};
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
    pub(super) fn input(&self, clock: u32) -> f32 {
        match clock {
            _ if clock == Clock::Life as u32 => self.life,
            _ if clock == Clock::Age as u32 => self.age,
            _ if clock == Clock::System as u32 => self.time,
            _ => self.particle_random(),
        }
    }

    /// The input of curves on the `Random` clock.
    pub(super) fn particle_random(&self) -> f32 {
        random(self.particle_key, 0x7fff_ffff)
    }
}

/// The same input in WGSL.
pub(super) fn wgsl_input(clock: u32) -> &'static str {
    match clock {
        _ if clock == Clock::Life as u32 => "cx.life",
        _ if clock == Clock::Age as u32 => "cx.age",
        _ if clock == Clock::System as u32 => "cx.time",
        _ => "particle_random(cx)",
    }
}

/// The last of a curve's segments that starts at or before `x`, or else the first.
#[inline(always)]
pub(super) fn find_segment<const ROWS: usize>(rows: &[Vec4], x: f32) -> &[Vec4; ROWS] {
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
        self.times_parameter(value, parameters)
    }

    fn times_parameter(&self, value: f32, parameters: &Parameters) -> f32 {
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
    /// If this is present, only the parameter of `desc` counts.
    pub(super) computed: Option<Arc<Computed>>,
}

/// A value that is made of expressions or of other values, so that a [`ScalarDesc`] cannot describe it.
#[derive(Clone, Debug)]
pub(super) enum Computed {
    /// One component of an expression, clamped between `range.x` and `range.y`.
    Expression {
        expression: Arc<CompiledExpression>,
        axis: usize,
        range: Vec4,
        times: Scalar,
    },
    Driven {
        input: Arc<CompiledExpression>,
        curve: Scalar,
    },
    Blend {
        ends: [Scalar; 2],
        draw: u32,
    },
}

impl Computed {
    fn parts(&self) -> (Option<&CompiledExpression>, &[Scalar]) {
        match self {
            Self::Expression { expression, times, .. } => {
                (Some(expression), std::slice::from_ref(times))
            }
            Self::Driven { input, .. } => (Some(input), &[]),
            Self::Blend { ends, .. } => (None, ends),
        }
    }

    fn read(&self, p: &Particle, cx: &Context) -> f32 {
        match self {
            Self::Expression { expression, axis, range, times } => {
                expression.read(p, cx)[*axis].max(range.x).min(range.y) * times.read(p, cx)
            }
            Self::Driven { input, curve } => curve.at(input.read(p, cx).x),
            Self::Blend { ends: [a, b], draw } => {
                let a = a.read(p, cx);
                (b.read(p, cx) - a) * random(cx.particle_key, *draw) + a
            }
        }
    }

    fn wgsl(&self, constants: &mut Constants) -> String {
        match self {
            Self::Expression { expression, axis, range, times } => {
                let [value, range, times] =
                    [expression.wgsl(constants), range.wgsl(constants), times.wgsl(constants)];
                format!("(clamp({value}[{axis}], {range}.x, {range}.y) * {times})")
            }
            Self::Driven { input, curve } => {
                curve.wgsl_at(&format!("{}.x", input.wgsl(constants)), constants)
            }
            Self::Blend { ends: [a, b], draw } => {
                format!("blend_value({}, {}, cx, {draw}u)", a.wgsl(constants), b.wgsl(constants))
            }
        }
    }
}

impl Scalar {
    /// Returns the value when its clock is at `input`. The value must be neither random nor a parameter.
    pub(super) fn at(&self, input: f32) -> f32 {
        let desc = ScalarDesc { clock: Clock::System as u32, ..self.desc };
        desc.evaluate(&self.segments, &EvalContext::at(input, 0, 0), &[0.0; PARAMETERS])
    }

    /// Makes a random value draw once for each particle, instead of anew in each step.
    pub fn per_particle(mut self) -> Self {
        if self.desc.kind == CurveKind::Random {
            self.desc.clock = Clock::Random as u32;
        }
        match self.computed.as_mut().map(Arc::make_mut) {
            Some(Computed::Expression { times, .. }) => *times = times.clone().per_particle(),
            Some(Computed::Blend { ends, .. }) => *ends = ends.clone().map(Self::per_particle),
            _ => {}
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
        if let Some((expression, parts)) = self.computed.as_deref().map(Computed::parts) {
            return !self.has_parameter()
                && expression.is_some_and(CompiledExpression::is_shared)
                && parts.iter().all(Self::is_shared);
        }
        let is_flat = self.desc.kind == CurveKind::Spline
            && self.desc.numbers.y == 1.0
            && self.segments[0].y == 0.0;
        !self.has_parameter()
            && (self.is_fixed() || is_flat || self.desc.clock == Clock::System as u32)
    }

    pub(super) fn variation(&self) -> Variation {
        let ScalarDesc { kind, clock, .. } = self.desc;
        let is_curve = !matches!(kind, CurveKind::Absent | CurveKind::Fixed | CurveKind::Random);
        let follows = |wanted: Clock| is_curve && clock == wanted as u32;
        let mut variation = Variation {
            over_time: self.has_parameter() || follows(Clock::System),
            between_particles: kind == CurveKind::Random || follows(Clock::Random),
            with_particle_state: follows(Clock::Life) || follows(Clock::Age),
        };
        let Some((expression, parts)) = self.computed.as_deref().map(Computed::parts) else {
            return variation;
        };
        // Only a blend has no expression.
        variation.between_particles |= expression.is_none();
        let inputs = expression
            .iter()
            .flat_map(|expression| &expression.inputs)
            .map(|input| input.variation());
        parts.iter().map(Self::variation).chain(inputs).fold(variation, Variation::or)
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

    /// Returns the WGSL for the value without its parameter, with `x` as its curve's input.
    fn wgsl_at(&self, x: &str, constants: &mut Constants) -> String {
        let ScalarDesc { kind, numbers, clock, draw, .. } = self.desc;
        let key = if clock == Clock::Random as u32 { "cx.particle_key" } else { "cx.step_key" };
        match kind {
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
        }
    }
}

impl Argument for Scalar {
    fn wgsl(&self, constants: &mut Constants) -> String {
        let parameter = self.desc.parameter;
        let value = match &self.computed {
            Some(computed) => computed.wgsl(constants),
            None => self.wgsl_at(wgsl_input(self.desc.clock), constants),
        };
        match self.has_parameter() {
            true => format!("no_fma({value} * parameter_value({}))", parameter.wgsl(constants)),
            false => value,
        }
    }

    /// The time of a birth is not kept, and the host may have changed a parameter since.
    fn is_repeatable(&self) -> bool {
        let mut parts = self.computed.iter().flat_map(|computed| computed.parts().1);
        self.desc.clock != Clock::System as u32
            && !self.has_parameter()
            && parts.all(Self::is_repeatable)
    }

    fn expressions(&self) -> Vec<&CompiledExpression> {
        let Some((expression, parts)) = self.computed.as_deref().map(Computed::parts) else {
            return Vec::new();
        };
        parts.iter().flat_map(Self::expressions).chain(expression).collect()
    }
}

impl Read for Scalar {
    type Value<'a> = f32;

    #[inline(always)]
    fn read(&self, p: &Particle, cx: &Context) -> f32 {
        let parameters = &cx.globals.inputs.instance_data.parameters;
        match &self.computed {
            _ if self.is_fixed() => self.desc.numbers.x,
            Some(computed) => self.desc.times_parameter(computed.read(p, cx), parameters),
            None => self.desc.evaluate(&self.segments, cx, parameters),
        }
    }
}

impl Value {
    /// The value when its clock is at `input`. A range gives its middle, a parameter its default, and an expression 0.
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
            Self::Blend { min, max } => min.at(input).midpoint(max.at(input)),
            Self::Driven { curve, .. } => curve.at(input),
            Self::Expression(_) => 0.0,
            _ => Values::default().scalar(self).at(input),
        }
    }
}
