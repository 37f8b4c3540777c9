// The points of a point cloud.
// Twin: src/ops/shapes/cloud.rs, which lays out the rows.

import package::abi::Particle;
import package::abi::bindings::grids;
import package::math::random::child_key;
import package::ops::birth::place::set_sample;
import package::ops::texels::unpack_texel;
import package::ops::value::EvalContext;

fn sample_cloud(p: ptr<function, Particle>, cx: EvalContext, draw: u32, first: u32, count: u32, in_order: bool, decodes: bool) {
    let row = first + 2u * (select(child_key(cx.step_key, draw), p.serial, in_order) % count);
    p.surface_colour = vec4f(unpack_texel(grids[row].w, decodes), grids[row + 1u].w);
    set_sample(p, grids[row].xyz, grids[row + 1u].xyz);
}
