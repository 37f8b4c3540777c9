// Colour over a particle's life, from a gradient.
// Twin: src/ops/affectors/colour.rs.

import package::abi::Particle;
import package::ops::value::EvalContext;

fn set_colour(p: ptr<function, Particle>, cx: EvalContext, colour: vec4f) {
    p.colour = colour;
}

fn tint_birth_colour(p: ptr<function, Particle>, cx: EvalContext, colour: vec4f) {
    p.colour = colour * p.birth_colour;
}

fn tint_colour(p: ptr<function, Particle>, cx: EvalContext, colour: vec4f) {
    p.colour *= colour;
}
