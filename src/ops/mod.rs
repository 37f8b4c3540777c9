//! Everything that can be done to a particle, for the GPU and for the reference stepper.
//!
//! Each affector, force and shape has a file here, and a twin at the same path in `shaders/ops`. The Rust file
//! turns the model's settings into [`Op`]s, says what those read and write, and has their CPU functions.
//! `docs/architecture.md` shows how to add one.

pub(crate) mod actions;
pub(crate) mod affectors;
mod arguments;
mod attributes;
pub(crate) mod birth;
mod builder;
mod code;
mod collider_variation;
mod colliders;
mod colour;
mod conditions;
mod context;
mod curves;
mod error;
mod expression;
mod fields;
pub(crate) mod forces;
mod inputs;
mod integral;
mod neighbours;
mod op;
mod parameters;
mod particle;
mod scope;
pub(crate) mod shapes;
mod step_order;
pub(crate) mod surface;
#[cfg(test)]
mod tests;
mod texels;
mod value;
mod values;
mod vector;
mod volume;
mod volume_collider;

pub(crate) use affectors::custom::LOWER_CUSTOM;
pub(crate) use arguments::{Argument, Read, Rows, wgsl_mask};
pub(crate) use attributes::AttributeTable;
pub(crate) use builder::{Builder, Needs, OpLists, TemplateInfo};
pub(crate) use code::{
    Contract, IS_FIELD_NAME,
    fragment::{FragmentInputs, LINK_FRAGMENT, MaterialValue},
    located, renamed, validator,
};
pub(crate) use colliders::{has_parameter, kind_of, world_collider};
pub(crate) use colour::CompiledColour;
pub(crate) use conditions::ValueTest;
pub(crate) use context::{Birth, Context, Globals, Inputs, Origin};
pub(crate) use error::{CodeError, CompileError, at_most, bounded, check_timeline, in_range, part};
pub(crate) use expression::COMPILE_EXPRESSION;
pub(crate) use expression::CompiledExpression;
pub(crate) use fields::{CompiledField, FieldSum, WorldField, time_on};
pub(crate) use neighbours::Neighbours;
pub(crate) use op::{ActsFrom, Op, Predicate, Replay, run_ops, run_ops_on};
pub(crate) use parameters::{
    ParameterKind, ParameterSlot, ParameterTable, Purpose, StepValue, transform_numbers,
};
pub(crate) use scope::Scope;
pub(crate) use value::{EvalContext, Scalar};
pub(crate) use values::{Values, parts};
pub(crate) use vector::{CompiledNumbers, Scalars};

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
    pub(super) use crate::effect::{Value, Vector};
    pub(super) use crate::limits;
    pub(super) use crate::math::*;
}
