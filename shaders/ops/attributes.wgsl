// Reads, writes and inherits the attributes that a template declares. Twin: src/ops/attributes.rs.
//
// A `place` is the index of an attribute's first number in the declared rows. It is always a literal, so the driver
// removes the choices below.

import package::abi::{Particle, ParticleEvent, NONE};
import package::ops::value::EvalContext;

// At birth, the attributes that the particle's parent passes on.
var<private> parent_event: ParticleEvent;

fn declared_row(p: ptr<function, Particle>, place: u32) -> vec4f {
    var rows = array(p.declared_0, p.declared_1, p.declared_2, p.declared_3, p.declared_4, p.declared_5, p.declared_6, p.declared_7);
    return rows[place / 4u];
}

// Rotates a row so that the number at `place` comes first.
fn attribute_in(row: vec4f, place: u32) -> vec4f {
    let lanes = (place + vec4u(0u, 1u, 2u, 3u)) % 4u;
    return vec4f(row[lanes.x], row[lanes.y], row[lanes.z], row[lanes.w]);
}

// Returns the row with `size` numbers from `place` on replaced by the first of `value`.
fn with_attribute(row: vec4f, place: u32, size: u32, value: vec4f) -> vec4f {
    return select(row, attribute_in(value, 4u - place % 4u), vec4u(0u, 1u, 2u, 3u) - place % 4u < vec4u(size));
}

fn store_attribute(p: ptr<function, Particle>, place: u32, size: u32, value: vec4f) {
    let row = with_attribute(declared_row(p, place), place, size, value);
    switch place / 4u {
        case 0u: { p.declared_0 = row; }
        case 1u: { p.declared_1 = row; }
        case 2u: { p.declared_2 = row; }
        case 3u: { p.declared_3 = row; }
        case 4u: { p.declared_4 = row; }
        case 5u: { p.declared_5 = row; }
        case 6u: { p.declared_6 = row; }
        default: { p.declared_7 = row; }
    }
}

// `inherited_at` is the attribute's place in an event, or NONE if it is not inherited.
fn start_attribute(p: ptr<function, Particle>, cx: EvalContext, value: vec4f, place: u32, size: u32, inherited_at: u32) {
    var start = value;
    if inherited_at != NONE && ((parent_event.attribute_mask >> (inherited_at % 32u)) & 1u) != 0u {
        start = attribute_in(parent_event.attributes[min(inherited_at / 4u, 2u)], inherited_at);
    }
    store_attribute(p, place, size, start);
}

fn pass_attribute(p: ptr<function, Particle>, event: ptr<function, ParticleEvent>, place: u32, size: u32, at: u32) {
    event.attributes[at / 4u] = with_attribute(event.attributes[at / 4u], at, size, attribute_in(declared_row(p, place), place));
    event.attribute_mask |= 1u << at;
}
