//! The forms that values, vectors and sizes have in a file: `2`, `(min: 1, max: 3)`,
//! `(clock: Life, linear: [(0, 1), (1, 3)])`, `(expr: "2 * age")`.

use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::serde_forms::{FormVisitor, deserialize_with};
use super::{
    Clock, Curve, Expression, Key, Keyframes, Numbers, Parameter, Size, Value, Vector, Wave,
    Waveform, record,
};

record! {
    /// Every field that a value, a vector or a size can have in a file.
    struct ValueForm {
        expr: Option<String> = None,
        parameter: Option<String> = None,
        default: Option<f32> = None,
        min: Option<Value> = None,
        max: Option<Value> = None,
        times: Option<Value> = None,
        clock: Option<Clock> = None,
        input: Option<String> = None,
        linear: Option<Vec<(f32, f32)>> = None,
        spline: Option<Vec<(f32, f32)>> = None,
        keys: Option<Vec<Key>> = None,
        wave: Option<Waveform> = None,
        frequency: f32 = 1.0,
        phase: f32 = 0.0,
        base: f32 = 0.0,
        amplitude: f32 = 1.0,
        width: Option<Value> = None,
        height: Option<Value> = None,
        depth: Option<Value> = None,
    }
}

const NUMBER_FORMS: &str = "a number, `(min: 1, max: 2)`, `(expr: \"2 * age\")`, or a curve such as \
                            `(clock: System, linear: [(0, 1), (1, 2)])`";
const VECTOR_FORMS: &str = "`(x, y, z)`, `(expr: \"…\")` or `(parameter: \"…\")`";
pub(super) const NO_CLOCK: &str =
    "a curve must name its `clock`: Life, Age, System or Random. It can have an `input` instead";

impl ValueForm {
    /// Returns the fields that `value` is written with, or `None` if it is a plain number.
    fn of(value: &Value) -> Option<Self> {
        let (blank, clocked) = (Self::default(), Self { clock: value.clock(), ..Self::default() });
        let factor = |times: &Value| Some(times.clone()).filter(|times| *times != 1.0.into());
        Some(match value {
            Value::Fixed(_) => return None,
            Value::Parameter(parameter) => Self {
                parameter: Some(parameter.name.clone()),
                default: Some(parameter.default),
                min: Some(parameter.min.into()),
                max: Some(parameter.max.into()),
                times: factor(&parameter.times),
                ..blank
            },
            Value::Expression(expression) => {
                let Expression { text, min, max, times, axis } = &**expression;
                let expr = axis.map_or(text.clone(), |axis| format!("vec3f({text})[{axis}]"));
                Self {
                    expr: Some(expr),
                    min: min.map(Into::into),
                    max: max.map(Into::into),
                    times: factor(times),
                    ..blank
                }
            }
            &Value::Random { min, max } => {
                Self { min: Some(min.into()), max: Some(max.into()), ..blank }
            }
            Value::Blend { min, max } => {
                Self { min: Some(*min.clone()), max: Some(*max.clone()), ..blank }
            }
            Value::Driven { input, curve } => {
                Self { input: Some(input.clone()), clock: None, ..Self::of(curve)? }
            }
            Value::Linear(curve) => Self { linear: Some(curve.points.clone()), ..clocked },
            Value::Spline(curve) => Self { spline: Some(curve.points.clone()), ..clocked },
            Value::Keys(curve) => Self { keys: Some(curve.keys.clone()), ..clocked },
            &Value::Wave(Wave { form, frequency, phase, base, amplitude, .. }) => {
                Self { wave: Some(form), frequency, phase, base, amplitude, ..clocked }
            }
        })
    }

    /// Returns the WGSL, if an `expr` or a `parameter` is the only field.
    fn lone_expression(&self) -> Option<&str> {
        let is_lone = Self { expr: None, parameter: None, ..self.clone() } == Self::default();
        self.expr.as_deref().xor(self.parameter.as_deref()).filter(|_| is_lone)
    }

    /// Reads a parameter or an expression, with the range and the factor that both can have.
    fn ranged(self) -> Option<Value> {
        let Self { expr, parameter, default, min, max, times, .. } = self.clone();
        let rest = Self {
            expr: None,
            parameter: None,
            default: None,
            min: None,
            max: None,
            times: None,
            ..self
        };
        let number = |end: Option<Value>| match end {
            Some(Value::Fixed(number)) => Some(Some(number)),
            other => other.is_none().then_some(None),
        };
        let (min, max, times) = (number(min)?, number(max)?, times.unwrap_or(1.0.into()));
        match (expr, parameter, default) {
            _ if rest != Self::default() => None,
            (None, Some(name), Some(default)) => Some(Value::Parameter(
                Parameter { name, default, min: min.unwrap_or(0.0), max: max?, times }.into(),
            )),
            (Some(text), None, None) | (None, Some(text), None) => {
                Some(Expression { min, max, times, ..Expression::new(text) }.into())
            }
            _ => None,
        }
    }

    fn curve(&self) -> Result<Option<Value>, String> {
        let Self { frequency, phase, base, amplitude, .. } = *self;
        let clock = || self.clock.or(self.input.as_ref().map(|_| Clock::default())).ok_or(NO_CLOCK);
        let curve = match (self.linear.clone(), self.spline.clone(), self.keys.clone(), self.wave) {
            (Some(points), ..) => Value::Linear(Curve { clock: clock()?, points }),
            (_, Some(points), ..) => Value::Spline(Curve { clock: clock()?, points }),
            (_, _, Some(keys), _) => Value::Keys(Keyframes { clock: clock()?, keys }),
            (.., Some(form)) => {
                Value::Wave(Wave { clock: clock()?, form, frequency, phase, base, amplitude })
            }
            _ => return Ok(None),
        };
        Ok(Some(match self.input.clone() {
            Some(input) => Value::Driven { input, curve: curve.into() },
            None => curve,
        }))
    }

    fn value(self) -> Result<Value, String> {
        if self.expr.is_some() {
            return self.ranged().ok_or(
                "an `expr` has at most `times`, and numbers for `min` and `max`, beside it".into(),
            );
        } else if self.parameter.is_some() {
            return self.ranged().ok_or("a `parameter` has a `default` and a `max`, and at most `min` and `times` beside them".into());
        }
        let value = match self.min.clone().zip(self.max.clone()) {
            Some((Value::Fixed(min), Value::Fixed(max))) => Some(Value::Random { min, max }),
            Some((min, max)) => Some(Value::Blend { min: min.into(), max: max.into() }),
            None => self.curve()?,
        };
        // Comparing as text lets a NaN through, so that the later check of all numbers reports it.
        let uses_every_field =
            |value: &Value| format!("{:?}", Self::of(value)) == format!("{:?}", Some(&self));
        value
            .filter(uses_every_field)
            .map(super::migration::value)
            .ok_or(format!("these fields do not make one value: write {NUMBER_FORMS}"))
    }

    fn size(self) -> Result<Size, String> {
        let rest = Self { width: None, height: None, depth: None, ..self.clone() };
        match (self.width, self.height) {
            (None, None) if self.depth.is_none() => rest.value().map(Size::Both),
            (Some(width), Some(height)) if rest == Self::default() => Ok(match self.depth {
                Some(depth) => Size::Solid(width, height, depth),
                None => Size::Each(width, height),
            }),
            _ => Err("give both `width` and `height`, and at most `depth` beside them".into()),
        }
    }

    fn vector(self) -> Result<Vector, String> {
        self.lone_expression().map(Vector::expression).ok_or(format!("expected {VECTOR_FORMS}"))
    }
}

fn vector_of(values: Vec<Value>) -> Result<Vector, String> {
    let [x, y, z] = values.try_into().map_err(|_| "a vector has three values: `(x, y, z)`")?;
    Ok(Vector(x, y, z))
}

deserialize_with! {
    Value: FormVisitor { number: Some(Value::Fixed), ..FormVisitor::new(NUMBER_FORMS, ValueForm::value) };
    Size: FormVisitor {
        number: Some(Size::from),
        ..FormVisitor::new("a number, `(min: 1, max: 2)`, `(width: 1, height: 2)` or a curve", ValueForm::size)
    };
    Vector: FormVisitor { values: Some(vector_of), ..FormVisitor::new(VECTOR_FORMS, ValueForm::vector) };
    Numbers: FormVisitor {
        number: Some(Numbers::from),
        values: Some(|values| Ok(Numbers(values))),
        ..FormVisitor::new("a value, or two to four in brackets", |form: ValueForm| form.value().map(Numbers::from))
    };
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match ValueForm::of(self) {
            Some(number) => number.serialize(serializer),
            None => serializer.serialize_f32(self.bounds().0),
        }
    }
}

impl Serialize for Size {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (width, height, depth) = match self.clone() {
            Self::Both(value) => return value.serialize(serializer),
            Self::Each(width, height) => (Some(width), Some(height), None),
            Self::Solid(width, height, depth) => (Some(width), Some(height), Some(depth)),
        };
        ValueForm { width, height, depth, ..ValueForm::default() }.serialize(serializer)
    }
}

impl Serialize for Vector {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.as_expression() {
            Some(text) => Value::expression(text).serialize(serializer),
            None => self.values().serialize(serializer),
        }
    }
}

impl Serialize for Numbers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let [value] = &self.0[..] {
            return value.serialize(serializer);
        }
        let mut tuple = serializer.serialize_tuple(self.0.len())?;
        self.0.iter().try_for_each(|value| tuple.serialize_element(value))?;
        tuple.end()
    }
}
