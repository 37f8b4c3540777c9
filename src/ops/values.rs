//! Compiles the model's values, and numbers their random draws.

use std::sync::Arc;

use glam::{Vec3, Vec4, vec4};

use super::error::usable;
use super::expression::ResultKind;
use super::value::Computed;
use super::{
    Argument, CompileError, CompiledExpression, Purpose, Scalar, Scope, at_most, in_range,
};
use crate::abi::{CurveKind, ScalarDesc};
use crate::effect::{Value, Volume, Waveform};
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
    pub const ATTRIBUTES: usize = FIRST_APPLIED + limits::PARTS;
    pub const FIRST_RENDERER: usize = 4096;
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
    /// The first other fault in this part's values.
    error: Option<CompileError>,
    /// How many times this part has taken draws [`aside`](Self::aside).
    asides: u32,
    /// How many numbers the template's fields keep in each particle, after its declared attributes.
    pub spare_numbers: usize,
    pub scope: Scope,
    /// Whether any value that is read on the GPU has an expression.
    pub has_expressions: bool,
    /// The volumes that have rows in the template's grids, each with its first row.
    pub volumes: Vec<(Volume, u32)>,
}

impl Values {
    const DRAWS_PER_PART: u32 = 64;

    pub fn new(scope: Scope) -> Self {
        Self { scope, ..Self::default() }
    }

    /// Starts on the block of draws of one of the [`parts`].
    pub fn begin_part(&mut self, part: usize) {
        (self.next_draw, self.asides) = (part as u32 * Self::DRAWS_PER_PART, 0);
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

    /// Compiles with draws from far outside the parts' blocks, so that the part's later values keep theirs.
    pub fn aside<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
        self.asides += 1;
        let far = math::child_key(self.next_draw, self.asides) >> 2 | 1 << 24;
        let next = std::mem::replace(&mut self.next_draw, far);
        let compiled = compile(self);
        self.next_draw = next;
        compiled
    }

    /// Compiles values that are read with no particle. `what` names them in errors.
    pub fn without_particle<T>(
        &mut self,
        what: &'static str,
        compile: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scope.without_particle = Some(what);
        let compiled = compile(self);
        self.scope.without_particle = None;
        compiled
    }

    /// Notes a fault, which the part's end reports.
    pub(super) fn refuse(&mut self, error: CompileError) {
        self.error.get_or_insert(error);
    }

    pub(super) fn expression(
        &mut self,
        text: &str,
        kind: ResultKind,
        draw: u32,
    ) -> Option<Arc<CompiledExpression>> {
        self.has_expressions = true;
        CompiledExpression::new(text, kind, &self.scope, draw)
            .map_err(|error| self.refuse(error))
            .ok()
            .map(Arc::new)
    }

    /// Compiles an emitter's amount or time into a value that the kernel which counts births can take as data.
    pub fn timer_value(&mut self, value: Option<&Value>) -> Scalar {
        let has_expressions = self.has_expressions;
        let scalar = self.without_particle("an emitter's timing", |values| values.optional(value));
        self.has_expressions = has_expressions;
        let Some(value) = value.filter(|_| scalar.computed.is_some()) else { return scalar };
        self.step_value(value, Purpose::Timer, scalar)
    }

    /// Returns a value that reads what the CPU works out from `scalar` in each step.
    pub(super) fn step_value(
        &mut self,
        authored: &Value,
        purpose: Purpose,
        scalar: Scalar,
    ) -> Scalar {
        let at = self.scope.parameters.borrow_mut().admit_step_value(authored, purpose, scalar);
        let at = at.map_err(|error| self.refuse(error)).unwrap_or(0);
        let parameter = vec4(-f32::MAX, f32::MAX, at as f32, 1.0);
        Scalar {
            desc: ScalarDesc {
                kind: CurveKind::Fixed,
                numbers: Vec4::X,
                parameter,
                ..Default::default()
            },
            ..Default::default()
        }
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
                let index = self.scope.parameters.borrow_mut().admit(parameter);
                let Ok(index) = index.map_err(|error| self.refuse(error)) else {
                    return Scalar::default();
                };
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
            Value::Blend { .. } | Value::Driven { .. } | Value::Expression(_) => {
                let draw = self.draws(1);
                let computed = self.aside(|values| values.computed(value, draw));
                return Scalar { computed: computed.map(Arc::new), ..Scalar::default() };
            }
            Value::Keys(ref curve) => self.keyframes(curve),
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

    fn computed(&mut self, value: &Value, draw: u32) -> Option<Computed> {
        match value {
            Value::Blend { min, max } => {
                Some(Computed::Blend { ends: [min, max].map(|end| self.scalar(end)), draw })
            }
            Value::Driven { input, curve }
                if matches!(
                    **curve,
                    Value::Linear(_) | Value::Spline(_) | Value::Keys(_) | Value::Wave(_)
                ) =>
            {
                Some(Computed::Driven {
                    input: self.expression(input, ResultKind::Number, draw)?,
                    curve: self.scalar(curve),
                })
            }
            Value::Expression(authored) => {
                let (min, max) = authored.range();
                self.check([min, max]);
                if min > max {
                    self.refuse("an expression's `min` is above its `max`".into());
                }
                let kind =
                    if authored.axis.is_some() { ResultKind::Vector } else { ResultKind::Number };
                let (expression, axis) = (
                    self.expression(&authored.text, kind, draw)?,
                    authored.axis.unwrap_or(0).into(),
                );
                Some(Computed::Expression {
                    expression,
                    axis,
                    range: vec4(min, max, 0.0, 0.0),
                    times: self.scalar(&authored.times),
                })
            }
            _ => {
                self.refuse("only a curve or a wave can have an `input`".into());
                None
            }
        }
    }

    /// An absent value takes a draw too.
    pub fn optional(&mut self, value: Option<&Value>) -> Scalar {
        value.map(|value| self.scalar(value)).unwrap_or_else(|| {
            self.draws(1);
            Scalar::default()
        })
    }
}
