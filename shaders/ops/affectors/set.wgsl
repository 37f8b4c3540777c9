// Sets an attribute to `value`, or with `is_rate` adds `value` times the step's length.
// Twin: src/ops/affectors/set.rs.

import package::abi::Particle;
import package::abi::current::current_frame;
import package::generated::AT_BIRTH;
import package::ops::attributes::{attribute_in, declared_row, store_attribute, with_attribute};
import package::ops::inputs::{authored_motion, authored_position};
import package::ops::origin::effect_vector;
import package::ops::value::EvalContext;

fn assigned(old: vec4f, cx: EvalContext, value: vec4f, is_rate: bool) -> vec4f {
    return select(value, old + value * cx.dt, is_rate);
}

// Only the change of a vector is converted to the particle's space, so that rounding errors do not add up in the rest.
fn assigned_change(seen: vec3f, cx: EvalContext, value: vec4f, is_rate: bool) -> vec3f {
    let change = select(value.xyz - seen, value.xyz * cx.dt, is_rate);
    return select(effect_vector(change), change, AT_BIRTH);
}

// A change of position counts as drift over the whole step. Divided by a newborn's tiny part of the step, a rounding
// error would look like speed.
fn assign_position(p: ptr<function, Particle>, cx: EvalContext, value: vec4f, is_rate: bool) {
    let shift = assigned_change(authored_position(p.position), cx, value, is_rate);
    p.position += shift;
    p.drift += shift * select(current_frame.rate, 0.0, AT_BIRTH);
}

fn assign_velocity(p: ptr<function, Particle>, cx: EvalContext, value: vec4f, is_rate: bool) {
    p.velocity += assigned_change(authored_motion(p.velocity), cx, value, is_rate);
}

fn assign_colour(p: ptr<function, Particle>, cx: EvalContext, value: vec4f, is_rate: bool, size: u32) {
    p.colour = with_attribute(p.colour, 0u, size, assigned(p.colour, cx, value, is_rate));
    p.birth_colour = select(p.birth_colour, p.colour, AT_BIRTH);
}

fn assign_colour_and_birth_colour(p: ptr<function, Particle>, cx: EvalContext, value: vec4f, is_rate: bool, size: u32) {
    p.colour = with_attribute(p.colour, 0u, size, assigned(p.colour, cx, value, is_rate));
    p.birth_colour = with_attribute(p.birth_colour, 0u, size, assigned(p.birth_colour, cx, value, is_rate));
}

fn assign_size(p: ptr<function, Particle>, cx: EvalContext, value: vec4f, is_rate: bool) {
    p.size = assigned(vec4f(p.size, 0.0), cx, value, is_rate).xyz;
}

fn assign_spin(p: ptr<function, Particle>, cx: EvalContext, value: vec4f, is_rate: bool) {
    p.spin = assigned(vec4f(p.spin), cx, value, is_rate).x;
}

fn assign_mass(p: ptr<function, Particle>, cx: EvalContext, value: vec4f, is_rate: bool) {
    p.mass = assigned(vec4f(p.mass), cx, value, is_rate).x;
}

fn assign_attribute(p: ptr<function, Particle>, cx: EvalContext, value: vec4f, is_rate: bool, place: u32, size: u32) {
    store_attribute(p, place, size, assigned(attribute_in(declared_row(p, place), place), cx, value, is_rate));
}
