// A circle about Y, on which each birth is a fixed angle on from the last.
// Twin: src/ops/shapes/dial.rs.

import package::abi::Particle;
import package::math::exact::mad;
import package::math::vector::{circle_point, in_xz_plane};
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;

// The angles are in turns. Whole turns overflow out of the integer product, so the angle stays precise.
fn sample_dial(p: ptr<function, Particle>, cx: EvalContext, radius: f32, start: f32, step: f32) {
    let phase = (u32(step * 16777216.0) * p.serial) & 0xffffffu;
    let outwards = in_xz_plane(circle_point(mad(f32(phase), 1.0 / 16777216.0, start)));
    set_sample(p, outwards * radius, outwards);
}
