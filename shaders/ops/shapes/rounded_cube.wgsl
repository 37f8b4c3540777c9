// For scripts: Particle Universe's sphere surface, which normalises a point of a cube.
// Twin: src/ops/shapes/rounded_cube.rs.

import package::abi::Particle;
import package::math::random::cube_point;
import package::math::vector::normalise;
import package::ops::birth::place::set_sample;
import package::ops::value::EvalContext;

fn sample_rounded_cube(p: ptr<function, Particle>, cx: EvalContext, draw: u32, radius: f32) {
    let outwards = normalise(cube_point(cx.step_key, draw));
    set_sample(p, outwards * radius, outwards);
}
