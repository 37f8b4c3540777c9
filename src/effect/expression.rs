//! Values that are written in WGSL.

use super::{Colour, Value, Vector};

/// An expression is WGSL that gives a value, such as `0.1 + 0.02 * length(velocity)`.
/// `docs/expressions.md` lists the names that it can read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Expression {
    /// The WGSL, of up to [2,048](crate::limits::EXPRESSION_BYTES) bytes. A file calls this field
    /// `expr`.
    pub text: String,
    /// The least result, if there is one. Only a number has it.
    pub min: Option<f32>,
    /// The greatest result, if there is one. A life and an emission need it, because the capacity
    /// follows from them.
    pub max: Option<f32>,
    /// Multiplies the result of a number, and is 1 by default.
    pub times: Value,
    pub(crate) axis: Option<u8>,
}

impl Expression {
    /// Makes an expression whose result has no bounds.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), min: None, max: None, times: 1.0.into(), axis: None }
    }

    /// The least and the greatest result, before `times`.
    pub(crate) fn range(&self) -> (f32, f32) {
        let most = self.max.unwrap_or(crate::limits::MAGNITUDE);
        (self.min.unwrap_or(most.min(-crate::limits::MAGNITUDE)), most)
    }
}

impl From<Expression> for Value {
    fn from(expression: Expression) -> Self {
        Self::Expression(expression.into())
    }
}

impl Value {
    /// Makes a value from WGSL that gives a number.
    pub fn expression(text: impl Into<String>) -> Self {
        Expression::new(text).into()
    }
}

impl Vector {
    /// Makes a vector from WGSL that gives a `vec3f`, such as the name of a parameter.
    pub fn expression(text: impl Into<String>) -> Self {
        let whole = Expression::new(text);
        let [x, y, z] =
            [0, 1, 2].map(|axis| Expression { axis: Some(axis), ..whole.clone() }.into());
        Self(x, y, z)
    }

    /// Returns the WGSL, if the vector is an [`expression`](Self::expression).
    pub fn as_expression(&self) -> Option<&str> {
        self.scaled_expression().filter(|(_, factor)| *factor == 1.0).map(|(text, _)| text)
    }

    /// Returns the WGSL and the factor, if the vector is an expression whose axes are all scaled alike.
    pub(crate) fn scaled_expression(&self) -> Option<(&str, f32)> {
        let Value::Expression(first) = &self.0 else { return None };
        let Value::Fixed(factor) = first.times else { return None };
        let is_axis = |(value, axis): (&Value, u8)| {
            *value
                == Expression {
                    axis: Some(axis),
                    times: factor.into(),
                    ..Expression::new(&first.text)
                }
                .into()
        };
        self.values().into_iter().zip(0..).all(is_axis).then_some((&first.text, factor))
    }
}

impl Colour {
    /// Makes a colour from WGSL that gives a `vec3f` or a `vec4f`, such as the name of a parameter.
    pub fn expression(text: impl Into<String>) -> Self {
        Self::Expression(text.into())
    }
}
