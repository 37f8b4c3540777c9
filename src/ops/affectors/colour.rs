//! Colour over a particle's life, from a gradient.
//! Twin: `shaders/ops/affectors/colour.wgsl`.

use crate::effect::{Affector, Colour, Gradient};
use crate::ops::prelude::*;
use crate::ops::{CompiledColour, Op};

/// Multiplies the colour at birth, or the one that an earlier `Colour`, `SetColour` or `TintBirthColour` gave.
pub(super) fn lower(ops: &mut Builder, colour: &Colour) -> Lowered {
    let is_earlier =
        |op: &Op| ["set_colour", "tint_birth_colour", "tint_colour"].contains(&&*op.function);
    let follows_another = ops.lists.step.iter().any(is_earlier);
    ops.scope.reads_birth_colour = !follows_another;
    let lowered = add(ops, colour, |colour| match follows_another {
        true => op!(tint_colour(colour)).reads(COLOUR),
        false => op!(tint_birth_colour(colour)).reads(BIRTH_COLOUR),
    });
    ops.scope.reads_birth_colour = false;
    lowered
}

/// Whether the template has a `Colour` affector, which makes the colour anew from the birth colour in each step.
pub(super) fn is_tinted(ops: &Builder) -> bool {
    ops.template.affectors.iter().any(|(_, affector)| matches!(affector, Affector::Colour(_)))
}

pub(super) fn lower_set(ops: &mut Builder, gradient: &Gradient) -> Lowered {
    add(ops, &gradient.clone().into(), |colour| op!(set_colour(colour)))
}

pub(super) fn lower_tint_birth(ops: &mut Builder, gradient: &Gradient) -> Lowered {
    add(ops, &gradient.clone().into(), |colour| op!(tint_birth_colour(colour)).reads(BIRTH_COLOUR))
}

fn add(ops: &mut Builder, colour: &Colour, op: impl FnOnce(CompiledColour) -> Op) -> Lowered {
    if is_tinted(ops) {
        ops.start_afresh(|ops| lower(ops, &Gradient::default().into()))?;
    }
    let colour = ops.colour(colour);
    ops.at_birth_and_each_step(op(colour).writes(COLOUR).replay(Replay::Exact))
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
