//! Colour over a particle's life, from a gradient.
//! Twin: `shaders/ops/affectors/colour.wgsl`.

use crate::effect::{Affector, Gradient};
use crate::ops::prelude::*;
use crate::ops::{CompiledGradient, Op};

/// Multiplies the colour at birth, or the one that an earlier gradient gave.
pub(super) fn lower(ops: &mut Builder, gradient: &Gradient) -> Lowered {
    let is_gradient = |op: &Op| op.writes == COLOUR && op.replay == Replay::Exact;
    add(ops, gradient, |ops, colour| match ops.lists.step.iter().any(is_gradient) {
        true => op!(tint_colour(colour)).reads(COLOUR),
        false => op!(tint_birth_colour(colour)).reads(BIRTH_COLOUR),
    })
}

pub(super) fn lower_set(ops: &mut Builder, gradient: &Gradient) -> Lowered {
    add(ops, gradient, |_, colour| op!(set_colour(colour)))
}

pub(super) fn lower_tint_birth(ops: &mut Builder, gradient: &Gradient) -> Lowered {
    add(ops, gradient, |_, colour| op!(tint_birth_colour(colour)).reads(BIRTH_COLOUR))
}

fn add(
    ops: &mut Builder,
    gradient: &Gradient,
    op: impl FnOnce(&Builder, CompiledGradient) -> Op,
) -> Lowered {
    if ops.template.affectors.iter().any(|(_, affector)| matches!(affector, Affector::Colour(_))) {
        ops.start_afresh(|ops| lower(ops, &Gradient::default()))?;
    }
    let colour = ops.gradient(gradient);
    ops.at_birth_and_each_step(op(ops, colour).writes(COLOUR).replay(Replay::Exact))
}

fn set_colour(p: &mut Particle, _: &Context, colour: Vec4) {
    p.colour = colour;
}

fn tint_birth_colour(p: &mut Particle, _: &Context, colour: Vec4) {
    p.colour = colour * p.birth_colour;
}

fn tint_colour(p: &mut Particle, _: &Context, colour: Vec4) {
    p.colour *= colour;
}
