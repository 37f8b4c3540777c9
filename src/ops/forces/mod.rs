//! The forces of fields.
//!
//! A force's file and its WGSL function have the same name. The function takes the field's state, the particle in
//! the field's space, and the context. A force may use one vector and three numbers, which is what lets one
//! kernel apply any of the host's fields.

mod attractor;
mod curl;
mod cyclone;
mod drag;
mod gravity;
mod random_walk;
mod rotation;
mod shake;
mod vector_field;
mod vector_grid;
mod wind;

use super::fields::{Change, FieldSample};
use super::{CompileError, Context};
use crate::abi::{Attributes, FieldState};
use crate::effect::{Force, Grid, Value, Vector, Volume};
use crate::wgsl;

pub(super) fn lower(force: &Force) -> Result<CompiledForce, CompileError> {
    Ok(match force.clone() {
        Force::Gravity { acceleration } => gravity::lower(acceleration),
        Force::Wind { acceleration, gust } => wind::lower(acceleration, gust),
        Force::Cyclone { speed, swirl, lift } => cyclone::lower(speed, swirl, lift),
        Force::Rotation { axis, speed } => rotation::lower(axis, speed),
        Force::Brownian { amplitude, frequency, walk: false } => shake::lower(amplitude, frequency),
        Force::Brownian { amplitude, frequency, walk: true } => {
            random_walk::lower(amplitude, frequency)
        }
        Force::Drag { rate } => drag::lower(rate),
        Force::Attractor { acceleration, exponent, radius } => {
            attractor::lower(acceleration, exponent, radius)
        }
        Force::Curl { amplitude, size, flow, influence } => {
            curl::lower(amplitude, size, flow, influence)
        }
        Force::Vectors { size, grid, influence } => vector_grid::lower(size, grid, influence)?,
        Force::VectorField { vectors, scale, influence } => {
            vector_field::lower(vectors, scale, influence)
        }
    })
}

/// The name of every force's WGSL function, in the order of [`FieldState::force`].
pub(crate) fn functions() -> impl Iterator<Item = &'static str> {
    wgsl::FILES.iter().filter_map(|(module, _)| module.strip_prefix("ops::forces::"))
}

#[derive(Clone, Debug)]
pub(super) struct CompiledForce {
    pub function: &'static str,
    pub apply: fn(&FieldState, &FieldSample, &Context) -> Change,
    /// The values that become the state's `vector` and `numbers`.
    pub vector: Vector,
    pub numbers: Vector,
    /// Whether `vector` is a rate, of which the state has the integral over time.
    pub integrates_vector: bool,
    /// Whether the force's push is a velocity, which moves the particle instead of accelerating it.
    pub carries: bool,
    pub grid: Option<Grid>,
    pub volume: Option<Volume>,
    /// The attributes that the force changes, other than the velocity.
    pub writes: Attributes,
    /// Whether the force is the same at every position.
    pub is_uniform: bool,
}

/// A [`CompiledForce`] that calls the function of this name, in WGSL and in Rust, with these other fields.
macro_rules! force {
    ($function:ident $(, $field:ident $(: $value:expr)?)* $(,)?) => {
        CompiledForce { $($field $(: $value)?,)* ..CompiledForce::new(stringify!($function), $function) }
    };
}

impl CompiledForce {
    fn new(
        function: &'static str,
        apply: fn(&FieldState, &FieldSample, &Context) -> Change,
    ) -> Self {
        let (vector, numbers, integrates_vector, carries, grid, writes, is_uniform) =
            Default::default();
        Self {
            function,
            apply,
            vector,
            numbers,
            integrates_vector,
            carries,
            grid,
            volume: None,
            writes,
            is_uniform,
        }
    }

    /// Returns the force's index among the [`functions`].
    pub fn number(&self) -> u32 {
        functions().take_while(|function| *function != self.function).count() as u32
    }
}

/// What a force's file usually needs.
mod prelude {
    pub(super) use super::CompiledForce;
    pub(super) use super::{force, numbers};
    pub(super) use crate::abi::FieldState;

    pub(super) use crate::ops::fields::{Change, FieldSample};
    pub(super) use crate::ops::prelude::*;
}
use force;

/// Up to three values, with zeros after them.
fn numbers<const N: usize>(values: [Value; N]) -> Vector {
    let mut values = values.into_iter();
    let mut next = || values.next().unwrap_or_default();
    Vector(next(), next(), next())
}
