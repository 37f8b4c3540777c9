//! Everything that can be done to a particle, for the GPU and for the reference stepper.
//!
//! Each affector, force and shape has a file here, and a twin at the same path in `shaders/ops`. The Rust file
//! turns the model's settings into [`Op`]s, says what those read and write, and has their CPU functions.
//! `docs/architecture.md` shows how to add one.

pub(crate) mod actions;
pub(crate) mod affectors;
mod arguments;
pub(crate) mod birth;
mod builder;
mod code;
mod colliders;
mod context;
mod error;
mod fields;
pub(crate) mod forces;
mod neighbours;
mod op;
mod parameters;
mod particle;
pub(crate) mod shapes;
mod step_order;
pub(crate) mod surface;
#[cfg(test)]
mod tests;
mod value;
mod values;

pub(crate) use arguments::{Argument, Rows, wgsl_mask};
pub(crate) use builder::{Builder, Needs, OpLists, TemplateInfo};
pub(crate) use code::{Contract, located, renamed, validator};
pub(crate) use colliders::world_collider;
pub(crate) use context::{Context, Globals, Inputs, Origin};
pub(crate) use error::{CompileError, at_most, bounded, check_timeline, in_range, part};
pub(crate) use fields::{CompiledField, FieldSum, WorldField};
pub(crate) use neighbours::Neighbours;
pub(crate) use op::{ActsFrom, Op, Predicate, Replay, run_ops, run_ops_on};
pub(crate) use parameters::ParameterNames;
pub(crate) use value::{CompiledGradient, EvalContext, Scalar};
pub(crate) use values::{Values, parts};

/// What the file of an affector, a force or a shape usually needs.
mod prelude {
    pub(super) use glam::{Vec3, Vec4, vec4};

    pub(super) use super::arguments::{Count, Rows};
    pub(super) use super::builder::Lowered;
    pub(super) use super::error::at_most;
    pub(super) use super::op::op;
    pub(super) use super::{Builder, Context, Replay};
    pub(super) use crate::abi::attribute::*;
    pub(super) use crate::abi::{Particle, flags};
    pub(super) use crate::effect::Value;
    pub(super) use crate::limits;
    pub(super) use crate::math::*;
}
