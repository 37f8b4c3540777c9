//! Why an effect cannot be played.

use super::code::{WgslError, located};
use crate::effect::{Code, Timeline};
use crate::limits;
use std::ops::Range;

#[derive(Clone, Debug)]
pub(crate) struct CompileError {
    /// The field names and list indices that lead from the effect to what is wrong.
    pub path: Vec<String>,
    pub reason: String,
    /// Present if the fault is in the user's WGSL.
    pub in_code: Option<Box<CodeError>>,
}

/// A fault in a piece of the user's WGSL.
#[derive(Clone, Debug)]
pub(crate) enum CodeError {
    /// The fault is in these bytes of an expression's text.
    Expression(String, Range<usize>),
    /// The fault is in the file with this name.
    File(String, WgslError),
}

impl<T: Into<String>> From<T> for CompileError {
    fn from(reason: T) -> Self {
        Self { path: Vec::new(), reason: reason.into(), in_code: None }
    }
}

impl CompileError {
    pub(super) fn in_expression(text: &str, WgslError { range, message }: WgslError) -> Self {
        Self {
            in_code: Some(CodeError::Expression(text.into(), range).into()),
            ..format!("in `{text:.80}`: {message}").into()
        }
    }

    pub(super) fn in_file(code: &Code, error: WgslError) -> Self {
        let reason = located(code, error.range.clone().into(), &error.message);
        Self { in_code: Some(CodeError::File(code.name.clone(), error).into()), ..reason.into() }
    }

    /// Prefixes the error's path with the field `key`.
    pub(crate) fn at(mut self, key: &str) -> Self {
        self.path.insert(0, key.into());
        self
    }

    /// Prefixes the error's path with an item of a list of parts of this `kind`. The message calls the part by its name
    /// if it has one, or else by its number from 1.
    pub(crate) fn within(mut self, kind: &str, index: usize, name: &str) -> Self {
        self.reason = format!("{}: {}", part(kind, index, name), self.reason);
        self.at(&index.to_string()).at(&format!("{kind}s"))
    }
}

pub(crate) fn part(kind: &str, index: usize, name: &str) -> String {
    if name.is_empty() { format!("{kind} {}", index + 1) } else { format!("{kind} `{name}`") }
}

pub(crate) fn at_most<T: PartialOrd + std::fmt::Display>(
    what: &str,
    n: T,
    limit: T,
) -> Result<(), CompileError> {
    if n <= limit { Ok(()) } else { Err(format!("{what} is {n}, and the limit is {limit}").into()) }
}

/// Refuses a value of the field `key` that is outside `allowed`.
pub(crate) fn bounded<T: PartialOrd + std::fmt::Display>(
    key: &str,
    value: T,
    allowed: std::ops::RangeInclusive<T>,
) -> Result<(), CompileError> {
    if allowed.contains(&value) {
        return Ok(());
    }
    let (least, most) = allowed.into_inner();
    Err(CompileError::from(format!("`{key}` is {value}, and must be from {least} to {most}"))
        .at(key))
}

pub(crate) fn usable(number: f32) -> bool {
    number.abs() <= limits::MAGNITUDE
}

/// Refuses NaN, infinity and whatever else is beyond [`limits::MAGNITUDE`].
pub(crate) fn in_range(numbers: impl IntoIterator<Item = f32>) -> Result<(), CompileError> {
    match numbers.into_iter().find(|number| !usable(*number)) {
        Some(n) => Err(format!("{n:e} is not a number within ±{:e}", limits::MAGNITUDE).into()),
        None => Ok(()),
    }
}

pub(crate) fn check_timeline(timeline: Option<Timeline>) -> Result<(), CompileError> {
    let check = |timeline: Timeline| bounded("length", timeline.length, limits::TIMELINE);
    timeline.map_or(Ok(()), check).map_err(|fault| fault.at("timeline"))
}
