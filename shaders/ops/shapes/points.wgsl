// A list of points, or the vertices of a mesh.
// Twin: src/ops/shapes/points.rs.

import package::abi::Particle;
import package::abi::bindings::grids;
import package::math::random::child_key;
import package::math::vector::UP;
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;

fn sample_points(p: ptr<function, Particle>, cx: EvalContext, draw: u32, first: u32, count: u32, in_order: bool) {
    let index = select(child_key(cx.step_key, draw), p.serial, in_order) % count;
    set_sample(p, grids[first + index].xyz, UP);
}
