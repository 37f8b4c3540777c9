// A newborn's size, colour, cell and spin.
// Twin: src/ops/birth/appearance.rs.

import package::abi::Particle;
import package::math::random::random;
import package::ops::value::EvalContext;

fn start_size(p: ptr<function, Particle>, cx: EvalContext, size: vec3f) {
    p.size = size;
}

fn start_colour(p: ptr<function, Particle>, cx: EvalContext, colour: vec4f) {
    p.colour = colour;
    p.birth_colour = colour;
}

fn start_cell(p: ptr<function, Particle>, cx: EvalContext, first: f32, count: f32, draw: u32) {
    p.cell = u32(first) + u32(min(random(cx.step_key, draw) * count, count - 1.0));
    p.next_cell = p.cell;
}

fn start_spin(p: ptr<function, Particle>, cx: EvalContext, angle: f32) {
    p.spin = angle;
}
