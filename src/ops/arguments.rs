//! The types that an op's arguments can have.
//!
//! | In `op!` | In WGSL | In the CPU function |
//! |---|---|---|
//! | `f32`, `Vec3`, `Vec4` | The same, read from the constants | The same |
//! | `bool`, `u32`, `u64` | A literal, so the shader is specialised for it | The same |
//! | [`Count`] | `u32`, read from the constants | `u32` |
//! | [`Rows`] | The `u32` place of the first row | `&[Vec4]` |
//! | A value, vector, size or colour from [`Values`](super::Values) | `f32`, `vec3f` or `vec4f` | The same |

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::{CompiledExpression, Context};
use crate::abi::Particle;
use crate::wgsl::Constants;

/// An argument as a shader gets it.
pub(crate) trait Argument: Send + Sync {
    /// Adds the argument's numbers to `constants`, and returns the expression that reads them.
    fn wgsl(&self, constants: &mut Constants) -> String;

    /// The numbers that have yet to be checked against [`MAGNITUDE`](crate::limits::MAGNITUDE).
    fn unchecked(&self) -> Vec<f32> {
        Vec::new()
    }

    /// The expressions in the argument, whose inputs the op reads.
    fn expressions(&self) -> Vec<&CompiledExpression> {
        Vec::new()
    }

    /// Whether reading the argument later gives the same value as at the particle's birth, its expressions aside.
    fn is_repeatable(&self) -> bool {
        true
    }
}

/// An argument as the CPU function gets it.
pub(crate) trait Read {
    type Value<'a>
    where
        Self: 'a;

    fn read(&self, p: &Particle, cx: &Context) -> Self::Value<'_>;
}

/// A whole number of up to 2²⁴. It is passed as data, so that editing it does not recompile a shader.
#[derive(Clone, Copy)]
pub(crate) struct Count(pub u32);

/// Rows that the WGSL function reads itself, with `constant(at + n)`.
#[derive(Clone, Debug)]
pub(crate) struct Rows(pub Arc<[Vec4]>);

pub(crate) fn wgsl_mask(bits: u64) -> String {
    format!("vec2u({}u, {}u)", bits as u32, bits >> 32)
}

macro_rules! read_as_is {
    ($($type:ty),*) => {
        $(impl Read for $type {
            type Value<'a> = Self;

            fn read(&self, _: &Particle, _: &Context) -> Self {
                *self
            }
        })*
    };
}
read_as_is!(f32, Vec3, Vec4, bool, u32, u64);

impl Argument for Vec4 {
    fn wgsl(&self, constants: &mut Constants) -> String {
        format!("constant({}u)", constants.push([*self]))
    }

    fn unchecked(&self) -> Vec<f32> {
        self.to_array().into()
    }
}

impl Argument for Vec3 {
    fn wgsl(&self, constants: &mut Constants) -> String {
        self.extend(0.0).wgsl(constants) + ".xyz"
    }

    fn unchecked(&self) -> Vec<f32> {
        self.to_array().into()
    }
}

impl Argument for f32 {
    fn wgsl(&self, constants: &mut Constants) -> String {
        Vec4::ZERO.with_x(*self).wgsl(constants) + ".x"
    }

    fn unchecked(&self) -> Vec<f32> {
        vec![*self]
    }
}

impl Argument for bool {
    fn wgsl(&self, constants: &mut Constants) -> String {
        match constants.generic {
            true => format!("({} != 0.0)", f32::from(*self).wgsl(constants)),
            false => self.to_string(),
        }
    }
}

impl Argument for u32 {
    fn wgsl(&self, _: &mut Constants) -> String {
        format!("{self}u")
    }
}

impl Argument for u64 {
    fn wgsl(&self, _: &mut Constants) -> String {
        wgsl_mask(*self)
    }
}

impl Argument for Count {
    fn wgsl(&self, constants: &mut Constants) -> String {
        format!("u32({})", (self.0 as f32).wgsl(constants))
    }
}

impl Read for Count {
    type Value<'a> = u32;

    fn read(&self, _: &Particle, _: &Context) -> u32 {
        self.0
    }
}

impl Argument for Rows {
    fn wgsl(&self, constants: &mut Constants) -> String {
        format!("{}u", constants.push(self.0.iter().copied()))
    }

    fn unchecked(&self) -> Vec<f32> {
        self.0.iter().flat_map(Vec4::to_array).collect()
    }
}

impl Read for Rows {
    type Value<'a> = &'a [Vec4];

    fn read(&self, _: &Particle, _: &Context) -> &[Vec4] {
        &self.0
    }
}
