// How a newborn's mesh is turned.
// Twin: src/ops/birth/orientation.rs.

import package::abi::Particle;
import package::math::random::{random, random4};
import package::math::vector::{from_euler, normalise_quat};
import package::ops::value::EvalContext;

fn orient_by(p: ptr<function, Particle>, cx: EvalContext, angles: vec3f) {
    p.orientation = from_euler(angles);
}

fn orient_between(p: ptr<function, Particle>, cx: EvalContext, start: vec4f, end: vec4f, draw: u32) {
    p.orientation = normalise_quat(start + (end - start) * random(cx.step_key, draw));
}

fn orient_randomly(p: ptr<function, Particle>, cx: EvalContext, draw: u32) {
    p.orientation = normalise_quat(random4(cx.step_key, draw) * 2.0 - 1.0);
}
