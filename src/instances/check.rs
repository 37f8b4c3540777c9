//! Checks of the host's arguments.

use glam::{Vec3, Vec4};

use crate::diagnostics::suggestion;
use crate::error::Error;
use crate::limits;

/// Gives [`Error::InvalidArgument`] with `message` unless `valid`.
pub(super) fn require(valid: bool, message: &'static str) -> Result<(), Error> {
    if valid { Ok(()) } else { Err(Error::InvalidArgument(message)) }
}

pub(super) fn check_vector(vector: Option<Vec3>) -> Result<(), Error> {
    let valid =
        vector.is_none_or(|vector| vector.abs().cmple(Vec3::splat(limits::MAGNITUDE)).all());
    require(valid, "a vector is not finite, or is beyond `limits::MAGNITUDE`")
}

pub(super) fn check_factor(factor: f32) -> Result<(), Error> {
    require((0.0..=limits::FACTOR).contains(&factor), "a factor is not from 0 to `limits::FACTOR`")
}

pub(super) fn check_tint(tint: Vec4) -> Result<(), Error> {
    require((0.0..=1.0).contains(&tint.w), "a tint's alpha is not from 0 to 1")?;
    tint.to_array().into_iter().try_for_each(check_factor)
}

pub(super) fn check_time(seconds: f32) -> Result<(), Error> {
    let valid = (0.0..=*limits::TIMELINE.end()).contains(&seconds);
    require(valid, "the time is negative, or beyond `limits::TIMELINE`")
}

pub(crate) fn check_frame_time(dt: f32) -> Result<(), Error> {
    require((0.0..f32::INFINITY).contains(&dt), "the frame time is negative or not finite")
}

pub(crate) fn check_subscription(capacity: u32) -> Result<(), Error> {
    require(capacity <= limits::NOTICES, "the capacity is beyond `limits::NOTICES`")
}

/// The error for a `name` that is not among the `known`. It suggests the nearest one.
pub(super) fn unknown_name<'a>(
    kind: &'static str,
    name: &str,
    known: impl Iterator<Item = &'a String>,
) -> Error {
    Error::UnknownName {
        kind,
        name: name.into(),
        hint: suggestion(name, known.map(String::as_str)),
    }
}
